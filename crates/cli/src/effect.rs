//! What `reflect` and `container` do with an effect, whose parts are its shaders.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use dxshade::effect::{Effect, ReadOptions};

use crate::output::{self, Content};
use crate::products::Products;

/// The effect, if that is what the bytes are.
pub(crate) fn read(bytes: &[u8], ignore_checksum: bool) -> Result<Option<Effect>> {
    if !dxshade::effect::is_effect(bytes) {
        return Ok(None);
    }
    let mut options = ReadOptions::default();
    options.ignore_checksum = ignore_checksum;
    Ok(Some(dxshade::effect::read(bytes, &options)?))
}

pub(crate) fn list(effect: &Effect) -> Result<String> {
    let mut text = format!("effect: {}\n  #      size  shader\n", effect.version);
    for (index, (name, shader)) in effect.shaders().into_iter().enumerate() {
        writeln!(text, "{index:3}{:10}  {}", shader.code.len(), name.escape_debug())?;
    }
    Ok(text)
}

pub(crate) fn shader(effect: &Effect, index: usize) -> Result<Vec<u8>> {
    let shaders = effect.shaders();
    let (_, shader) = shaders.get(index).with_context(|| format!("it has no shader {index}"))?;
    Ok(shader.code.clone())
}

/// Writes each shader to a file of its own, named by its number and its place in the effect.
pub(crate) fn write_shaders(effect: &Effect, input: &Path, folder: &Path) -> Result<()> {
    const LONGEST_NAME: usize = 200;
    let mut products = Products::default();
    products.depend_on(input);
    let extension = if effect.version == dxshade::effect::Version::Fx2_0 { "cso" } else { "dxbc" };
    for (index, (name, shader)) in effect.shaders().into_iter().enumerate() {
        // The name comes from the file, and must not lead out of the folder.
        let words: Vec<_> = name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').collect();
        let name = format!("{index}-{:.LONGEST_NAME$}.{extension}", words.join("-").trim_matches('-'));
        products.add(folder.join(name), &shader.code[..], Content::Binary);
    }
    output::create_folder(folder)?;
    products.write()
}
