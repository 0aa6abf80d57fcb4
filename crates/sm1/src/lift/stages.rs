//! The texture instructions of ps_1_x, which drive the stages of the fixed-function pipeline. A destination's number
//! names the stage, and with it the sampler, the bump state and, before ps_1_4, the coordinates.

use dxshade_base::{Mask, Result};
use dxshade_ir::{Lane, Op, Scalar, Value};

use super::Lifting;
use super::operands::slot;
use super::resources::sampler_state;
use super::sampling::Level;
use crate::errors;
use crate::instruction::{Instruction, Source};
use crate::opcode::Opcode;
use crate::register::{File, Register};
use crate::version::profiles::{ONLY_PS_1, ONLY_PS_13};

const XYZ: Mask = Mask::first(3);

impl Lifting<'_> {
    pub(super) fn texture_stage(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let (opcode, source) = (instruction.opcode, &instruction.sources[0]);
        let stage = instruction.destination.register.number;
        let [zero, one] = [self.zero, self.one].map(|value| value.lane(0));
        let mut lanes = match opcode {
            Tex => self.projected_coordinates(stage),
            TexCoord => {
                let coordinates = self.direction(stage);
                let colour = self.b.op(Op::Saturate, [coordinates]);
                [colour.lane(0), colour.lane(1), colour.lane(2), one]
            }
            TexCrd | TexLd14 | TexReg2Rgb => self.read_lanes(source)?,
            TexReg2Ar => self.read_lanes(source).map(|[red, .., alpha]| [alpha, red, zero, zero])?,
            TexReg2Gb => self.read_lanes(source).map(|[_, green, blue, _]| [green, blue, zero, zero])?,
            TexBem | TexBemL => {
                let coordinates = self.projected_coordinates(stage);
                self.bump(stage, coordinates, source)?
            }
            Bem => {
                let coordinates = self.read_lanes(source)?;
                self.bump(stage, coordinates, &instruction.sources[1])?
            }
            _ => self.matrix_row(instruction)?,
        };
        if opcode.samples_stage() {
            lanes = self.sample(stage, lanes, Level::Implicit);
        }
        if opcode == TexBemL {
            lanes = self.illuminate(stage, lanes, source)?;
        }
        self.write_lanes(instruction, lanes)
    }

    /// The instructions that dot a stage's coordinates with a texel. The last row of a matrix uses those before it.
    fn matrix_row(&mut self, instruction: &Instruction) -> Result<[Lane; 4]> {
        use Opcode::*;
        let register = instruction.destination.register;
        let direction = self.direction(register.number);
        let texel = self.read(&instruction.sources[0], XYZ)?;
        let row = self.dot(direction, texel).lane(0);
        let zero = self.zero.lane(0);
        let earlier = match instruction.opcode {
            TexDp3Tex => return Ok([row, zero, zero, zero]),
            TexDp3 | TexM3x2Pad | TexM3x3Pad => return Ok([row; 4]),
            TexM3x2Tex | TexM3x2Depth => 1,
            _ => 2,
        };
        // Nothing else may read the register of a `pad`, so its row waits there.
        let first = register.number.checked_sub(earlier).ok_or_else(|| errors::missing_rows(register))?;
        let mut rows = [zero, zero, zero, self.one.lane(0)];
        for (lane, stage) in rows.iter_mut().zip(first..register.number) {
            *lane = self.read_lanes(&Source::new(Register::new(File::Texture, stage)))?[0];
        }
        rows[usize::from(earlier)] = row;

        let eye = match instruction.opcode {
            TexM3x2Depth => return Ok([self.write_depth(rows); 4]),
            TexM3x3Spec => self.read(&instruction.sources[1], XYZ)?,
            TexM3x3VSpec => {
                let lanes = [0, 1, 2].map(|row| self.coordinates(first + row)[3]);
                self.b.gather(&lanes, Scalar::F32)
            }
            _ => return Ok(rows),
        };
        let normal = self.b.gather(&rows[..3], Scalar::F32);
        let reflected = self.reflect(eye, normal);
        Ok([reflected.lane(0), reflected.lane(1), reflected.lane(2), zero])
    }

    /// 2 (N·E) / (N·N) N - E
    fn reflect(&mut self, eye: Value, normal: Value) -> Value {
        let lengths = [self.dot(normal, eye), self.dot(normal, normal)];
        let ratio = self.b.op(Op::FDiv, lengths);
        let scale = self.b.op_float(Op::FMul, ratio, 2.0);
        let scale = self.b.splat(scale, 3);
        let away = self.b.op(Op::FNeg, [eye]);
        self.mad(scale, normal, away)
    }

    pub(super) fn texdepth(&mut self, instruction: &Instruction) -> Result<()> {
        let lanes = self.read_lanes(&Source::new(instruction.destination.register))?;
        self.write_depth(lanes);
        Ok(())
    }

    /// Makes the first lane over the second the pixel's depth, and gives that.
    fn write_depth(&mut self, [z, w, ..]: [Lane; 4]) -> Lane {
        let z = self.b.gather(&[z], Scalar::F32);
        let depth = self.quotient_or_one(z, w);
        let depth = self.b.op(Op::Saturate, [depth]);
        self.b.write(self.reg(slot(Register::DEPTH).unwrap_or(0)), Mask::X, depth);
        depth.lane(0)
    }

    pub(super) fn texkill(&mut self, instruction: &Instruction) -> Result<()> {
        let to = &instruction.destination;
        let mask = if self.version.is(ONLY_PS_1) { XYZ } else { to.mask };
        let tested = if self.version.is(ONLY_PS_13) && to.register.file == File::Texture {
            self.direction(to.register.number)
        } else {
            self.read(&Source { index: to.index, ..Source::new(to.register) }, mask)?
        };
        let mut is_negative = self.b.op_float(Op::FLt, tested, 0.0);
        if let Some(predicate) = &instruction.predicate {
            let applies = self.read_condition(predicate, mask)?;
            is_negative = self.b.op(Op::And, [is_negative, applies]);
        }
        let any_is_negative = self.b.op(Op::Any, [is_negative]);
        self.b.discard(any_is_negative);
        Ok(())
    }

    fn coordinates(&mut self, stage: u16) -> [Lane; 4] {
        *self.input_mut(Register::new(File::Texture, stage))
    }

    /// The first three of a stage's coordinates.
    fn direction(&mut self, stage: u16) -> Value {
        let lanes = self.coordinates(stage);
        self.b.gather(&lanes[..3], Scalar::F32)
    }

    fn projected_coordinates(&mut self, stage: u16) -> [Lane; 4] {
        let coordinates = self.coordinates(stage);
        self.choose(&sampler_state(self.options, stage).projected, |this| this.project(coordinates), |_| coordinates)
    }

    /// Moves the first two coordinates by the red and green of `slope`, through the stage's matrix.
    fn bump(&mut self, stage: u16, [u, v, z, w]: [Lane; 4], slope: &Source) -> Result<[Lane; 4]> {
        let matrix = self.b.parameter(&sampler_state(self.options, stage).bump_matrix);
        let slope = self.read_lanes(slope)?;
        let mut moved = self.b.gather(&[u, v], Scalar::F32);
        for (row, along) in matrix.lanes().chunks(2).zip(slope) {
            let row = self.b.compose(row);
            let along = self.b.gather(&[along; 2], Scalar::F32);
            moved = self.mad(row, along, moved);
        }
        Ok([moved.lane(0), moved.lane(1), z, w])
    }

    /// Scales a texel by the luminance in the blue of `bump`.
    fn illuminate(&mut self, stage: u16, texel: [Lane; 4], bump: &Source) -> Result<[Lane; 4]> {
        let state = sampler_state(self.options, stage);
        let blue = self.read(bump, Mask::lane(2))?;
        let scale = self.b.parameter(&state.luminance_scale);
        let offset = self.b.parameter(&state.luminance_offset);
        let luminance = self.mad(blue, scale, offset);
        let factors = [self.b.gather(&texel, Scalar::F32), self.b.splat(luminance, 4)];
        Ok(self.b.op(self.product, factors).lanes())
    }
}
