//! Sampling a texture, under state that Direct3D 9 keeps outside the shader.
//!
//! State that is known picks one way to sample. State that comes later picks by a branch, which a driver folds if the
//! state is a specialization constant, and which is uniform in any case.

use dxshade_base::d3d::Dimension;
use dxshade_base::{Mask, Result};
use dxshade_ir::options::{Parameter, SamplerState, TextureShape};
use dxshade_ir::{Hint, Lane, Op, ResourceId, Sampling, Scalar, Value};

use super::Lifting;
use super::operands::swizzle;
use super::resources::{SHAPES, sampler_state, shape};
use crate::errors;
use crate::instruction::Instruction;
use crate::opcode::Opcode;
use crate::register::File;

/// Fetch4 starts from the texel that point sampling would give, and a gather from half a texel before that. Just under
/// a half keeps the coordinate off the edge where the two round differently.
const FETCH4_OFFSET: f64 = 0.498;

type Texel = [Lane; 4];

/// How the mip level is found.
#[derive(Clone, Copy)]
pub(super) enum Level {
    Implicit,
    Biased(Value),
    Explicit(Value),
    Gradients([[Lane; 4]; 2]),
}

/// One read, before its texture's shape is known.
#[derive(Clone, Copy)]
struct Read<'a> {
    state: &'a SamplerState,
    sampler: ResourceId,
    coordinates: [Lane; 4],
    level: Level,
}

impl Lifting<'_> {
    /// `texld` and its kin, of Shader Model 2 and 3.
    pub(super) fn texld(&mut self, instruction: &Instruction) -> Result<()> {
        let [place, sampler, along_x, along_y] = &instruction.sources;
        if sampler.register.file != File::Sampler {
            return Err(errors::wrong_register(sampler.register, "be sampled"));
        }
        let mut coordinates = self.read_lanes(place)?;
        let level = match instruction.opcode {
            Opcode::TexLdB => Level::Biased(self.read_scalar(place)?),
            Opcode::TexLdL => Level::Explicit(self.read_scalar(place)?),
            Opcode::TexLdD => Level::Gradients([self.read_lanes(along_x)?, self.read_lanes(along_y)?]),
            _ => Level::Implicit,
        };
        if instruction.opcode == Opcode::TexLdP {
            coordinates = self.project(coordinates);
        }
        let texel = self.sample(sampler.register.number, coordinates, level);
        self.write_lanes(instruction, swizzle(texel, sampler))
    }

    /// Divides by `w`.
    pub(super) fn project(&mut self, coordinates: [Lane; 4]) -> [Lane; 4] {
        let operands =
            [self.b.gather(&coordinates[..3], Scalar::F32), self.b.gather(&[coordinates[3]; 3], Scalar::F32)];
        let projected = self.b.op(Op::FDiv, operands);
        [projected.lane(0), projected.lane(1), projected.lane(2), self.one.lane(0)]
    }

    pub(super) fn sample(&mut self, number: u16, coordinates: [Lane; 4], level: Level) -> Texel {
        let state = &sampler_state(self.options, number);
        let black = [self.zero, self.zero, self.zero, self.one].map(|value| value.lane(0));
        let Some(sampler) = self.resources.samplers[usize::from(number)] else { return black };
        let read = Read { state, sampler, coordinates, level };
        let shape = shape(self.program, state, number);
        self.choose(&state.unbound, |_| black, |this| this.sample_any_shape(read, shape))
    }

    fn sample_any_shape(&mut self, read: Read<'_>, shape: Parameter<TextureShape>) -> Texel {
        let texture = |position: u32| ResourceId(read.sampler.0 + 1 + position);
        if let Parameter::Value(_) = shape {
            return self.sample_texture(read, texture(0));
        }
        let shape = self.b.parameter(&shape);
        let [_, is_cube, is_volume] = SHAPES.map(|(known, _)| self.b.op_int(Op::IEq, shape, known as u64));
        let of_shape = |position| move |this: &mut Self| this.sample_texture(read, texture(position));
        self.branch(is_cube, of_shape(1), |this| this.branch(is_volume, of_shape(2), of_shape(0)))
    }

    fn sample_texture(&mut self, read: Read<'_>, texture: ResourceId) -> Texel {
        let dimension = self.b.interface.resources[texture].dimension;
        let handles = [texture, read.sampler].map(|resource| self.b.handle(resource, Value::NONE, false));
        let mut along_axes = |lanes: [Lane; 4]| self.b.gather(&lanes[..dimension.axes().into()], Scalar::F32);
        let sampling = Sampling { coordinates: along_axes(read.coordinates), ..Sampling::default() };
        let (op, sampling) = match read.level {
            Level::Implicit => (Op::Sample, sampling),
            Level::Biased(level) => (Op::Sample, Sampling { level, ..sampling }),
            Level::Explicit(level) => (Op::SampleLevel, Sampling { level, ..sampling }),
            Level::Gradients([x, y]) => {
                (Op::SampleGradient, Sampling { gradient_x: along_axes(x), gradient_y: along_axes(y), ..sampling })
            }
        };
        let plain = |this: &mut Self| this.b.sample(op, handles[0], handles[1], sampling).lanes();
        if dimension != Dimension::Texture2d {
            return plain(self);
        }
        let compared = |this: &mut Self| {
            let reference = this.shadow_reference(read);
            [this.b.sample(op, handles[0], handles[1], Sampling { reference, ..sampling }).lane(0); 4]
        };
        let fetched = |this: &mut Self| this.fetch4(handles, sampling.coordinates);
        self.choose(&read.state.shadow, compared, |this| this.choose(&read.state.fetch4, fetched, plain))
    }

    fn shadow_reference(&mut self, read: Read<'_>) -> Value {
        let depth = self.b.gather(&[read.coordinates[2]], Scalar::F32);
        let is_clamped = self.b.flag(&read.state.clamp_reference);
        let clamped = self.b.op(Op::Saturate, [depth]);
        self.b.select(is_clamped, clamped, depth)
    }

    fn fetch4(&mut self, [texture, sampler]: [Value; 2], coordinates: Value) -> Texel {
        let b = &mut *self.b;
        let level = b.u32(0);
        let offset = b.float(b.ty(coordinates), FETCH4_OFFSET);
        let size = b.size(texture, level);
        let size = b.convert(Op::UToF, size, Scalar::F32);
        let offset = b.op(Op::FDiv, [offset, size]);
        let sampling = Sampling { coordinates: b.op(Op::FAdd, [coordinates, offset]), ..Sampling::default() };
        let texels = b.gather_texels(texture, sampler, 0, sampling);
        [2, 0, 1, 3].map(|lane| texels.lane(lane))
    }

    /// One of two results, by a piece of state.
    pub(super) fn choose(
        &mut self,
        state: &Parameter<bool>,
        if_set: impl FnOnce(&mut Self) -> Texel,
        if_clear: impl FnOnce(&mut Self) -> Texel,
    ) -> Texel {
        match state {
            Parameter::Value(true) => if_set(self),
            Parameter::Value(false) => if_clear(self),
            _ => {
                let is_set = self.b.flag(state);
                self.branch(is_set, if_set, if_clear)
            }
        }
    }

    fn branch(
        &mut self,
        condition: Value,
        if_true: impl FnOnce(&mut Self) -> Texel,
        if_false: impl FnOnce(&mut Self) -> Texel,
    ) -> Texel {
        let result = self.b.new_registers(1);
        self.b.begin_if(condition, Hint::None);
        let lanes = if_true(self);
        self.b.write_lanes(result, Mask::ALL, lanes);
        self.b.begin_else();
        let lanes = if_false(self);
        self.b.write_lanes(result, Mask::ALL, lanes);
        self.b.end();
        self.b.lanes_of(result)
    }
}
