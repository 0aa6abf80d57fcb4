//! Local arrays, groupshared memory and constant tables.
//!
//! Each is one variable of the IR, with an element for each number in it, however those are nested; a pointer is a
//! variable and an index. An element has the type of the numbers if they are all alike. Otherwise it is a word, and
//! a number of 64 bits takes two. A handle is kept as its index in the heap.

use dxshade_base::d3d::Stage;
use dxshade_base::{Mask, Result};
use dxshade_ir::{AtomicOp, Barrier, Op, Scalar, Storage, Value, Variable, VariableId};

use super::values::{Def, Form, with_width};
use super::{Call, Lift};
use crate::bitcode::{Global, Kind, Modify, Operation, Type, TypeId, ValueId};
use crate::errors::{self, in_range};

const GROUPSHARED_SPACE: u32 = 3;

/// The most numbers in one variable: four times what Direct3D allows.
const MAX_ELEMENTS: u32 = 1 << 16;

/// The most structures and members of them in the type of one variable. DXC splits structures up before it is done.
const MAX_MEMBERS: u32 = 256;

/// What a type takes in memory.
#[derive(Clone, Copy, Default)]
struct Extent {
    numbers: u32,
    /// Those of them that have 64 bits.
    wide: u32,
    /// Their scalar; `Void` if they differ, and `None` if there are none.
    scalar: Option<Scalar>,
}

impl Extent {
    fn elements(self, element: Scalar) -> u32 {
        self.numbers.saturating_add(if element.bits() == 64 { 0 } else { self.wide })
    }
}

impl Lift<'_> {
    fn whole_extent(&self, ty: TypeId) -> Result<Extent> {
        let mut budget = MAX_MEMBERS;
        self.extent(ty, &mut budget)
    }

    /// `budget` counts the members that may still be visited.
    fn extent(&self, ty: TypeId, budget: &mut u32) -> Result<Extent> {
        Ok(match self.module.types[ty] {
            Type::Array { of, length } | Type::Vector { of, length } => {
                let one = self.extent(of, budget)?;
                Extent { numbers: one.numbers.saturating_mul(length), wide: one.wide.saturating_mul(length), ..one }
            }
            _ if self.is_handle(ty) => Extent { numbers: 1, wide: 0, scalar: Some(Scalar::I32) },
            Type::Structure { members, .. } => self.extent_of_all(self.module.words(members), budget)?,
            _ => {
                let scalar = self.holder(ty).ok_or_else(|| errors::wrong_operand(&"memory that holds numbers"))?;
                let scalar = if scalar == Scalar::Bool { Scalar::I32 } else { scalar };
                Extent { numbers: 1, wide: (scalar.bits() == 64).into(), scalar: Some(scalar) }
            }
        })
    }

    fn extent_of_all(&self, types: &[u32], budget: &mut u32) -> Result<Extent> {
        types.iter().try_fold(Extent::default(), |all, &ty| {
            *budget = budget.checked_sub(1).ok_or_else(|| errors::unsupported("structures of that many members"))?;
            let Extent { numbers, wide, scalar } = self.extent(TypeId(ty), budget)?;
            let differ = all.scalar.zip(scalar).is_some_and(|(a, b)| a != b);
            let scalar = if differ { Some(Scalar::Void) } else { all.scalar.or(scalar) };
            Ok(Extent { numbers: all.numbers.saturating_add(numbers), wide: all.wide.saturating_add(wide), scalar })
        })
    }

    fn new_variable(&mut self, storage: Storage, ty: TypeId) -> Result<Variable> {
        let extent = self.whole_extent(ty)?;
        let mut scalar = extent.scalar.filter(|&scalar| scalar != Scalar::Void).unwrap_or(Scalar::I32);
        // Atomics take integers, and DXIL casts a pointer to floats for them.
        if storage == Storage::Groupshared && scalar.is_float() && self.has_shared_atomics() {
            scalar = with_width(Scalar::I32, scalar.bits());
        }
        let length = in_range("the number of elements in an array", extent.elements(scalar), 0, MAX_ELEMENTS)?;
        Ok(Variable::new(storage, scalar.times(1), length.max(1)))
    }

    fn has_shared_atomics(&mut self) -> bool {
        let mut operations = self.module.instructions.iter().map(|instruction| instruction.operation);
        let is_atomic = |operation| matches!(operation, Operation::Modify(_) | Operation::CompareExchange);
        *self.has_shared_atomics.get_or_insert_with(|| operations.any(is_atomic))
    }

    fn point_to(&mut self, variable: Variable) -> Result<Def> {
        Ok(Def::new(Form::Pointer(self.b.module.add_variable(variable)?), self.b.u32(0)))
    }

    pub(super) fn allocate(&mut self, pointer: TypeId) -> Result<Def> {
        let Type::Pointer { to, .. } = self.module.types[pointer] else { return Err(errors::wrong_result()) };
        self.new_variable(Storage::Local, to).and_then(|variable| self.point_to(variable))
    }

    pub(super) fn global(&mut self, global: &Global) -> Result<Def> {
        let storage = match global.space {
            GROUPSHARED_SPACE if self.b.interface.stage != Stage::Compute => {
                return Err(errors::wrong_stage(self.b.interface.stage.name()));
            }
            GROUPSHARED_SPACE => Storage::Groupshared,
            _ if global.is_constant => Storage::Table,
            _ => Storage::Local,
        };
        let mut variable = self.new_variable(storage, global.ty)?;
        if let Some(initializer) = global.initializer.filter(|_| storage != Storage::Groupshared) {
            self.append_words(initializer, global.ty, &mut variable.contents, &mut { 4 * MAX_ELEMENTS })?;
        }
        self.b.count_hidden_work(variable.length);
        self.b.check_limits()?;
        self.point_to(variable)
    }

    /// Appends the words of a constant of the type `ty`. `budget` counts the parts that may still be visited.
    fn append_words(&self, constant: ValueId, ty: TypeId, words: &mut Vec<u32>, budget: &mut u32) -> Result<()> {
        let module = self.module;
        let mistyped = || errors::wrong_operand(&"an initializer of its variable's type");
        let count = self.whole_extent(ty)?.elements(Scalar::I32) as usize;
        let end = words.len() + count.min(2 * MAX_ELEMENTS as usize);
        *budget = budget.checked_sub(1).ok_or_else(mistyped)?;
        let mut append = |ty: TypeId, bits: u64| {
            let bits = self.held_bits(ty, bits);
            let is_wide = self.holder(ty).is_some_and(|scalar| scalar.bits() == 64);
            words.extend([bits as u32, (bits >> 32) as u32].into_iter().take(1 + usize::from(is_wide)));
        };
        match module[constant].kind {
            Kind::Null | Kind::Undefined => {}
            Kind::Number(bits) => append(ty, bits),
            Kind::Data(numbers) => {
                let element = module.part(ty, None).ok_or_else(mistyped)?;
                module.numbers(numbers).iter().take(count).for_each(|&bits| append(element, bits));
            }
            Kind::Aggregate(parts) => {
                for (index, &part) in (0..).zip(module.words(parts)) {
                    let part_type = module.part(ty, Some(index)).filter(|_| words.len() <= end).ok_or_else(mistyped)?;
                    self.append_words(ValueId(part), part_type, words, budget)?;
                }
            }
            _ => return Err(mistyped()),
        }
        words.resize(end, 0);
        Ok(())
    }

    /// Stores the first values of the variables that are `static` but not constant.
    pub(super) fn initialize_globals(&mut self) -> Result<()> {
        let module = self.module;
        for global in module.globals.iter().filter(|global| !global.is_constant && global.space != GROUPSHARED_SPACE) {
            if global.initializer.is_none_or(|initializer| matches!(module[initializer].kind, Kind::Undefined)) {
                continue;
            }
            let (id, _) = self.pointer(global.value)?;
            for index in 0..self.b.variables[id].length {
                let element = self.b.variables[id].element;
                let bits = self.b.variables[id].entry(index);
                let index = self.b.u32(index);
                let value = self.b.constant(element, bits);
                self.b.store(id, index, Mask::X, value);
            }
            self.b.check_limits()?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn pointer(&mut self, id: ValueId) -> Result<(VariableId, Value)> {
        match self.def(id)? {
            Def { form: Form::Pointer(variable), value, .. } => Ok((variable, value)),
            _ => Err(errors::wrong_operand(&"a pointer")),
        }
    }

    pub(super) fn address(&mut self, base: ValueId, indices: &[u32]) -> Result<Def> {
        let module = self.module;
        let (variable, mut position) = self.pointer(base)?;
        let Type::Pointer { to: mut ty, .. } = *module.type_of(base) else { return Err(errors::wrong_result()) };
        let element = self.b.variables[variable].element.scalar;
        let budget = &mut { 4 * MAX_MEMBERS };
        for (level, &index) in indices.iter().enumerate() {
            let (whole, known) = (ty, module.number(ValueId(index)));
            if level > 0 {
                ty = module.part(whole, known).ok_or_else(|| errors::wrong_operand(&"the index of a member"))?;
            }
            let offset = match (module.types[whole], known) {
                (_, Some(0)) => continue,
                (Type::Structure { members, .. }, Some(member)) if level > 0 => {
                    let before = self.extent_of_all(&module.words(members)[..member as usize], budget)?;
                    self.b.u32(before.elements(element))
                }
                _ => {
                    let index = self.stored(ValueId(index), Scalar::I32, true)?;
                    let size = self.extent(ty, budget)?;
                    self.b.op_int(Op::IMul, index, size.elements(element).into())
                }
            };
            position = self.b.op(Op::IAdd, [position, offset]);
        }
        Ok(Def::new(Form::Pointer(variable), position))
    }

    fn takes_two_words(&self, variable: VariableId, scalar: Scalar) -> bool {
        scalar.bits() == 64 && self.b.variables[variable].element.scalar == Scalar::I32
    }

    pub(super) fn load(&mut self, pointer: ValueId, ty: TypeId) -> Result<Def> {
        let (variable, index) = self.pointer(pointer)?;
        let first = self.b.load(variable, index);
        if self.is_handle(ty) && self.b.ty(first).scalar == Scalar::I32 {
            return Ok(Def::new(Form::SOMEWHERE_IN_HEAP, first));
        }
        let scalar = self.result_scalar(ty)?;
        if self.takes_two_words(variable, scalar) {
            let next = self.b.op_int(Op::IAdd, index, 1);
            let words = [first, self.b.load(variable, next)];
            let words = self.b.concat(&words);
            return Ok(Def::number(self.b.bitcast(words, scalar.times(1))));
        }
        self.fit(first, 0, ty).map(Def::number)
    }

    pub(super) fn store(&mut self, pointer: ValueId, value: ValueId) -> Result<()> {
        let (variable, index) = self.pointer(pointer)?;
        let Variable { storage, element, .. } = self.b.variables[variable];
        if storage == Storage::Table {
            return Err(errors::wrong_operand(&"a pointer to memory that can change"));
        }
        // Any value will do for what is undefined, and so will the old one.
        if self.is_handle(self.module[value].ty) && matches!(self.module[value].kind, Kind::Undefined | Kind::Null) {
            return Ok(());
        }
        let elements = match self.def(value)? {
            Def { form, value: handle, .. } if form.is_in_heap() && element.scalar == Scalar::I32 => handle,
            Def { form: Form::Number, value: number, .. }
                if self.takes_two_words(variable, self.b.ty(number).scalar) =>
            {
                self.b.bitcast(number, Scalar::I32.times(2))
            }
            _ => self.stored(value, element.scalar, false)?,
        };
        for lane in 0..self.b.ty(elements).lanes {
            let index = self.b.op_int(Op::IAdd, index, lane.into());
            let value = self.b.extract(elements, lane);
            self.b.store(variable, index, Mask::X, value);
        }
        Ok(())
    }

    /// A pointer for an atomic, and the type of what it points to.
    fn shared_integer(&mut self, pointer: ValueId) -> Result<(VariableId, Value, Scalar)> {
        let (variable, index) = self.pointer(pointer)?;
        match self.b.variables[variable] {
            Variable { storage: Storage::Groupshared, element, .. }
                if element.scalar.is_int() && element.bits() >= 32 =>
            {
                Ok((variable, index, element.scalar))
            }
            _ => Err(errors::wrong_operand(&"a pointer to a groupshared integer")),
        }
    }

    pub(super) fn modify(&mut self, modify: Modify, pointer: ValueId, value: ValueId) -> Result<Value> {
        let (variable, index, scalar) = self.shared_integer(pointer)?;
        let value = self.typed(value, scalar)?;
        let (op, value) = match modify {
            Modify::Exchange => (AtomicOp::Exchange, value),
            Modify::Add => (AtomicOp::Add, value),
            Modify::Sub => (AtomicOp::Add, self.b.op(Op::INeg, [value])),
            Modify::And => (AtomicOp::And, value),
            Modify::Or => (AtomicOp::Or, value),
            Modify::Xor => (AtomicOp::Xor, value),
            Modify::Max => (AtomicOp::SMax, value),
            Modify::Min => (AtomicOp::SMin, value),
            Modify::UMax => (AtomicOp::UMax, value),
            Modify::UMin => (AtomicOp::UMin, value),
            Modify::Nand => return Err(errors::unknown_record("atomic operation", modify as u32)),
        };
        Ok(self.b.shared_atomic(op, variable, index, value, Value::NONE))
    }

    pub(super) fn compare_exchange(&mut self, pointer: ValueId, [comparand, value]: [ValueId; 2]) -> Result<Def> {
        let (variable, index, scalar) = self.shared_integer(pointer)?;
        let comparand = self.typed(comparand, scalar)?;
        let value = self.typed(value, scalar)?;
        let old = self.b.shared_atomic(AtomicOp::CompareExchange, variable, index, value, comparand);
        Ok(Def::members(old, self.b.op(Op::IEq, [old, comparand])))
    }

    pub(super) fn barrier(&mut self, call: &Call<'_>) -> Result<()> {
        const BITS: [Barrier; 4] = [Barrier::WAIT, Barrier::UAV_IN_DEVICE, Barrier::UAV_IN_GROUP, Barrier::GROUPSHARED];
        let mode = self.literal(call, 1)?;
        self.b.barrier((0..).zip(BITS).filter(|(bit, _)| mode >> bit & 1 != 0).map(|(_, flag)| flag).collect());
        Ok(())
    }
}
