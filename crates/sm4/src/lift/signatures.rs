//! Which signature element each lane of an input or output register belongs to.
//!
//! The signatures give the elements, and the declarations what is used of them and how it is interpolated. Where
//! a declaration has no element, as in code that was assembled by hand, it gets one of its own.

use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_base::{Mask, Result, ResultExt};
use dxshade_container::{Container, signature};
use dxshade_ir::{Element, ElementId, Interface, Io};

use super::errors;
use crate::{Kind, Varying};

pub(super) const REGISTERS: u32 = 32;
pub(super) const STREAMS: u32 = 4;

/// The outputs that are operands of their own. The lifter keeps them after the numbered ones.
const LONE_OUTPUTS: [(Kind, SystemValue, ComponentType, &str); 5] = [
    (Kind::Depth, SystemValue::Depth, ComponentType::Float, "SV_Depth"),
    (Kind::DepthGreaterEqual, SystemValue::DepthGreaterEqual, ComponentType::Float, "SV_DepthGreaterEqual"),
    (Kind::DepthLessEqual, SystemValue::DepthLessEqual, ComponentType::Float, "SV_DepthLessEqual"),
    (Kind::OutputCoverage, SystemValue::Coverage, ComponentType::Uint, "SV_Coverage"),
    (Kind::StencilRef, SystemValue::StencilRef, ComponentType::Uint, "SV_StencilRef"),
];

pub(super) const OUTPUT_SLOTS: u32 = REGISTERS + LONE_OUTPUTS.len() as u32;

/// The place among the output registers of `oDepth` and its kin.
pub(super) fn lone_output_slot(kind: Kind) -> Option<u32> {
    LONE_OUTPUTS.iter().position(|lone| lone.0 == kind).map(|index| REGISTERS + index as u32)
}

/// The place among the output registers from which an element is stored.
pub(super) fn output_slot(element: &Element) -> Option<u32> {
    if element.register != Element::NO_REGISTER {
        return Some(element.register);
    }
    LONE_OUTPUTS.iter().position(|lone| lone.1 == element.system_value).map(|index| REGISTERS + index as u32)
}

/// One more than the element of each lane of each register, or 0.
type File = [[u16; 4]; REGISTERS as usize];

#[derive(Default)]
pub(super) struct Signatures {
    /// Inputs, patch constants, then the outputs of each stream.
    files: [File; 2 + STREAMS as usize],
}

fn file_index(io: Io, stream: u8) -> usize {
    match io {
        Io::Input => 0,
        Io::Patch => 1,
        Io::Output => 2 + usize::from(stream),
    }
}

impl Signatures {
    pub(super) fn read(&mut self, interface: &mut Interface, container: &Container<'_>) -> Result<()> {
        *self = Self::default();
        let count = match interface.stage {
            Stage::Compute => 0,
            Stage::Hull | Stage::Domain => 3,
            _ => 2,
        };
        for (kind, io) in signature::Kind::ALL.into_iter().zip([Io::Input, Io::Output, Io::Patch]).take(count) {
            let signature = container.signature(kind)?;
            for (index, element) in signature.elements().enumerate() {
                self.add_from_signature(interface, io, &element?).at_offset(signature.offset_of(index))?;
            }
        }
        Ok(())
    }

    fn add_from_signature(&mut self, interface: &mut Interface, io: Io, found: &signature::Element<'_>) -> Result<()> {
        if found.component_type > ComponentType::Float {
            return Err(errors::element_type(found.semantic, found.component_type.name()));
        }
        let has_streams = interface.stage == Stage::Geometry && io == Io::Output;
        let mut element = Element {
            io,
            semantic: interface.add_name(found.semantic),
            index: found.semantic_index,
            register: found.register,
            mask: without_gaps(found.mask),
            component: found.component_type,
            precision: found.min_precision,
            system_value: found.system_value,
            stream: in_range("a stream", found.stream, 0, if has_streams { STREAMS - 1 } else { 0 })? as u8,
            dropped: found.mask.is_empty(),
            ..Element::default()
        };
        if let Some(&(_, _, component, _)) = LONE_OUTPUTS.iter().find(|lone| lone.1 == found.system_value) {
            element.register = Element::NO_REGISTER;
            element.mask = Mask::X;
            element.component = component;
        }
        element.dropped |= io != Io::Input && output_slot(&element).is_none();
        self.add(interface, element)
    }

    fn add(&mut self, interface: &mut Interface, mut element: Element) -> Result<()> {
        // The lanes of these have fixed meanings, even where a signature leaves out the first.
        if interface.stage == Stage::Pixel
            && (element.io == Io::Output || element.system_value == SystemValue::Position)
        {
            element.mask = Mask::first(element.mask.end());
        }
        let id = interface.add_element(element)?;
        if element.register == Element::NO_REGISTER {
            return Ok(());
        }
        let register = in_range("a register of a signature", element.register, 0, REGISTERS - 1)?;
        let lanes = &mut self.files[file_index(element.io, element.stream)][register as usize];
        for lane in element.mask.lanes() {
            if std::mem::replace(&mut lanes[usize::from(lane)], id.0 as u16 + 1) != 0 {
                return Err(errors::overlapping_elements(interface.name(element.semantic), register));
            }
        }
        Ok(())
    }

    /// `register` is below [`REGISTERS`].
    #[inline]
    pub(super) fn element(&self, io: Io, stream: u8, register: u32, lane: u8) -> Option<ElementId> {
        let entry = self.files[file_index(io, stream)][(register % REGISTERS) as usize][usize::from(lane & 3)];
        entry.checked_sub(1).map(|id| ElementId(id.into()))
    }

    /// Notes the declaration of some lanes of a numbered register.
    pub(super) fn declare(&mut self, interface: &mut Interface, io: Io, stream: u8, varying: &Varying) -> Result<()> {
        let number = varying.operand.indices().last().copied().unwrap_or(0);
        let register = in_range("an input or output register", number, 0, REGISTERS - 1)?;
        let mask = varying.operand.mask();
        let (system_value, index) = varying.name.map_or((SystemValue::None, 0), |name| name.system_value());
        for lane in mask.lanes() {
            if self.element(io, stream, register, lane).is_none() {
                let is_free = |&lane: &u8| mask.has(lane) && self.element(io, stream, register, lane).is_none();
                let mask = (lane..4).take_while(is_free).fold(Mask::NONE, |mask, lane| mask | Mask::lane(lane));
                let is_number =
                    (SystemValue::RenderTargetArrayIndex..=SystemValue::SampleIndex).contains(&system_value);
                let component = if is_number { ComponentType::Uint } else { ComponentType::Float };
                self.add(
                    interface,
                    Element { io, index, register, mask, component, system_value, stream, ..Element::default() },
                )?;
            }
            if let Some(id) = self.element(io, stream, register, lane) {
                let element = &mut interface.elements[id];
                element.used |= Mask::lane(lane);
                element.interpolation = varying.interpolation.unwrap_or_default();
            }
        }
        interface.state.per_sample |= interface.stage == Stage::Pixel
            && (system_value == SystemValue::SampleIndex || varying.interpolation >= Some(Interpolation::LinearSample));
        Ok(())
    }
}

/// Notes the declaration of `oDepth` or one of its kin.
pub(super) fn declare_lone_output(interface: &mut Interface, kind: Kind) -> Result<()> {
    let lone = LONE_OUTPUTS.iter().find(|lone| lone.0 == kind && interface.stage == Stage::Pixel);
    let &(_, system_value, component, name) = lone.ok_or_else(|| errors::wrong_operand(kind, "an output"))?;
    let known =
        interface.signature(Io::Output).find(|(_, element)| element.system_value == system_value).map(|(id, _)| id);
    let id = match known {
        Some(id) => id,
        None => {
            let semantic = interface.add_name(name);
            let register = Element::NO_REGISTER;
            interface.add_element(Element {
                io: Io::Output,
                semantic,
                register,
                mask: Mask::X,
                component,
                system_value,
                ..Element::default()
            })?
        }
    };
    interface.elements[id].used = Mask::X;
    Ok(())
}

fn without_gaps(mask: Mask) -> Mask {
    Mask::first(mask.end()) & !Mask::first(mask.lowest())
}

#[inline]
pub(super) fn in_range(what: &str, found: u32, least: u32, most: u32) -> Result<u32> {
    if (least..=most).contains(&found) { Ok(found) } else { Err(errors::out_of_range(what, found, least, most)) }
}
