//! Sends each instruction of the IR to the code that selects it, and selects those that reach outside the shader.

use std::ops::Range;

use dxshade_base::d3d::{Dimension, SystemValue};
use dxshade_base::{IndexVec, Mask, Result, ResultExt};
use dxshade_ir::{
    BOOLEAN_SPACE, CountedLoop, INTEGER_SPACE, Inst, Module, Op as Ir, Scalar, Storage, Trips, UNWRITTEN, Uniform,
    Value,
};
use dxshade_machine::{Condition, File as Held, Fixed, Lanes, Machine, Op, Operation, Rules, Source, Target, Traits};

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
pub(super) const BOOLEAN: u8 = 4;
/// Stands for the test that ends a counted loop. Its index is an `i` register.
pub(super) const COUNT: u8 = 5;

/// The `detail` of a [`COUNT`] whose indices are the count itself, the counter's start and its step.
pub(super) const KNOWN_COUNT: u8 = 1;
/// The `detail` of a constant to whose number `aL` is added.
pub(super) const BY_LOOP_COUNTER: u8 = 1;

/// What matters most. The later ones are for a shader that did not fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Short,
    /// Without `lrp`, which saves no slot and may cost some.
    FewSlots,
    /// Also without packing.
    FewRegisters,
}

pub(super) struct Selection<'a> {
    pub module: &'a Module,
    pub profile: &'a Profile,
    pub ports: &'a Ports,
    pub aim: Aim,
    /// The loops that the hardware counts, in order. Each has the code that can index by its counter, if any.
    loops: Vec<(CountedLoop, Range<Value>)>,
    /// How many readers each value has.
    pub readers: IndexVec<Value, u32>,
    /// The latest lanes that were copied to be in place, and that copy.
    placed: Option<(Lanes, Lanes)>,
    /// The latest `sincos`: its angle, the machine's epoch then, and its results.
    pub sincos: Option<(Source, u32, Lanes)>,
}

/// The selection of one instruction.
pub(super) struct Context<'a, 's> {
    pub machine: &'a mut Machine,
    pub selection: &'a mut Selection<'s>,
    pub module: &'s Module,
    pub profile: &'s Profile,
    pub value: Value,
    pub inst: &'s Inst,
}

impl<'s> Selection<'s> {
    pub(super) fn new(module: &'s Module, profile: &'s Profile, ports: &'s Ports, aim: Aim) -> Self {
        let (mut loops, mut readers) = (Vec::new(), module.code().iter().map(|_| 0).collect::<IndexVec<_, _>>());
        for (value, inst) in module.code().enumerate() {
            module.uses(inst).for_each(|operand| readers[operand] += 1);
            let Some(counted) = (inst.op == Ir::Loop).then(|| module.counted_loop(value)).flatten() else { continue };
            if matches!(counted.trips, Trips::Uniform(it) if module.interface.resources[it.buffer].space != INTEGER_SPACE)
            {
                continue;
            }
            // `aL` is that of the innermost loop, and has a byte for its start and one for its step.
            let body = module.end_of(counted.test)..module.end_of(value);
            let is_innermost =
                !(body.start.0..body.end.0).any(|inner| matches!(module[Value(inner)].op, Ir::Loop | Ir::Block));
            let fits = f32::from(counted.start as u8) == counted.start && f32::from(counted.step as i8) == counted.step;
            loops.push((counted, if is_innermost && fits { body } else { value..value }));
        }
        Self { module, profile, ports, aim, loops, readers, placed: None, sincos: None }
    }

    fn context<'a>(&'a mut self, machine: &'a mut Machine, value: Value) -> Context<'a, 's> {
        Context {
            machine,
            module: self.module,
            profile: self.profile,
            value,
            inst: &self.module[value],
            selection: self,
        }
    }
}

impl Target for Selection<'_> {
    fn rules(&self) -> Rules {
        Rules {
            swizzles: self.profile.swizzles,
            has_dot2: false,
            pins_like_outputs: true,
            packs: self.aim != Aim::FewRegisters,
        }
    }

    fn select(&mut self, machine: &mut Machine, value: Value) -> Result<()> {
        let lanes = self.context(machine, value).select().at_offset(self.module[value].place as usize)?;
        machine.bind(value, lanes);
        Ok(())
    }

    /// Tests a loop's count or a `b` register if it can, and otherwise a number, of which "zero" means "negative".
    fn condition(&mut self, machine: &mut Machine, branch: Value) -> Condition {
        let module = self.module;
        let boolean = module[branch].operand(0);
        let buffer = |uniform: Uniform| &module.interface.resources[uniform.buffer];
        let register = |file, uniform: Uniform| fixed(file, buffer(uniform).register + uniform.row);
        if let Ok(found) = self.loops.binary_search_by_key(&branch, |(counted, _)| counted.test) {
            let CountedLoop { trips, start, step, .. } = self.loops[found].0;
            let count = match trips {
                Trips::Known(trips) => {
                    let indices = [trips, start as u32, (step as i32).cast_unsigned()];
                    Fixed { file: COUNT, detail: KNOWN_COUNT, indices, ..Fixed::default() }
                }
                Trips::Uniform(uniform) => register(COUNT, uniform),
            };
            return Condition { tested: machine.fixed(count).only(Mask::X), on_zero: false };
        }
        if let Some((uniform, if_set)) = module.tested_uniform(boolean.lane(0))
            && buffer(uniform).space == BOOLEAN_SPACE
        {
            return Condition { tested: machine.fixed(register(BOOLEAN, uniform)).only(Mask::X), on_zero: !if_set };
        }
        let lane = machine.lanes(boolean)[0];
        let (tested, if_negative) = self.context(machine, boolean).sign_test(lane);
        Condition { tested: tested.into(), on_zero: if_negative }
    }

    fn constant(&self, inst: &Inst) -> u32 {
        as_float(inst.ty.scalar, inst.bits() as u32)
    }
}

/// The bits of the float that stands for a constant. A boolean is 0 or 1.
pub(super) fn as_float(scalar: Scalar, bits: u32) -> u32 {
    let bits = if scalar.is_float() && bits == UNWRITTEN { 0 } else { bits };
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

fn fixed(file: u8, index: u32) -> Fixed {
    Fixed { file, indices: [index, 0, 0], ..Fixed::default() }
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
                self.indexed(fixed(CONSTANT, first), 0, inst.operand(1))
            }
            Ir::Load if self.module.variables[inst.variable()].storage == Storage::Table => {
                self.indexed(fixed(TABLE, inst.variable().0), 1, inst.operand(0)).only(Mask::first(inst.ty.lanes))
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
        errors::no_instruction(self.profile.name, what)
    }

    /// A register, with a number added to one of its indices.
    fn indexed(&mut self, mut register: Fixed, which: usize, index: Value) -> Lanes {
        let sum = &self.module[index];
        let addend = || self.module.as_u32(sum.operand(1)).filter(|&addend| addend < self.profile.constants);
        let (varying, known) = match self.module.as_u32(index) {
            Some(known) => (Value::NONE, known),
            None if sum.op == Ir::IAdd
                && let Some(addend) = addend() =>
            {
                (sum.operand(0), addend)
            }
            None => (index, 0),
        };
        register.indices[which] = register.indices[which].wrapping_add(known);
        let loops = &self.selection.loops;
        let latest = loops[..loops.partition_point(|it| it.0.test < self.value)].last();
        if latest.is_some_and(|(counted, body)| counted.counter == varying && body.contains(&self.value)) {
            register.detail = BY_LOOP_COUNTER;
        } else if varying.is_some() {
            register.relative[0] = self.machine.in_temp(self.machine.lanes(varying)[0]);
        }
        self.machine.fixed(register)
    }

    fn input(&mut self) -> Lanes {
        let element = self.inst.element();
        let lanes = self.machine.fixed(fixed(PORT, element.0)).only(Mask::first(self.inst.ty.lanes));
        match self.selection.ports[element].register {
            Register::FACE => self.is_not_negative(lanes, false),
            _ => lanes,
        }
    }

    fn output(&mut self) -> Lanes {
        let id = self.inst.element();
        let lanes = self.machine.lanes(self.inst.operand(0));
        let element = &self.module.interface.elements[id];
        let Port { register, is_scalar, .. } = self.selection.ports[id];
        let is_whole =
            matches!((element.system_value, element.index), (SystemValue::Position, 0) | (SystemValue::Target, _));
        let lanes = if is_whole {
            Lanes(lanes.0.map(|lane| if lane.is_some() { lane } else { Source::immediate(0) }))
        } else {
            lanes.only(Mask::new(element.used.bits() >> element.mask.lowest()))
        };
        let target = fixed(PORT, id.0);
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
        if is_usable || (can_be_constant && lanes.is_immediate()) {
            return lanes;
        }
        // Several textures are often read at one place. The profiles that come here have no branches.
        let known = self.selection.placed.filter(|known| known.0 == lanes && first.file != Held::Temp);
        self.selection.placed.insert(known.unwrap_or_else(|| (lanes, self.machine.pinned(lanes)))).1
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
        let sampling = self.module.sampling(self.inst);
        let profile = self.profile;
        let sampler = self.module.resource(self.inst.operand(1)).ok_or_else(|| self.lacks("such sampler"))?;
        let mut place = self.machine.lanes(sampling.coordinates);
        let mut opcode = match self.inst.op {
            // At level 9, the driver compares with the third coordinate if the texture holds depth.
            _ if sampling.reference.is_some() => {
                (profile.is_level_9() && profile.is_pixel() && sampler.dimension == Dimension::Texture2d)
                    .then_some(Opcode::TexLd)
            }
            _ if sampling.offset.is_some() || sampling.min_level.is_some() => None,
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
        if sampling.reference.is_some() {
            place[2] = self.machine.lanes(sampling.reference)[0];
            last = None;
        } else if let Some((dividend, divisor)) =
            self.projection(sampling.coordinates).filter(|_| opcode == Opcode::TexLd)
        {
            opcode = Opcode::TexLdP;
            place = dividend;
            last = Some(divisor);
        }
        // What has a fourth lane must have all. Those that do not matter are the cheapest to hand.
        if let Some(last) = last {
            let is_whole = place[0].file == Held::Fixed && last == Source { lane: 3, ..place[0] };
            let spare = |lane| if is_whole { Source { lane, ..last } } else { last };
            place = Lanes::from_fn(Mask::ALL, |lane| if place[lane].is_some() { place[lane] } else { spare(lane) });
        }
        // A row is a flat texture.
        let widen =
            |lanes: Lanes| Lanes([lanes[0], if lanes[1].is_some() { lanes[1] } else { lanes[0] }, lanes[2], lanes[3]]);
        place = widen(place);
        if !profile.is_model_3() {
            place = self.in_place(place, false);
        }

        let mut operands = [place, self.machine.fixed(fixed(SAMPLER, sampler.register)), Lanes::NONE, Lanes::NONE];
        if opcode == Opcode::TexLdD {
            for (operand, gradient) in operands[2..].iter_mut().zip([sampling.gradient_x, sampling.gradient_y]) {
                let gradient = widen(self.machine.lanes(gradient));
                *operand = if profile.is_model_3() { gradient } else { self.in_place(gradient, false) };
            }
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
