//! The listing in vkd3d's dialect: no comments, every swizzle, and its own names for usages and a few registers.

use std::fmt::{self, Write};

use dxshade_base::vkd3d::{Scientific, indent};
use dxshade_base::{Mask, Result, Swizzle};

use super::instruction::result_suffixes;
use crate::decode::{Decoder, Item};
use crate::errors;
use crate::instruction::{Index, Instruction, Modifier, Source, Usage};
use crate::opcode::{Head, Opcode};
use crate::register::{File, Register};
use crate::version::Version;
use crate::version::profiles::{PS, PS_3};

pub fn write_vkd3d_listing(out: &mut String, bytes: &[u8], indents: bool) -> Result<()> {
    use Opcode::*;
    let mut decoder = Decoder::new(bytes, 0)?;
    let (version, mut depth) = (decoder.version(), 0_usize);
    let [minor, major, ..] = version.token().to_le_bytes();
    let _ = writeln!(out, "{}_{major}_{minor}", version.stage());
    while let Some(item) = decoder.next_item()? {
        let Item::Instruction(instruction) = item else { continue };
        if matches!(instruction.opcode, Else | EndIf | EndLoop | EndRep | Label) {
            depth = depth.saturating_sub(1);
        }
        indent(out, if indents { depth } else { 0 });
        if matches!(instruction.opcode, If | IfC | Else | Loop | Rep | Label) {
            depth += 1;
        }
        Line { out, version }.instruction(&instruction).map_err(|_| errors::formatting())?;
    }
    Ok(())
}

struct Line<'a> {
    out: &'a mut String,
    version: Version,
}

impl Line<'_> {
    fn instruction(&mut self, instruction: &Instruction) -> fmt::Result {
        let head = instruction.opcode.info().head;
        let to = &instruction.destination;
        if let Some(predicate) = &instruction.predicate {
            self.out.push('(');
            self.source(predicate)?;
            self.out.push_str(") ");
        }
        self.out.extend(instruction.coissue.then_some('+'));
        self.mnemonic(instruction)?;
        let mut separator = " ";
        if head.has_destination() {
            self.out.push_str(std::mem::replace(&mut separator, ", "));
            self.register(to.register, to.index)?;
            if matches!(head, Head::Dst | Head::DstTest) && to.register.file != File::Depth {
                write!(self.out, ".{}", to.mask)?;
            }
        }
        if let Head::Definition(words) = head {
            for (position, &bits) in instruction.literals[..words.into()].iter().enumerate() {
                self.out.push_str(if position == 0 { " = " } else { ", " });
                match instruction.opcode {
                    Opcode::DefB => write!(self.out, "{}", bits != 0)?,
                    Opcode::DefI => write!(self.out, "{}", bits as i32)?,
                    _ => Scientific::Single(f32::from_bits(bits)).append_to(self.out),
                }
            }
        }
        for source in instruction.sources() {
            self.out.push_str(std::mem::replace(&mut separator, ", "));
            self.source(source)?;
        }
        self.out.write_char('\n')
    }

    fn mnemonic(&mut self, instruction: &Instruction) -> fmt::Result {
        let info = instruction.opcode.info();
        self.out.push_str(info.name);
        match (instruction.opcode, instruction.comparison) {
            (Opcode::Dcl, _) => self.usage(instruction)?,
            (Opcode::If | Opcode::BreakP, _) => self.out.push_str("_nz"),
            (Opcode::IfC | Opcode::BreakC, Some(comparison)) => write!(self.out, "_{comparison}")?,
            _ => {}
        }
        if info.head.has_destination() {
            self.out.extend(result_suffixes(&instruction.destination).flat_map(|suffix| ["_", suffix]));
        }
        Ok(())
    }

    fn usage(&mut self, instruction: &Instruction) -> fmt::Result {
        let declaration = instruction.declaration();
        let index = declaration.usage_index();
        if instruction.destination.register.file == File::Sampler {
            return declaration.sampler_kind().map_or(Ok(()), |kind| write!(self.out, "_{kind}"));
        }
        match declaration.usage().filter(|_| !self.version.is(PS) || self.version.is(PS_3)) {
            None => Ok(()),
            Some(Usage::BlendWeight) => self.out.write_str("_weight"),
            Some(Usage::BlendIndices) => self.out.write_str("_blend"),
            Some(Usage::Color) if index > 0 => write!(self.out, "_specular{}", index - 1),
            Some(usage @ (Usage::Position | Usage::PositionT | Usage::Normal | Usage::Texcoord)) => {
                write!(self.out, "_{usage}{index}")
            }
            Some(usage) => write!(self.out, "_{usage}"),
        }
    }

    fn source(&mut self, source: &Source) -> fmt::Result {
        let (prefix, suffix) = source.modifier.affixes();
        let bar = if matches!(source.modifier, Modifier::Abs | Modifier::NegateAbs) { "|" } else { "" };
        self.out.extend([prefix, bar]);
        self.register(source.register, source.index)?;
        self.out.extend(bar.is_empty().then_some(suffix));
        if source.register.file != File::Sampler {
            self.swizzle(source.swizzle)?;
        }
        self.out.write_str(bar)
    }

    fn register(&mut self, register: Register, index: Option<Index>) -> fmt::Result {
        match (register.file, index) {
            (file, Some(index)) => {
                self.out.extend([file.info().prefix, "["]);
                self.register(index.register, None)?;
                // Shader Model 1 stores no index.
                self.swizzle(if self.version.major() == 1 { Swizzle::IDENTITY } else { index.swizzle })?;
                write!(self.out, " + {}]", register.number)
            }
            (File::Address, None) => self.out.write_char('a'),
            (File::LoopCounter, None) => write!(self.out, "aL{}", register.number),
            _ => write!(self.out, "{register}"),
        }
    }

    fn swizzle(&mut self, swizzle: Swizzle) -> fmt::Result {
        if swizzle == Swizzle::splat(swizzle.lane(0)) {
            write!(self.out, ".{}", Mask::lane(swizzle.lane(0)))
        } else {
            write!(self.out, ".{swizzle}")
        }
    }
}
