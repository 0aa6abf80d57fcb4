//! The version token that opens a shader, and sets of the profiles that it can name.

use std::fmt;

use dxshade_base::d3d::{Model, Stage};

/// The first token of a shader: its kind in the high half, then the major and minor numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    token: u32,
    /// The column in [`PROFILES`].
    profile: u8,
}

/// The high half of the token, the stage that it means, and the start of its name. The last two are the level 9 code
/// of a function in a library.
const KINDS: [(u32, Stage, &str); 4] = [
    (0xfffe, Stage::Vertex, "vs"),
    (0xffff, Stage::Pixel, "ps"),
    (0x4c56, Stage::Vertex, "lib_4_0_vs"),
    (0x4c50, Stage::Pixel, "lib_4_0_ps"),
];

/// The low half of the token of every profile, in the order of a [`Profiles`]' bits and of the register table's
/// columns. The 1.0 versions count as 1.1.
const PROFILES: [(Stage, u32); PROFILE_COUNT] = {
    use Stage::{Pixel as P, Vertex as V};
    [
        (V, 0x101),
        (V, 0x200),
        (V, 0x201),
        (V, 0x2ff),
        (V, 0x300),
        (V, 0x3ff),
        (P, 0x101),
        (P, 0x102),
        (P, 0x103),
        (P, 0x104),
        (P, 0x200),
        (P, 0x201),
        (P, 0x2ff),
        (P, 0x300),
        (P, 0x3ff),
    ]
};
pub(crate) const PROFILE_COUNT: usize = 15;

/// A set of profiles, a bit for each.
pub type Profiles = u16;

/// Sets of profiles to combine with `|`. `VS_2X` is vs_2_x and all that came after it, and so on.
pub mod profiles {
    use super::Profiles;

    pub(crate) const VS: Profiles = 0x3f;
    pub(crate) const VS_2: Profiles = VS & VS << 1;
    pub(crate) const VS_2X: Profiles = VS & VS << 2;
    pub(crate) const VS_3: Profiles = VS & VS << 4;
    pub const PS: Profiles = 0x1ff << 6;
    pub(crate) const PS_12: Profiles = PS & PS << 1;
    pub(crate) const PS_13: Profiles = PS & PS << 2;
    pub(crate) const PS_14: Profiles = PS & PS << 3;
    pub(crate) const PS_2: Profiles = PS & PS << 4;
    pub(crate) const PS_2X: Profiles = PS & PS << 5;
    pub(crate) const PS_3: Profiles = PS & PS << 7;
    pub const ALL: Profiles = VS | PS;
    /// ps_1_0 to ps_1_4.
    pub(crate) const ONLY_PS_1: Profiles = PS & !PS_2;
    /// ps_1_0 to ps_1_3, where a texture instruction names its stage by its destination.
    pub(crate) const ONLY_PS_13: Profiles = PS & !PS_14;
    pub(crate) const ONLY_PS_14: Profiles = PS_14 & !PS_2;
}

impl Version {
    /// The version that `token` stands for, if there is such a profile.
    pub(crate) fn from_token(token: u32) -> Option<Self> {
        let &(_, stage, _) = KINDS.iter().find(|kind| kind.0 == token >> 16)?;
        let number = if token & 0xffff == 0x100 { 0x101 } else { token & 0xffff };
        let profile = PROFILES.iter().position(|&profile| profile == (stage, number))?;
        Some(Self { token, profile: profile as u8 })
    }

    /// The version that a listing calls `name`, such as `ps_2_x`.
    pub fn from_name(name: &str) -> Option<Self> {
        let (rest, minor) = name.rsplit_once('_')?;
        let (prefix, major) = rest.rsplit_once('_')?;
        let &(kind, ..) = KINDS.iter().find(|kind| kind.2 == prefix)?;
        let minor = match (major, minor) {
            ("2", "x") => 1,
            ("2", "1") => return None,
            (_, "sw") => 0xff,
            _ => minor.parse::<u8>().ok()?,
        };
        Self::from_token(kind << 16 | u32::from(major.parse::<u8>().ok()?) << 8 | u32::from(minor))
    }

    pub fn token(self) -> u32 {
        self.token
    }

    #[inline]
    pub fn stage(self) -> Stage {
        PROFILES[self.column()].0
    }

    /// The 2_x profiles have the minor number 1, and the software ones 255.
    pub fn model(self) -> Model {
        Model::new(self.major(), self.token as u8)
    }

    #[inline]
    pub fn major(self) -> u8 {
        (self.token >> 8) as u8
    }

    #[inline]
    pub fn is(self, profiles: Profiles) -> bool {
        profiles >> self.profile & 1 != 0
    }

    /// Whether it is a profile of software vertex processing.
    pub(crate) fn is_software(self) -> bool {
        self.token as u8 == 0xff
    }

    #[inline]
    pub(crate) fn column(self) -> usize {
        self.profile.into()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = KINDS.iter().find(|kind| kind.0 == self.token >> 16).map_or("", |kind| kind.2);
        match self.model() {
            Model { major: 2, minor: 1 } => write!(f, "{prefix}_2_x"),
            Model { major, minor: 0xff } => write!(f, "{prefix}_{major}_sw"),
            Model { major, minor } => write!(f, "{prefix}_{major}_{minor}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_tokens_agree() {
        for (name, token) in [("vs_1_0", 0xfffe_0100), ("ps_2_x", 0xffff_0201), ("lib_4_0_vs_2_0", 0x4c56_0200)] {
            assert_eq!(Version::from_name(name).map(Version::token), Some(token));
            assert_eq!(Version::from_token(token).unwrap().to_string(), name);
        }
        for name in ["vs_2_1", "vs_1_4", "ps_4_0", "ps_1_sw", "gs_3_0", "vs"] {
            assert_eq!(Version::from_name(name), None, "{name}");
        }
    }
}
