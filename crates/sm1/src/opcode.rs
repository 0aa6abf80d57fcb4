//! The instruction set, one row for each instruction. The decoder, listing, assembler and lifter all read this table.
//!
//! An opcode number whose operands changed between versions, as `tex` did twice, has a row for each form.

use dxshade_base::{Mask, named_enum};

use crate::version::profiles::*;
use crate::version::{Profiles, Version};

/// The tokens between an instruction's own and its sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// None.
    Bare,
    /// None, and the instruction's control bits hold a [`Comparison`].
    Test,
    /// A destination.
    Dst,
    /// A destination, and a [`Comparison`] in the control bits.
    DstTest,
    /// A usage token, then the register that is declared.
    Declaration,
    /// A constant register, then so many literal words.
    Definition(u8),
}

/// Where FXC's listing counts an instruction's slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slots {
    pub total: u8,
    /// How many of the total are texture slots.
    pub texture: u8,
}

#[derive(Debug)]
pub struct Info {
    pub opcode: Opcode,
    pub number: u16,
    /// The control bits that tell `texldp` and `texldb` from `texld`.
    pub control: u8,
    pub name: &'static str,
    pub head: Head,
    pub sources: u8,
    slots: Slots,
    pub profiles: Profiles,
}

macro_rules! opcodes {
    ($($opcode:ident = $number:literal $(| $control:literal)? $name:literal $head:ident$(($words:literal))?,
       $sources:literal sources, $slots:literal $(+ $texture:literal)? slots, $profiles:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode {
            $($opcode,)*
        }

        /// In the order of [`Opcode`]. Rows that share a number are adjacent.
        pub(crate) const OPCODES: &[Info] = &[$(Info {
            opcode: Opcode::$opcode,
            number: $number,
            control: 0 $(| $control)?,
            name: $name,
            head: Head::$head$(($words))?,
            sources: $sources,
            slots: Slots { total: $slots $(+ $texture)?, texture: 0 $(| $texture)? },
            profiles: $profiles,
        },)*];
    };
}

// Slots are arithmetic + texture.
opcodes! {
    Nop          = 0x00     "nop"          Bare,          0 sources, 0 slots,     ALL;
    Mov          = 0x01     "mov"          Dst,           1 sources, 1 slots,     ALL;
    Add          = 0x02     "add"          Dst,           2 sources, 1 slots,     ALL;
    Sub          = 0x03     "sub"          Dst,           2 sources, 1 slots,     ALL;
    Mad          = 0x04     "mad"          Dst,           3 sources, 1 slots,     ALL;
    Mul          = 0x05     "mul"          Dst,           2 sources, 1 slots,     ALL;
    Rcp          = 0x06     "rcp"          Dst,           1 sources, 1 slots,     VS | PS_2;
    Rsq          = 0x07     "rsq"          Dst,           1 sources, 1 slots,     VS | PS_2;
    Dp3          = 0x08     "dp3"          Dst,           2 sources, 1 slots,     ALL;
    Dp4          = 0x09     "dp4"          Dst,           2 sources, 1 slots,     VS | PS_12;
    Min          = 0x0a     "min"          Dst,           2 sources, 1 slots,     VS | PS_2;
    Max          = 0x0b     "max"          Dst,           2 sources, 1 slots,     VS | PS_2;
    Slt          = 0x0c     "slt"          Dst,           2 sources, 1 slots,     VS;
    Sge          = 0x0d     "sge"          Dst,           2 sources, 1 slots,     VS;
    Exp          = 0x0e     "exp"          Dst,           1 sources, 1 slots,     VS | PS_2;
    Log          = 0x0f     "log"          Dst,           1 sources, 1 slots,     VS | PS_2;
    Lit          = 0x10     "lit"          Dst,           1 sources, 1 slots,     VS;
    Dst          = 0x11     "dst"          Dst,           2 sources, 1 slots,     VS;
    Lrp          = 0x12     "lrp"          Dst,           3 sources, 1 slots,     VS_2 | PS;
    Frc          = 0x13     "frc"          Dst,           1 sources, 1 slots,     VS | PS_2;
    M4x4         = 0x14     "m4x4"         Dst,           2 sources, 4 slots,     VS | PS_2;
    M4x3         = 0x15     "m4x3"         Dst,           2 sources, 3 slots,     VS | PS_2;
    M3x4         = 0x16     "m3x4"         Dst,           2 sources, 4 slots,     VS | PS_2;
    M3x3         = 0x17     "m3x3"         Dst,           2 sources, 3 slots,     VS | PS_2;
    M3x2         = 0x18     "m3x2"         Dst,           2 sources, 2 slots,     VS | PS_2;
    Call         = 0x19     "call"         Bare,          1 sources, 2 slots,     VS_2 | PS_2X;
    CallNz       = 0x1a     "callnz"       Bare,          2 sources, 3 slots,     VS_2 | PS_2X;
    Loop         = 0x1b     "loop"         Bare,          2 sources, 3 slots,     VS_2 | PS_3;
    Ret          = 0x1c     "ret"          Bare,          0 sources, 1 slots,     VS_2 | PS_2X;
    EndLoop      = 0x1d     "endloop"      Bare,          0 sources, 2 slots,     VS_2 | PS_3;
    Label        = 0x1e     "label"        Bare,          1 sources, 0 slots,     VS_2 | PS_2X;
    Dcl          = 0x1f     "dcl"          Declaration,   0 sources, 0 slots,     VS | PS_2;
    Pow          = 0x20     "pow"          Dst,           2 sources, 3 slots,     VS_2 | PS_2;
    Crs          = 0x21     "crs"          Dst,           2 sources, 2 slots,     VS_2 | PS_2;
    Sgn          = 0x22     "sgn"          Dst,           3 sources, 3 slots,     VS_2;
    Abs          = 0x23     "abs"          Dst,           1 sources, 1 slots,     VS_2 | PS_2;
    Nrm          = 0x24     "nrm"          Dst,           1 sources, 3 slots,     VS_2 | PS_2;
    SinCos       = 0x25     "sincos"       Dst,           1 sources, 8 slots,     VS_3 | PS_3;
    SinCos2      = 0x25     "sincos"       Dst,           3 sources, 8 slots,     VS_2 & !VS_3 | PS_2 & !PS_3;
    Rep          = 0x26     "rep"          Bare,          1 sources, 3 slots,     VS_2 | PS_2X;
    EndRep       = 0x27     "endrep"       Bare,          0 sources, 2 slots,     VS_2 | PS_2X;
    If           = 0x28     "if"           Bare,          1 sources, 3 slots,     VS_2 | PS_2;
    IfC          = 0x29     "if"           Test,          2 sources, 3 slots,     VS_2X | PS_2X;
    Else         = 0x2a     "else"         Bare,          0 sources, 1 slots,     VS_2 | PS_2;
    EndIf        = 0x2b     "endif"        Bare,          0 sources, 1 slots,     VS_2 | PS_2;
    Break        = 0x2c     "break"        Bare,          0 sources, 1 slots,     VS_2 | PS_2X;
    BreakC       = 0x2d     "break"        Test,          2 sources, 3 slots,     VS_2X | PS_2X;
    MovA         = 0x2e     "mova"         Dst,           1 sources, 1 slots,     VS_2;
    DefB         = 0x2f     "defb"         Definition(1), 0 sources, 0 slots,     VS_2 | PS_2;
    DefI         = 0x30     "defi"         Definition(4), 0 sources, 0 slots,     VS_2 | PS_2X;
    TexCoord     = 0x40     "texcoord"     Dst,           0 sources, 0 + 1 slots, ONLY_PS_13;
    TexCrd       = 0x40     "texcrd"       Dst,           1 sources, 0 + 1 slots, ONLY_PS_14;
    TexKill      = 0x41     "texkill"      Dst,           0 sources, 1 slots,     PS;
    TexLd        = 0x42     "texld"        Dst,           2 sources, 0 + 1 slots, PS_2;
    TexLdP       = 0x42 | 1 "texldp"       Dst,           2 sources, 0 + 1 slots, PS_2;
    TexLdB       = 0x42 | 2 "texldb"       Dst,           2 sources, 0 + 1 slots, PS_2;
    Tex          = 0x42     "tex"          Dst,           0 sources, 0 + 1 slots, ONLY_PS_13;
    TexLd14      = 0x42     "texld"        Dst,           1 sources, 0 + 1 slots, ONLY_PS_14;
    TexBem       = 0x43     "texbem"       Dst,           1 sources, 0 + 1 slots, ONLY_PS_13;
    TexBemL      = 0x44     "texbeml"      Dst,           1 sources, 0 + 1 slots, ONLY_PS_13;
    TexReg2Ar    = 0x45     "texreg2ar"    Dst,           1 sources, 0 + 1 slots, ONLY_PS_13;
    TexReg2Gb    = 0x46     "texreg2gb"    Dst,           1 sources, 0 + 1 slots, ONLY_PS_13;
    TexM3x2Pad   = 0x47     "texm3x2pad"   Dst,           1 sources, 0 + 1 slots, ONLY_PS_13;
    TexM3x2Tex   = 0x48     "texm3x2tex"   Dst,           1 sources, 0 + 1 slots, ONLY_PS_13;
    TexM3x3Pad   = 0x49     "texm3x3pad"   Dst,           1 sources, 0 + 1 slots, ONLY_PS_13;
    TexM3x3Tex   = 0x4a     "texm3x3tex"   Dst,           1 sources, 0 + 1 slots, ONLY_PS_13;
    TexM3x3Spec  = 0x4c     "texm3x3spec"  Dst,           2 sources, 0 + 1 slots, ONLY_PS_13;
    TexM3x3VSpec = 0x4d     "texm3x3vspec" Dst,           1 sources, 0 + 1 slots, ONLY_PS_13;
    ExpP         = 0x4e     "expp"         Dst,           1 sources, 1 slots,     VS;
    LogP         = 0x4f     "logp"         Dst,           1 sources, 1 slots,     VS;
    Cnd          = 0x50     "cnd"          Dst,           3 sources, 1 slots,     ONLY_PS_1;
    Def          = 0x51     "def"          Definition(4), 0 sources, 0 slots,     ALL;
    TexReg2Rgb   = 0x52     "texreg2rgb"   Dst,           1 sources, 0 + 1 slots, ONLY_PS_13 & PS_12;
    TexDp3Tex    = 0x53     "texdp3tex"    Dst,           1 sources, 0 + 1 slots, ONLY_PS_13 & PS_12;
    TexM3x2Depth = 0x54     "texm3x2depth" Dst,           1 sources, 0 + 1 slots, ONLY_PS_13 & PS_13;
    TexDp3       = 0x55     "texdp3"       Dst,           1 sources, 0 + 1 slots, ONLY_PS_13 & PS_12;
    TexM3x3      = 0x56     "texm3x3"      Dst,           1 sources, 0 + 1 slots, ONLY_PS_13 & PS_12;
    TexDepth     = 0x57     "texdepth"     Dst,           0 sources, 1 slots,     ONLY_PS_14;
    Cmp          = 0x58     "cmp"          Dst,           3 sources, 1 slots,     PS_12;
    Bem          = 0x59     "bem"          Dst,           2 sources, 1 slots,     ONLY_PS_14;
    Dp2Add       = 0x5a     "dp2add"       Dst,           3 sources, 2 slots,     PS_2;
    Dsx          = 0x5b     "dsx"          Dst,           1 sources, 2 slots,     PS_2X;
    Dsy          = 0x5c     "dsy"          Dst,           1 sources, 2 slots,     PS_2X;
    TexLdD       = 0x5d     "texldd"       Dst,           4 sources, 2 + 1 slots, PS_2X;
    SetP         = 0x5e     "setp"         DstTest,       2 sources, 1 slots,     VS_2X | PS_2X;
    TexLdL       = 0x5f     "texldl"       Dst,           2 sources, 0 + 2 slots, VS_3 | PS_3;
    BreakP       = 0x60     "breakp"       Bare,          1 sources, 3 slots,     VS_2X | PS_2X;
    Phase        = 0xfffd   "phase"        Bare,          0 sources, 0 slots,     ONLY_PS_14;
}

/// The first row of each number below `phase`'s; past the table for a number that has none.
const FIRST_ROWS: [u8; 0x61] = {
    let mut first = [u8::MAX; 0x61];
    let mut row = Opcode::Phase as usize;
    while row > 0 {
        row -= 1;
        first[OPCODES[row].number as usize] = row as u8;
    }
    first
};

impl Opcode {
    #[inline]
    pub fn info(self) -> &'static Info {
        &OPCODES[self as usize]
    }

    /// The form that an instruction token has in `version`; if that version has none, the number's first form.
    #[inline]
    pub(crate) fn from_token(token: u32, version: Version) -> Option<Self> {
        let number = token as u16;
        let first = match FIRST_ROWS.get(usize::from(number)) {
            Some(&row) => usize::from(row),
            None => Self::Phase as usize,
        };
        let usual = OPCODES.get(first).filter(|form| form.number == number)?;
        let is_meant = |form: &&Info| version.is(form.profiles) && form.control == (token >> 16) as u8;
        if is_meant(&usual) {
            return Some(usual.opcode);
        }
        Some(OPCODES[first..].iter().take_while(|form| form.number == number).find(is_meant).unwrap_or(usual).opcode)
    }

    /// The instruction slots that it takes, by FXC's count.
    pub fn slots(self, version: Version) -> Slots {
        match self {
            Self::Exp | Self::Log if version.major() == 1 => Slots { total: 10, texture: 0 },
            Self::Frc if version.major() == 1 => Slots { total: 3, texture: 0 },
            _ => self.info().slots,
        }
    }

    /// Whether it samples the ps_1_x texture stage that has its destination's number.
    pub(crate) fn samples_stage(self) -> bool {
        use Opcode::*;
        matches!(self, Tex | TexLd14 | TexBem | TexBemL | TexReg2Ar | TexReg2Gb | TexReg2Rgb)
            || matches!(self, TexDp3Tex | TexM3x2Tex | TexM3x3Tex | TexM3x3Spec | TexM3x3VSpec)
    }

    /// The positions of its sources' swizzles that it may read when it writes `written`.
    #[inline]
    pub(crate) fn source_lanes(self, written: Mask) -> Mask {
        use Opcode::*;
        match self {
            Mov | MovA | Add | Sub | Mad | Mul | Min | Max | Slt | Sge | Lrp | Frc | Abs | Sgn | Cnd | Cmp => written,
            Dsx | Dsy | SetP => written,
            Dp3 | M3x4 | M3x3 | M3x2 | Crs => Mask::first(3),
            Nrm => Mask::first(3) | written,
            Dp2Add => Mask::first(2),
            _ => Mask::ALL,
        }
    }

    /// For a matrix macro: the lanes of each dot product, and the number of registers that the second source spans.
    #[inline]
    pub(crate) fn matrix_shape(self) -> Option<(u8, u8)> {
        Some(match self {
            Self::M4x4 => (4, 4),
            Self::M4x3 => (4, 3),
            Self::M3x4 => (3, 4),
            Self::M3x3 => (3, 3),
            Self::M3x2 => (3, 2),
            _ => return None,
        })
    }
}

impl Head {
    #[inline]
    pub(crate) fn has_destination(self) -> bool {
        !matches!(self, Self::Bare | Self::Test)
    }

    pub(crate) fn has_comparison(self) -> bool {
        matches!(self, Self::Test | Self::DstTest)
    }
}

named_enum! {
    /// The test of `if_lt`, `break_lt` and `setp_lt`.
    pub enum Comparison {
        Greater = 1 => "gt",
        Equal = 2 => "eq",
        GreaterEqual = 3 => "ge",
        Less = 4 => "lt",
        NotEqual = 5 => "ne",
        LessEqual = 6 => "le",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_decodes_to_itself_in_its_own_profiles() {
        let names =
            ["vs_1_1", "vs_2_0", "vs_2_x", "vs_3_0", "ps_1_1", "ps_1_3", "ps_1_4", "ps_2_0", "ps_2_x", "ps_3_0"];
        for version in names.map(|name| Version::from_name(name).unwrap()) {
            for row in OPCODES.iter().filter(|row| version.is(row.profiles)) {
                let token = u32::from(row.number) | u32::from(row.control) << 16;
                assert_eq!(Opcode::from_token(token, version), Some(row.opcode), "{version}");
            }
            assert_eq!(Opcode::from_token(0x4b, version), None);
            assert_eq!(Opcode::from_token(0x1234, version), None);
        }
    }
}
