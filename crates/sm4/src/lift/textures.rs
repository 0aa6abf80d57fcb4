//! Typed views: sampling, loading and storing texels, and queries.

use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Builtin, Lane, Op, Resource, Sampling, Scalar, Value};

use super::{Lift, errors};
use crate::{Flags, InfoType, Instruction, Kind, Opcode, Operand};

fn is_typed(view: &Resource) -> bool {
    view.dimension != Dimension::Unknown && !view.is_raw_or_structured()
}

fn is_typed_uav(view: &Resource) -> bool {
    is_typed(view) && view.class == RegisterClass::Uav
}

impl Lift<'_> {
    /// The handle and the dimension of a view that the instruction can use.
    pub(super) fn view(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        fits: impl Fn(&Resource) -> bool,
    ) -> Result<(Value, Dimension)> {
        let handle = self.handle(instruction, operand)?;
        match self.b.resource(handle) {
            Some(view) if fits(view) => Ok((handle, view.dimension)),
            Some(view) if view.dimension != Dimension::Unknown => {
                Err(errors::wrong_view(&format_args!("`{}` {} of {}", view.class, view.dimension, view.return_type)))
            }
            _ => Err(errors::wrong_operand(operand.kind(), "a view")),
        }
    }

    fn sampler(&mut self, instruction: &Instruction, operand: &Operand) -> Result<Value> {
        match operand.kind() {
            Kind::Sampler => self.handle(instruction, operand),
            kind => Err(errors::wrong_operand(kind, "a sampler")),
        }
    }

    /// `_aoffimmi`, where it means something.
    fn immediate_offset(&mut self, instruction: &Instruction, dimension: Dimension) -> Value {
        let [u, v, w] = instruction.offsets().unwrap_or_default();
        if [u, v, w] == [0; 3] || dimension.is_cube() || dimension.is_buffer() {
            return Value::NONE;
        }
        self.b.constant(Scalar::I32.times(dimension.axes()), [u, v, w, 0].map(|offset| u64::from(offset as u32)))
    }

    /// Writes the result of a read and, if the opcode has one, its status.
    pub(super) fn write_read(
        &mut self,
        instruction: &Instruction,
        view: &Operand,
        result: Value,
        lanes: [Lane; 4],
    ) -> Result<()> {
        self.write_swizzled(instruction, view, lanes)?;
        if !instruction.opcode.is(Flags::STATUS) {
            return Ok(());
        }
        let status = self.b.resident(result);
        self.write_lanes(instruction, &instruction[1], [status.lane(0); 4])
    }

    /// Every form of `sample` and `gather4`.
    pub(super) fn sample(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let opcode = instruction.opcode.without_status();
        let sources = instruction.sources();
        let compares = instruction.opcode.is(Flags::COMPARES);
        let has_offset = matches!(opcode, Gather4Po | Gather4PoC);
        let gathers = matches!(opcode, Gather4 | Gather4C | Gather4Po | Gather4PoC);
        let rest = &sources[1 + usize::from(has_offset)..];
        let (texture, dimension) = self.view(instruction, &rest[0], |view| {
            view.has_levels()
                && !(compares && (view.dimension == Dimension::Texture3d || view.texel() != Scalar::F32))
                && (!gathers || view.dimension.axes() == 2 || view.dimension.is_cube())
        })?;
        let sampler = self.sampler(instruction, &rest[1])?;

        let mut sampling = Sampling {
            coordinates: self.vector(instruction, &sources[0], dimension.coordinates(), Scalar::F32)?,
            offset: self.immediate_offset(instruction, dimension),
            ..Sampling::default()
        };
        if has_offset && !dimension.is_cube() {
            sampling.offset = self.vector(instruction, &sources[1], 2, Scalar::I32)?;
        }
        if compares {
            sampling.reference = self.scalar(instruction, &rest[2], Scalar::F32)?;
        }
        if instruction.opcode.is(Flags::CLAMP) {
            let level = self.scalar(instruction, &rest[rest.len() - 1], Scalar::F32)?;
            sampling.min_level = if self.b.as_u32(level) == Some(0) { Value::NONE } else { level };
        }
        match opcode {
            SampleB | SampleL => sampling.level = self.scalar(instruction, &rest[2], Scalar::F32)?,
            SampleCLz => sampling.level = self.b.f32(0.0),
            SampleD => {
                sampling.gradient_x = self.vector(instruction, &rest[2], dimension.axes(), Scalar::F32)?;
                sampling.gradient_y = self.vector(instruction, &rest[3], dimension.axes(), Scalar::F32)?;
            }
            _ => {}
        }
        let result = match opcode {
            Sample | SampleB | SampleC => self.b.sample(Op::Sample, texture, sampler, sampling),
            SampleL | SampleCLz => self.b.sample(Op::SampleLevel, texture, sampler, sampling),
            SampleD => self.b.sample(Op::SampleGradient, texture, sampler, sampling),
            _ => self.b.gather_texels(texture, sampler, rest[1].swizzle().lane(0), sampling),
        };
        let lanes = if compares && !gathers { [result.lane(0); 4] } else { result.lanes() };
        self.write_read(instruction, &rest[0], result, lanes)
    }

    pub(super) fn level_of_detail(&mut self, instruction: &Instruction) -> Result<()> {
        let (texture, dimension) = self.view(instruction, &instruction[2], Resource::has_levels)?;
        let sampler = self.sampler(instruction, &instruction[3])?;
        let coordinates = self.vector(instruction, &instruction[1], dimension.axes(), Scalar::F32)?;
        let levels = self.b.level_of_detail(texture, sampler, coordinates);
        self.write_swizzled(instruction, &instruction[2], self.b.padded_lanes(levels))
    }

    /// `ld`, `ldms` and `ld_uav_typed`.
    pub(super) fn load_texel(&mut self, instruction: &Instruction) -> Result<()> {
        let opcode = instruction.opcode.without_status();
        let sources = instruction.sources();
        let (view, dimension) =
            self.view(instruction, &sources[1], |view| is_typed(view) && !view.dimension.is_cube())?;
        let coordinates = self.vector(instruction, &sources[0], dimension.coordinates(), Scalar::I32)?;
        let has_levels = self.b.resource(view).is_some_and(Resource::has_levels);
        let level_or_sample = match opcode {
            Opcode::Ld if has_levels => self.source(instruction, &sources[0], Mask::lane(3), Scalar::I32)?,
            Opcode::LdMs if dimension.is_multisampled() => self.scalar(instruction, &sources[2], Scalar::I32)?,
            _ if has_levels || dimension.is_multisampled() => self.b.u32(0),
            _ => Value::NONE,
        };
        let offset = self.immediate_offset(instruction, dimension);
        let texel = self.b.load_texel(view, coordinates, level_or_sample, offset);
        self.write_read(instruction, &sources[1], texel, texel.lanes())
    }

    pub(super) fn store_texel(&mut self, instruction: &Instruction) -> Result<()> {
        let (view, dimension) = self.view(instruction, &instruction[0], is_typed_uav)?;
        let coordinates = self.vector(instruction, &instruction[1], dimension.coordinates(), Scalar::I32)?;
        let texel =
            self.vector(instruction, &instruction[2], 4, self.b.resource(view).map_or(Scalar::I32, Resource::texel))?;
        self.b.store_texel(view, coordinates, texel);
        Ok(())
    }

    /// `resinfo`: the extents, then zeros, and the levels in `w`.
    pub(super) fn texture_size(&mut self, instruction: &Instruction) -> Result<()> {
        let (view, dimension) =
            self.view(instruction, &instruction[2], |view| is_typed(view) && !view.dimension.is_buffer())?;
        let (level, mut levels) = match self.b.resource(view).is_some_and(Resource::has_levels) {
            true => (self.scalar(instruction, &instruction[1], Scalar::I32)?, self.b.count(Op::LevelCount, view)),
            false => (Value::NONE, self.b.u32(1)),
        };
        let mut size = self.b.size(view, level);
        if instruction.info_type() != InfoType::Uint {
            [size, levels] = [size, levels].map(|value| self.b.convert(Op::UToF, value, Scalar::F32));
        }
        let mut lanes = self.b.padded_lanes(size);
        if instruction.info_type() == InfoType::RcpFloat {
            let inverse = self.b.op(Op::Rcp, [size]);
            let lengths = usize::from(dimension.extents() - u8::from(dimension.is_array()));
            lanes[..lengths].copy_from_slice(&inverse.lanes()[..lengths]);
        }
        lanes[3] = levels.lane(0);
        self.write_swizzled(instruction, &instruction[2], lanes)
    }

    /// `sampleinfo` and `samplepos`.
    pub(super) fn sample_query(&mut self, instruction: &Instruction) -> Result<()> {
        let count = match instruction[1].kind() {
            Kind::Rasterizer => self.b.builtin(Builtin::RasterizerSampleCount),
            _ => match self.view(instruction, &instruction[1], Resource::is_texture)? {
                (texture, dimension) if dimension.is_multisampled() => self.b.count(Op::SampleCount, texture),
                _ => self.b.u32(1),
            },
        };
        let result = match (instruction.opcode, instruction.info_type()) {
            (Opcode::SamplePos, _) => {
                let index = self.scalar(instruction, &instruction[2], Scalar::I32)?;
                self.b.sample_position(count, index)
            }
            (_, InfoType::Uint) => count,
            _ => self.b.convert(Op::UToF, count, Scalar::F32),
        };
        self.write_swizzled(instruction, &instruction[1], self.b.padded_lanes(result))
    }
}
