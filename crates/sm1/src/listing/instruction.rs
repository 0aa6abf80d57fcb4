//! One instruction in FXC's syntax.

use std::fmt;

use dxshade_base::d3d::MinPrecision;
use dxshade_base::{Mask, Swizzle};

use super::float::Float;
use crate::instruction::{Declaration, Destination, Index, Instruction, ResultModifiers, SHIFT_NAMES, Source};
use crate::opcode::{Head, Opcode};
use crate::version::Version;
use crate::version::profiles::VS;

/// An instruction without its indent and its co-issue mark.
pub(super) struct Line<'a>(pub &'a Instruction, pub Version);

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(instruction, version) = *self;
        let head = instruction.opcode.info().head;
        if let Some(predicate) = instruction.predicate {
            write!(f, "({predicate}) ")?;
        }
        write_mnemonic(f, instruction, version)?;
        let mut separator = " ";
        let mut operand =
            |operand: &dyn fmt::Display| write!(f, "{}{operand}", std::mem::replace(&mut separator, ", "));
        if head.has_destination() {
            operand(&instruction.destination)?;
        }
        if let Head::Definition(words) = head {
            for &bits in &instruction.literals[..words.into()] {
                operand(&Literal(instruction.opcode, bits))?;
            }
        }
        instruction.sources().iter().try_for_each(|source| operand(source))
    }
}

/// The name with its suffixes, such as `dcl_texcoord1_centroid`.
fn write_mnemonic(f: &mut fmt::Formatter<'_>, instruction: &Instruction, version: Version) -> fmt::Result {
    let info = instruction.opcode.info();
    f.write_str(info.name)?;
    if info.head == Head::Declaration {
        write_declaration(f, instruction.declaration(), version)?;
    }
    if let Some(comparison) = instruction.comparison {
        write!(f, "_{comparison}")?;
    }
    if info.head.has_destination() {
        result_suffixes(&instruction.destination).try_for_each(|suffix| write!(f, "_{suffix}"))?;
    }
    Ok(())
}

/// Such as `x2` and `sat`.
pub(super) fn result_suffixes(destination: &Destination) -> impl Iterator<Item = &'static str> {
    let shifts = SHIFT_NAMES.iter().filter(|row| row.0 == destination.shift).map(|row| row.1);
    let flags = ResultModifiers::NAMES.iter().filter(|row| destination.modifiers.contains(row.0)).map(|row| row.1);
    shifts.chain(flags)
}

fn write_declaration(f: &mut fmt::Formatter<'_>, declaration: Declaration, version: Version) -> fmt::Result {
    match (declaration.sampler_kind(), declaration.usage(), declaration.usage_index()) {
        (Some(kind), ..) => write!(f, "_{kind}"),
        _ if declaration == Declaration::PLAIN && !version.is(VS) => Ok(()),
        (None, Some(usage), 0) if declaration == Declaration::semantic(usage, 0) => write!(f, "_{usage}"),
        (None, Some(usage), index @ 1..) => write!(f, "_{usage}{index}"),
        _ => f.write_str("_unknown"),
    }
}

/// A value of a `def`, `defi` or `defb`.
struct Literal(Opcode, u32);

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self(Opcode::DefB, bits) => (bits != 0).fmt(f),
            Self(Opcode::DefI, bits) => (bits as i32).fmt(f),
            Self(_, bits) => Float(f32::from_bits(bits).into()).fmt(f),
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.register.fmt(f)?;
        if let Some(index) = self.index {
            index.fmt(f)?;
        }
        if self.mask != Mask::ALL {
            write!(f, ".{}", self.mask)?;
        }
        write_precision(f, self.precision)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, suffix) = self.modifier.affixes();
        write!(f, "{prefix}{}", self.register)?;
        if let Some(index) = self.index {
            index.fmt(f)?;
        }
        f.write_str(suffix)?;
        write_swizzle(f, self.swizzle)?;
        write_precision(f, self.precision)
    }
}

impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}", self.register)?;
        write_swizzle(f, self.swizzle)?;
        f.write_str("]")
    }
}

fn write_precision(f: &mut fmt::Formatter<'_>, precision: MinPrecision) -> fmt::Result {
    if precision == MinPrecision::Full { Ok(()) } else { write!(f, " {{{precision}}}") }
}

fn write_swizzle(f: &mut fmt::Formatter<'_>, swizzle: Swizzle) -> fmt::Result {
    match swizzle {
        Swizzle::IDENTITY => Ok(()),
        _ if swizzle == Swizzle::splat(swizzle.lane(0)) => write!(f, ".{}", Mask::lane(swizzle.lane(0))),
        _ => write!(f, ".{swizzle}"),
    }
}
