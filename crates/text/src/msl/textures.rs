//! Textures: their types, and reading, writing, sampling and querying them.
//!
//! Metal's textures of one dimension have no levels, gradients or offsets, so they are flat ones that are one texel
//! high. A layer is an argument of its own, and a texture that is compared with holds depth, which has one channel.

use dxshade_base::d3d::Dimension;
use dxshade_ir::options::{BindingKind, DescriptorType};
use dxshade_ir::{Flags, Inst, Op, Sampling, Scalar, Usage, Value};

use super::Writer;
use crate::expression::Sign::Unsigned;
use crate::expression::{Expr, Int, Level, Operand, Piece, TypeName, WithSign};
use crate::resources::{Declaration, Texels, Variant, View};

fn is_flattened(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Texture1d | Dimension::Texture1dArray)
}

fn holds_depth(view: &View) -> bool {
    view.usage.contains(Usage::COMPARISON)
}

impl Writer<'_, '_> {
    pub(super) fn texture_type(&mut self, declaration: &Declaration<'_>) -> Expr {
        let &Declaration { binding, resource, texels: Texels { dimension, scalar, sign }, .. } = declaration;
        let shape = match dimension {
            Dimension::Texture1d | Dimension::Texture2d => "2d",
            Dimension::Texture1dArray | Dimension::Texture2dArray => "2d_array",
            Dimension::Texture2dMs => "2d_ms",
            Dimension::Texture2dMsArray => "2d_ms_array",
            Dimension::Texture3d => "3d",
            Dimension::TextureCube => "cube",
            Dimension::TextureCubeArray => "cube_array",
            _ => "_buffer",
        };
        let is_depth = resource.usage.contains(Usage::COMPARISON);
        let usage = resource.usage;
        let access = match binding.descriptor {
            DescriptorType::SampledImage | DescriptorType::UniformTexelBuffer => "",
            _ if binding.kind == BindingKind::UavCounter || usage.contains(Usage::READ | Usage::WRITE) => {
                ", access::read_write"
            }
            _ if usage.contains(Usage::WRITE) => ", access::write",
            _ => ", access::read",
        };
        if scalar == Scalar::I64 {
            self.refuse_feature("atomics of 64 bits");
        } else if is_depth && (scalar != Scalar::F32 || dimension == Dimension::Texture3d) {
            self.refuse_feature("comparison with a volume or with integers");
        } else if dimension.is_multisampled() && usage.contains(Usage::WRITE) {
            self.refuse_feature("writes to multisampled textures");
        }
        let family = if is_depth { "depth" } else { "texture" };
        self.text((family, shape, "<", TypeName(scalar.times(1), sign), access, ">"))
    }

    /// A value along the texture's axes, and its layer if it has one more lane.
    fn split(&mut self, view: &View, value: Value, second: &str) -> (Expr, Option<Expr>) {
        let dimension = view.texels.dimension;
        let lanes = self.module.ty(value).lanes;
        let has_layer = lanes > dimension.axes();
        let whole = if has_layer { self.reusable(value) } else { self.expr(value) };
        let place = self.lanes(whole, 0, dimension.axes());
        let layer = has_layer.then(|| self.lanes(whole, lanes - 1, 1));
        (if is_flattened(dimension) { self.with_second_axis(place, second) } else { place }, layer)
    }

    pub(super) fn texel_coordinates(&mut self, view: &View, coordinates: Value) -> Expr {
        let (place, layer) = self.split(view, coordinates, "0");
        self.text((WithSign(place, Unsigned), layer.map(|layer| (", ", WithSign(layer, Unsigned)))))
    }

    /// Without this, a thread need not see its own writes to a texture.
    pub(super) fn fence(&mut self, view: &View) {
        if view.usage.contains(Usage::WRITE) {
            if self.is_first_need("_fence") {
                // The method is not `const`, as a texture in an array or an argument buffer is.
                let helper = "template <typename T> static void _fence(T texture)\n{\n    texture.fence();\n}\n\n";
                self.declare(|it| &mut it.helpers, helper);
            }
            self.line(("_fence(", view.expr, ");"));
        }
    }

    /// Calls a method that gives texels or, where the code asks for feedback, its sparse form.
    fn read(&mut self, value: Value, view: &View, method: impl Piece, arguments: impl Piece) -> Expr {
        let inst = &self.module[value];
        let Texels { dimension, scalar, sign } = view.texels;
        let is_one_channel = holds_depth(view) && inst.op != Op::Gather;
        let texel = if inst.flags.contains(Flags::FEEDBACK) && !dimension.is_buffer() {
            self.need(230, "residency feedback");
            let name = self.new_name(inst.ty.of(scalar));
            self.line(("auto ", name, " = ", view.expr, ".sparse_", method, "(", arguments, ");"));
            let is_resident = self.text((name, ".resident()"));
            self.state.feedback.push((value, is_resident));
            self.text((name, ".value()"))
        } else {
            self.computed((view.expr, ".", method, "(", arguments, ")"))
        };
        if is_one_channel && inst.ty.lanes > 1 {
            self.computed(("float4(", texel, ", 0.0f, 0.0f, 1.0f)"))
        } else {
            texel.with_sign(sign)
        }
    }

    pub(super) fn load_texel(&mut self, value: Value, inst: &Inst) -> Expr {
        let view = self.view(inst.operand(0), Value::NONE, Variant::Plain);
        if view.texels.dimension.is_cube() {
            return self.lacks("loads from a cube by direction");
        }
        let coordinates = self.texel_coordinates(&view, inst.operand(1));
        let level = inst.operand(2);
        self.fence(&view);
        self.read(value, &view, "read", (coordinates, level.is_some().then_some((", ", level))))
    }

    pub(super) fn store_texel(&mut self, inst: &Inst) -> Expr {
        let view = self.view(inst.operand(0), Value::NONE, Variant::Plain);
        let coordinates = self.texel_coordinates(&view, inst.operand(1));
        let texel = Operand(inst.operand(2), view.texels.sign, Level::Choice);
        self.line((view.expr, ".write(", texel, ", ", coordinates, ");"))
    }

    pub(super) fn sample(&mut self, value: Value, inst: &Inst) -> Expr {
        let sampling = self.module.sampling(inst);
        let [view, sampler] = [0, 1].map(|index| self.view(inst.operand(index), Value::NONE, Variant::Plain));
        let (place, layer) = self.split(&view, sampling.coordinates, "0.5f");
        // Direct3D rounds the layer to nearest even, and clamps it.
        let layer =
            layer.map(|layer| (", uint(clamp(rint(", layer, "), 0.0f, float(", view.expr, ".get_array_size() - 1u)))"));
        let reference = sampling.reference.is_some().then_some((", ", sampling.reference));
        let level = self.sampling_level(&view, inst, &sampling);
        let clamp = sampling.min_level.is_some().then(|| {
            self.need(220, "clamp on the level of detail");
            (", min_lod_clamp(", sampling.min_level, ")")
        });

        let is_gather = inst.op == Op::Gather;
        let channel = (is_gather && inst.aux != 0 && !holds_depth(&view))
            .then(|| (", component::", ["x", "y", "z", "w"][usize::from(inst.aux & 3)]));
        let offset = if sampling.offset.is_some() && self.module.splat_bits(sampling.offset) != Some(0) {
            let is_flattened = is_flattened(view.texels.dimension);
            self.text((", ", is_flattened.then_some("int2("), Int(sampling.offset), is_flattened.then_some(", 0)")))
        } else {
            // The channel comes after the offset, which a cube does not take.
            self.text((channel.is_some() && !view.texels.dimension.is_cube()).then_some(", int2(0)"))
        };
        let method = (if is_gather { "gather" } else { "sample" }, reference.map(|_| "_compare"));
        self.read(value, &view, method, (sampler.expr, ", ", place, layer, reference, level, clamp, offset, channel))
    }

    /// The argument that says how the level is chosen.
    fn sampling_level(&mut self, view: &View, inst: &Inst, sampling: &Sampling) -> Expr {
        match inst.op {
            Op::Sample => {
                self.need_derivatives();
                self.text(sampling.level.is_some().then_some((", bias(", sampling.level, ")")))
            }
            Op::SampleLevel => self.text((", level(", sampling.level, ")")),
            Op::SampleGradient => {
                let [x, y] = [sampling.gradient_x, sampling.gradient_y].map(|it| self.split(view, it, "0.0f").0);
                let shape = match view.texels.dimension {
                    Dimension::Texture3d => "3d(",
                    cube if cube.is_cube() => "cube(",
                    _ => "2d(",
                };
                self.text((", gradient", shape, x, ", ", y, ")"))
            }
            _ => Expr::NONE,
        }
    }

    pub(super) fn level_of_detail(&mut self, inst: &Inst) -> Expr {
        let view = self.view(inst.operand(0), Value::NONE, Variant::Plain);
        self.need(220, "query of the level of detail");
        self.need_derivatives();
        self.reusable(inst.operand(2));
        let sampler = self.view(inst.operand(1), Value::NONE, Variant::Plain);
        let (place, _) = self.split(&view, inst.operand(2), "0.5f");
        let lod = |kind| (view.expr, ".calculate_", kind, "_lod(", sampler.expr, ", ", place, ")");
        self.computed(("float2(", lod("clamped"), ", ", lod("unclamped"), ")"))
    }

    /// A size, or a count of levels or of samples.
    pub(super) fn query(&mut self, inst: &Inst) -> Expr {
        let view = self.view(inst.operand(0), Value::NONE, Variant::Plain);
        let (texture, dimension) = (view.expr, view.texels.dimension);
        match inst.op {
            _ if view.kind == DescriptorType::StorageBuffer => {
                let counts_halves = inst.aux != 0;
                self.buffer_length(&view, if counts_halves { 2 } else { 4 })
            }
            Op::LevelCount if !dimension.is_multisampled() && !view.is_storage_image() => {
                self.computed((texture, ".get_num_mip_levels()"))
            }
            Op::SampleCount if dimension.is_multisampled() => self.computed((texture, ".get_num_samples()")),
            Op::LevelCount | Op::SampleCount => self.text("1u"),
            _ => {
                let level = inst.operand(1).is_some().then(|| WithSign(self.reusable(inst.operand(1)), Unsigned));
                let axes = dimension.axes() - u8::from(dimension.is_cube());
                let extent =
                    |axis, method| (axis < axes).then_some(((axis > 0).then_some(", "), texture, method, level, ")"));
                let extents = (extent(0, ".get_width("), extent(1, ".get_height("), extent(2, ".get_depth("));
                let layers = dimension.is_array().then_some((", ", texture, ".get_array_size()"));
                self.computed((inst.ty, "(", extents, layers, ")"))
            }
        }
    }
}
