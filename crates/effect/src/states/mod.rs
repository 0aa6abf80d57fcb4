//! Every state that an effect can assign. A file names a state by its number in one of two tables, and readers,
//! writers, the listing and the compiler all work from its row.

mod direct3d10;
mod direct3d9;

use dxshade_base::variables::BaseType;

use crate::model::Version;

/// The names that the source may use for a state's values, in upper case.
pub type Enumerants = &'static [(&'static str, u32)];

/// What a state takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Bool,
    Integer(Enumerants),
    Byte,
    Float,
    /// A `D3DCOLOR`, or four numbers.
    Colour,
    /// A vector or matrix of this many floats.
    Floats(u8),
    /// As many numbers as are given, for a shader's constant registers.
    Registers(BaseType),
    Object(BaseType),
}

impl Takes {
    /// What listings call the type of each number.
    pub(crate) fn scalar_name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Byte => "byte",
            Self::Float | Self::Floats(_) => "float",
            Self::Registers(base) => base.name(),
            Self::Integer(_) | Self::Colour | Self::Object(_) => "uint",
        }
    }
}

/// Stands for a pass where the type of a state block is expected.
pub(crate) const PASS: BaseType = BaseType::Void;

/// States with consecutive numbers that have the same [`Info::block`] and [`Info::indices`].
struct Run {
    first: u32,
    block: BaseType,
    indices: Option<u32>,
    states: &'static [(&'static str, Takes)],
}

/// All that is known of one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Info {
    pub number: u32,
    pub name: &'static str,
    pub takes: Takes,
    /// How many there are, if the state is indexed.
    pub indices: Option<u32>,
    /// The type of the state block that it may stand in. `Void` is a pass, where every state of `fx_2_0` may stand.
    pub block: BaseType,
}

/// The index that the states inside an `fx_2_0` sampler have.
pub const IN_SAMPLER: u32 = 256;

const BOOLEANS: Enumerants = &[("FALSE", 0), ("TRUE", 1)];

impl Info {
    pub fn from_number(version: Version, number: u32) -> Option<Self> {
        all(version).find(|info| info.number == number)
    }

    /// Ignores case, as the source does.
    pub fn from_name(version: Version, name: &str) -> Option<Self> {
        all(version).find(|info| info.name.eq_ignore_ascii_case(name))
    }

    /// The row of a state in a model, whose name came from the table.
    pub(crate) fn of(version: Version, name: &str) -> Self {
        Self::from_name(version, name).expect("a model's states are those of its version")
    }

    pub fn enumerants(&self) -> Enumerants {
        match self.takes {
            Takes::Integer(enumerants) => enumerants,
            Takes::Bool => BOOLEANS,
            _ => &[],
        }
    }

    /// The first name that this value has.
    pub(crate) fn enumerant(&self, value: u32) -> Option<&'static str> {
        self.enumerants().iter().find(|&&(_, known)| known == value).map(|&(name, _)| name)
    }

    pub(crate) fn takes_object(&self) -> bool {
        matches!(self.takes, Takes::Object(_))
    }
}

fn all(version: Version) -> impl Iterator<Item = Info> {
    let runs = if version == Version::Fx2_0 { direct3d9::RUNS } else { direct3d10::RUNS };
    runs.iter().flat_map(|&Run { first, block, indices, states }| {
        (first..).zip(states).map(move |(number, &(name, takes))| Info { number, name, takes, indices, block })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_are_numbered_without_gaps() {
        for (version, count) in [(Version::Fx2_0, 179), (Version::Fx5_0, 59)] {
            assert!(all(version).map(|info| info.number).eq(0..count), "{version}");
        }
    }
}
