//! What the code touches, as `emit` notes it for the declarations and the signatures.

use dxshade_base::{IndexVec, Mask, Result};
use dxshade_ir::{Element, ElementId, Interface, Io, Module, VariableId};

use super::errors;
use super::linkage::CallSite;
use crate::{GlobalFlags, Kind};

const VARYING_REGISTERS: usize = 32;

pub(super) struct Usage {
    /// The lanes that this phase reads, by kind and register. A register that stands alone is number 0.
    reads: [[Mask; VARYING_REGISTERS]; Kind::ALL.len()],
    /// The lanes of each element that any phase reads.
    pub(super) elements: IndexVec<ElementId, Mask>,
    /// The arrays and the groupshared variables of this phase, by their numbers.
    pub(super) arrays: Vec<VariableId>,
    pub(super) shared: Vec<VariableId>,
    numbers: IndexVec<VariableId, Option<u32>>,
    pub(super) flags: GlobalFlags,
    /// Those of all phases.
    pub(super) call_sites: Vec<CallSite>,
}

impl Usage {
    pub(super) fn new(module: &Module) -> Result<Self> {
        let mut registers = module.interface.elements.iter().map(|element| element.register);
        if let Some(register) = registers.find(|&it| it != Element::NO_REGISTER && it as usize >= VARYING_REGISTERS) {
            return Err(errors::too_many_varyings(register));
        }
        Ok(Self {
            reads: [[Mask::NONE; VARYING_REGISTERS]; Kind::ALL.len()],
            elements: module.interface.elements.iter().map(|_| Mask::NONE).collect(),
            arrays: Vec::new(),
            shared: Vec::new(),
            numbers: module.variables.iter().map(|_| None).collect(),
            flags: GlobalFlags::empty(),
            call_sites: Vec::new(),
        })
    }

    pub(super) fn begin_phase(&mut self) {
        self.reads.as_flattened_mut().fill(Mask::NONE);
        self.arrays.drain(..).for_each(|id| self.numbers[id] = None);
    }

    pub(super) fn note_read(&mut self, kind: Kind, register: u32, lanes: Mask) {
        self.reads[kind as usize][register as usize] |= lanes;
    }

    pub(super) fn reads(&self, kind: Kind, register: u32) -> Mask {
        self.reads[kind as usize][if kind.is_numbered() { register as usize } else { 0 }]
    }

    pub(super) fn pass_control_points_through(&mut self, interface: &Interface) {
        interface.signature(Io::Input).for_each(|(id, element)| self.elements[id] = element.mask);
    }

    /// The register of an array or of groupshared memory. They are numbered as they are met.
    pub(super) fn number(&mut self, kind: Kind, id: VariableId) -> u32 {
        let known = if kind == Kind::Shared { &mut self.shared } else { &mut self.arrays };
        *self.numbers[id].get_or_insert_with(|| {
            known.push(id);
            known.len() as u32 - 1
        })
    }
}
