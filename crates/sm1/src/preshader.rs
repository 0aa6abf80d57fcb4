//! FXLC, the code that an effect runs on the CPU: preshaders, state expressions and `tx_1_0` texture shaders.
//!
//! A program is a version token and three comment blocks: `CTAB` names its inputs, `CLIT` holds its literals as
//! doubles, and `FXLC` its instructions. Operands address single lanes, four to a register.

use dxshade_base::{Reader, Result, named_enum};

use crate::decode::{Comment, Tokens};
use crate::errors;
pub use crate::listing::Float;

/// The high half of a texture shader's version token.
pub(crate) const TEXTURE_SHADER: &[u8; 2] = b"XT";

named_enum! {
    pub enum Operation {
        Mov = 0x100 => "mov",
        Neg = 0x101 => "neg",
        Rcp = 0x103 => "rcp",
        Frc = 0x104 => "frc",
        Exp = 0x105 => "exp",
        Log = 0x106 => "log",
        Rsq = 0x107 => "rsq",
        Sin = 0x108 => "sin",
        Cos = 0x109 => "cos",
        Asin = 0x10a => "asin",
        Acos = 0x10b => "acos",
        Atan = 0x10c => "atan",
        Min = 0x200 => "min",
        Max = 0x201 => "max",
        Lt = 0x202 => "lt",
        Ge = 0x203 => "ge",
        Add = 0x204 => "add",
        Mul = 0x205 => "mul",
        Atan2 = 0x206 => "atan2",
        Div = 0x208 => "div",
        Cmp = 0x300 => "cmp",
        Movc = 0x301 => "movc",
        Dot = 0x500 => "dot",
        Noise = 0x502 => "noise",
        DotOfLanes = 0x70e => "d3ds_dotswiz",
        NoiseOfLanes = 0x711 => "d3ds_noiseswiz",
        // Only from `fx_4_0` on. A comparison of integers gives all ones or zero.
        Sqrt = 0x112 => "sqrt",
        INeg = 0x120 => "ineg",
        Not = 0x121 => "not",
        IntToFloat = 0x130 => "itof",
        UintToFloat = 0x131 => "utof",
        FloatToInt = 0x132 => "ftoi",
        FloatToUint = 0x133 => "ftou",
        BoolToFloat = 0x134 => "btof",
        BoolToInt = 0x135 => "btoi",
        IntToBool = 0x136 => "itob",
        FloatToBool = 0x137 => "ftob",
        Round = 0x138 => "round",
        Floor = 0x139 => "floor",
        Ceil = 0x13a => "ceil",
        ILt = 0x210 => "bilt",
        IGe = 0x211 => "bige",
        IEq = 0x212 => "bieq",
        INe = 0x213 => "bine",
        UGe = 0x214 => "buge",
        ULt = 0x215 => "bult",
        IAdd = 0x216 => "iadd",
        IDiv = 0x217 => "idiv",
        IMul = 0x219 => "imul",
        UDiv = 0x21a => "udiv",
        UMod = 0x21b => "umod",
        UMul = 0x21c => "umul",
        IMin = 0x21d => "imin",
        IMax = 0x21e => "imax",
        UMin = 0x21f => "umin",
        UMax = 0x220 => "umax",
        And = 0x230 => "and",
        Or = 0x231 => "or",
        Xor = 0x233 => "xor",
        Shl = 0x234 => "ishl",
        IShr = 0x235 => "ishr",
        UShr = 0x236 => "ushr",
    }
}

named_enum! {
    /// Where an operand is, named by the prefix of its registers in a preshader.
    pub enum Table {
        Literal = 1 => "",
        Constant = 2 => "c",
        Input = 3 => "v",
        FloatResult = 4 => "c",
        BoolResult = 5 => "ob",
        IntResult = 6 => "oi",
        Temp = 7 => "r",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub table: Table,
    /// The first lane, counted from the start of the table.
    pub lane: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub location: Location,
    /// The lane that holds a number of registers to add.
    pub index: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub operation: Operation,
    pub lanes: u8,
    /// The first source is one lane, used for all.
    pub scalar_first: bool,
    pub sources: Vec<Operand>,
    pub result: Operand,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program<'a> {
    pub version: u32,
    /// The constant table of its inputs.
    pub constants: Option<Comment<'a>>,
    pub literals: Vec<f64>,
    pub steps: Vec<Step>,
}

impl<'a> Program<'a> {
    /// `origin` is where `bytes` starts in the whole input.
    pub fn read(bytes: &'a [u8], origin: usize) -> Result<Self> {
        let mut tokens = Tokens::new(bytes, origin);
        let version = tokens.next()?;
        let block = |tag: &'static [u8; 4], what| -> Result<Reader<'a>> {
            let block = tokens.leading_comment(tag)?.ok_or_else(|| errors::missing_block(what).at_offset(origin))?;
            Ok(Reader::new(block.bytes, block.origin, what))
        };
        let mut pool = block(b"CLIT", "the CLIT block")?;
        let literals = (0..pool.u32()?).map(|_| pool.array().map(f64::from_le_bytes)).collect::<Result<_>>()?;
        let steps = read_steps(block(b"FXLC", "the FXLC block")?)?;
        Ok(Self { version, constants: tokens.leading_comment(dxshade_container::ctab::TAG)?, literals, steps })
    }

    pub(crate) fn is_texture_shader(&self) -> bool {
        self.version.to_le_bytes().ends_with(TEXTURE_SHADER)
    }
}

/// The contents of an `FXLC` block.
pub fn read_steps(mut code: Reader<'_>) -> Result<Vec<Step>> {
    (0..code.u32()?).map(|_| step(&mut code)).collect()
}

fn step(code: &mut Reader<'_>) -> Result<Step> {
    let (offset, token) = (code.offset(), code.u32()?);
    let lanes = Some(token as u16).filter(|lanes| (1..=4).contains(lanes));
    let (operation, lanes) = Operation::from_number(token >> 20 & 0x7ff)
        .zip(lanes)
        .ok_or_else(|| errors::bad_preshader("instruction", token).at_offset(offset))?;
    let sources = (0..code.u32()?).map(|_| operand(code)).collect::<Result<_>>()?;
    Ok(Step { operation, lanes: lanes as u8, scalar_first: token >> 31 != 0, sources, result: operand(code)? })
}

fn operand(code: &mut Reader<'_>) -> Result<Operand> {
    let index = match code.u32()? {
        0 => None,
        1 => Some(location(code)?),
        count => return Err(errors::bad_preshader("count of indices", count).at_offset(code.offset() - 4)),
    };
    Ok(Operand { index, location: location(code)? })
}

fn location(code: &mut Reader<'_>) -> Result<Location> {
    let (offset, number) = (code.offset(), code.u32()?);
    let table = Table::from_number(number).ok_or_else(|| errors::bad_preshader("table", number).at_offset(offset))?;
    Ok(Location { table, lane: code.u32()? })
}
