use dxshade_container::signature::Kind;
use dxshade_container::{Checksum, Container, Tag};
use dxshade_sm4::assemble;

use super::{for_each_shader, same_text};
use crate::{EXACT, PLAIN, Sm1, disassemble};

#[test]
fn exact_listings_give_back_every_chunk() {
    let mut signatures_in_bytes = 0;
    for_each_shader(|shader| {
        let text = disassemble(&shader.bytes, EXACT)?;
        let bytes = assemble(&text, &Sm1)?;
        let (original, rebuilt) = (shader.container(), Container::parse(&bytes)?);
        if original
            .chunks()
            .map(|chunk| (chunk.tag, chunk.data))
            .ne(rebuilt.chunks().map(|chunk| (chunk.tag, chunk.data)))
            || original.checksum() != Checksum::Unsigned && original.checksum() != rebuilt.checksum()
        {
            return Err("the chunks or the form of the checksum differ".into());
        }
        // The round trip would prove nothing if code came back through a directive.
        for tag in text.lines().filter_map(|line| line.strip_prefix(".chunk ")?[..4].parse::<Tag>().ok()) {
            signatures_in_bytes += u32::from(Kind::of(tag).is_some());
            if [Tag::SHEX, Tag::SHDR, Tag::AON9, Tag::XNAS, Tag::XNAP].contains(&tag) {
                return Err(format!("the {tag} chunk does not come from the text").into());
            }
        }
        Ok(())
    });
    // Three files have junk between their signatures' fields.
    assert!(signatures_in_bytes <= 6, "{signatures_in_bytes} signatures do not come from their tables");
}

#[test]
fn listings_of_fxc_assemble_to_shaders_with_the_same_listing() {
    for_each_shader(|shader| {
        let bytes = assemble(&shader.fxc_listing(), &Sm1)?;
        let code_tag = |container: Container<'_>| container.code().map(|chunk| chunk.tag);
        if shader.container().find(Tag::RDEF).is_some()
            && code_tag(shader.container()) != code_tag(Container::parse(&bytes)?)
        {
            return Err("the code chunk has another tag".into());
        }
        // FXC prints some integers as the float zero, which then is what they assemble to.
        let listing = |bytes| disassemble(bytes, PLAIN).map(|text| text.replace("0.000000", "0"));
        same_text(&listing(&shader.bytes)?, &listing(&bytes)?)
    });
}
