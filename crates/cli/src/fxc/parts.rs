//! The switches that add, take and remove parts of a container.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use dxshade::container::{Container, Part, Tag};
use dxshade::options::DESCRIPTOR_HEAP;
use dxshade::reflection::Resource;
use dxshade::root_signature::RootSignature;

use super::Switches;
use crate::input;
use crate::output::Content;
use crate::products::Products;

/// The bytecode as the switches leave it.
pub(super) fn edit(code: Vec<u8>, switches: &Switches, products: &mut Products) -> Result<Vec<u8>> {
    let Switches { setprivate, getprivate, setrootsignature, verifyrootsignature, .. } = switches;
    let stripped = stripped_parts(switches);
    let needs_container = switches.extractrootsignature
        || [setprivate, getprivate, setrootsignature, verifyrootsignature].into_iter().any(Option::is_some);
    if !code.starts_with(b"DXBC") {
        ensure!(!needs_container, "only Shader Model 4 and later have private data and root signatures");
        return Ok(code);
    }
    let mut container = Container::parse(&code)?;
    container.verify_checksum()?;
    if !needs_container && stripped.is_empty() {
        return Ok(code);
    }

    if let Some(path) = verifyrootsignature {
        root_signature_for(&code, path)?;
    }
    let signature = setrootsignature.as_deref().map(|path| root_signature_for(&code, path)).transpose()?;
    let private = setprivate.as_deref().map(input::read).transpose()?;
    if let Some(path) = getprivate {
        products.add(path, container.find(Tag::PRIV).context("the shader has no private data")?.data, Content::Binary);
    }
    if switches.extractrootsignature {
        let chunk = container.find(Tag::RTS0).context("the shader has no root signature")?;
        return Ok(dxshade::container::build(&[(Tag::RTS0, chunk.data)]));
    }
    for part in stripped {
        container.strip(part);
    }
    if let Some(data) = &signature {
        container.insert(Tag::RTS0, data);
    }
    if let Some(data) = &private {
        container.insert(Tag::PRIV, data);
    }
    Ok(container.to_bytes())
}

fn stripped_parts(switches: &Switches) -> Vec<Part> {
    let parts = [
        (switches.strip_reflection, Part::Reflection),
        (switches.strip_debug, Part::Debug),
        (switches.strip_private, Part::Private),
        (switches.strip_root_signature, Part::RootSignature),
    ];
    parts.into_iter().filter_map(|(is_asked, part)| is_asked.then_some(part)).collect()
}

/// The chunk of the root signature in a file, if it binds all that the shader declares.
fn root_signature_for(code: &[u8], path: &Path) -> Result<Vec<u8>> {
    let shader = dxshade::reflect(code, &Default::default())?;
    input::with(path, |bytes| {
        let signature = RootSignature::from_bytes(bytes)?;
        signature.validate()?;
        for &Resource { class, space, register, count, .. } in &shader.resources {
            if space != DESCRIPTOR_HEAP && !signature.binds(shader.stage, class, space, register, count) {
                bail!("the root signature does not give the shader {class}{register} of space {space}");
            }
        }
        Ok(signature.to_chunk()?)
    })
}
