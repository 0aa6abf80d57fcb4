//! Typed views: sampling, loading and storing texels, and queries. Also derivatives, which sampling implies.

use dxshade_base::Result;
use dxshade_base::d3d::{Dimension, RegisterClass, Stage};
use dxshade_ir::{Builtin, Fineness, Flags, Op, Quads, Resource, Sampling, Scalar, Type, Value};

use super::handles::{View, is_uav, is_view};
use super::values::Def;
use super::{Call, Lift};
use crate::bitcode::Kind;
use crate::errors::{self, in_range};
use crate::opcode::Opcode;

/// The member of a read's result that says whether all of it was mapped.
const STATUS: u8 = 4;

/// Where the optional arguments of a sampling operation are; 0 for those that it does not have.
#[derive(Default)]
struct Arguments {
    reference: usize,
    level: usize,
    gradients: usize,
    clamp: usize,
    channel: usize,
}

fn sampling_arguments(opcode: Opcode) -> (Op, Arguments) {
    let none = Arguments::default();
    match opcode {
        Opcode::Sample => (Op::Sample, Arguments { clamp: 10, ..none }),
        Opcode::SampleBias => (Op::Sample, Arguments { level: 10, clamp: 11, ..none }),
        Opcode::SampleLevel => (Op::SampleLevel, Arguments { level: 10, ..none }),
        Opcode::SampleGrad => (Op::SampleGradient, Arguments { gradients: 10, clamp: 16, ..none }),
        Opcode::SampleCmp => (Op::Sample, Arguments { reference: 10, clamp: 11, ..none }),
        Opcode::SampleCmpBias => (Op::Sample, Arguments { reference: 10, level: 11, clamp: 12, ..none }),
        Opcode::SampleCmpLevelZero => (Op::SampleLevel, Arguments { reference: 10, ..none }),
        Opcode::SampleCmpLevel => (Op::SampleLevel, Arguments { reference: 10, level: 11, ..none }),
        Opcode::SampleCmpGrad => (Op::SampleGradient, Arguments { reference: 10, gradients: 11, clamp: 17, ..none }),
        Opcode::TextureGather => (Op::Gather, Arguments { channel: 9, ..none }),
        _ => (Op::Gather, Arguments { channel: 9, reference: 10, ..none }),
    }
}

fn is_texture(view: &Resource) -> bool {
    is_view(view) && !view.dimension.is_buffer()
}

impl Lift<'_> {
    pub(super) fn ask_for_status(&mut self, call: &Call<'_>) {
        self.b.flags.set(Flags::FEEDBACK, call.extracted >> STATUS & 1 != 0);
    }

    /// The structure that a read gives: four lanes, and the status of `read` if that is used.
    pub(super) fn with_status(&mut self, call: &Call<'_>, lanes: Value, read: Value) -> Def {
        Def::members(lanes, if call.extracted >> STATUS & 1 != 0 { self.b.resident(read) } else { Value::NONE })
    }

    /// Whether threads run in quads. In a compute shader that depends on the size of the group, and must be declared.
    pub(super) fn use_quads(&mut self) -> bool {
        let interface = self.b.interface_mut();
        if interface.stage != Stage::Compute {
            return true;
        }
        interface.state.quads = match interface.state.thread_group {
            [x, y, _] if x % 2 == 0 && y % 2 == 0 => Some(Quads::Squares),
            [x, y, z] if (x * y * z) % 4 == 0 => Some(Quads::Runs),
            _ => None,
        };
        interface.state.quads.is_some()
    }

    fn sampler(&mut self, call: &Call<'_>) -> Result<Value> {
        self.view(call, 2, |resource| resource.class == RegisterClass::Sampler).map(|sampler| sampler.handle)
    }

    /// The offset in texels that starts at this argument, unless it is zero.
    fn texel_offset(&mut self, call: &Call<'_>, first: usize, dimension: Dimension) -> Result<Value> {
        let is_zero =
            |index| call.argument(index).is_ok_and(|id| matches!(self.module[id].kind, Kind::Undefined | Kind::Null));
        if dimension.is_cube() || (first..first + usize::from(dimension.axes())).all(is_zero) {
            return Ok(Value::NONE);
        }
        self.vector(call, first, Scalar::I32.times(dimension.axes()))
    }

    fn optional_float(&mut self, call: &Call<'_>, index: usize) -> Result<Value> {
        if index == 0 { Ok(Value::NONE) } else { self.float(call, index) }
    }

    pub(super) fn sample(&mut self, call: &Call<'_>) -> Result<Def> {
        let (mut op, at) = sampling_arguments(call.opcode);
        let View { handle: texture, dimension, .. } = self.view(call, 1, |view| {
            view.has_levels()
                && !(at.reference != 0 && (view.dimension == Dimension::Texture3d || view.texel() != Scalar::F32))
                && (op != Op::Gather || view.dimension.axes() == 2 || view.dimension.is_cube())
        })?;
        let sampler = self.sampler(call)?;
        let mut sampling = Sampling {
            coordinates: self.vector(call, 3, Scalar::F32.times(dimension.coordinates()))?,
            offset: self.texel_offset(call, 7, dimension)?,
            reference: self.optional_float(call, at.reference)?,
            level: self.optional_float(call, at.level)?,
            min_level: self.optional_float(call, at.clamp)?,
            ..Sampling::default()
        };
        if at.gradients != 0 {
            sampling.gradient_x = self.vector(call, at.gradients, Scalar::F32.times(dimension.axes()))?;
            sampling.gradient_y = self.vector(call, at.gradients + 3, Scalar::F32.times(dimension.axes()))?;
        }
        if self.b.as_u32(sampling.min_level) == Some(0) {
            sampling.min_level = Value::NONE;
        }
        // Without neighbours the derivatives are 0, and so is the level.
        if op == Op::Sample && !self.use_quads() {
            op = Op::SampleLevel;
            sampling.level = std::mem::take(&mut sampling.min_level);
        }
        if op == Op::SampleLevel && !sampling.level.is_some() {
            sampling.level = self.b.f32(0.0);
        }
        self.ask_for_status(call);
        let read = match op {
            Op::Gather => {
                let channel = in_range("the channel", self.literal(call, at.channel)?, 0, 3)?;
                self.b.gather_texels(texture, sampler, channel as u8, sampling)
            }
            _ if sampling.offset.is_some() && !self.b[sampling.offset].is_constant() => {
                return Err(errors::unsupported("offsets that are not constant, of Shader Model 6.7,"));
            }
            _ => self.b.sample(op, texture, sampler, sampling),
        };
        let lanes = if self.b.ty(read).lanes == 1 { self.b.splat(read, 4) } else { read };
        Ok(self.with_status(call, lanes, read))
    }

    pub(super) fn level_of_detail(&mut self, call: &Call<'_>) -> Result<Value> {
        let texture = self.view(call, 1, Resource::has_levels)?;
        let sampler = self.sampler(call)?;
        let coordinates = self.vector(call, 3, Scalar::F32.times(texture.dimension.axes()))?;
        let is_clamped = self.literal(call, 6)? != 0;
        if !self.use_quads() {
            return Ok(self.b.f32(if is_clamped { 0.0 } else { f32::NEG_INFINITY }));
        }
        let levels = self.b.level_of_detail(texture.handle, sampler, coordinates);
        Ok(self.b.extract(levels, (!is_clamped).into()))
    }

    /// Other targets take derivatives only of 32 bits.
    pub(super) fn derivative(&mut self, call: &Call<'_>) -> Result<Value> {
        self.overload(call, Scalar::is_float)?;
        let value = self.stored(call.argument(1)?, Scalar::F32, false)?;
        let which = call.opcode as usize - Opcode::DerivCoarseX as usize;
        let op = [Op::DerivativeX, Op::DerivativeY][which % 2];
        let fineness = [Fineness::Coarse, Fineness::Fine][which / 2];
        let derivative = if self.use_quads() { self.b.derivative(op, value, fineness) } else { self.b.zero(Type::F32) };
        self.fit(derivative, 0, call.ty)
    }

    pub(super) fn load_texel(&mut self, call: &Call<'_>) -> Result<Def> {
        let view = self.view(call, 1, |view| is_texture(view) && !view.dimension.is_cube())?;
        let has_level_or_sample = view.has_levels || view.dimension.is_multisampled();
        let level_or_sample = if has_level_or_sample { self.word(call, 2)? } else { Value::NONE };
        let coordinates = self.vector(call, 3, Scalar::I32.times(view.dimension.coordinates()))?;
        let offset = self.texel_offset(call, 6, view.dimension)?;
        self.ask_for_status(call);
        let texel = self.b.load_texel(view.handle, coordinates, level_or_sample, offset);
        Ok(self.with_status(call, texel, texel))
    }

    /// The four arguments from `first`, as the view holds them.
    pub(super) fn texel(&mut self, call: &Call<'_>, first: usize, view: View) -> Result<Value> {
        let mut lanes = [Value::NONE; 4];
        for (index, lane) in lanes.iter_mut().enumerate() {
            *lane = self.stored(call.argument(first + index)?, view.texel, view.is_signed)?;
        }
        Ok(self.b.concat(&lanes))
    }

    pub(super) fn store_texel(&mut self, call: &Call<'_>) -> Result<()> {
        let view = self.view(call, 1, |view| is_texture(view) && is_uav(view))?;
        let coordinates = self.vector(call, 2, Scalar::I32.times(view.dimension.coordinates()))?;
        let texel = self.texel(call, 5, view)?;
        self.b.store_texel(view.handle, coordinates, texel);
        Ok(())
    }

    /// The extents, then zeros, and last the number of levels or of samples.
    pub(super) fn dimensions(&mut self, call: &Call<'_>) -> Result<Def> {
        let view = self.view(call, 1, is_view)?;
        let (level, last) = match view.dimension {
            _ if view.has_levels => (self.word(call, 2)?, self.b.count(Op::LevelCount, view.handle)),
            dimension if dimension.is_multisampled() => (Value::NONE, self.b.count(Op::SampleCount, view.handle)),
            _ => (Value::NONE, self.b.u32(1)),
        };
        let size = self.b.size(view.handle, level);
        let [x, y, z, _] = self.b.padded_lanes(size);
        Ok(Def::members(self.b.gather(&[x, y, z, last.lane(0)], Scalar::I32), Value::NONE))
    }

    pub(super) fn sample_position(&mut self, call: &Call<'_>) -> Result<Def> {
        let (count, index) = match call.opcode {
            Opcode::RenderTargetGetSamplePosition => {
                (self.b.builtin(Builtin::RasterizerSampleCount), self.word(call, 1)?)
            }
            _ => {
                let texture = self.view(call, 1, |view| view.dimension.is_multisampled())?;
                (self.b.count(Op::SampleCount, texture.handle), self.word(call, 2)?)
            }
        };
        Ok(Def::members(self.b.sample_position(count, index), Value::NONE))
    }
}
