//! The record of the entry point: its functions, its flags, and the state of its stage.

use dxshade_base::Result;
use dxshade_base::d3d::{Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive, Topology};
use dxshade_ir::options::Denormals;
use dxshade_ir::{Interface, StageState};

use crate::bitcode::{Kind, Metadata, Module};
use crate::errors::{self, in_range};

/// The tags of an entry point's properties.
mod tag {
    pub(super) const FLAGS: u64 = 0;
    pub(super) const GEOMETRY: u64 = 1;
    pub(super) const DOMAIN: u64 = 2;
    pub(super) const HULL: u64 = 3;
    pub(super) const THREADS: u64 = 4;
    pub(super) const WAVE_SIZE: u64 = 11;
    /// The least, the greatest and the preferred size.
    pub(super) const WAVE_SIZES: u64 = 23;
}

const EARLY_DEPTH_STENCIL: u64 = 1 << 3;
const LOADS_ANY_UAV_FORMAT: u64 = 1 << 13;
const NATIVE_16_BITS: u64 = 1 << 23;

const MAX_CONTROL_POINTS: u32 = 32;

pub(crate) struct Entry {
    /// Indices of functions. A hull shader that passes its control points through has no main one.
    pub(crate) main: Option<usize>,
    pub(crate) patch: Option<usize>,
    pub(super) has_16_bits: bool,
    pub(super) waves_have_helpers: bool,
}

impl Entry {
    pub(crate) fn read(module: &Module, record: Metadata<'_>, interface: &mut Interface) -> Result<Self> {
        let body = |node: Metadata<'_>| match module[node.value()?].kind {
            Kind::Function(index) if !module.functions[index as usize].blocks.range().is_empty() => {
                Some(index as usize)
            }
            _ => None,
        };
        let properties = record.item(4);
        let is_hull = interface.stage == Stage::Hull;
        let main = body(record.item(0));
        let patch = body(properties.tagged(tag::HULL).item(0)).filter(|_| is_hull);
        if if is_hull { patch } else { main }.is_none() {
            return Err(errors::bad_metadata("the function of the entry point"));
        }
        let flags = properties.tagged(tag::FLAGS).number().unwrap_or(0);
        let attribute = |name| main.or(patch).and_then(|index| module.attribute(&module.functions[index], name));

        let state = &mut interface.state;
        state.early_depth_stencil = flags & EARLY_DEPTH_STENCIL != 0;
        state.loads_any_uav_format = flags & LOADS_ANY_UAV_FORMAT != 0;
        state.denormals = match attribute("fp32-denorm-mode") {
            Some(b"ftz") => Denormals::Flush,
            Some(b"preserve") => Denormals::Preserve,
            _ => Denormals::Any,
        };
        read_stage(interface.stage, properties, state)?;
        let waves_have_helpers = attribute("waveops-include-helper-lanes").is_some();
        Ok(Self { main, patch, has_16_bits: flags & NATIVE_16_BITS != 0, waves_have_helpers })
    }
}

fn read_stage(stage: Stage, properties: Metadata<'_>, state: &mut StageState) -> Result<()> {
    let control_points = |node: Metadata<'_>| {
        let what = "the number of control points";
        in_range(what, node.required(what)?, 0, MAX_CONTROL_POINTS)
    };
    let domain = |node: Metadata<'_>| node.known("the tessellator's domain", TessDomain::from_number).map(Some);
    match stage {
        Stage::Compute => {
            for (axis, threads) in state.thread_group.iter_mut().enumerate() {
                let what = "the size of a thread group";
                *threads = in_range(what, properties.tagged(tag::THREADS).item(axis).required(what)?, 1, 1024)?;
            }
            let sizes = properties.tagged(tag::WAVE_SIZES);
            let choices = [properties.tagged(tag::WAVE_SIZE).item(0), sizes.item(2), sizes.item(0)];
            state.wave_size =
                choices.iter().filter_map(|size| size.number()).map(|size| size as u32).find(|&size| size != 0);
        }
        Stage::Geometry => {
            let geometry = properties.tagged(tag::GEOMETRY);
            state.input_primitive = Some(geometry.item(0).known("the input primitive", Primitive::from_number)?);
            state.max_output_vertices = geometry.item(1).required("the number of output vertices")?;
            state.output_topology = Topology::from_number(geometry.item(3).required("the output topology")?);
            state.instances = geometry.item(4).required("the number of instances")?;
        }
        Stage::Domain => {
            state.domain = domain(properties.tagged(tag::DOMAIN).item(0))?;
            state.input_control_points = control_points(properties.tagged(tag::DOMAIN).item(1))?;
        }
        Stage::Hull => {
            let hull = properties.tagged(tag::HULL);
            state.input_control_points = control_points(hull.item(1))?;
            state.output_control_points = control_points(hull.item(2))?;
            state.domain = domain(hull.item(3))?;
            state.partitioning = Some(hull.item(4).known("the partitioning", TessPartitioning::from_number)?);
            state.tess_primitive = Some(hull.item(5).known("the tessellator's output", TessPrimitive::from_number)?);
            state.max_tess_factor = hull.item(6).number().map(|bits| f32::from_bits(bits as u32));
        }
        _ => {}
    }
    Ok(())
}
