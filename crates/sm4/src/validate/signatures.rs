//! Stages are linked by their signatures, so whatever the code declares must be there, with the same meaning.

use std::collections::BTreeMap;

use dxshade_base::d3d::SystemValue;
use dxshade_base::{Error, Mask, Result, ResultExt};
use dxshade_container::Container;
use dxshade_container::signature::{Element, Kind as SignatureKind, NO_REGISTER};

use super::registers::Register;
use super::{ensure, errors};
use crate::syntax::{SIGNATURES, word_for};
use crate::varyings::{SPECIAL_OUTPUTS, register_of, signature_of};
use crate::{Opcode, Varying};

/// The elements of each signature, by stream and register.
pub(super) struct Signatures<'a>([BTreeMap<(u32, u32), Vec<Element<'a>>>; 3]);

impl<'a> Signatures<'a> {
    pub(super) fn read(container: &Container<'a>) -> Result<Self> {
        let mut signatures = Self(Default::default());
        for kind in SignatureKind::ALL {
            let signature = container.signature(kind)?;
            for (index, element) in signature.elements().enumerate() {
                let element = element?;
                let sharing = signatures.0[kind as usize].entry((element.stream, element.register)).or_default();
                let is_apart = |other: &Element<'_>| (other.mask & element.mask).is_empty();
                let error = || errors::elements_overlap(element.semantic, element.semantic_index);
                ensure(element.register == NO_REGISTER || sharing.iter().all(is_apart), error)
                    .at_offset(signature.offset_of(index))?;
                sharing.push(element);
            }
        }
        Ok(signatures)
    }

    /// Returns the fault, if only some of the lanes are missing: an index range declares its lanes in every register.
    pub(super) fn require(&self, varying: &Varying, phase: Option<Opcode>, stream: u32) -> Result<Option<Error>> {
        let register = Register::of(&varying.operand);
        let elements = |kind, number| self.0[kind as usize].get(&(stream, number)).into_iter().flatten();
        let absent = |kind, lanes| errors::not_in_signature(register, lanes, word_for(&SIGNATURES, kind).unwrap_or(""));
        if let Some(&(_, value)) = SPECIAL_OUTPUTS.iter().find(|row| row.0 == register.kind) {
            let is_listed = elements(SignatureKind::Output, NO_REGISTER).any(|element| element.system_value == value);
            return ensure(is_listed, || absent(SignatureKind::Output, Mask::X)).map(|()| None);
        }
        let Some(kind) = signature_of(register.kind, phase) else { return Ok(None) };
        let declared = varying.operand.mask();
        let mut in_register = elements(kind, register_of(&varying.operand)).peekable();
        ensure(in_register.peek().is_some(), || absent(kind, declared))?;
        // A stage that only passes a system value on declares it as any other register.
        let passes_on = phase.is_some() || varying.operand.dimensions() == 2 || kind == SignatureKind::PatchConstant;
        let mut missing = declared;
        for element in in_register.filter(|element| !(element.mask & declared).is_empty()) {
            let agrees = match varying.name {
                Some(name) => name.system_value().0 == element.system_value,
                None => passes_on || matches!(element.system_value, SystemValue::None | SystemValue::Target),
            };
            ensure(agrees, || errors::other_system_value(register, element.semantic))?;
            missing &= !element.mask;
        }
        Ok((!missing.is_empty()).then(|| absent(kind, missing)))
    }
}
