//! What each profile that HLSL compiles to allows, beyond its instructions and registers.

use dxshade_base::{Result, Swizzle};
use dxshade_machine::Swizzles;

use super::errors;
use crate::opcode::Opcode;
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
    /// The swizzles that it has; `None` if it has all.
    pub swizzles: Option<Swizzles>,
    pub has_derivatives: bool,
    /// How many loops can be inside one another. With none it has no branches either.
    pub loops: u32,
    /// Whether it can branch on what it computes.
    pub has_dynamic_flow: bool,
}

/// What ps_2_0 and ps_2_b have.
pub(super) const FEW_SWIZZLES: Swizzles =
    Swizzles(&[Swizzle::IDENTITY, Swizzle::new([1, 2, 0, 3]), Swizzle::new([2, 0, 1, 3]), Swizzle::new([3, 2, 1, 0])]);

/// The name, the version, then the temporaries, constants, slots, texture slots and loops.
type Row = (&'static str, &'static str, u32, u32, u32, Option<u32>, u32);

#[rustfmt::skip]
const PROFILES: [Row; 16] = [
    ("vs_1_1",  "vs_1_1",  12, 256,  128,      None,     0),
    ("vs_2_0",  "vs_2_0",  12, 256,  256,      None,     1),
    ("vs_2_a",  "vs_2_x",  13, 256,  256,      None,     4),
    ("vs_2_sw", "vs_2_sw", 32, 8192, u32::MAX, None,     4),
    ("vs_3_0",  "vs_3_0",  32, 256,  32768,    None,     4),
    ("vs_3_sw", "vs_3_sw", 32, 8192, u32::MAX, None,     4),
    ("ps_2_0",  "ps_2_0",  12, 32,   64,       Some(32), 0),
    ("ps_2_a",  "ps_2_x",  22, 32,   512,      None,     0),
    ("ps_2_b",  "ps_2_x",  32, 32,   512,      None,     0),
    ("ps_2_sw", "ps_2_sw", 32, 8192, u32::MAX, None,     0),
    ("ps_3_0",  "ps_3_0",  32, 224,  32768,    None,     4),
    ("ps_3_sw", "ps_3_sw", 32, 8192, u32::MAX, None,     4),
    ("vs_4_0_level_9_1", "vs_2_0", 12, 256, 256, None,     1),
    ("vs_4_0_level_9_3", "vs_2_x", 32, 256, 256, None,     4),
    ("ps_4_0_level_9_1", "ps_2_0", 12, 32,  64,  Some(32), 0),
    ("ps_4_0_level_9_3", "ps_2_x", 32, 32,  512, None,     0),
];

impl Profile {
    pub(super) fn from_name(name: &str) -> Result<Self> {
        let row = PROFILES.iter().find(|row| row.0 == name).and_then(|row| Some((row, Version::from_name(row.1)?)));
        let (&(name, _, temps, constants, slots, texture_slots, loops), version) =
            row.ok_or_else(|| errors::unknown_profile(name))?;
        let swizzles = matches!(name, "ps_2_0" | "ps_2_b" | "ps_4_0_level_9_1").then_some(FEW_SWIZZLES);
        let has_derivatives = version.is(PS) && swizzles.is_none();
        let has_dynamic_flow = loops > 1;
        Ok(Self {
            name,
            version,
            temps,
            constants,
            slots,
            texture_slots,
            swizzles,
            has_derivatives,
            loops,
            has_dynamic_flow,
        })
    }

    /// Whether it is a vertex profile of Shader Model 2 for hardware.
    pub(super) fn is_vs_2(&self) -> bool {
        !self.is_pixel() && self.slots == 256
    }

    pub(super) fn is_vs_1(&self) -> bool {
        self.version.major() == 1
    }

    /// Whether chains of texture reads must be short, as they must where swizzles are few.
    pub(super) fn limits_dependent_reads(&self) -> bool {
        self.swizzles.is_some()
    }

    pub(super) fn reads_texture(&self, opcode: Opcode) -> bool {
        opcode.slots(self.version).texture > 0
    }

    /// Whether an instruction counts as a texture read towards the limits, as `texkill` does.
    pub(super) fn uses_texture_unit(&self, opcode: Opcode) -> bool {
        self.reads_texture(opcode) || opcode == Opcode::TexKill
    }

    pub(super) fn is_level_9(&self) -> bool {
        self.name.contains("level")
    }

    pub(super) fn is_pixel(&self) -> bool {
        self.version.is(PS)
    }

    pub(super) fn is_model_3(&self) -> bool {
        self.version.is(VS_3 | PS_3)
    }

    /// Refuses a shader that needs more of something than the limit.
    pub(super) fn check(&self, what: &str, needed: u32, limit: u32) -> Result<()> {
        if needed > limit { Err(errors::past_limit(self.name, what, needed, limit)) } else { Ok(()) }
    }
}
