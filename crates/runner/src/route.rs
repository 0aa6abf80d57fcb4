//! The ways from a test's source to something that runs.

use std::ops::RangeInclusive;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use dxshade::Model;

/// What is done with a section of HLSL. Sections of bytecode or assembly are translated on every route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hlsl {
    /// Translate the bytecode that Microsoft's compiler made of it.
    Reference,
    /// Compile it to bytecode, then translate that.
    ThroughBytecode,
    /// Compile it straight to the target.
    Straight,
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub name: &'static str,
    pub models: RangeInclusive<Model>,
    pub hlsl: Hlsl,
}

const SM1: RangeInclusive<Model> = Model::new(2, 0)..=Model::new(3, 0);
const SM4: RangeInclusive<Model> = Model::new(4, 0)..=Model::new(5, 1);
const SM6: RangeInclusive<Model> = Model::new(6, 0)..=Model::new(6, 6);

pub(crate) const ROUTES: &[Route] = &[
    Route { name: "sm1", models: SM1, hlsl: Hlsl::Reference },
    Route { name: "sm4", models: SM4, hlsl: Hlsl::Reference },
    Route { name: "dxil", models: SM6, hlsl: Hlsl::Reference },
    Route { name: "hlsl", models: SM4, hlsl: Hlsl::Straight },
    Route { name: "hlsl-sm4", models: SM4, hlsl: Hlsl::ThroughBytecode },
    Route { name: "hlsl-sm1", models: SM1, hlsl: Hlsl::ThroughBytecode },
];

impl ValueEnum for Route {
    fn value_variants<'a>() -> &'a [Self] {
        ROUTES
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name.into())
    }
}
