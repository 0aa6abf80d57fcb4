//! The source and target types of `vkd3d-compiler`, and which leads to which.

use std::fmt::Write;

use clap::ValueEnum;
use dxshade::Target;
use dxshade::container::{Container, Tag};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Source {
    /// Bytecode of Shader Model 4 to 5.1
    DxbcTpf,
    /// Source code
    Hlsl,
    /// Bytecode of Shader Model 1 to 3
    D3dbc,
    /// Bytecode of Shader Model 6
    DxbcDxil,
    /// An effect without a container
    Fx,
    /// An effect in a container
    DxbcFx,
    /// A texture shader of D3DX
    Tx,
    /// Found from its content
    #[value(name = "none", hide = true)]
    Detected,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Product {
    /// SPIR-V
    SpirvBinary,
    /// SPIR-V as text
    SpirvText,
    /// A listing of the bytecode
    D3dAsm,
    /// Bytecode of Shader Model 1 to 3
    D3dbc,
    /// Bytecode of Shader Model 4 to 5.1
    DxbcTpf,
    /// An effect without a container
    Fx,
    /// GLSL
    Glsl,
    /// The Metal Shading Language
    Msl,
}

impl Source {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let has = |tag| Container::parse(bytes).is_ok_and(|container| container.find(tag).is_some());
        match bytes {
            [b'D', b'X', b'B', b'C', ..] if has(Tag::DXIL) => Self::DxbcDxil,
            [b'D', b'X', b'B', b'C', ..] if has(Tag::FX10) => Self::DxbcFx,
            [b'D', b'X', b'B', b'C', ..] => Self::DxbcTpf,
            // The others start with a version token, whose upper half names their kind.
            [_, _, 0xfe | 0xff, 0xff, ..] => Self::D3dbc,
            [_, _, 0xff, 0xfe, ..] => Self::Fx,
            [0, 1, b'X', b'T', ..] => Self::Tx,
            _ => Self::Hlsl,
        }
    }

    /// The first is the default.
    pub(super) fn products(self) -> &'static [Product] {
        use Product::*;
        match self {
            Self::Hlsl => &[DxbcTpf, D3dbc, Fx, SpirvBinary, SpirvText, D3dAsm, Glsl, Msl],
            Self::DxbcTpf | Self::D3dbc | Self::DxbcDxil | Self::Detected => {
                &[SpirvBinary, SpirvText, D3dAsm, Glsl, Msl]
            }
            Self::Fx | Self::DxbcFx | Self::Tx => &[D3dAsm],
        }
    }
}

impl Product {
    /// A listing is made from bytecode.
    pub(super) fn target(self) -> Target {
        match self {
            Self::SpirvBinary => Target::Spirv,
            Self::SpirvText => Target::SpirvText,
            Self::Glsl => Target::Glsl,
            Self::Msl => Target::Msl,
            Self::D3dAsm | Self::D3dbc | Self::DxbcTpf | Self::Fx => Target::Bytecode,
        }
    }
}

/// As the command line spells it.
pub(super) fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().unwrap_or_default().get_name().into()
}

pub(super) fn table(title: &str, values: &[impl ValueEnum]) -> String {
    let mut text = format!("{title}:\n");
    for value in values.iter().filter_map(ValueEnum::to_possible_value).filter(|value| !value.is_hide_set()) {
        let _ = writeln!(text, "  {:12}  {}", value.get_name(), value.get_help().unwrap_or_default());
    }
    text
}
