//! Target profiles, such as `ps_5_0`.

use std::fmt;

use dxshade_base::d3d::{Model, Stage};

/// The stage and shader model that a source is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    /// The `ps` of `ps_5_0`.
    pub stage: Stage,
    /// The `5_0`.
    pub model: Model,
    /// The `_level_9_1` of `ps_4_0_level_9_1`, the `_a` of `ps_2_a` or the `_sw` of `vs_3_sw`; else empty.
    pub variant: &'static str,
}

/// The branches and loops that a profile has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    None,
    /// Those that uniforms steer.
    Static,
    Dynamic,
}

const ALL_STAGES: &str = "vs ps gs hs ds cs";

/// What follows the stage in a name, the stages that have it, and what it means.
const VERSIONS: [(&str, &str, Model, &str); 14] = [
    ("1_1", "vs", Model::new(1, 1), ""),
    ("2_0", "vs ps", Model::new(2, 0), ""),
    ("2_a", "vs ps", Model::new(2, 1), "_a"),
    ("2_b", "ps", Model::new(2, 1), "_b"),
    ("2_sw", "vs ps", Model::new(2, 1), "_sw"),
    ("3_0", "vs ps", Model::new(3, 0), ""),
    ("3_sw", "vs ps", Model::new(3, 0), "_sw"),
    ("4_0_level_9_0", "vs ps", Model::new(4, 0), "_level_9_0"),
    ("4_0_level_9_1", "vs ps", Model::new(4, 0), "_level_9_1"),
    ("4_0_level_9_3", "vs ps", Model::new(4, 0), "_level_9_3"),
    ("4_0", "vs ps gs cs", Model::new(4, 0), ""),
    ("4_1", "vs ps gs cs", Model::new(4, 1), ""),
    ("5_0", ALL_STAGES, Model::new(5, 0), ""),
    ("5_1", ALL_STAGES, Model::new(5, 1), ""),
];

impl Profile {
    /// The shader profile that FXC knows by this name.
    pub fn from_name(name: &str) -> Option<Self> {
        let (prefix, version) = name.split_once('_')?;
        let stage = Stage::from_name(prefix)?;
        let &(.., model, variant) =
            VERSIONS.iter().find(|(known, stages, ..)| *known == version && stages.contains(prefix))?;
        Some(Self { stage, model, variant })
    }

    /// Whether it is of Shader Model 1 to 3.
    pub fn is_direct3d9(self) -> bool {
        self.model.major < 4
    }

    /// Whether its bytecode also has a copy for Direct3D 9's hardware.
    pub fn is_level_9(self) -> bool {
        self.variant.starts_with("_level_9")
    }

    /// Whether it is of Shader Model 1 to 3, or has such a copy.
    pub(crate) fn has_direct3d9_code(self) -> bool {
        self.is_direct3d9() || self.is_level_9()
    }

    /// Whether a branch is flattened wherever it can be.
    pub(crate) fn lacks_flow(self) -> bool {
        self.model.major < 3 || self.is_level_9()
    }

    pub(crate) fn flow(self) -> Flow {
        match self.variant {
            _ if !self.lacks_flow() => Flow::Dynamic,
            _ if self.stage == Stage::Pixel || self.model.major == 1 => Flow::None,
            "_a" | "_sw" | "_level_9_3" => Flow::Dynamic,
            _ => Flow::Static,
        }
    }

    /// Whether it has register spaces, and arrays of resources that are indexed at run time.
    pub(crate) fn has_ranges(self) -> bool {
        self.at_least(5, 1)
    }

    pub(crate) fn at_least(self, major: u8, minor: u8) -> bool {
        self.model >= Model::new(major, minor)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = VERSIONS.iter().find(|&&(.., model, variant)| (model, variant) == (self.model, self.variant));
        write!(f, "{}_{}", self.stage, row.map_or("?", |&(version, ..)| version))
    }
}
