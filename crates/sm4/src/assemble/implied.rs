//! Signatures for a text that has no tables, such as one written from nothing. Declarations give the system values;
//! every other register becomes `TEXCOORD` with its own number, so that two such stages fit together.

use std::collections::BTreeMap;

use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_base::{Mask, Result};
use dxshade_container::signature::{Element, Kind as SignatureKind, NO_REGISTER};

use crate::syntax::is_written;
use crate::varyings::{SPECIAL_OUTPUTS, register_of, signature_of};
use crate::{Declaration, Flags, Program, Varying};

pub(super) fn signature(program: &Program<'_>, kind: SignatureKind) -> Result<Vec<Element<'static>>> {
    // By stream, register and system value.
    let mut elements = BTreeMap::<_, Element<'_>>::new();
    let (mut phase, mut stream) = (None, 0);
    for encoded in program.instructions() {
        let encoded = encoded?;
        if encoded.opcode.is(Flags::PHASE) {
            phase = Some(encoded.opcode);
        }
        match encoded.is_declaration().then(|| encoded.declaration(program)).transpose()? {
            Some(Declaration::Stream(number)) if kind == SignatureKind::Output => stream = number,
            Some(Declaration::Input(varying) | Declaration::Output(varying)) => {
                let register = varying.operand.kind();
                let special = SPECIAL_OUTPUTS.iter().find(|row| row.0 == register).map(|&(_, value)| value);
                let home = if special.is_some() { Some(SignatureKind::Output) } else { signature_of(register, phase) };
                if home == Some(kind) {
                    let new = Element { stream, ..element(&varying, special, program.stage, kind) };
                    elements.entry((stream, new.register, new.system_value)).or_insert(new).mask |= new.mask;
                }
            }
            _ => {}
        }
    }

    let mut elements: Vec<_> = elements.into_values().collect();
    let (mut clip_distances, mut cull_distances) = (0, 0);
    for element in &mut elements {
        element.read_write_mask = if is_written(kind, program.stage) { !element.mask } else { element.mask };
        let count = match element.system_value {
            SystemValue::ClipDistance => &mut clip_distances,
            SystemValue::CullDistance => &mut cull_distances,
            _ => continue,
        };
        element.semantic_index = *count;
        *count += 1;
    }
    Ok(elements)
}

/// `special` is the meaning of a register that has no number, such as `oDepth`.
fn element(varying: &Varying, special: Option<SystemValue>, stage: Stage, kind: SignatureKind) -> Element<'static> {
    let register = register_of(&varying.operand);
    let plain =
        if (stage, kind) == (Stage::Pixel, SignatureKind::Output) { SystemValue::Target } else { SystemValue::None };
    let (system_value, semantic_index) = match (special, varying.name) {
        (Some(value), _) => (value, 0),
        (None, Some(name)) => name.system_value(),
        (None, None) => (plain, register),
    };
    let (semantic, is_integer) = semantic(system_value);
    let is_integer = is_integer || varying.interpolation == Some(Interpolation::Constant);
    Element {
        semantic,
        semantic_index,
        system_value,
        component_type: if is_integer { ComponentType::Uint } else { ComponentType::Float },
        register: if special.is_some() { NO_REGISTER } else { register },
        mask: if special.is_some() { Mask::X } else { varying.operand.mask() },
        ..Element::default()
    }
}

/// Its name in HLSL, and whether it is an integer.
fn semantic(value: SystemValue) -> (&'static str, bool) {
    use SystemValue::*;
    match value {
        Position => ("SV_Position", false),
        ClipDistance => ("SV_ClipDistance", false),
        CullDistance => ("SV_CullDistance", false),
        RenderTargetArrayIndex => ("SV_RenderTargetArrayIndex", true),
        ViewportArrayIndex => ("SV_ViewportArrayIndex", true),
        VertexId => ("SV_VertexID", true),
        PrimitiveId => ("SV_PrimitiveID", true),
        InstanceId => ("SV_InstanceID", true),
        IsFrontFace => ("SV_IsFrontFace", true),
        SampleIndex => ("SV_SampleIndex", true),
        QuadEdgeTessFactor | TriEdgeTessFactor | LineDetailTessFactor | LineDensityTessFactor => {
            ("SV_TessFactor", false)
        }
        QuadInsideTessFactor | TriInsideTessFactor => ("SV_InsideTessFactor", false),
        Target => ("SV_Target", false),
        Depth => ("SV_Depth", false),
        Coverage => ("SV_Coverage", true),
        DepthGreaterEqual => ("SV_DepthGreaterEqual", false),
        DepthLessEqual => ("SV_DepthLessEqual", false),
        StencilRef => ("SV_StencilRef", true),
        _ => ("TEXCOORD", false),
    }
}
