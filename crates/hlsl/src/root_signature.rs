//! Root signatures in HLSL source: as an entry point's attribute, or as a macro that is compiled alone.

use dxshade_container::root_signature::{RootSignature, Version};
use dxshade_ir::Interface;

use crate::Settings;
use crate::diagnostics::{At, Result};
use crate::literal::unescape;
use crate::preprocess::Preprocessed;
use crate::token::Kind;

crate::diagnostics::messages! {
    Invalid X 3501 no_macro(name: &str) "there is no macro `{name}` that spells out a root signature";
    Invalid X 4612 malformed(cause: &str) "in the root signature: {cause}";
    Invalid X 4614 inconsistent(cause: &str) "in the root signature: {cause}";
    Invalid X 4614 not_bound(name: &str) "the root signature does not bind all of `{name}` for this stage";
}

/// From this number on, the container's errors are about a signature that is well formed but breaks a rule.
const FIRST_INCONSISTENCY: u16 = 1206;

fn parse(at: At, text: &str, version: Version) -> Result<RootSignature> {
    let signature =
        RootSignature::from_text(text, version).and_then(|signature| signature.validate().map(|()| signature));
    signature.map_err(|error| match error.code().number() {
        ..FIRST_INCONSISTENCY => malformed(at, error.message()),
        _ => inconsistent(at, error.message()),
    })
}

/// The signature in an attribute's text, which must bind all that the shader uses.
pub(crate) fn for_shader((at, text): (At, &str), settings: &Settings, interface: &Interface) -> Result<RootSignature> {
    let signature = parse(at, text, settings.root_signature_version)?;
    let mut resources = interface.resources.iter();
    match resources.find(|it| !signature.binds(interface.stage, it.class, it.space, it.register, it.count)) {
        Some(unbound) => Err(not_bound(at, interface.name(unbound.name))),
        None => Ok(signature),
    }
}

/// The signature in the strings that end the source, which are what the macro `name` expanded to.
pub(crate) fn at_end(source: &Preprocessed, name: &str, version: Version) -> Result<RootSignature> {
    let tokens = &source.tokens[..source.tokens.len() - 1];
    let first = tokens.iter().rposition(|token| token.kind != Kind::String).map_or(0, |other| other + 1);
    if first == tokens.len() {
        return Err(no_macro(At::NOWHERE, name));
    }
    let mut text = String::new();
    tokens[first..].iter().for_each(|token| unescape(token.text(&source.names), &mut text));
    parse(At::NOWHERE, &text, version)
}
