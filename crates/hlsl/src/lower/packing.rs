//! Signatures. Stages link by register and lane, so ports must land exactly where FXC puts them: each in the first
//! register that has room and holds its kind.

use dxshade_base::Mask;
use dxshade_base::d3d::{ComponentType, Interpolation, MinPrecision, Stage, SystemValue};
use dxshade_ir::{Element, Io};

use super::ports::Port;
use super::semantics::Meaning;
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::types::Scalar;

/// What may share a register.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Kind {
    interpolation: Interpolation,
    distance: Option<SystemValue>,
    is_narrow: bool,
}

#[derive(Clone, Copy)]
struct Register {
    kind: Kind,
    lanes: u8,
    /// A value that the pipeline generates comes last in its register.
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
        let distance = Some(self.system_value())
            .filter(|value| matches!(value, SystemValue::ClipDistance | SystemValue::CullDistance));
        Kind { interpolation: self.interpolation, distance, is_narrow: self.scalar.is_minimum_precision() }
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
            for stream in 0..self.streams.len().max(1) as u8 {
                let is_here = |&number: &usize| {
                    let port = &self.ports[number];
                    (port.io, port.stream) == (io, stream) && port.is_element() && twins[number] == number
                };
                let numbers: Vec<usize> = (0..self.ports.len()).filter(is_here).collect();
                let mut elements = self.pack(&numbers)?;
                elements.sort_by_key(|(_, element)| (element.register, element.mask.lowest()));
                for (number, element) in elements {
                    let id = self.b.interface_mut().add_element(element);
                    self.ports[number].element = self.located(id)?;
                }
            }
        }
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
            let (other, name, index) = (&self.ports[twin], port.semantic.name, port.semantic.index);
            if port.io == Io::Output || port.io == Io::Patch && self.stage() == Stage::Hull {
                let is_plain = port.system_value() == SystemValue::None;
                return Err(if is_plain { messages::repeated_output } else { messages::repeated_system_value }(
                    port.at, name, index,
                ));
            }
            let is_same = (other.scalar.lowered(), other.scalar.is_unsigned(), other.lanes)
                == (port.scalar.lowered(), port.scalar.is_unsigned(), port.lanes);
            if is_same { Ok(twin) } else { Err(messages::conflicting_inputs(port.at, name, index)) }
        };
        self.ports.iter().enumerate().map(twin_of).collect()
    }

    fn pack(&mut self, numbers: &[usize]) -> Result<Vec<(usize, Element)>> {
        let (stage, mut registers) = (self.stage(), Vec::<Register>::new());
        let mut elements = Vec::with_capacity(numbers.len());
        let mut has_generated = false;
        for &number in numbers {
            let port = self.ports[number];
            let (register, lane) = match port.meaning {
                Meaning::Unpacked(SystemValue::Target) => (port.semantic.index, 0),
                Meaning::Unpacked(_) => (Element::NO_REGISTER, 0),
                _ => {
                    if has_generated && !port.is_generated() && stage == Stage::Pixel {
                        return Err(messages::input_after_generated(port.at, port.semantic.name));
                    }
                    has_generated |= port.is_generated();
                    let is_alone = port.span.is_some() || (stage, port.io) == (Stage::Vertex, Io::Input);
                    place(&mut registers, &port, is_alone)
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

/// Finds a port its register and first lane. One that `is_alone` starts a register.
fn place(registers: &mut Vec<Register>, port: &Port, is_alone: bool) -> (u32, u8) {
    let kind = port.kind();
    let has_room = |register: &Register| {
        register.kind == kind && register.lanes + port.lanes <= 4 && (!register.is_closed || port.is_generated())
    };
    let index = registers.iter().position(has_room).filter(|_| !is_alone).unwrap_or_else(|| {
        registers.push(Register { kind, lanes: 0, is_closed: false });
        registers.len() - 1
    });
    let register = &mut registers[index];
    register.lanes += port.lanes;
    register.is_closed |= port.is_generated();
    (index as u32, register.lanes - port.lanes)
}
