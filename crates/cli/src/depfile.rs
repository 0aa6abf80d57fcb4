//! Dependencies, in the part of Make's syntax that Ninja and CMake read too.

use std::path::Path;

use anyhow::{Result, ensure};

/// Each input also gets an empty rule, so that Make goes on when one has been deleted.
pub(crate) fn rules<'a>(target: &Path, inputs: impl Iterator<Item = &'a Path>) -> Result<Vec<u8>> {
    let mut rule = [escape(target)?, b":".into()].concat();
    let mut empty_rules = Vec::new();
    for input in inputs {
        let name = escape(input)?;
        rule.extend([b" \\\n  ", &name[..]].concat());
        empty_rules.extend([b"\n", &name[..], b":\n"].concat());
    }
    Ok([rule, b"\n".into(), empty_rules].concat())
}

fn escape(path: &Path) -> Result<Vec<u8>> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut name = Vec::new();
    for (index, &byte) in bytes.iter().enumerate() {
        let is_drive = cfg!(windows) && (index, byte) == (1, b':');
        match byte {
            b'\\' if cfg!(windows) => name.push(b'/'),
            b' ' | b'#' | b':' if !is_drive => name.extend([b'\\', byte]),
            b'$' => name.extend(b"$$"),
            _ => {
                // Make and Ninja have no spelling in common for these, and Make would run what follows `;`.
                let is_plain = !byte.is_ascii_control() && !b"\\;=|".contains(&byte);
                ensure!(is_plain, "a depfile cannot name {path:?}, because of the {:?} in it", byte as char);
                name.push(byte);
            }
        }
    }
    Ok(name)
}
