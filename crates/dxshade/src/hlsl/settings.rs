//! From the public [`Hlsl`] options to what the front end is told, and to what bytecode records of them.

use dxshade_hlsl::{Profile, Settings};
use dxshade_ir::Hint;

use super::{FlowControl, Hlsl};
use crate::{Model, Result};

dxshade_base::errors! {
    Invalid 6200 unknown_profile(name: &str)
        "there is no profile `{name}` in Shader Models 1 to 5.1: name one such as ps_5_0";
    Unsupported 6201 unsupported_profile(name: &str) "profile `{name}` is not supported";
}

/// The profile that FXC compiles for when it is asked for one that it no longer has.
pub(crate) fn upgraded_profile(name: &str, options: &Hlsl) -> Option<&'static str> {
    match name {
        "vs_1_0" => Some("vs_1_1"),
        _ if options.backwards_compatible && name.starts_with("ps_1_") => Some("ps_2_0"),
        _ => None,
    }
}

pub(crate) fn profile(name: &str) -> Result<Profile> {
    if name.starts_with("ps_1_") {
        return Err(dxshade_hlsl::obsolete_profile(name));
    }
    let is_of_another_kind = ["lib_4_", "lib_5_", "tx_1_0"].iter().any(|start| name.starts_with(start));
    match Profile::from_name(name) {
        Some(profile) => Ok(profile),
        None if is_of_another_kind => Err(unsupported_profile(name)),
        None => Err(unknown_profile(name)),
    }
}

pub(crate) fn for_front_end(options: &Hlsl, profile: Profile) -> Settings {
    Settings {
        profile,
        row_major: options.row_major,
        // FXC ignores it from Shader Model 5.1 on.
        backwards_compatible: options.backwards_compatible && profile.model < Model::new(5, 1),
        writable_uniforms: options.writable_uniforms,
        strict: options.strict,
        ieee_strict: options.ieee_strict,
        flow: match options.flow_control {
            FlowControl::Automatic => Hint::None,
            FlowControl::Avoid => Hint::Flatten,
            FlowControl::Prefer => Hint::Keep,
        },
        keep_loops: options.flow_control == FlowControl::Prefer || options.skip_optimization,
        unbounded_tables: options.unbounded_tables,
        root_signature_version: options.root_signature_version,
    }
}

/// The `D3DCOMPILE_` bits that bytecode records.
pub(super) fn recorded_flags(options: &Hlsl) -> u32 {
    let bits = [
        (options.skip_optimization, 0x4),
        (options.row_major, 0x8),
        (options.flow_control == FlowControl::Avoid, 0x200),
        (options.flow_control == FlowControl::Prefer, 0x400),
        (options.strict, 0x800),
        (options.backwards_compatible, 0x1000),
        (options.ieee_strict, 0x2000),
        (options.warnings_are_errors, 0x4_0000),
        (options.unbounded_tables, 0x10_0000),
    ];
    bits.into_iter().filter_map(|(is_set, bit)| is_set.then_some(bit)).sum()
}
