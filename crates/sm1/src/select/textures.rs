//! Selects texture reads, and `texkill`, which the hardware runs as one.

use dxshade_base::d3d::Dimension;
use dxshade_base::{Mask, Result};
use dxshade_ir::{Op as Ir, Sampling, Value};
use dxshade_machine::{File as Held, Lanes, Source, Traits};

use super::registers::{SAMPLER, fixed};
use super::selection::{Context, operation};
use crate::opcode::Opcode;

impl Context<'_, '_> {
    pub(super) fn discard(&mut self) -> Result<Lanes> {
        if !self.profile.is_pixel() {
            return Err(self.lacks("`discard`"));
        }
        let tested = self.negative_where(self.inst.operand(0));
        // All four lanes are tested, so the last fills the rest.
        let last = tested[tested.mask().end() - 1];
        let tested = self.machine.pinned(tested.or(Lanes::splat(last, Mask::ALL)));
        self.machine.write(operation(Opcode::TexKill, Traits::empty()), &[tested]);
        Ok(Lanes::NONE)
    }

    pub(super) fn sample(&mut self) -> Result<Lanes> {
        let sampling = self.module.sampling(self.inst);
        let sampler = self.module.resource(self.inst.operand(1)).ok_or_else(|| self.lacks("such sampler"))?;
        let opcode = self.sampling_opcode(&sampling, sampler.dimension);
        let mut opcode = opcode.ok_or_else(|| self.lacks("such way to read a texture"))?;

        let mut coordinates = self.machine.lanes(sampling.coordinates);
        if sampling.reference.is_some() {
            coordinates[2] = self.machine.lanes(sampling.reference)[0];
        } else if sampling.level.is_some() {
            coordinates = with_fourth_lane(coordinates, self.machine.lanes(sampling.level)[0]);
        } else if opcode == Opcode::TexLd
            && let Some((dividend, divisor)) = self.projection(sampling.coordinates)
        {
            opcode = Opcode::TexLdP;
            coordinates = with_fourth_lane(dividend, divisor);
        }

        let mut operands = [Lanes::NONE; 4];
        operands[0] = self.coordinate_operand(coordinates);
        operands[1] = self.machine.fixed(fixed(SAMPLER, sampler.register));
        if opcode == Opcode::TexLdD {
            operands[2] = self.coordinate_operand(self.machine.lanes(sampling.gradient_x));
            operands[3] = self.coordinate_operand(self.machine.lanes(sampling.gradient_y));
        }
        let operation = operation(opcode, Traits::PINNED | Traits::READS);
        Ok(self.machine.vector(operation, 4, &operands[..opcode.info().sources.into()]))
    }

    /// `None` if the profile cannot sample in this way.
    fn sampling_opcode(&self, sampling: &Sampling, dimension: Dimension) -> Option<Opcode> {
        use Dimension::{Texture1d, Texture2d, Texture3d, TextureCube};
        let profile = self.profile;
        if sampling.reference.is_some() {
            // At level 9, the driver compares with the third coordinate if the texture holds depth.
            return (profile.is_level_9() && profile.is_pixel() && dimension == Texture2d).then_some(Opcode::TexLd);
        }
        let has_dimension = matches!(dimension, Texture1d | Texture2d | Texture3d | TextureCube);
        if !has_dimension || sampling.offset.is_some() || sampling.min_level.is_some() {
            return None;
        }
        match self.inst.op {
            Ir::SampleLevel => profile.is_model_3().then_some(Opcode::TexLdL),
            Ir::SampleGradient => profile.has_derivatives.then_some(Opcode::TexLdD),
            _ => profile.is_pixel().then_some(if sampling.level.is_some() { Opcode::TexLdB } else { Opcode::TexLd }),
        }
    }

    /// Coordinates or a gradient. A texture of one dimension is a flat one, so there are at least two lanes.
    fn coordinate_operand(&mut self, mut lanes: Lanes) -> Lanes {
        if !lanes[1].is_some() {
            lanes[1] = lanes[0];
        }
        if self.profile.is_model_3() { lanes } else { self.coordinates_in_place(lanes) }
    }

    /// The dividend and the one divisor of coordinates that are a quotient.
    fn projection(&self, coordinates: Value) -> Option<(Lanes, Source)> {
        let quotient = Some(&self.module[coordinates]).filter(|inst| inst.op == Ir::FDiv)?;
        let divisor = self.machine.lanes(quotient.operand(1));
        divisor.sources().all(|lane| lane == divisor[0]).then(|| (self.machine.lanes(quotient.operand(0)), divisor[0]))
    }
}

/// With a level, a bias or a divisor in `w`. All four lanes are then read, so the gap gets what is cheapest to hand.
fn with_fourth_lane(coordinates: Lanes, fourth: Source) -> Lanes {
    let is_one_register = coordinates[0].file == Held::Fixed && fourth == Source { lane: 3, ..coordinates[0] };
    coordinates.or(Lanes::from_fn(Mask::ALL, |lane| if is_one_register { Source { lane, ..fourth } } else { fourth }))
}
