//! The signatures, from the metadata: the code names elements by their numbers there, which the container's own
//! signature chunks do not have. An element of several rows is one element of the IR for each.

use dxshade_base::d3d::{ComponentType, Interpolation, MinPrecision, Stage, SystemValue, TessDomain};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Element, ElementId, Interface, Io};

use crate::bitcode::Metadata;
use crate::errors::{self, in_range};
use crate::fields::element;

const REGISTERS: u32 = 32;
pub(super) const STREAMS: u32 = 4;

/// Each lane of each register of each stream, and a few that have no register.
const MAX_ELEMENTS: u32 = 4 * REGISTERS * STREAMS + 16;

/// Consecutive elements of the IR.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub(super) first: ElementId,
    pub(super) count: u32,
}

#[derive(Default)]
pub(super) struct Signatures {
    /// By [`Io`], and by the number of the element.
    elements: [Vec<Rows>; 3],
}

impl Signatures {
    pub(super) fn read(&mut self, lists: Metadata<'_>, interface: &mut Interface, has_16_bits: bool) -> Result<()> {
        let count = match interface.stage {
            Stage::Compute => 0,
            Stage::Hull | Stage::Domain => 3,
            _ => 2,
        };
        self.elements.iter_mut().for_each(Vec::clear);
        for io in [Io::Input, Io::Output, Io::Patch].into_iter().take(count) {
            let records = lists.item(io as usize).items();
            let mut taken = Taken::default();
            in_range("the number of elements in a signature", records.len() as u64, 0, MAX_ELEMENTS)?;
            for record in records {
                let first = interface.elements.next_index();
                let shared = shared_by_rows(record, interface, io, has_16_bits)?;
                add_rows(record, interface, shared, &mut taken)?;
                self.elements[io as usize].push(Rows { first, count: interface.elements.len() as u32 - first.0 });
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn rows(&self, io: Io, number: u32) -> Result<Rows> {
        let found = self.elements[io as usize].get(number as usize);
        found.copied().ok_or_else(|| errors::undeclared("signature element", number))
    }
}

/// The lanes of each register of each stream that have an element.
type Taken = [[Mask; REGISTERS as usize]; STREAMS as usize];

fn shared_by_rows(record: Metadata<'_>, interface: &mut Interface, io: Io, has_16_bits: bool) -> Result<Element> {
    let (component, precision) =
        match (record.item(element::COMPONENT).required("the type of a signature element")?, has_16_bits) {
            (1 | 5, _) => (ComponentType::Uint, MinPrecision::Full),
            (2, true) => (ComponentType::Int16, MinPrecision::Full),
            (2, false) => (ComponentType::Int, MinPrecision::Int16),
            (3, true) => (ComponentType::Uint16, MinPrecision::Full),
            (3, false) => (ComponentType::Uint, MinPrecision::Uint16),
            (4, _) => (ComponentType::Int, MinPrecision::Full),
            (8 | 11 | 12, true) => (ComponentType::Float16, MinPrecision::Full),
            (8 | 11 | 12, false) => (ComponentType::Float, MinPrecision::Float16),
            (9 | 13 | 14, _) => (ComponentType::Float, MinPrecision::Full),
            _ => return Err(errors::bad_metadata("a type that a signature element can have")),
        };
    let lanes = in_range(
        "the number of an element's lanes",
        record.item(element::LANES).required("an element's lanes")?,
        1,
        4,
    )?;
    let register = record.item(element::REGISTER).required("an element's register")?;
    let first_lane = if register == Element::NO_REGISTER {
        0
    } else {
        record.item(element::FIRST_LANE).required("an element's lanes")?
    };
    let first_lane = in_range("the first lane of an element", first_lane, 0, 4 - lanes)?;
    let streams = if interface.stage == Stage::Geometry && io == Io::Output { STREAMS } else { 1 };
    let stream = record.item(element::TAGS).tagged(element::STREAM_TAG).number().unwrap_or(0);
    let interpolation =
        record.item(element::INTERPOLATION).known("an element's interpolation", Interpolation::from_number)?;
    let is_interpolated = interface.stage == Stage::Pixel && io == Io::Input;
    Ok(Element {
        io,
        semantic: interface.add_name(record.item(element::SEMANTIC).text()),
        register,
        mask: Mask::first((first_lane + lanes) as u8) & !Mask::first(first_lane as u8),
        component,
        precision,
        interpolation: if is_interpolated { interpolation } else { Interpolation::Undefined },
        stream: in_range("the stream of an element", stream, 0, streams - 1)? as u8,
        ..Element::default()
    })
}

fn add_rows(record: Metadata<'_>, interface: &mut Interface, mut element: Element, taken: &mut Taken) -> Result<()> {
    let kind = record.item(element::SEMANTIC_KIND).required("the meaning of a signature element")?;
    let rows = in_range(
        "the number of an element's rows",
        record.item(element::ROWS).required("an element's rows")?,
        1,
        REGISTERS,
    )?;
    for row in 0..rows {
        element.index =
            record.item(element::SEMANTIC_INDICES).item(row as usize).required("the index of a semantic")?;
        element.system_value = system_value(kind, interface.state.domain, row);
        interface.state.per_sample |= element.interpolation >= Interpolation::LinearSample
            || element.system_value == SystemValue::SampleIndex && interface.stage == Stage::Pixel;
        interface.add_element(element)?;
        if element.register != Element::NO_REGISTER {
            let register = in_range("the register of an element", element.register, 0, REGISTERS - 1)?;
            let lanes = &mut taken[usize::from(element.stream)][register as usize];
            if !(std::mem::replace(lanes, *lanes | element.mask) & element.mask).is_empty() {
                return Err(errors::overlapping_elements(interface.name(element.semantic), register));
            }
            element.register += 1;
        }
    }
    Ok(())
}

/// `kind` is DXIL's `SemanticKind`, which does not tell one domain's factors from another's.
fn system_value(kind: u32, domain: Option<TessDomain>, row: u32) -> SystemValue {
    use SystemValue::*;
    match (kind, domain) {
        (1, _) => VertexId,
        (2, _) => InstanceId,
        (3, _) => Position,
        (4, _) => RenderTargetArrayIndex,
        (5, _) => ViewportArrayIndex,
        (6, _) => ClipDistance,
        (7, _) => CullDistance,
        (10, _) => PrimitiveId,
        (12, _) => SampleIndex,
        (13, _) => IsFrontFace,
        (14, _) => Coverage,
        (15, _) => InnerCoverage,
        (16, _) => Target,
        (17, _) => Depth,
        (18, _) => DepthLessEqual,
        (19, _) => DepthGreaterEqual,
        (20, _) => StencilRef,
        (25, Some(TessDomain::Quad)) => QuadEdgeTessFactor,
        (25, Some(TessDomain::Triangle)) => TriEdgeTessFactor,
        (25, Some(TessDomain::Isoline)) if row == 0 => LineDensityTessFactor,
        (25, Some(TessDomain::Isoline)) => LineDetailTessFactor,
        (26, Some(TessDomain::Quad)) => QuadInsideTessFactor,
        (26, Some(TessDomain::Triangle)) => TriInsideTessFactor,
        (28, _) => Barycentrics,
        (29, _) => ShadingRate,
        _ => None,
    }
}
