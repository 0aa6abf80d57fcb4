//! The Aon9 chunk: a `4_0_level_9_*` shader once more, for Direct3D 9's hardware.
//!
//! The module has Direct3D 10's interface. Here it gets the one that the runtime feeds such hardware through: every
//! varying register is a texture coordinate, the rows of constant buffers that are read are copied to `c` registers,
//! and each pair of a texture and a sampler is one sampler. The chunk's tables say what went where.

mod constants;
mod mover;
mod varyings;

use dxshade_base::Result;
use dxshade_base::d3d::{Model, RegisterClass, Stage, SystemValue};
use dxshade_container::level9::{GeneratedConstant, Level9, SamplerMapping};
use dxshade_ir::options::Register;
use dxshade_ir::passes::rewrite::rewrite;
use dxshade_ir::passes::{Optimization, optimize};
use dxshade_ir::{Builder, Hint, Interface, Io, Lane, Resource, ResourceId};

use self::constants::{clip_planes, copied_rows, count_loops};
use self::mover::Mover;
use self::varyings::merge_elements;
use super::{Selector, Settings};

/// The [`meaning`](GeneratedConstant::meaning) of the constant that moves a position by half a pixel.
const POSITION_OFFSET: u16 = 0;

impl Selector {
    /// The contents of the chunk. The module is as [`compile`](Self::compile) takes it, with its usage noted; `level`
    /// is the 3 of `level_9_3`.
    pub fn level9(&mut self, module: &Builder, level: u8) -> Result<Vec<u8>> {
        let (mut builder, old) = (module.clone(), &module.interface);
        let is_vertex = old.stage == Stage::Vertex;
        let mut floats = copied_rows(module);
        let planes = clip_planes(module);
        let rows = floats.last().map_or(0, |last| last.target + last.rows);

        let interface = builder.interface_mut();
        interface.model = Model::new(2, 0);
        let elements = merge_elements(old, interface);
        if planes.is_some() {
            // The hardware works out the distances from planes by itself, so they cease to be outputs.
            let distances = interface.elements.iter_mut().filter(|it| it.system_value == SystemValue::ClipDistance);
            distances.for_each(|element| element.io = Io::Input);
        }
        // A vertex shader has the position's offset after its own rows.
        let size = 16 * (u32::from(rows) + u32::from(is_vertex));
        interface.resources =
            [Resource { size, ..Resource::new(RegisterClass::Cbv, Register::default()) }].into_iter().collect();
        let pairs: Vec<_> =
            old.sampled_pairs.iter().filter_map(|&(texture, sampler)| Some([texture, sampler?])).collect();
        let samplers = add_samplers(old, interface, &pairs);

        let outputs = interface.elements.iter().map(|_| [Lane::UNDEFINED; 4]).collect();
        let mut mover = Mover { old, elements, floats: &floats, pairs: &pairs, outputs, position_offset: rows.into() };
        rewrite(&mut builder, |rewriter| {
            rewriter.source.code().indices().for_each(|value| mover.copy(rewriter, value))
        })?;
        builder.reopen();
        optimize(&mut builder, Optimization { flow: Hint::Flatten, ..Optimization::default() })?;

        let integers = count_loops(&mut builder, &floats);
        floats.extend(planes.into_iter().flatten());

        let profile = &format!("{}_4_0_level_9_{}", old.stage, level.max(1));
        let code = self.compile(&mut builder, Settings { profile, flags: None })?;
        let generated =
            is_vertex.then_some(GeneratedConstant { meaning: POSITION_OFFSET, target: rows }).into_iter().collect();
        Ok(Level9 { floats, integers, samplers, generated, code: &code, ..Level9::default() }.write())
    }
}

/// Gives `new` a sampler for each pair of a texture and a sampler of `old`.
fn add_samplers(old: &Interface, new: &mut Interface, pairs: &[[ResourceId; 2]]) -> Vec<SamplerMapping> {
    let mut mappings = Vec::new();
    for (target, &[texture, sampler]) in (0..).zip(pairs) {
        let combined = Resource::new(RegisterClass::Sampler, Register { space: 0, register: target });
        new.resources.add(Resource { dimension: old.resources[texture].dimension, ..combined });
        let [resource, sampler] = [texture, sampler].map(|id| old.resources[id].register as u8);
        mappings.push(SamplerMapping { resource, sampler, target: target as u8 });
    }
    mappings
}
