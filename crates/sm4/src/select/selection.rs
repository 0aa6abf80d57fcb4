//! Sends each instruction of the IR to the code that selects it, and holds the verbs which that code shares.

use dxshade_base::d3d::Model;
use dxshade_base::{Result, ResultExt};
use dxshade_ir::{Effect, Function, Inst, Module, Op as Ir, Scalar, Value};
use dxshade_machine::{Condition, Fixed, Lanes, Machine, Op, Operation, Source, Target, Traits};

use super::errors;
use super::memory::{Read, Store};
use super::tables::Tables;
use crate::{Flags, InfoType, Opcode, Role};

/// What lasts from one instruction to the next.
pub(super) struct Selection<'a> {
    module: &'a Module,
    tables: &'a Tables,
    function: Function,
    pending: Pending,
}

/// Accesses that later ones may join.
#[derive(Default)]
pub(super) struct Pending {
    pub(super) outputs: Vec<(Fixed, Lanes)>,
    pub(super) store: Option<Store>,
    pub(super) reads: Vec<Read>,
}

/// The selection of one instruction.
pub(super) struct Context<'a> {
    pub(super) machine: &'a mut Machine,
    pub(super) module: &'a Module,
    pub(super) tables: &'a Tables,
    pub(super) function: Function,
    pub(super) pending: &'a mut Pending,
    pub(super) value: Value,
    pub(super) inst: &'a Inst,
}

impl<'a> Selection<'a> {
    pub(super) fn new(module: &'a Module, tables: &'a Tables, function: Function) -> Self {
        Self { module, tables, function, pending: Pending::default() }
    }
}

impl Target for Selection<'_> {
    fn select(&mut self, machine: &mut Machine, value: Value) -> Result<()> {
        let Self { module, tables, function, ref mut pending } = *self;
        let inst = &module[value];
        Context { machine, module, tables, function, pending, value, inst }.select().at_offset(inst.place as usize)
    }

    fn condition(&mut self, machine: &mut Machine, branch: Value) -> Condition {
        condition(machine, self.module[branch].operand(0))
    }
}

/// What to test for a boolean. A test takes any bit for true, so it sees through `not` and comparisons with zero.
pub(super) fn condition(machine: &Machine, value: Value) -> Condition {
    let lanes = machine.lanes(value);
    let (lanes, inverted) = machine.operands_of(op(Opcode::Not), lanes).map_or((lanes, false), |[lanes]| (lanes, true));
    for (comparison, on_zero) in [(Opcode::INe, false), (Opcode::IEq, true)] {
        if let Some([tested, zero]) = machine.operands_of(op(comparison), lanes)
            && zero.is_all(0)
            && tested.is_uniform()
        {
            return Condition { tested: tested.map(Source::unmodified), on_zero: on_zero != inverted };
        }
    }
    Condition { tested: lanes, on_zero: inverted }
}

/// The machine's name for an opcode.
#[inline]
pub(super) const fn op(opcode: Opcode) -> Op {
    match opcode {
        Opcode::Add => Op::Add,
        Opcode::Mul => Op::Mul,
        Opcode::Mad => Op::Mad,
        _ => Op::Other(opcode as u8),
    }
}

/// An opcode, with the traits that its row implies.
#[inline]
pub(super) fn operation(opcode: Opcode) -> Operation {
    let mut traits = Traits::empty();
    traits.set(Traits::CAN_SATURATE, opcode.is(Flags::SAT) && opcode.row().position(Role::Resource).is_none());
    traits.set(Traits::READS, opcode.is(Flags::DERIVATIVES));
    Operation::new(op(opcode), traits)
}

#[inline]
pub(super) fn lanewise(opcode: Opcode) -> Operation {
    use Opcode::*;
    let commutes =
        matches!(opcode, Add | Mul | Mad | Min | Max | Eq | Ne | And | Or | Xor | IEq | INe | IAdd | IMul | IMad)
            || matches!(opcode, IMin | IMax | UMin | UMax | UMul);
    operation(opcode).with(if commutes { Traits::LANEWISE | Traits::COMMUTES } else { Traits::LANEWISE })
}

/// `bits` in each lane that `like` has.
#[inline]
pub(super) fn splat(bits: u32, like: Lanes) -> Lanes {
    like.map(|_| Source::immediate(bits))
}

impl Context<'_> {
    fn select(&mut self) -> Result<()> {
        let inst = self.inst;
        let scalars = [inst.ty.scalar, self.module.ty(inst.operand(0)).scalar];
        if scalars.iter().any(|scalar| matches!(scalar, Scalar::I16 | Scalar::F16 | Scalar::I64)) {
            return Err(self.unsupported());
        }
        if scalars.contains(&Scalar::F64) && !matches!(inst.op, Ir::Load) {
            return self.double();
        }
        let result = match inst.op {
            Ir::Input | Ir::InputAtCentroid | Ir::InputAtSample | Ir::InputAtOffset => self.input(),
            Ir::Builtin => self.builtin()?,
            Ir::Output | Ir::Return | Ir::Emit | Ir::Cut | Ir::Discard | Ir::Barrier => {
                self.stage_effect();
                Lanes::NONE
            }
            Ir::ClassInstance => self.class_instance(),
            Ir::Load => return self.load(),
            Ir::Store => self.store()?,
            Ir::Handle | Ir::SharedHandle => self.handle()?,
            Ir::LoadConstant => self.load_constant(),
            Ir::LoadWords => self.load_words(),
            Ir::StoreWords => self.store_words(),
            Ir::Atomic | Ir::IncrementCounter | Ir::DecrementCounter => self.atomic(),
            Ir::LoadTexel => self.load_texel()?,
            Ir::StoreTexel => self.store_texel(),
            Ir::Sample | Ir::SampleLevel | Ir::SampleGradient | Ir::Gather => self.sample()?,
            Ir::Size | Ir::LevelCount | Ir::SampleCount => self.query(self.value, InfoType::Uint),
            Ir::LevelOfDetail => self.level_of_detail(),
            Ir::Resident => self.resident(),
            Ir::SamplePosition => self.sample_position()?,
            _ => self.arithmetic().or_else(|| self.integer()).ok_or_else(|| self.unsupported())?,
        };
        self.machine.bind(self.value, result);
        Ok(())
    }

    pub(super) fn unsupported(&self) -> dxshade_base::Error {
        errors::no_instruction(self.inst.op.info().name, &self.inst.ty)
    }

    #[inline]
    pub(super) fn has_model(&self, model: Model) -> bool {
        self.module.interface.model >= model
    }

    /// An operand's bits.
    #[inline]
    pub(super) fn bits(&self, index: usize) -> Lanes {
        self.machine.lanes(self.inst.operand(index))
    }

    /// An operand for an instruction that takes a float's modifiers.
    #[inline]
    pub(super) fn float(&self, index: usize) -> Lanes {
        self.machine.float(self.inst.operand(index))
    }

    /// A lanewise computation.
    #[inline]
    pub(super) fn compute<const N: usize>(&mut self, opcode: Opcode, operands: [Lanes; N]) -> Lanes {
        self.machine.lanewise(lanewise(opcode), &operands)
    }

    /// One whose last operand is a constant.
    pub(super) fn compute_with(&mut self, opcode: Opcode, operand: Lanes, bits: u32) -> Lanes {
        self.compute(opcode, [operand, splat(bits, operand)])
    }

    /// The next instruction that is not a pure computation.
    pub(super) fn next_effect(&self) -> Option<&Inst> {
        self.module.code().iter().skip(self.value.0 as usize + 1).find(|inst| inst.op.info().effect != Effect::Pure)
    }
}
