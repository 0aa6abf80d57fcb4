//! What each profile that HLSL compiles to allows, beyond its instructions and registers.

use dxshade_base::Result;

use super::errors;
use crate::version::Version;
use crate::version::profiles::{PS, PS_3, VS_3};

#[derive(Clone, Copy, Debug)]
pub(super) struct Profile {
    pub name: &'static str,
    pub version: Version,
    pub temps: u32,
    pub constants: u32,
    pub slots: u32,
    /// If texture instructions are counted apart, how many there may be.
    pub texture_slots: Option<u32>,
    /// A swizzle is one of a few, a texture read takes none, and chains of dependent reads are short.
    pub is_strict: bool,
    pub has_derivatives: bool,
}

/// The name, the version, then the limits in the order of [`Profile`].
type Row = (&'static str, &'static str, u32, u32, u32, Option<u32>);

#[rustfmt::skip]
const PROFILES: [Row; 12] = [
    ("vs_1_1",  "vs_1_1",  12, 256,  128,      None),
    ("vs_2_0",  "vs_2_0",  12, 256,  256,      None),
    ("vs_2_a",  "vs_2_x",  13, 256,  256,      None),
    ("vs_2_sw", "vs_2_sw", 32, 8192, u32::MAX, None),
    ("vs_3_0",  "vs_3_0",  32, 256,  32768,    None),
    ("vs_3_sw", "vs_3_sw", 32, 8192, u32::MAX, None),
    ("ps_2_0",  "ps_2_0",  12, 32,   64,       Some(32)),
    ("ps_2_a",  "ps_2_x",  22, 32,   512,      None),
    ("ps_2_b",  "ps_2_x",  32, 32,   512,      None),
    ("ps_2_sw", "ps_2_sw", 32, 8192, u32::MAX, None),
    ("ps_3_0",  "ps_3_0",  32, 224,  32768,    None),
    ("ps_3_sw", "ps_3_sw", 32, 8192, u32::MAX, None),
];

impl Profile {
    pub(super) fn from_name(name: &str) -> Result<Self> {
        let row = PROFILES.iter().find(|row| row.0 == name).and_then(|row| Some((row, Version::from_name(row.1)?)));
        let (&(name, _, temps, constants, slots, texture_slots), version) =
            row.ok_or_else(|| errors::unknown_profile(name))?;
        let is_strict = matches!(name, "ps_2_0" | "ps_2_b");
        Ok(Self {
            name,
            version,
            temps,
            constants,
            slots,
            texture_slots,
            is_strict,
            has_derivatives: version.is(PS) && !is_strict,
        })
    }

    pub(super) fn is_pixel(&self) -> bool {
        self.version.is(PS)
    }

    pub(super) fn is_model_3(&self) -> bool {
        self.version.is(VS_3 | PS_3)
    }

    pub(super) fn check(&self, what: &str, needed: u32, limit: u32) -> Result<()> {
        if needed > limit { Err(errors::past_limit(self.name, what, needed, limit)) } else { Ok(()) }
    }
}
