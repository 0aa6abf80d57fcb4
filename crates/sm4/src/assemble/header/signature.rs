//! A row of a signature's table.

use dxshade_base::d3d::{ComponentType, MinPrecision, SystemValue};
use dxshade_base::{Mask, Result};
use dxshade_container::signature::{Element, NO_REGISTER};

use crate::assemble::scanner::{Scanner, variant_named};

/// The element, with the lanes that are used as its `read_write_mask`.
pub(super) fn row<'a>(text: &mut Scanner<'a>) -> Result<Element<'a>> {
    let name = text.field("a semantic")?;
    // `m1:COLOR`
    let in_stream =
        name.split_once(':').and_then(|(stream, name)| Some((stream.strip_prefix('m')?.parse().ok()?, name)));
    let (stream, semantic) = in_stream.unwrap_or((0, name));
    let semantic_index = text.number()?;
    let (mask, register) = if text.accept("N/A") {
        text.word("a register")?;
        (Mask::X, NO_REGISTER)
    } else {
        (text.lane_set(), text.number()?)
    };
    let system_value = text.variant("system value", SystemValue::ALL, SystemValue::name)?;
    let (component_type, min_precision) = text.named("format", format)?;
    let read_write_mask = if text.accept("YES") {
        Mask::X
    } else if text.accept("NO") {
        Mask::NONE
    } else {
        text.lane_set()
    };
    Ok(Element {
        semantic,
        semantic_index,
        system_value,
        component_type,
        register,
        mask,
        read_write_mask,
        stream,
        min_precision,
    })
}

fn format(word: &str) -> Option<(ComponentType, MinPrecision)> {
    if let Some(ty) = variant_named(ComponentType::ALL, ComponentType::name, word) {
        return Some((ty, MinPrecision::Full));
    }
    let precision = variant_named(MinPrecision::ALL, MinPrecision::name, word)?;
    let ty = match precision {
        MinPrecision::Int16 => ComponentType::Int,
        MinPrecision::Uint16 => ComponentType::Uint,
        _ => ComponentType::Float,
    };
    Some((ty, precision))
}
