//! Signatures. Stages link by register and lane, so ports must land exactly where FXC puts them: each in the
//! emptiest register that has room and holds its kind.

use dxshade_base::d3d::{ComponentType, Interpolation, MinPrecision, Stage, SystemValue};
use dxshade_base::{Mask, Order};
use dxshade_ir::{Element, Io};

use super::ports::Port;
use super::semantics::{self, Meaning};
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::types::Scalar;

/// What may share a register.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Kind {
    interpolation: Interpolation,
    is_distance: bool,
}

#[derive(Clone, Copy)]
struct Register {
    kind: Kind,
    lanes: u8,
    has_system_value: bool,
    /// It starts with the face or the sample index, which join no other register.
    is_from_rasterizer: bool,
    /// It holds the layer or the viewport, which only system values may follow.
    is_closed: bool,
}

impl Port<'_> {
    fn system_value(&self) -> SystemValue {
        match self.meaning {
            Meaning::Packed(value) | Meaning::Unpacked(value) => value,
            _ => SystemValue::None,
        }
    }

    fn is_element(&self) -> bool {
        matches!(self.meaning, Meaning::Packed(_) | Meaning::Unpacked(_))
    }

    fn is_generated(&self) -> bool {
        matches!(
            self.meaning,
            Meaning::Packed(SystemValue::PrimitiveId | SystemValue::IsFrontFace | SystemValue::SampleIndex)
        )
    }

    fn kind(&self) -> Kind {
        let is_distance = matches!(self.system_value(), SystemValue::ClipDistance | SystemValue::CullDistance);
        Kind { interpolation: self.interpolation, is_distance }
    }

    fn is_same_as(&self, other: &Self) -> bool {
        (self.io, self.stream, self.semantic.index) == (other.io, other.stream, other.semantic.index)
            && self.semantic.name.eq_ignore_ascii_case(other.semantic.name)
    }
}

impl Lowerer<'_, '_> {
    /// Makes an element of each port that is one, and ties the port to it.
    pub(super) fn pack_signatures(&mut self) -> Result<()> {
        let twins = self.find_twins()?;
        for io in [Io::Input, Io::Output, Io::Patch] {
            for stream in 0..self.streams.len().clamp(1, 4) as u8 {
                let is_here = |&number: &usize| {
                    let port = &self.ports[number];
                    (port.io, port.stream) == (io, stream) && port.is_element() && twins[number] == number
                };
                let numbers: Vec<usize> = (0..self.ports.len()).filter(is_here).collect();
                let mut elements = self.pack(&numbers)?;
                // Direct3D 9's registers are numbered in the order of the source.
                if !self.settings.profile.is_direct3d9() {
                    elements.order_by_key(|(_, element)| (element.register, element.mask.lowest()));
                }
                for (number, element) in elements {
                    let id = self.b.interface_mut().add_element(element);
                    self.ports[number].element = self.located(id)?;
                }
            }
        }
        let interface = self.b.interface_mut();
        interface.state.per_sample = interface.elements.iter().any(|element| {
            element.system_value == SystemValue::SampleIndex || element.interpolation >= Interpolation::LinearSample
        });
        for (number, twin) in twins.into_iter().enumerate() {
            self.ports[number].element = self.ports[twin].element;
        }
        Ok(())
    }

    /// For each port, the first with its semantic. Inputs may repeat one, and outputs may not.
    fn find_twins(&self) -> Result<Vec<usize>> {
        let twin_of = |(number, port): (usize, &Port)| {
            let twin = self.ports[..number]
                .iter()
                .position(|other| port.is_element() && other.is_element() && other.is_same_as(port));
            let Some(twin) = twin else { return Ok(number) };
            let other = &self.ports[twin];
            let name = port.semantic.name;
            let index = port.semantic.index;
            if port.io == Io::Output || port.io == Io::Patch && self.stage() == Stage::Hull {
                let is_plain = port.system_value() == SystemValue::None;
                return Err(if is_plain { messages::repeated_output } else { messages::repeated_system_value }(
                    port.at, name, index,
                ));
            }
            let layout = |port: &Port| (port.scalar.is_float(), port.lanes, port.is_row_of_matrix);
            if layout(other) == layout(port) {
                Ok(twin)
            } else if self.settings.profile.is_direct3d9() {
                // Its back end gives both the one register.
                Ok(number)
            } else {
                Err(messages::conflicting_inputs(port.at, name, index))
            }
        };
        self.ports.iter().enumerate().map(twin_of).collect()
    }

    fn pack(&mut self, numbers: &[usize]) -> Result<Vec<(usize, Element)>> {
        let (stage, mut registers) = (self.stage(), Vec::<Register>::new());
        let mut elements = Vec::with_capacity(numbers.len());
        let (mut has_generated, mut last) = (false, (0, 0));
        for &number in numbers {
            let port = self.ports[number];
            let (register, lane) = match port.meaning {
                Meaning::Unpacked(SystemValue::Target) => (port.semantic.index, 0),
                Meaning::Unpacked(_) => (Element::NO_REGISTER, 0),
                _ => {
                    if has_generated && !semantics::is_system(port.semantic.name) && stage == Stage::Pixel {
                        return Err(messages::input_after_generated(port.at, port.semantic.name));
                    }
                    has_generated |= port.is_generated();
                    let is_attribute = (stage, port.io) == (Stage::Vertex, Io::Input);
                    // The later vectors of an array or matrix lie right below the first.
                    last = if port.span == Some(0) {
                        (last.0 + 1, last.1)
                    } else {
                        place(&mut registers, &port, is_attribute)
                    };
                    last
                }
            };
            let most = if stage == Stage::Vertex && !self.settings.profile.at_least(4, 1) { 16 } else { 32 };
            if registers.len() > most {
                return Err(messages::signature_too_large(port.at));
            }
            elements.push((number, self.element_of(&port, register, lane)));
        }
        Ok(elements)
    }

    fn element_of(&mut self, port: &Port, register: u32, lane: u8) -> Element {
        let is_interpolated = (self.stage(), port.io) == (Stage::Pixel, Io::Input);
        let is_count = port.is_generated()
            || matches!(
                port.system_value(),
                SystemValue::VertexId | SystemValue::InstanceId | SystemValue::PrimitiveId
            );
        Element {
            io: port.io,
            semantic: self.b.interface_mut().add_name(port.semantic.name),
            index: port.semantic.index,
            register,
            mask: Mask::new(Mask::first(port.lanes).bits() << lane),
            component: match port.scalar {
                _ if is_count => ComponentType::Uint,
                scalar if scalar.is_float() => ComponentType::Float,
                scalar if scalar.is_unsigned() || scalar == Scalar::Bool => ComponentType::Uint,
                _ => ComponentType::Int,
            },
            precision: match port.scalar {
                Scalar::Min16Float => MinPrecision::Float16,
                Scalar::Min10Float => MinPrecision::Float10,
                Scalar::Min16Int | Scalar::Min12Int => MinPrecision::Int16,
                Scalar::Min16Uint => MinPrecision::Uint16,
                _ => MinPrecision::Full,
            },
            system_value: port.system_value(),
            interpolation: if is_interpolated { port.interpolation } else { Interpolation::Undefined },
            stream: port.stream,
            ..Element::default()
        }
    }
}

/// Finds a port, with the rest of its array or matrix, the first register and lane.
fn place(registers: &mut Vec<Register>, port: &Port, is_attribute: bool) -> (u32, u8) {
    let kind = port.kind();
    let count = port.span.unwrap_or(1) as usize;
    let value = port.system_value();
    let is_factor = port.io == Io::Patch && value != SystemValue::None;
    let starts_register = is_attribute || port.starts_register || is_factor && port.span.is_some();
    let is_from_rasterizer = matches!(value, SystemValue::SampleIndex | SystemValue::IsFrontFace);
    // A system value cannot lie in a range of registers that is indexed.
    let avoids_system_values = is_factor || port.span.is_some() && !kind.is_distance;
    let suits = |register: &Register| {
        register.kind == kind
            && !(avoids_system_values && register.has_system_value)
            && !(register.is_closed && value == SystemValue::None)
            && (register.is_from_rasterizer || !is_from_rasterizer)
    };
    let fits = registers.windows(count).enumerate().filter(|(_, run)| !starts_register && run.iter().all(suits));
    let lanes = fits.filter_map(|(first, run)| Some((run.iter().map(|register| register.lanes).max()?, first)));
    let (lane, first) = lanes.filter(|(lane, _)| lane + port.lanes <= 4).min().unwrap_or_else(|| {
        registers.extend(std::iter::repeat_n(
            Register { kind, lanes: 0, has_system_value: false, is_from_rasterizer, is_closed: false },
            count,
        ));
        (0, registers.len() - count)
    });
    for register in &mut registers[first..first + count] {
        register.lanes = lane + port.lanes;
        register.has_system_value |= value != SystemValue::None;
        register.is_closed |= matches!(value, SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex);
    }
    (first as u32, lane)
}
