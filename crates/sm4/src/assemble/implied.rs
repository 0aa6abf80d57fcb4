//! Signatures for a text that has no tables, such as one written from nothing. Declarations give the system values;
//! every other register becomes `TEXCOORD` with its own number, so that two such stages fit together.

use std::collections::BTreeMap;

use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_base::{Mask, Result};
use dxshade_container::signature::{Element, Kind as SignatureKind, NO_REGISTER};

use crate::syntax::is_written;
use crate::varyings::{SPECIAL_OUTPUTS, register_of, signature_of};
use crate::{Declaration, Flags, Program, SystemName, Varying};

pub(super) fn signature(program: &Program<'_>, kind: SignatureKind) -> Result<Vec<Element<'static>>> {
    // By stream, register and system value.
    let mut elements = BTreeMap::<_, Element<'_>>::new();
    let (mut phase, mut stream) = (None, 0);
    for encoded in program.instructions() {
        let encoded = encoded?;
        phase = Some(encoded.opcode).filter(|opcode| opcode.is(Flags::PHASE)).or(phase);
        match encoded.is_declaration().then(|| encoded.declaration(program)).transpose()? {
            Some(Declaration::Stream(number)) if kind == SignatureKind::Output => stream = number,
            Some(Declaration::Input(varying) | Declaration::Output(varying)) => {
                let special = SPECIAL_OUTPUTS.iter().find(|row| row.0 == varying.operand.kind()).map(|row| row.1);
                if special.map(|_| SignatureKind::Output).or(signature_of(varying.operand.kind(), phase)) == Some(kind)
                {
                    let new = Element { stream, ..element(&varying, special, program.stage, kind) };
                    elements.entry((stream, new.register, new.system_value)).or_insert(new).mask |= new.mask;
                }
            }
            _ => {}
        }
    }

    let mut elements: Vec<_> = elements.into_values().collect();
    let mut distances = [0; 2];
    for element in &mut elements {
        element.read_write_mask = if is_written(kind, program.stage) { !element.mask } else { element.mask };
        if let SystemValue::ClipDistance | SystemValue::CullDistance = element.system_value {
            let count = &mut distances[usize::from(element.system_value == SystemValue::CullDistance)];
            element.semantic_index = std::mem::replace(count, *count + 1);
        }
    }
    Ok(elements)
}

fn element(varying: &Varying, special: Option<SystemValue>, stage: Stage, kind: SignatureKind) -> Element<'static> {
    let register = register_of(&varying.operand);
    let plain =
        if (stage, kind) == (Stage::Pixel, SignatureKind::Output) { SystemValue::Target } else { SystemValue::None };
    let (system_value, semantic_index) =
        (special.map(|value| (value, 0))).or(varying.name.map(SystemName::system_value)).unwrap_or((plain, register));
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
