//! The record of the entry point: its functions, its flags, and the state of its stage.

use dxshade_base::Result;
use dxshade_base::d3d::{Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive, Topology};
use dxshade_ir::options::Denormals;
use dxshade_ir::{Interface, StageState};

use crate::bitcode::{Kind, Metadata, Module};
use crate::errors::{self, in_range};
use crate::fields::{domain, entry_point, geometry, hull, property, wave_sizes};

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
        let properties = record.item(entry_point::PROPERTIES);
        let is_hull = interface.stage == Stage::Hull;
        let main = body(record.item(entry_point::FUNCTION));
        let patch = body(properties.tagged(property::HULL).item(hull::PATCH_FUNCTION)).filter(|_| is_hull);
        let required = if is_hull { patch } else { main };
        if required.is_none() {
            return Err(errors::bad_metadata("the function of the entry point"));
        }
        let flags = properties.tagged(property::FLAGS).number().unwrap_or(0);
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
    let read_domain = |node: Metadata<'_>| node.known("the tessellator's domain", TessDomain::from_number).map(Some);
    match stage {
        Stage::Compute => {
            for (axis, threads) in state.thread_group.iter_mut().enumerate() {
                let what = "the size of a thread group";
                *threads = in_range(what, properties.tagged(property::THREADS).item(axis).required(what)?, 1, 1024)?;
            }
            let sizes = properties.tagged(property::WAVE_SIZES);
            let choices = [
                properties.tagged(property::WAVE_SIZE).item(0),
                sizes.item(wave_sizes::PREFERRED),
                sizes.item(wave_sizes::LEAST),
            ];
            state.wave_size =
                choices.iter().filter_map(|size| size.number()).map(|size| size as u32).find(|&size| size != 0);
        }
        Stage::Geometry => {
            let record = properties.tagged(property::GEOMETRY);
            state.input_primitive =
                Some(record.item(geometry::INPUT_PRIMITIVE).known("the input primitive", Primitive::from_number)?);
            state.max_output_vertices =
                record.item(geometry::MAX_VERTICES).required("the number of output vertices")?;
            state.output_topology =
                Topology::from_number(record.item(geometry::TOPOLOGY).required("the output topology")?);
            state.instances = record.item(geometry::INSTANCES).required("the number of instances")?;
        }
        Stage::Domain => {
            let record = properties.tagged(property::DOMAIN);
            state.domain = read_domain(record.item(domain::DOMAIN))?;
            state.input_control_points = control_points(record.item(domain::INPUT_POINTS))?;
        }
        Stage::Hull => {
            let record = properties.tagged(property::HULL);
            state.input_control_points = control_points(record.item(hull::INPUT_POINTS))?;
            state.output_control_points = control_points(record.item(hull::OUTPUT_POINTS))?;
            state.domain = read_domain(record.item(hull::DOMAIN))?;
            state.partitioning =
                Some(record.item(hull::PARTITIONING).known("the partitioning", TessPartitioning::from_number)?);
            state.tess_primitive =
                Some(record.item(hull::PRIMITIVE).known("the tessellator's output", TessPrimitive::from_number)?);
            state.max_tess_factor = record.item(hull::MAX_FACTOR).number().map(|bits| f32::from_bits(bits as u32));
        }
        _ => {}
    }
    Ok(())
}
