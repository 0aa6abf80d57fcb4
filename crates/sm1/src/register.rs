//! Register files: what each is called, and how many registers it has in each profile.

use std::fmt;

use crate::version::profiles::{PS, PS_3, VS_3};
use crate::version::{PROFILE_COUNT, Version};

/// A register file. Tokens store the same number for files that no profile has together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    Temp,
    Input,
    Constant,
    Address,
    /// `t#`: a texture coordinate, and before ps_1_4 also what its stage sampled.
    Texture,
    /// `oPos`, `oFog` and `oPts`.
    Rasterizer,
    ColorVarying,
    TexcoordVarying,
    /// `o#` of vs_3_0.
    Output,
    IntConstant,
    Target,
    Depth,
    Sampler,
    BoolConstant,
    LoopCounter,
    /// `vPos` and `vFace`.
    Misc,
    Label,
    Predicate,
}

pub(crate) struct FileInfo {
    pub file: File,
    number: u8,
    /// What stands before a register's number, if the registers have no `names` of their own.
    pub prefix: &'static str,
    pub names: &'static [&'static str],
    sizes: [u16; PROFILE_COUNT],
}

const fn row(
    file: File,
    number: u8,
    prefix: &'static str,
    names: &'static [&'static str],
    sizes: [u16; PROFILE_COUNT],
) -> FileInfo {
    FileInfo { file, number, prefix, names, sizes }
}

/// A token has 11 bits for a register's number; three more file numbers continue the float constants.
const BANK: u16 = 2048;
const FIRST_EXTRA_BANK: u32 = 11;
const C: u16 = 4 * BANK;
const K: u16 = BANK;

/// In the order of [`File`]. The sizes are those that Microsoft's assembler allows; devices have fewer vertex constants.
#[rustfmt::skip]
pub(crate) const FILES: [FileInfo; 18] = [
    //                                        vs 1   2   2x  2sw 3   3sw  ps 1 1.2 1.3 1.4  2   2x  2sw 3    3sw
    row(File::Temp,            0,  "r",  &[], [12, 12, 32, 32, 32, 32,     2,  2,  2,  6,  12, 32, 32, 32,  32]),
    row(File::Input,           1,  "v",  &[], [16, 16, 16, 16, 16, 16,     2,  2,  2,  2,  2,  2,  2,  10,  14]),
    row(File::Constant,        2,  "c",  &[], [C,  C,  C,  C,  C,  C,      8,  8,  8,  8,  32, 32, C,  224, C]),
    row(File::Address,         3,  "a",  &[], [1,  1,  1,  1,  1,  1,      0,  0,  0,  0,  0,  0,  0,  0,   0]),
    row(File::Texture,         3,  "t",  &[], [0,  0,  0,  0,  0,  0,      4,  4,  4,  6,  8,  8,  8,  0,   0]),
    row(File::Rasterizer,      4,  "",   &["oPos", "oFog", "oPts"],
                                              [3,  3,  3,  3,  0,  0,      0,  0,  0,  0,  0,  0,  0,  0,   0]),
    row(File::ColorVarying,    5,  "oD", &[], [2,  2,  2,  2,  0,  0,      0,  0,  0,  0,  0,  0,  0,  0,   0]),
    row(File::TexcoordVarying, 6,  "oT", &[], [8,  8,  8,  8,  0,  0,      0,  0,  0,  0,  0,  0,  0,  0,   0]),
    row(File::Output,          6,  "o",  &[], [0,  0,  0,  0,  12, 16,     0,  0,  0,  0,  0,  0,  0,  0,   0]),
    row(File::IntConstant,     7,  "i",  &[], [0,  16, 16, K,  16, K,      0,  0,  0,  0,  0,  16, K,  16,  K]),
    row(File::Target,          8,  "oC", &[], [0,  0,  0,  0,  0,  0,      0,  0,  0,  0,  4,  4,  4,  4,   4]),
    row(File::Depth,           9,  "",   &["oDepth"],
                                              [0,  0,  0,  0,  0,  0,      0,  0,  0,  0,  1,  1,  1,  1,   1]),
    row(File::Sampler,         10, "s",  &[], [0,  0,  0,  0,  4,  4,      0,  0,  0,  0,  16, 16, 16, 16,  16]),
    row(File::BoolConstant,    14, "b",  &[], [0,  16, 16, K,  16, K,      0,  0,  0,  0,  16, 16, K,  16,  K]),
    row(File::LoopCounter,     15, "",   &["aL"],
                                              [0,  1,  1,  1,  1,  1,      0,  0,  0,  0,  0,  0,  0,  1,   1]),
    row(File::Misc,            17, "",   &["vPos", "vFace"],
                                              [0,  0,  0,  0,  0,  0,      0,  0,  0,  0,  0,  0,  0,  2,   2]),
    row(File::Label,           18, "l",  &[], [0,  K,  K,  K,  K,  K,      0,  0,  0,  0,  0,  K,  K,  K,   K]),
    row(File::Predicate,       19, "p",  &[], [0,  0,  1,  1,  1,  1,      0,  0,  0,  0,  0,  1,  1,  1,   1]),
];

impl File {
    #[inline]
    pub(crate) fn info(self) -> &'static FileInfo {
        &FILES[self as usize]
    }

    /// How many registers it has in `version`.
    #[inline]
    pub fn size(self, version: Version) -> u16 {
        self.info().sizes[version.column()]
    }

    /// Whether `version` lets an index choose among its registers.
    pub fn is_indexable(self, version: Version) -> bool {
        match self {
            Self::Constant => !version.is(PS),
            Self::Input => version.is(VS_3 | PS_3),
            Self::Output => version.is(VS_3),
            _ => false,
        }
    }
}

/// The file that each number in a token means in one version.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FileNumbers([Option<File>; 32]);

impl FileNumbers {
    const VERTEX: Self = {
        let mut files = [None; 32];
        let mut row = FILES.len();
        while row > 0 {
            row -= 1;
            files[FILES[row].number as usize] = Some(FILES[row].file);
        }
        Self(files)
    };

    pub(crate) fn new(version: Version) -> Self {
        let mut numbers = Self::VERTEX;
        let mut prefer = |file: File| numbers.0[usize::from(file.info().number)] = Some(file);
        if version.is(PS) {
            prefer(File::Texture);
        }
        if version.is(VS_3) {
            prefer(File::Output);
        }
        numbers
    }

    /// The register that an operand token names.
    #[inline]
    pub(crate) fn register(&self, token: u32) -> Option<Register> {
        let file = token >> 28 & 7 | token >> 8 & 0x18;
        let number = token as u16 % BANK;
        match self.0[file as usize] {
            Some(file) => Some(Register { file, number }),
            None => {
                let bank = file.checked_sub(FIRST_EXTRA_BANK).filter(|&bank| bank < 3)? as u16 + 1;
                Some(Register { file: File::Constant, number: bank * BANK + number })
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub file: File,
    pub number: u16,
}

impl Register {
    pub const POSITION: Self = Self::new(File::Rasterizer, 0);
    pub const FOG: Self = Self::new(File::Rasterizer, 1);
    pub const POINT_SIZE: Self = Self::new(File::Rasterizer, 2);
    pub(crate) const PIXEL_POSITION: Self = Self::new(File::Misc, 0);
    pub(crate) const FACE: Self = Self::new(File::Misc, 1);
    pub const DEPTH: Self = Self::new(File::Depth, 0);
    pub const ADDRESS: Self = Self::new(File::Address, 0);
    pub(crate) const LOOP_COUNTER: Self = Self::new(File::LoopCounter, 0);

    pub const fn new(file: File, number: u16) -> Self {
        Self { file, number }
    }

    /// The register `count` after this one.
    #[inline]
    pub fn plus(self, count: u8) -> Self {
        Self { number: self.number + u16::from(count), ..self }
    }

    /// Whether it holds one value, and so takes no mask or swizzle in assembly.
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::FOG | Self::POINT_SIZE | Self::FACE)
            || matches!(self.file, File::Depth | File::BoolConstant | File::LoopCounter | File::Label)
    }

    /// Its bits in an operand token.
    pub(crate) fn bits(self) -> u32 {
        let file = match self.number / BANK {
            0 => self.file.info().number.into(),
            bank => FIRST_EXTRA_BANK + u32::from(bank) - 1,
        };
        1 << 31 | (file & 7) << 28 | (file & 0x18) << 8 | u32::from(self.number % BANK)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FileInfo { prefix, names, .. } = self.file.info();
        match (names.get(usize::from(self.number)), names.first()) {
            (Some(name), _) => f.write_str(name),
            (None, first) => write!(f, "{}{}", first.unwrap_or(prefix), self.number),
        }
    }
}
