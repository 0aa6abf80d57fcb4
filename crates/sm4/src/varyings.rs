//! Which signature an input or output register belongs to. In hull and domain shaders that depends on the register
//! file and on the phase.

use dxshade_base::d3d::SystemValue;
use dxshade_container::signature::Kind as SignatureKind;

use crate::{Kind, Opcode, Operand};

/// The outputs that a signature lists without a register.
pub(crate) const SPECIAL_OUTPUTS: [(Kind, SystemValue); 5] = [
    (Kind::Depth, SystemValue::Depth),
    (Kind::DepthGreaterEqual, SystemValue::DepthGreaterEqual),
    (Kind::DepthLessEqual, SystemValue::DepthLessEqual),
    (Kind::OutputCoverage, SystemValue::Coverage),
    (Kind::StencilRef, SystemValue::StencilRef),
];

/// The signature of a numbered register. `phase` is the last opcode that started one, if any.
pub(crate) fn signature_of(kind: Kind, phase: Option<Opcode>) -> Option<SignatureKind> {
    match (kind, phase) {
        (Kind::Input | Kind::InputControlPoint, _) => Some(SignatureKind::Input),
        (Kind::PatchConstant, _) | (Kind::Output, Some(Opcode::HsForkPhase | Opcode::HsJoinPhase)) => {
            Some(SignatureKind::PatchConstant)
        }
        (Kind::Output | Kind::OutputControlPoint, _) => Some(SignatureKind::Output),
        _ => None,
    }
}

/// The number of an input or output register: its last index, after that of any vertex.
pub(crate) fn register_of(operand: &Operand) -> u32 {
    operand.indices().last().copied().unwrap_or(0)
}
