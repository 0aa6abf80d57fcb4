//! The text form of a compacted module, for debugging and for tests. Constants are written where they are used.

use std::fmt::{self, Display, Formatter, Write};

use dxshade_base::Mask;
use dxshade_base::d3d::{Dimension, Interpolation, SystemValue};

use crate::build::float_value;
use crate::{Element, Flags, Function, Hint, Immediate, Inst, Io, Module, Op, Scalar, StageState, Type, Value};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.print_interface(f)?;
        let mut depth = 0;
        for (value, inst) in self.code.enumerate().skip(1).filter(|(_, inst)| !inst.is_constant()) {
            depth -= usize::from(inst.op.is_marker() && !inst.op.opens_region());
            writeln!(f, "{:indent$}{}", "", self.show(value), indent = 2 * depth)?;
            depth += usize::from(inst.op.is_marker() && inst.op != Op::End);
        }
        Ok(())
    }
}

impl Module {
    /// One instruction as the text form has it.
    pub fn show(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| {
            let inst = &self[value];
            if inst.op.opens_region() {
                write!(f, "{value}: ")?;
            } else if inst.ty != Type::VOID {
                write!(f, "{value}: {} = ", inst.ty)?;
            }
            f.write_str(inst.op.info().name)?;
            print_immediate(f, inst)?;
            for (name, _) in (inst.flags - Flags::CONSTANT).iter_names() {
                write!(f, " {}", name.to_ascii_lowercase())?;
            }
            self.print_operands(f, inst)
        })
    }

    fn print_operands(&self, f: &mut Formatter<'_>, inst: &Inst) -> fmt::Result {
        // Indentation already shows which region these belong to.
        let is_implied = inst.op == Op::Phi || inst.op.is_marker() && !inst.op.opens_region();
        let shown =
            inst.operands().enumerate().filter(|(_, operand)| operand.is_some()).last().map_or(0, |(last, _)| last + 1);
        for (index, operand) in inst.operands().enumerate().take(if is_implied { 0 } else { shown }) {
            write!(f, "{} {}", if index == 0 { "" } else { "," }, self.show_operand(operand))?;
            if inst.op == Op::Compose && self.ty(operand).lanes > 1 {
                write!(f, ".{}", Mask::lane(inst.source(index as u8).position()))?;
            }
        }
        if inst.op.info().has_list && !self.list(inst).is_empty() {
            write!(f, " ({})", separated(self.list(inst).iter().map(|&operand| self.show_operand(operand))))?;
        }
        Ok(())
    }

    fn show_operand(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| {
            let Type { scalar, lanes } = self.ty(value);
            match self.constant_bits(value) {
                Some(bits) if lanes == 1 => show_bits(scalar, bits[0]).fmt(f),
                Some(bits) => {
                    write!(f, "[{}]", separated(bits[..lanes.into()].iter().map(|&bits| show_bits(scalar, bits))))
                }
                None if value.is_some() => value.fmt(f),
                None => f.write_char('_'),
            }
        })
    }

    fn print_interface(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let interface = &self.interface;
        writeln!(f, "{}_{}_{}", interface.stage, interface.model.major, interface.model.minor)?;
        if interface.state != StageState::default() {
            writeln!(f, "{:?}", interface.state)?;
        }
        for (id, element) in interface.elements.enumerate().filter(|(_, element)| !element.dropped) {
            let io = [(Io::Input, "input"), (Io::Output, "output"), (Io::Patch, "patch")][element.io as usize].1;
            write!(f, "{id}: {} = {io} {}{}", element.ty(), interface.name(element.semantic), element.index)?;
            print_element_details(f, element)?;
        }
        for (id, resource) in interface.resources.enumerate() {
            write!(
                f,
                "{id} = {}{} space {} count {}",
                resource.class, resource.register, resource.space, resource.count as i32
            )?;
            if resource.dimension != Dimension::Unknown {
                write!(f, " {} {}", resource.dimension, resource.return_type)?;
            }
            writeln!(f, " size {} {}", resource.size, interface.name(resource.name))?;
        }
        for (id, variable) in self.variables.enumerate() {
            writeln!(
                f,
                "{id}: {}[{}] = {:?} {:x?}",
                variable.element, variable.length, variable.storage, variable.contents
            )?;
        }
        interface.parameters.enumerate().try_for_each(|(id, parameter)| writeln!(f, "{id} = {parameter:?}"))
    }
}

fn print_element_details(f: &mut Formatter<'_>, element: &Element) -> fmt::Result {
    if element.register != Element::NO_REGISTER {
        write!(f, " at {}.{}", element.register, element.mask)?;
    }
    if element.system_value != SystemValue::None {
        write!(f, " {}", element.system_value)?;
    }
    if element.interpolation != Interpolation::Undefined {
        write!(f, " {}", element.interpolation)?;
    }
    if element.stream != 0 {
        write!(f, " stream {}", element.stream)?;
    }
    element.capture.iter().try_for_each(|capture| write!(f, " {capture:?}"))?;
    writeln!(f)
}

fn print_immediate(f: &mut Formatter<'_>, inst: &Inst) -> fmt::Result {
    match inst.op.info().immediate {
        Immediate::Element => write!(f, " {}", inst.element()),
        Immediate::Resource => write!(f, " {}", inst.resource()),
        Immediate::Variable if inst.op == Op::Store => write!(f, " {}.{}", inst.variable(), inst.mask()),
        Immediate::Variable => write!(f, " {}", inst.variable()),
        Immediate::Parameter => write!(f, " {}", inst.parameter()),
        Immediate::Builtin => write!(f, " {}", inst.builtin()),
        Immediate::Atomic => write!(f, " {}", inst.atomic()),
        Immediate::Barrier => {
            inst.barrier().iter_names().try_for_each(|(name, _)| write!(f, " {}", name.to_ascii_lowercase()))
        }
        Immediate::Function => write!(f, " {}", Function::ALL[usize::from(inst.aux)]),
        Immediate::Hint if inst.hint() != Hint::None => write!(f, " {}", inst.hint()),
        Immediate::Number if inst.aux != 0 && inst.op == Op::Case => f.write_str(" default"),
        Immediate::Number if inst.aux != 0 => write!(f, " #{}", inst.aux),
        Immediate::Hint | Immediate::Number | Immediate::None => Ok(()),
    }
}

fn show_bits(scalar: Scalar, bits: u64) -> impl Display {
    fmt::from_fn(move |f| match scalar {
        Scalar::Bool => write!(f, "{}", bits != 0),
        _ if scalar.is_int() && bits < 0x10000 => write!(f, "{bits}"),
        _ if scalar.is_int() || float_value(scalar, bits).is_nan() => write!(f, "{bits:#x}"),
        Scalar::F32 => write!(f, "{:?}", f32::from_bits(bits as u32)),
        _ => write!(f, "{:?}", float_value(scalar, bits)),
    })
}

fn separated(items: impl Iterator<Item = impl Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        items
            .clone()
            .enumerate()
            .try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    })
}
