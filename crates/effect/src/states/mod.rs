//! Every state that an effect can assign. A file names a state by its position in one of two tables, and readers,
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

/// A row of a table.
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
        let &(name, takes) = table(version).get(number as usize)?;
        let (indices, block) =
            if version == Version::Fx2_0 { direct3d9::place(number) } else { direct3d10::place(number) };
        Some(Self { number, name, takes, indices, block })
    }

    /// Ignores case, as the source does.
    pub fn from_name(version: Version, name: &str) -> Option<Self> {
        let number = table(version).iter().position(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Self::from_number(version, number as u32)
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

    pub fn takes_object(&self) -> bool {
        matches!(self.takes, Takes::Object(_))
    }
}

fn table(version: Version) -> &'static [(&'static str, Takes)] {
    if version == Version::Fx2_0 { direct3d9::STATES } else { direct3d10::STATES }
}
