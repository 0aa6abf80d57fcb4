use dxshade_container::Tag;

use crate::{disassemble, for_each_shader, same_text};

#[test]
fn listings_are_those_of_fxc() {
    for_each_shader(|shader| {
        let expected = shader.fxc_listing();
        let found = disassemble(&shader.bytes, false)?;
        if shader.container().find(Tag::SDBG).is_some() {
            // We do not weave debug information into the code, so only the header can be the same.
            let header = |text: &str| text.lines().take_while(|line| line.starts_with("//")).collect::<String>();
            return same_text(&header(&expected), &header(&found));
        }
        same_text(&expected, &found)
    });
}
