//! A shader: its interface, its memory and its code.

use std::ops::Index;

use dxshade_base::{IndexVec, Result, index_type};

use crate::interface::check_room;
use crate::{Function, Inst, Interface, Lane, Name, Op, Resource, Sampling, Type, Value};

index_type!(pub struct VariableId, "m");

/// Once compacted, the code is a `nop`, the constants, and then each function in execution order, with nothing dead.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub interface: Interface,
    pub variables: IndexVec<VariableId, Variable>,
    pub(crate) code: IndexVec<Value, Inst>,
    /// The lists of all instructions.
    pub(crate) pool: Vec<Value>,
}

/// An array in memory.
#[derive(Clone, Debug)]
pub struct Variable {
    pub storage: Storage,
    pub name: Name,
    pub element: Type,
    pub length: u32,
    /// The bytes of one structure, if groupshared memory is addressed as a structured buffer; else 0.
    pub stride: u32,
    /// The words of a table, a 64-bit lane as two. Elements past them are 0.
    pub contents: Vec<u32>,
}

impl Variable {
    pub fn new(storage: Storage, element: Type, length: u32) -> Self {
        Self { storage, name: Name::default(), element, length, stride: 0, contents: Vec::new() }
    }

    /// The length with the element to which portable code sends indices that are out of range.
    pub fn padded_length(&self) -> u32 {
        self.length + u32::from(self.storage != Storage::Groupshared)
    }

    /// The bits of each lane of one element of a table.
    pub fn entry(&self, index: u32) -> [u64; 4] {
        let word = |index: usize| u64::from(self.contents.get(index).copied().unwrap_or(0));
        std::array::from_fn(|lane| {
            let lane = index as usize * usize::from(self.element.lanes) + lane;
            if self.element.scalar.bits() == 64 { word(2 * lane) | word(2 * lane + 1) << 32 } else { word(lane) }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// An indexable temporary.
    Local,
    Groupshared,
    /// Constants.
    Table,
}

impl Module {
    pub fn add_variable(&mut self, variable: Variable) -> Result<VariableId> {
        check_room(self.variables.len(), "arrays").map(|()| self.variables.add(variable))
    }

    #[inline]
    pub fn code(&self) -> &IndexVec<Value, Inst> {
        &self.code
    }

    /// The list of an instruction whose operation has one.
    #[inline]
    pub fn list(&self, inst: &Inst) -> &[Value] {
        &self.pool[inst.list_range()]
    }

    /// Operands and list together.
    pub fn uses(&self, inst: &Inst) -> impl Iterator<Item = Value> {
        let list = if inst.op.info().has_list { self.list(inst) } else { &[] };
        inst.operands().chain(list.iter().copied()).filter(|value| value.is_some())
    }

    pub fn sampling(&self, inst: &Inst) -> Sampling {
        Sampling::from_list(self.list(inst))
    }

    /// The phis that follow a marker.
    pub fn phis(&self, marker: Value) -> impl Iterator<Item = Value> {
        (marker.0 + 1..self.code.len() as u32).map(Value).take_while(|&value| self[value].op == Op::Phi)
    }

    /// The marker that opens a function, if the module has it.
    pub fn function(&self, function: Function) -> Option<Value> {
        self.code.indices().find(|&value| self[value].op == Op::Function && self[value].aux == function as u8)
    }

    /// The markers of a closed region that follow this one, its `end` last.
    #[inline]
    pub fn later_markers(&self, marker: Value) -> impl Iterator<Item = Value> {
        let mut latest = marker;
        std::iter::from_fn(move || {
            latest = self[latest].next_marker();
            latest.is_some().then_some(latest)
        })
    }

    #[inline]
    pub fn end_of(&self, region: Value) -> Value {
        match &self[region] {
            // Its list has taken the slot.
            marker @ Inst { op: Op::Loop, .. } => self[marker.next_marker()].next_marker(),
            marker => Value(marker.slots[2]),
        }
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self[value].ty
    }

    /// The resource behind a `handle`; `None` behind a `shared_handle`.
    #[inline]
    pub fn resource(&self, handle: Value) -> Option<&Resource> {
        let handle = &self[handle];
        (handle.op == Op::Handle).then(|| &self.interface.resources[handle.resource()])
    }

    /// The lane that computed this one, if a `compose` only moved it.
    #[inline]
    pub fn origin(&self, mut lane: Lane) -> Lane {
        while let inst @ Inst { op: Op::Compose, .. } = &self[lane.value()] {
            lane = inst.source(lane.position());
        }
        lane
    }

    #[inline]
    pub fn lane_bits(&self, lane: Lane) -> Option<u64> {
        let inst = &self[self.origin(lane).value()];
        (inst.op == Op::Const).then(|| inst.bits())
    }

    /// The bits of each lane of a constant; 0 past its last.
    #[inline]
    pub fn constant_bits(&self, value: Value) -> Option<[u64; 4]> {
        let inst = &self[value];
        inst.is_constant().then(|| match inst.op {
            Op::Const => [inst.bits(), 0, 0, 0],
            _ => inst.slots.map(|lane| self[Value(lane)].bits()),
        })
    }

    /// The bits of a constant whose lanes are all the same.
    #[inline]
    pub fn splat_bits(&self, value: Value) -> Option<u64> {
        let inst = &self[value];
        match inst.op {
            Op::Const => Some(inst.bits()),
            _ if inst.is_constant() && inst.operands().all(|lane| lane == inst.operand(0)) => {
                Some(self[inst.operand(0)].bits())
            }
            _ => None,
        }
    }

    /// A scalar constant as an index.
    #[inline]
    pub fn as_u32(&self, value: Value) -> Option<u32> {
        let inst = &self[value];
        (inst.op == Op::Const).then(|| inst.bits() as u32)
    }
}

impl Index<Value> for Module {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.code[value]
    }
}
