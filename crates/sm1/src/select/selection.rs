//! Sends each instruction of the IR to the code that selects it, and selects those that reach outside the shader.

use dxshade_base::d3d::{Dimension, SystemValue};
use dxshade_base::{Mask, Result, ResultExt};
use dxshade_ir::{Inst, Module, Op as Ir, Scalar, Storage, Value};
use dxshade_machine::{File as Held, Fixed, Lanes, Machine, Op, Operation, Source, Target, Temp, Traits};

use super::errors;
use super::profile::Profile;
use super::signature::{Port, Ports};
use crate::opcode::Opcode;
use crate::register::{File, Register};

/// The files of the machine's fixed registers. Each has one index: an element, a `c` register, an `s` register.
pub(super) const PORT: u8 = 0;
pub(super) const CONSTANT: u8 = 1;
pub(super) const SAMPLER: u8 = 2;
/// This has a second: the variable, then the row.
pub(super) const TABLE: u8 = 3;

pub(super) struct Selection<'a> {
    pub module: &'a Module,
    pub profile: &'a Profile,
    pub ports: &'a Ports,
    /// The latest `sincos`: its angle, the machine's epoch then, and its results.
    pub sincos: Option<(Source, u32, Lanes)>,
}

/// The selection of one instruction.
pub(super) struct Context<'a, 's> {
    pub machine: &'a mut Machine,
    pub selection: &'a mut Selection<'s>,
    pub module: &'s Module,
    pub profile: &'s Profile,
    pub inst: &'s Inst,
}

impl<'s> Selection<'s> {
    fn context<'a>(&'a mut self, machine: &'a mut Machine, value: Value) -> Context<'a, 's> {
        Context { machine, module: self.module, profile: self.profile, inst: &self.module[value], selection: self }
    }
}

impl Target for Selection<'_> {
    fn select(&mut self, machine: &mut Machine, value: Value) -> Result<()> {
        let lanes = self.context(machine, value).select().at_offset(self.module[value].place as usize)?;
        machine.bind(value, lanes);
        Ok(())
    }

    /// The emitter takes "zero" to mean "negative".
    fn condition(&mut self, machine: &mut Machine, value: Value) -> (Lanes, bool) {
        let mut context = self.context(machine, value);
        let (tested, if_negative) = context.sign_test(context.machine.lanes(value)[0]);
        (tested.into(), if_negative)
    }

    fn constant(&self, inst: &Inst) -> u32 {
        as_float(inst.ty.scalar, inst.bits() as u32)
    }
}

/// The bits of the float that stands for a constant. A boolean is 0 or 1.
pub(super) fn as_float(scalar: Scalar, bits: u32) -> u32 {
    // Arrays of structures keep integers among floats, as their bits. No float here is a denormal or such a NaN.
    let is_integer = !scalar.is_float() || bits.cast_signed().unsigned_abs() < 1 << 22;
    if is_integer { (bits.cast_signed() as f32).to_bits() } else { bits }
}

/// The machine's name for an opcode.
pub(super) const fn other(opcode: Opcode, traits: Traits) -> Operation {
    Operation::new(Op::Other(opcode as u8), traits)
}

pub(super) fn splat(value: f32, like: Lanes) -> Lanes {
    like.map(|_| Source::immediate(value.to_bits()))
}

fn fixed(file: u8, indices: [u32; 2], relative: Temp) -> Fixed {
    Fixed {
        file,
        indices: [indices[0], indices[1], 0],
        relative: [relative, Temp::NONE, Temp::NONE],
        ..Fixed::default()
    }
}

impl Context<'_, '_> {
    fn select(&mut self) -> Result<Lanes> {
        let inst = self.inst;
        if inst.ty.scalar.bits() == 64 {
            return Err(self.lacks("doubles"));
        }
        Ok(match inst.op {
            Ir::Input => self.input(),
            Ir::Output => self.output(),
            Ir::Handle => Lanes::NONE,
            Ir::LoadConstant => {
                let first = self.module.resource(inst.operand(0)).map_or(0, |buffer| buffer.register);
                let (row, relative) = self.index(inst.operand(1));
                self.machine.fixed(fixed(CONSTANT, [first + row, 0], relative))
            }
            Ir::Load if self.module.variables[inst.variable()].storage == Storage::Table => {
                let (row, relative) = self.index(inst.operand(0));
                self.machine.fixed(fixed(TABLE, [inst.variable().0, row], relative)).only(Mask::first(inst.ty.lanes))
            }
            Ir::Sample | Ir::SampleLevel | Ir::SampleGradient => self.sample()?,
            Ir::Discard => self.discard()?,
            Ir::Return => {
                self.machine.flow(Operation::new(Op::Return, Traits::empty()), &[]);
                Lanes::NONE
            }
            _ => self.arithmetic()?,
        })
    }

    pub(super) fn lacks(&self, what: &str) -> dxshade_base::Error {
        errors::lacks(self.profile.name, &what)
    }

    /// An index as a constant, and what the address register adds to that.
    fn index(&mut self, index: Value) -> (u32, Temp) {
        if let Some(known) = self.module.as_u32(index) {
            return (known, Temp::NONE);
        }
        let sum = &self.module[index];
        let addend =
            self.module.as_u32(sum.operand(1)).filter(|&addend| sum.op == Ir::IAdd && addend < self.profile.constants);
        let varying = self.machine.lanes(if addend.is_some() { sum.operand(0) } else { index })[0];
        (addend.unwrap_or(0), self.machine.in_temp(varying))
    }

    fn input(&mut self) -> Lanes {
        let element = self.inst.element();
        let lanes = self.machine.fixed(fixed(PORT, [element.0, 0], Temp::NONE)).only(Mask::first(self.inst.ty.lanes));
        match self.selection.ports[element].register {
            Register::FACE => self.is_not_negative(lanes, false),
            Register::PIXEL_POSITION => {
                Lanes::from_fn(lanes.mask(), |lane| if lane < 2 { lanes[lane] } else { Source::immediate(0) })
            }
            _ => lanes,
        }
    }

    fn output(&mut self) -> Lanes {
        let (id, lanes) = (self.inst.element(), self.machine.lanes(self.inst.operand(0)));
        let (element, Port { register, is_scalar, .. }) =
            (&self.module.interface.elements[id], self.selection.ports[id]);
        let is_whole = matches!(element.system_value, SystemValue::Position | SystemValue::Target);
        let lanes = if is_whole {
            Lanes(lanes.0.map(|lane| if lane.is_some() { lane } else { Source::immediate(0) }))
        } else {
            lanes.only(Mask::new(element.used.bits() >> element.mask.lowest()))
        };
        let target = fixed(PORT, [id.0, 0], Temp::NONE);
        if is_scalar || (register.file == File::Target && !self.profile.is_model_3()) {
            // These are written whole, by a `mov` of their own.
            let lanes = if is_scalar { Lanes::splat(lanes[0], Mask::ALL) } else { self.in_place(lanes, true) };
            self.machine.write(Operation { control: id.0, ..other(Opcode::Mov, Traits::empty()) }, &[lanes]);
        } else {
            self.machine.output(target, lanes);
        }
        Lanes::NONE
    }

    /// The lanes, where an operand can name them with no swizzle and no modifier.
    fn in_place(&mut self, lanes: Lanes, can_be_constant: bool) -> Lanes {
        let first = lanes.first();
        let is_there = |lane: u8| lanes[lane] == Source { lane, ..first.unmodified() };
        let is_usable = first.file == Held::Fixed
            && lanes.mask().lanes().all(is_there)
            && (can_be_constant || self.is_texcoord(first));
        if is_usable || (can_be_constant && lanes.is_immediate()) { lanes } else { self.machine.pinned(lanes) }
    }

    fn is_texcoord(&self, source: Source) -> bool {
        let register = self.machine.register(source);
        register.file == PORT
            && self.selection.ports[dxshade_ir::ElementId(register.indices[0])].register.file == File::Texture
    }

    fn discard(&mut self) -> Result<Lanes> {
        if !self.profile.is_pixel() {
            return Err(self.lacks("`discard`"));
        }
        let tested = self.negative_where(self.inst.operand(0));
        // All four lanes are tested, so the last fills the rest.
        let last = tested[tested.mask().end() - 1];
        let tested = Lanes::from_fn(Mask::ALL, |lane| if tested[lane].is_some() { tested[lane] } else { last });
        let tested = self.machine.pinned(tested);
        self.machine.write(other(Opcode::TexKill, Traits::empty()), &[tested]);
        Ok(Lanes::NONE)
    }

    fn sample(&mut self) -> Result<Lanes> {
        let (sampling, profile) = (self.module.sampling(self.inst), self.profile);
        let sampler = self.module.resource(self.inst.operand(1)).ok_or_else(|| self.lacks("such sampler"))?;
        let mut place = self.machine.lanes(sampling.coordinates);
        let mut opcode = match self.inst.op {
            _ if sampling.reference.is_some() || sampling.offset.is_some() || sampling.min_level.is_some() => None,
            _ if !matches!(
                sampler.dimension,
                Dimension::Texture1d | Dimension::Texture2d | Dimension::Texture3d | Dimension::TextureCube
            ) =>
            {
                None
            }
            Ir::SampleLevel => profile.is_model_3().then_some(Opcode::TexLdL),
            Ir::SampleGradient => profile.has_derivatives.then_some(Opcode::TexLdD),
            _ => profile.is_pixel().then_some(if sampling.level.is_some() { Opcode::TexLdB } else { Opcode::TexLd }),
        }
        .ok_or_else(|| self.lacks("such way to read a texture"))?;

        let mut last = sampling.level.is_some().then(|| self.machine.lanes(sampling.level)[0]);
        if let Some((dividend, divisor)) = self.projection(sampling.coordinates).filter(|_| opcode == Opcode::TexLd) {
            (opcode, place, last) = (Opcode::TexLdP, dividend, Some(divisor));
        }
        // A row is a flat texture, and what has a fourth lane must have all.
        let widen = |lanes: Lanes, count: u8| {
            Lanes::from_fn(Mask::first(count), |lane| if lanes[lane].is_some() { lanes[lane] } else { lanes[0] })
        };
        let axes = sampler.dimension.axes().max(2);
        place = widen(place, axes);
        if let Some(last) = last {
            place[3] = last;
            if axes == 2 {
                place[2] = if place[0].file == Held::Fixed && place[0].lane == 0 {
                    Source { lane: 2, ..place[0] }
                } else {
                    last
                };
            }
        }
        if !profile.is_model_3() {
            place = self.in_place(place, false);
        }

        let mut operands =
            [place, self.machine.fixed(fixed(SAMPLER, [sampler.register, 0], Temp::NONE)), Lanes::NONE, Lanes::NONE];
        if opcode == Opcode::TexLdD {
            [operands[2], operands[3]] =
                [sampling.gradient_x, sampling.gradient_y].map(|gradient| widen(self.machine.lanes(gradient), axes));
        }
        let operation = other(opcode, Traits::PINNED | Traits::READS);
        Ok(self.machine.vector(operation, 4, &operands[..opcode.info().sources.into()]))
    }

    /// The dividend and the one divisor of coordinates that are a quotient.
    fn projection(&self, coordinates: Value) -> Option<(Lanes, Source)> {
        let quotient = Some(&self.module[coordinates]).filter(|inst| inst.op == Ir::FDiv)?;
        let divisor = self.machine.lanes(quotient.operand(1));
        divisor.sources().all(|lane| lane == divisor[0]).then(|| (self.machine.lanes(quotient.operand(0)), divisor[0]))
    }
}
