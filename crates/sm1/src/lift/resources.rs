//! The buffers, textures and samplers that stand for a shader's registers.

use dxshade_base::Result;
use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_ir::options::{self, Direct3d9, Parameter, SamplerState, TextureShape};
use dxshade_ir::{Interface, MAX_CONSTANT_ROWS, Resource, ResourceFlags, ResourceId, Usage};

use super::constants::CONSTANT_FILES;
use super::program::{Program, SMALL_FILE};
use crate::errors;
use crate::instruction::SamplerKind;
use crate::register::File;
use crate::version::Version;

/// What every device of Shader Model 2 and 3 has.
const HARDWARE_CONSTANTS: u32 = 256;

pub(super) const SHAPES: [(TextureShape, Dimension); 3] = [
    (TextureShape::Flat, Dimension::Texture2d),
    (TextureShape::Cube, Dimension::TextureCube),
    (TextureShape::Volume, Dimension::Texture3d),
];

#[derive(Clone, Copy, Default)]
pub(super) struct Resources {
    /// By [`CONSTANT_FILES`].
    pub buffers: [Option<ResourceId>; 3],
    /// How far a relative read reaches.
    pub float_constants: u32,
    /// Each sampler that is used. Its textures follow it: one, or one for each of [`SHAPES`].
    pub samplers: [Option<ResourceId>; SMALL_FILE],
}

pub(super) fn sampler_state(options: &Direct3d9, number: u16) -> SamplerState {
    options.samplers.get(usize::from(number)).cloned().unwrap_or_default()
}

/// The shape of a sampler's texture: as the options say, else as the shader does, else flat.
pub(super) fn shape(program: &Program, state: &SamplerState, number: u16) -> Parameter<TextureShape> {
    state.dimension.unwrap_or(Parameter::Value(match program.sampler_kinds[usize::from(number)] {
        Some(SamplerKind::Cube) => TextureShape::Cube,
        Some(SamplerKind::Volume) => TextureShape::Volume,
        _ => TextureShape::Flat,
    }))
}

impl Resources {
    pub(super) fn declare(
        interface: &mut Interface,
        version: Version,
        program: &Program,
        options: &Direct3d9,
    ) -> Result<Self> {
        let usual = if version.is_software() { MAX_CONSTANT_ROWS } else { HARDWARE_CONSTANTS };
        let float_constants = options.float_constants.unwrap_or(usual);
        if !(1..=MAX_CONSTANT_ROWS).contains(&float_constants) {
            return Err(errors::bad_constant_count(float_constants, MAX_CONSTANT_ROWS));
        }
        let mut resources = Self { float_constants, ..Self::default() };
        for (register, file) in (0..).zip(CONSTANT_FILES) {
            let used = program.uses(file);
            let rows = match (file, u32::from(used.end)) {
                (File::BoolConstant, _) if options.boolean_constants.is_some() => 0,
                (File::BoolConstant, end) if !options.boolean_rows => end.div_ceil(4),
                (_, end) if used.is_indexed => end.max(float_constants),
                (_, end) => end,
            };
            if rows > 0 {
                let usage = if used.is_indexed { Usage::READ | Usage::DYNAMIC_ROW } else { Usage::READ };
                let buffer = Resource { size: 16 * rows, usage, ..resource(RegisterClass::Cbv, register) };
                resources.buffers[usize::from(register)] = Some(interface.add_resource(buffer)?);
            }
        }
        for (register, _) in program.used(File::Sampler) {
            let state = sampler_state(options, register.number);
            if state.unbound != Parameter::Value(true) {
                let shape = shape(program, &state, register.number);
                resources.samplers[usize::from(register.number)] =
                    Some(declare_sampler(interface, register.number, &state, shape)?);
            }
        }
        Ok(resources)
    }
}

fn declare_sampler(
    interface: &mut Interface,
    number: u16,
    state: &SamplerState,
    shape: Parameter<TextureShape>,
) -> Result<ResourceId> {
    let mut sampler = resource(RegisterClass::Sampler, number);
    sampler.flags.set(ResourceFlags::COMPARISON_SAMPLER, state.shadow == Parameter::Value(true));
    let sampler = interface.add_resource(sampler)?;
    for (possible, dimension) in SHAPES {
        if !matches!(shape, Parameter::Value(known) if known != possible) {
            let texture = interface.add_resource(Resource { dimension, ..resource(RegisterClass::Srv, number) })?;
            interface.sampled_pairs.push((texture, Some(sampler)));
        }
    }
    Ok(sampler)
}

fn resource(class: RegisterClass, register: u16) -> Resource {
    Resource { usage: Usage::READ, ..Resource::new(class, options::Register { space: 0, register: register.into() }) }
}
