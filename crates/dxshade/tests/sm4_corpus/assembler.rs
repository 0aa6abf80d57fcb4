use dxshade::assemble;
use dxshade_container::signature::Kind;
use dxshade_container::{Checksum, Container, Tag};

use crate::{disassemble, for_each_shader, same_text};

#[test]
fn exact_listings_give_back_every_chunk() {
    let mut signatures_in_bytes = 0;
    for_each_shader(|shader| {
        let text = disassemble(&shader.bytes, true)?;
        let bytes = assemble(&text)?;
        let original = shader.container();
        let rebuilt = Container::parse(&bytes)?;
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
        let bytes = assemble(&shader.fxc_listing())?;
        let code_tag = |container: Container<'_>| container.code().map(|chunk| chunk.tag);
        if shader.container().find(Tag::RDEF).is_some()
            && code_tag(shader.container()) != code_tag(Container::parse(&bytes)?)
        {
            return Err("the code chunk has another tag".into());
        }
        // FXC prints some integers as the float zero, which then is what they assemble to.
        let listing = |bytes| disassemble(bytes, false).map(|text| text.replace("0.000000", "0"));
        same_text(&listing(&shader.bytes)?, &listing(&bytes)?)
    });
}

#[test]
fn an_error_in_level_9_code_names_its_line_of_the_whole_text() {
    let error = assemble("//\n// Level9 shader bytecode:\n//\n  vs_2_0\n  jump r0\nvs_4_0").unwrap_err();
    assert!(error.to_string().ends_with("(at line 5, column 3)"), "{error}");
}
