//! SPIR-V as text, in the syntax of `spirv-as`.
//!
//! A disassembler for any module needs the whole grammar, which would be a tenth of the C library. This one reads only
//! what the writer writes. Nearly all of that is a type, a result and ids, and [`grammar`] lists the rest.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;
use spirv::{Decoration, GlslStd450Op, Op};

use self::Operand::*;
use crate::assembly::Id;

#[derive(Clone, Copy)]
enum Operand {
    Id,
    Number,
    Text,
    /// Prints the name that a word stands for.
    Named(fn(u32) -> Option<String>),
    /// The names of a mask's bits, from the lowest up.
    Mask(&'static [&'static str]),
    /// A number of the result's type.
    Constant,
    /// A number of the selector's type, and a label.
    Case,
}

macro_rules! named {
    ($enumeration:ty) => {
        Named(|word| <$enumeration>::from_u32(word).map(|it| format!("{it:?}")))
    };
}

const CLASS: Operand = named!(spirv::StorageClass);
const DECORATION: Operand = named!(Decoration);
const DIMENSION: Operand = Named(|word| spirv::Dim::from_u32(word).map(|dim| format!("{dim:?}").replace("Dim", "")));
const GROUP: Operand = named!(spirv::GroupOperation);
const ACCESS: Operand = Mask(&["Volatile", "Aligned"]);
const IMAGE: Operand = Mask(&["Bias", "Lod", "Grad", "ConstOffset", "Offset", "ConstOffsets", "Sample", "MinLod"]);

/// What stands before an instruction's operands.
#[derive(Clone, Copy, PartialEq)]
enum Yields {
    Nothing,
    Untyped,
    Typed,
}

/// The last operand repeats, and those that an instruction is too short for are left out.
fn grammar(op: Op) -> (Yields, &'static [Operand]) {
    use Op::*;
    use Yields::*;
    match op {
        Capability => (Nothing, &[named!(spirv::Capability)]),
        Extension => (Nothing, &[Text]),
        ExtInstImport => (Untyped, &[Text]),
        MemoryModel => (Nothing, &[named!(spirv::AddressingModel), named!(spirv::MemoryModel)]),
        EntryPoint => (Nothing, &[named!(spirv::ExecutionModel), Id, Text, Id]),
        ExecutionMode => (Nothing, &[Id, named!(spirv::ExecutionMode), Number]),
        Name => (Nothing, &[Id, Text]),
        MemberName => (Nothing, &[Id, Number, Text]),
        Decorate => (Nothing, &[Id, DECORATION, Number]),
        MemberDecorate => (Nothing, &[Id, Number, DECORATION, Number]),

        TypeInt | TypeFloat => (Untyped, &[Number]),
        TypeVector | TypeMatrix => (Untyped, &[Id, Number]),
        TypeImage => (Untyped, &[Id, DIMENSION, Number, Number, Number, Number, named!(spirv::ImageFormat)]),
        TypePointer => (Untyped, &[CLASS, Id]),
        TypeVoid | TypeBool | TypeSampler | TypeSampledImage | TypeArray | TypeRuntimeArray | TypeStruct
        | TypeFunction | Label => (Untyped, &[Id]),
        Op::Constant | SpecConstant => (Typed, &[Operand::Constant]),
        Variable => (Typed, &[CLASS, Id]),
        Function => (Typed, &[Mask(&[]), Id]),

        SelectionMerge => (Nothing, &[Id, Mask(&["Flatten", "DontFlatten"])]),
        LoopMerge => (Nothing, &[Id, Id, Mask(&["Unroll", "DontUnroll"])]),
        Switch => (Nothing, &[Id, Id, Case]),
        Store => (Nothing, &[Id, Id, ACCESS, Number]),
        Branch
        | BranchConditional
        | Return
        | Unreachable
        | Kill
        | FunctionEnd
        | DemoteToHelperInvocation
        | ControlBarrier
        | MemoryBarrier
        | BeginInvocationInterlockEXT
        | EndInvocationInterlockEXT
        | EmitVertex
        | EndPrimitive
        | EmitStreamVertex
        | EndStreamPrimitive
        | ImageWrite => (Nothing, &[Id]),

        Load => (Typed, &[Id, ACCESS, Number]),
        RawAccessChainNV => (Typed, &[Id, Id, Id, Id, Mask(&["RobustnessPerComponentNV", "RobustnessPerElementNV"])]),
        ExtInst => (Typed, &[Id, named!(GlslStd450Op), Id]),
        CompositeExtract | ArrayLength => (Typed, &[Id, Number]),
        VectorShuffle => (Typed, &[Id, Id, Number]),
        ImageSampleImplicitLod
        | ImageSampleExplicitLod
        | ImageFetch
        | ImageRead
        | ImageSparseSampleImplicitLod
        | ImageSparseSampleExplicitLod
        | ImageSparseFetch
        | ImageSparseRead => (Typed, &[Id, Id, IMAGE, Id]),
        ImageSampleDrefImplicitLod
        | ImageSampleDrefExplicitLod
        | ImageGather
        | ImageDrefGather
        | ImageSparseSampleDrefImplicitLod
        | ImageSparseSampleDrefExplicitLod
        | ImageSparseGather
        | ImageSparseDrefGather => (Typed, &[Id, Id, Id, IMAGE, Id]),
        GroupNonUniformBallotBitCount => (Typed, &[Id, GROUP, Id]),
        _ if (GroupNonUniformIAdd..=GroupNonUniformLogicalXor).contains(&op) => (Typed, &[Id, GROUP, Id]),
        _ => (Typed, &[Id]),
    }
}

/// The assembly form of what [`write`](crate::write) gave.
pub fn to_text(binary: &[u8]) -> String {
    let words: Vec<u32> = binary.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let mut printer = Printer::default();
    printer.module(&words).expect("the writer gives whole instructions that have names");
    printer.text
}

#[derive(Default)]
struct Printer {
    text: String,
    /// For the types of numbers and the values that have them.
    formats: FxHashMap<Id, Format>,
}

#[derive(Clone, Copy)]
struct Format {
    is_float: bool,
    is_signed: bool,
    bits: u32,
}

impl Printer {
    fn module(&mut self, words: &[u32]) -> fmt::Result {
        let ([_, version, _, bound, _], mut rest) = words.split_first_chunk().ok_or(fmt::Error)?;
        writeln!(self.text, "; SPIR-V\n; Version: {}.{}\n; Bound: {bound}", version >> 16, version >> 8 & 0xff)?;
        while let Some(&head) = rest.first() {
            let instruction = rest.split_off(..head as usize >> 16).ok_or(fmt::Error)?;
            self.instruction(Op::from_u32(head & 0xffff).ok_or(fmt::Error)?, &instruction[1..])?;
        }
        Ok(())
    }

    fn instruction(&mut self, op: Op, words: &[u32]) -> fmt::Result {
        let (yields, mut kinds) = grammar(op);
        let mut rest = match (yields, words) {
            (Yields::Typed, [ty, id, rest @ ..]) => write!(self.text, "%{id} = Op{op:?} %{ty}").map(|()| rest),
            (Yields::Untyped, [id, rest @ ..]) => write!(self.text, "%{id} = Op{op:?}").map(|()| rest),
            _ => write!(self.text, "Op{op:?}").map(|()| words),
        }?;
        // The type of a constant, and the selector of a switch, come first.
        let format = words.first().and_then(|id| self.formats.get(id)).copied();
        match (op, words, format) {
            (Op::TypeInt | Op::TypeFloat, &[id, bits, ref sign @ ..], _) => {
                self.formats.insert(id, Format { is_float: op == Op::TypeFloat, is_signed: sign == [1], bits });
            }
            (_, &[_, id, ..], Some(format)) if yields == Yields::Typed => drop(self.formats.insert(id, format)),
            (Op::Decorate, &[_, decoration, _], _) if decoration == Decoration::BuiltIn as u32 => {
                kinds = &[Id, DECORATION, named!(spirv::BuiltIn)];
            }
            _ => {}
        }
        for position in 0.. {
            if rest.is_empty() {
                break;
            }
            self.text.push(' ');
            let length = self.operand(kinds[position.min(kinds.len() - 1)], rest, format)?;
            rest = &rest[length..];
        }
        writeln!(self.text)
    }

    /// Gives how many of the words it took.
    fn operand(&mut self, kind: Operand, words: &[u32], format: Option<Format>) -> Result<usize, fmt::Error> {
        let (text, word) = (&mut self.text, words[0]);
        match kind {
            Id => write!(text, "%{word}")?,
            Number => write!(text, "{word}")?,
            Named(name) => text.push_str(&name(word).ok_or(fmt::Error)?),
            Mask(_) if word == 0 => text.push_str("None"),
            Mask(names) => {
                let set = names.iter().zip(0..).filter(|&(_, bit)| word >> bit & 1 != 0);
                text.push_str(&set.map(|(&name, _)| name).collect::<Vec<_>>().join("|"));
            }
            Text => {
                let bytes: Vec<u8> =
                    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&it| it != 0).collect();
                write!(text, "\"{}\"", String::from_utf8_lossy(&bytes).replace('\\', "\\\\").replace('"', "\\\""))?;
                return Ok(bytes.len() / 4 + 1);
            }
            Constant => return format.ok_or(fmt::Error)?.write(text, words),
            Case => {
                let length = format.ok_or(fmt::Error)?.write(text, words)?;
                return write!(text, " %{}", words[length]).map(|()| length + 1);
            }
        }
        Ok(1)
    }
}

impl Format {
    /// Gives how many of the words it took.
    fn write(self, text: &mut String, words: &[u32]) -> Result<usize, fmt::Error> {
        let length = self.bits.div_ceil(32) as usize;
        let bits = words[..length].iter().rfold(0, |high, &word| high << 32 | u64::from(word));
        match self {
            Self { is_float: true, .. } => self.write_float(text, bits),
            Self { is_signed: true, .. } => write!(text, "{}", (bits << (64 - self.bits)) as i64 >> (64 - self.bits)),
            _ => write!(text, "{bits}"),
        }
        .map(|()| length)
    }

    /// What has no decimal form that `spirv-as` reads exactly is in hexadecimal, with the exponent that its bits say.
    fn write_float(self, text: &mut String, bits: u64) -> fmt::Result {
        let single = f32::from_bits(bits as u32);
        let double = f64::from_bits(bits);
        let (fraction_bits, bias) = match self.bits {
            32 if single.is_normal() || single == 0.0 => return write!(text, "{single:?}"),
            64 if double.is_normal() || double == 0.0 => return write!(text, "{double:?}"),
            16 => (10, 15),
            32 => (23, 127),
            _ => (52, 1023),
        };
        let sign = if bits >> (self.bits - 1) != 0 { "-" } else { "" };
        let exponent = (bits >> fraction_bits) as i32 & (2 * bias + 1);
        let fraction = format!("{:016x}", bits << (64 - fraction_bits));
        let fraction = &fraction[..fraction.trim_end_matches('0').len().max(1)];
        write!(text, "{sign}0x{}.{fraction}p{:+}", exponent.min(1), exponent.max(1) - bias)
    }
}
