//! Signatures. Stages link by register and lane, so ports must land exactly where FXC puts them: each in the
//! emptiest register that has room and holds its kind.

use dxshade_base::d3d::{ComponentType, Interpolation, MinPrecision, Stage, SystemValue};
use dxshade_base::{Mask, Order};
use dxshade_ir::{Element, Io};

use super::ports::{Port, Span};
use super::semantics::{self, Meaning};
use super::streams::MOST_STREAMS;
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::program::Semantic;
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
    /// How many are taken.
    lanes: u8,
    has_system_value: bool,
    /// It starts with the face or the sample index, which join no other register.
    is_from_rasterizer: bool,
    /// It holds the layer or the viewport, which only system values may follow.
    is_closed: bool,
}

impl Register {
    fn empty_for(port: &Port) -> Self {
        let is_from_rasterizer = port.is_from_rasterizer();
        Self { kind: port.kind(), lanes: 0, has_system_value: false, is_from_rasterizer, is_closed: false }
    }

    fn suits(&self, port: &Port) -> bool {
        // A system value cannot lie in a range of registers that is indexed.
        let avoids_system_values = port.is_factor() || port.span != Span::Alone && !self.kind.is_distance;
        self.kind == port.kind()
            && !(avoids_system_values && self.has_system_value)
            && !(self.is_closed && port.system_value() == SystemValue::None)
            && (self.is_from_rasterizer || !port.is_from_rasterizer())
    }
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

    fn is_from_rasterizer(&self) -> bool {
        matches!(self.system_value(), SystemValue::SampleIndex | SystemValue::IsFrontFace)
    }

    fn is_factor(&self) -> bool {
        self.io == Io::Patch && self.system_value() != SystemValue::None
    }

    fn needs_new_register(&self, stage: Stage) -> bool {
        let is_attribute = (stage, self.io) == (Stage::Vertex, Io::Input);
        is_attribute || self.starts_register || self.is_factor() && self.span != Span::Alone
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
        let twins = (0..self.ports.len()).map(|number| self.twin_of(number)).collect::<Result<Vec<_>>>()?;
        for io in [Io::Input, Io::Output, Io::Patch] {
            for stream in 0..self.streams.len().clamp(1, MOST_STREAMS.into()) as u8 {
                self.pack_signature(io, stream, &twins)?;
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

    fn pack_signature(&mut self, io: Io, stream: u8, twins: &[usize]) -> Result<()> {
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
        Ok(())
    }

    /// The first port with the semantic of this one, whose element it shares. Inputs may repeat a semantic, and outputs
    /// may not.
    fn twin_of(&self, number: usize) -> Result<usize> {
        let port = &self.ports[number];
        let is_twin = |other: &Port| port.is_element() && other.is_element() && other.is_same_as(port);
        let Some(twin) = self.ports[..number].iter().position(is_twin) else { return Ok(number) };
        let Semantic { name, index, .. } = port.semantic;
        if self.is_output(port.io) {
            return Err(match port.system_value() {
                SystemValue::None => messages::repeated_output(port.at, name, index),
                _ => messages::repeated_system_value(port.at, name, index),
            });
        }
        let layout = |port: &Port| (port.scalar.is_float(), port.lanes, port.is_row_of_matrix);
        if layout(&self.ports[twin]) == layout(port) {
            Ok(twin)
        } else if self.settings.profile.is_direct3d9() {
            // Its back end gives both the one register.
            Ok(number)
        } else {
            Err(messages::conflicting_inputs(port.at, name, index))
        }
    }

    /// The element of each of these ports.
    fn pack(&mut self, numbers: &[usize]) -> Result<Vec<(usize, Element)>> {
        let stage = self.stage();
        let most_registers = if stage == Stage::Vertex && !self.settings.profile.at_least(4, 1) { 16 } else { 32 };
        let mut registers = Vec::new();
        let mut elements = Vec::with_capacity(numbers.len());
        let mut has_generated = false;
        let (mut register, mut lane) = (0, 0);
        for &number in numbers {
            let port = self.ports[number];
            if let Meaning::Unpacked(value) = port.meaning {
                let own = if value == SystemValue::Target { port.semantic.index } else { Element::NO_REGISTER };
                elements.push((number, self.element_of(&port, own, 0)));
                continue;
            }
            if has_generated && !semantics::is_system(port.semantic.name) && stage == Stage::Pixel {
                return Err(messages::input_after_generated(port.at, port.semantic.name));
            }
            has_generated |= port.is_generated();
            (register, lane) = match port.span {
                // The later vectors of an array or matrix lie right below the first.
                Span::Later => (register + 1, lane),
                _ => place(&mut registers, &port, stage),
            };
            if registers.len() > most_registers {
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
fn place(registers: &mut Vec<Register>, port: &Port, stage: Stage) -> (u32, u8) {
    let count = if let Span::First(count) = port.span { count as usize } else { 1 };
    let shared = if port.needs_new_register(stage) { None } else { emptiest_run(registers, port, count) };
    let (lane, first) = shared.unwrap_or_else(|| {
        registers.resize(registers.len() + count, Register::empty_for(port));
        (0, registers.len() - count)
    });
    let value = port.system_value();
    for register in &mut registers[first..first + count] {
        register.lanes = lane + port.lanes;
        register.has_system_value |= value != SystemValue::None;
        register.is_closed |= matches!(value, SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex);
    }
    (first as u32, lane)
}

/// Of the runs of `count` registers that can take a port, the one with most room: its first free lane, and its start.
fn emptiest_run(registers: &[Register], port: &Port, count: usize) -> Option<(u8, usize)> {
    let runs = registers.windows(count).enumerate().filter(|(_, run)| run.iter().all(|register| register.suits(port)));
    let free_lanes = runs.filter_map(|(first, run)| Some((run.iter().map(|register| register.lanes).max()?, first)));
    free_lanes.filter(|(lane, _)| lane + port.lanes <= 4).min()
}
