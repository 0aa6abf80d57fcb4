//! Inputs and outputs at level 9: each register that holds no system value is one texture coordinate.

use dxshade_base::d3d::{Interpolation, Stage, SystemValue};
use dxshade_base::{IndexVec, Mask};
use dxshade_ir::{Element, ElementId, Interface, Io};

/// Gives `new` an element for each register of `old`, and returns which one each old element is part of.
pub(super) fn merge_elements(old: &Interface, new: &mut Interface) -> IndexVec<ElementId, ElementId> {
    let semantic = new.add_name("TEXCOORD");
    new.elements.clear();
    let merged = old.elements.iter().map(|element| {
        if element.system_value != SystemValue::None {
            return new.elements.add(*element);
        }
        let index = texcoord_index(old, element);
        let known = new.signature(element.io).find(|(_, known)| (known.semantic, known.index) == (semantic, index));
        let id = known.map(|(id, _)| id).unwrap_or_else(|| {
            new.elements.add(Element { io: element.io, semantic, index, mask: Mask::ALL, ..Element::default() })
        });
        let merged = &mut new.elements[id];
        for (_, to) in lanes(old, element).filter(|&(from, _)| element.used.has(from)) {
            merged.used |= Mask::lane(to);
        }
        if element.interpolation == Interpolation::LinearCentroid {
            merged.interpolation = element.interpolation;
        }
        id
    });
    merged.collect()
}

/// The number of an element's register, not counting that of the position.
fn texcoord_index(interface: &Interface, element: &Element) -> u32 {
    let is_earlier_position =
        |other: &Element| other.system_value == SystemValue::Position && other.register < element.register;
    element.register - u32::from(interface.signature(element.io).any(|(_, other)| is_earlier_position(other)))
}

/// Each lane of an element, and the lane that it has in Direct3D 9. Between the stages, a vector that ends its register
/// is reversed, so that ps_2_0 can read it with `wzyx`.
pub(super) fn lanes(interface: &Interface, element: &Element) -> impl Iterator<Item = (u8, u8)> + use<> {
    let first = element.mask.lowest();
    let is_varying = (interface.stage == Stage::Vertex) == (element.io == Io::Output);
    let is_reversed = is_varying && first > 0 && element.mask.has(3);
    element.mask.lanes().map(move |lane| (lane, if is_reversed { 3 + first - lane } else { lane }))
}
