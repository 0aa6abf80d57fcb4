//! The entry point, and the execution modes that carry the stage's state.

use dxshade_base::Result;
use dxshade_base::d3d::{Primitive, Stage, SystemValue, TessDomain, TessPartitioning, TessPrimitive, Topology};
use dxshade_ir::options::Denormals;
use dxshade_ir::{Quads, Scalar};
use spirv::{BuiltIn, Capability, ExecutionMode as Mode, ExecutionModel, Op};

use crate::assembly::{MAIN, MAX_OPERANDS, NEVER_CORE};
use crate::{Writer, errors};

const MAX_NAME_BYTES: usize = 1024;

impl Writer<'_> {
    pub(crate) fn write_entry_point(&mut self) -> Result<()> {
        let interface = &self.module.interface;
        let (model, capability) = match interface.stage {
            Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
            Stage::Hull => (ExecutionModel::TessellationControl, Capability::Tessellation),
            Stage::Domain => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
            Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
            Stage::Pixel => (ExecutionModel::Fragment, Capability::Shader),
            _ => (ExecutionModel::GLCompute, Capability::Shader),
        };
        self.out.require(capability);
        let name = self.job.options.entry_point.as_deref().unwrap_or("main");
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains('\0') {
            return Err(errors::bad_entry_point());
        }
        if self.out.interface.len() > MAX_OPERANDS - MAX_NAME_BYTES {
            return Err(errors::too_large("variables"));
        }
        self.out.entry_point.put_string(Op::EntryPoint, &[model as u32, MAIN], name, &self.out.interface);
        if self.job.debug_names {
            self.out.name(MAIN, name);
        }
        match interface.stage {
            Stage::Pixel => self.pixel_modes()?,
            Stage::Geometry => self.geometry_modes()?,
            Stage::Hull | Stage::Domain => self.tessellation_modes(),
            Stage::Compute => self.mode(Mode::LocalSize, &interface.state.thread_group),
            _ => {}
        }
        if interface.elements.iter().any(|element| element.capture.is_some()) {
            self.mode_with(Capability::TransformFeedback, Mode::Xfb, &[]);
        }
        self.wave_modes();
        self.float_modes();
        Ok(())
    }

    fn mode(&mut self, mode: Mode, operands: &[u32]) {
        self.out.entry_point.put_two(Op::ExecutionMode, &[MAIN, mode as u32], operands);
    }

    fn mode_with(&mut self, capability: Capability, mode: Mode, operands: &[u32]) {
        self.out.require(capability);
        self.mode(mode, operands);
    }

    fn pixel_modes(&mut self) -> Result<()> {
        let interface = &self.module.interface;
        match (self.job.options.lower_left_origin, self.is_opengl()) {
            (false, _) => self.mode(Mode::OriginUpperLeft, &[]),
            (true, true) => self.mode(Mode::OriginLowerLeft, &[]),
            (true, false) => return Err(errors::lower_left_in_vulkan()),
        }
        if interface.state.early_depth_stencil {
            self.mode(Mode::EarlyFragmentTests, &[]);
        }
        if self.varyings.writes(BuiltIn::FragDepth) {
            self.mode(Mode::DepthReplacing, &[]);
            let promise = interface.elements.iter().find_map(|element| match element.system_value {
                SystemValue::DepthGreaterEqual => Some(Mode::DepthGreater),
                SystemValue::DepthLessEqual => Some(Mode::DepthLess),
                _ => None,
            });
            if let Some(promise) = promise {
                self.mode(promise, &[]);
            }
        }
        if self.varyings.writes(BuiltIn::FragStencilRefEXT) {
            self.mode(Mode::StencilRefReplacingEXT, &[]);
        }
        match (self.memory.has_interlock, self.job.device.sample_interlock) {
            (false, _) => {}
            (true, false) => {
                self.mode_with(Capability::FragmentShaderPixelInterlockEXT, Mode::PixelInterlockOrderedEXT, &[])
            }
            (true, true) => {
                self.mode_with(Capability::FragmentShaderSampleInterlockEXT, Mode::SampleInterlockOrderedEXT, &[])
            }
        }
        Ok(())
    }

    fn geometry_modes(&mut self) -> Result<()> {
        let state = &self.module.interface.state;
        // A runtime draws a patch list without tessellation as the primitive of that size.
        let input = match state.input_primitive.map_or(1, Primitive::vertices) {
            1 => Mode::InputPoints,
            2 => Mode::InputLines,
            3 => Mode::Triangles,
            4 => Mode::InputLinesAdjacency,
            6 => Mode::InputTrianglesAdjacency,
            points => return Err(errors::patch_in_geometry_shader(points)),
        };
        let output = match state.output_topology {
            Some(Topology::LineStrip | Topology::LineList) => Mode::OutputLineStrip,
            Some(Topology::TriangleStrip | Topology::TriangleList) => Mode::OutputTriangleStrip,
            _ => Mode::OutputPoints,
        };
        self.mode(input, &[]);
        self.mode(output, &[]);
        self.mode(Mode::OutputVertices, &[state.max_output_vertices.max(1)]);
        self.mode(Mode::Invocations, &[state.instances.max(1)]);
        Ok(())
    }

    fn tessellation_modes(&mut self) {
        let interface = &self.module.interface;
        let state = &interface.state;
        if interface.stage == Stage::Hull {
            self.mode(Mode::OutputVertices, &[state.output_control_points.max(1)]);
        }
        let domain = state.domain.map(|domain| match domain {
            TessDomain::Isoline => Mode::Isolines,
            TessDomain::Triangle => Mode::Triangles,
            TessDomain::Quad => Mode::Quads,
        });
        let spacing = state.partitioning.map(|partitioning| match partitioning {
            TessPartitioning::Integer | TessPartitioning::Pow2 => Mode::SpacingEqual,
            TessPartitioning::FractionalOdd => Mode::SpacingFractionalOdd,
            TessPartitioning::FractionalEven => Mode::SpacingFractionalEven,
        });
        // OpenGL's domain has its origin at the lower left, which reverses the winding.
        let primitive = state.tess_primitive.and_then(|primitive| match (primitive, self.is_opengl()) {
            (TessPrimitive::Point, _) => Some(Mode::PointMode),
            (TessPrimitive::Line, _) => None,
            (TessPrimitive::TriangleCw, false) | (TessPrimitive::TriangleCcw, true) => Some(Mode::VertexOrderCw),
            (TessPrimitive::TriangleCcw, false) | (TessPrimitive::TriangleCw, true) => Some(Mode::VertexOrderCcw),
        });
        [domain, spacing, primitive].into_iter().flatten().for_each(|mode| self.mode(mode, &[]));
    }

    fn wave_modes(&mut self) {
        match self.module.interface.state.quads {
            Some(Quads::Squares) => {
                self.mode_with(Capability::ComputeDerivativeGroupQuadsKHR, Mode::DerivativeGroupQuadsKHR, &[])
            }
            Some(Quads::Runs) => {
                self.mode_with(Capability::ComputeDerivativeGroupLinearKHR, Mode::DerivativeGroupLinearKHR, &[])
            }
            None => {}
        }
        if self.job.device.maximal_reconvergence {
            self.out.require_extension("SPV_KHR_maximal_reconvergence", NEVER_CORE);
            self.mode(Mode::MaximallyReconvergesKHR, &[]);
        }
    }

    fn float_modes(&mut self) {
        let controls = &self.job.device.float_controls;
        let asked = self.module.interface.state.denormals;
        let denormals_32 =
            if asked == Denormals::Any || controls.override_shader { controls.denormals_32 } else { asked };
        let widths =
            [(Scalar::F16, controls.denormals_16), (Scalar::F32, denormals_32), (Scalar::F64, controls.denormals_64)];
        for (scalar, denormals) in widths {
            let modes = [
                (denormals == Denormals::Flush, Capability::DenormFlushToZero, Mode::DenormFlushToZero),
                (denormals == Denormals::Preserve, Capability::DenormPreserve, Mode::DenormPreserve),
                (
                    controls.preserve_special_values,
                    Capability::SignedZeroInfNanPreserve,
                    Mode::SignedZeroInfNanPreserve,
                ),
                (controls.round_to_even, Capability::RoundingModeRTE, Mode::RoundingModeRTE),
            ];
            for (is_wanted, capability, mode) in modes {
                if is_wanted && self.out.has_type(scalar) {
                    self.mode_with(capability, mode, &[scalar.bits()]);
                }
            }
        }
    }
}
