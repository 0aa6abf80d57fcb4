//! Sends each instruction of the IR to the code that selects it, and says what each branch tests.

use std::ops::Range;

use dxshade_base::{Error, IndexVec, Mask, Result, ResultExt};
use dxshade_ir::{
    BOOLEAN_SPACE, CountedLoop, INTEGER_SPACE, Inst, Module, Op as Ir, Scalar, Storage, Trips, UNWRITTEN, Uniform,
    Value,
};
use dxshade_machine::{Condition, Fixed, Lanes, Machine, Op, Operation, Rules, Source, Target, Traits};

use super::errors;
use super::logic::Sign;
use super::profile::Profile;
use super::registers::{BOOLEAN, COUNT, KNOWN_COUNT, fixed};
use super::signature::Ports;
use crate::opcode::Opcode;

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
    /// In order.
    loops: Vec<HardwareLoop>,
    /// How many readers each value has.
    pub readers: IndexVec<Value, u32>,
    /// The latest lanes that were copied to be in place, and that copy.
    pub placed: Option<(Lanes, Lanes)>,
    pub latest_sincos: Option<SinCos>,
}

/// A loop that `rep` or `loop` can count.
struct HardwareLoop {
    counted: CountedLoop,
    /// The code that can index by its counter, as `aL`. It may be empty.
    indexing: Range<Value>,
}

/// A `sincos` whose other result may still be wanted.
#[derive(Clone, Copy)]
pub(super) struct SinCos {
    pub angle: Source,
    /// The machine's, when it was selected.
    pub epoch: u32,
    pub results: Lanes,
}

impl HardwareLoop {
    fn of(module: &Module, region: Value) -> Option<Self> {
        let counted = module.counted_loop(region)?;
        if let Trips::Uniform(count) = counted.trips
            && module.interface.resources[count.buffer].space != INTEGER_SPACE
        {
            return None;
        }
        // `aL` is that of the innermost loop, and has a byte for its start and one for its step.
        let body = module.end_of(counted.test)..module.end_of(region);
        let is_innermost =
            !(body.start.0..body.end.0).any(|inner| matches!(module[Value(inner)].op, Ir::Loop | Ir::Block));
        let fits = f32::from(counted.start as u8) == counted.start && f32::from(counted.step as i8) == counted.step;
        Some(Self { counted, indexing: if is_innermost && fits { body } else { region..region } })
    }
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
        let regions = module.code().enumerate().filter(|(_, inst)| inst.op == Ir::Loop);
        let loops = regions.filter_map(|(region, _)| HardwareLoop::of(module, region)).collect();
        Self { module, profile, ports, aim, loops, readers: count_readers(module), placed: None, latest_sincos: None }
    }

    /// Whether `aL` holds a value at an instruction.
    pub(super) fn is_loop_counter(&self, value: Value, at: Value) -> bool {
        let latest = self.loops[..self.loops.partition_point(|it| it.counted.test < at)].last();
        latest.is_some_and(|it| it.counted.counter == value && it.indexing.contains(&at))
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
        if let Ok(found) = self.loops.binary_search_by_key(&branch, |it| it.counted.test) {
            let CountedLoop { trips, start, step, .. } = self.loops[found].counted;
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
        let (tested, sign) = self.context(machine, boolean).sign_test(lane);
        Condition { tested: tested.into(), on_zero: sign == Sign::Negative }
    }

    fn constant(&self, inst: &Inst) -> u32 {
        as_float(inst.ty.scalar, inst.bits() as u32)
    }
}

pub(super) fn count_readers(module: &Module) -> IndexVec<Value, u32> {
    let mut readers: IndexVec<Value, u32> = module.code().iter().map(|_| 0).collect();
    module.code().iter().flat_map(|inst| module.uses(inst)).for_each(|operand| readers[operand] += 1);
    readers
}

/// The bits of the float that stands for a constant. A boolean is 0 or 1.
pub(super) fn as_float(scalar: Scalar, bits: u32) -> u32 {
    let bits = if scalar.is_float() && bits == UNWRITTEN { 0 } else { bits };
    // Arrays of structures keep integers among floats, as their bits. No float here is a denormal or such a NaN.
    let is_integer = !scalar.is_float() || bits.cast_signed().unsigned_abs() < 1 << 22;
    if is_integer { (bits.cast_signed() as f32).to_bits() } else { bits }
}

/// The machine's name for an opcode that is not one of its own.
pub(super) const fn op(opcode: Opcode) -> Op {
    Op::Other(opcode as u8)
}

pub(super) const fn operation(opcode: Opcode, traits: Traits) -> Operation {
    Operation::new(op(opcode), traits)
}

/// `value` in each lane that `like` has.
pub(super) fn splat(value: f32, like: Lanes) -> Lanes {
    like.map(|_| Source::immediate(value.to_bits()))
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
            Ir::LoadConstant => self.load_constant(),
            Ir::Load if self.module.variables[inst.variable()].storage == Storage::Table => self.load_table(),
            Ir::Sample | Ir::SampleLevel | Ir::SampleGradient => self.sample()?,
            Ir::Discard => self.discard()?,
            Ir::Return => {
                self.machine.flow(Operation::new(Op::Return, Traits::empty()), &[]);
                Lanes::NONE
            }
            _ => self.arithmetic()?,
        })
    }

    pub(super) fn lacks(&self, what: &str) -> Error {
        errors::no_instruction(self.profile.name, what)
    }
}
