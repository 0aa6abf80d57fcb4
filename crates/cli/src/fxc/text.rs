//! Bytecode as the text of `/Fh` and `/Fx`.

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::output;

/// `g_main`, or before Shader Model 4 such as `g_ps20_main`.
pub(super) fn default_variable(code: &[u8], entry: &str) -> String {
    match *code {
        [minor, major, kind @ (0xfe | 0xff), 0xff, ..] => {
            format!("g_{}{major}{minor:x}_{entry}", if kind == 0xfe { "vs" } else { "ps" })
        }
        _ => format!("g_{entry}"),
    }
}

pub(super) fn header(code: &[u8], listing: &str, variable: &str) -> Result<String> {
    let is_name = |name: &str| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    ensure!(variable.split("::").all(is_name), "`{variable}` is no name for the header's array: give one with /Vn");
    let mut text = String::from("#if 0\n");
    for line in listing.split_terminator(['\n', '\r']) {
        // A listing holds the source's strings. Even in `#if 0`, C sees directives, comments and quotes.
        let is_risky = line.contains(['#', '"', '\'', '?', '%']) || line.contains("/*");
        text.extend([if is_risky && !line.starts_with("//") { "// " } else { "" }, line, "\n"]);
    }
    let rows: Vec<String> =
        code.chunks(6).map(|row| row.iter().map(|byte| format!("{byte:3}")).collect::<Vec<_>>().join(", ")).collect();
    write!(text, "#endif\n\nconst BYTE {variable}[] =\n{{\n    {}\n}};\n", rows.join(", \n    "))?;
    Ok(text)
}

/// Comments with four words to a line, and their characters.
pub(super) fn hex_dump(code: &[u8]) -> String {
    let line = |(number, row): (usize, &[u8])| {
        let word = |bytes: &[u8]| bytes.iter().rev().map(|byte| format!("{byte:02x}")).collect::<String>();
        let words = row.chunks(4).map(word).collect::<Vec<_>>().join("  ");
        format!("// {:04x}:  {words:38}  {}\n", 16 * number, output::characters(row))
    };
    code.chunks(16).enumerate().map(line).collect()
}
