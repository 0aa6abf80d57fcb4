//! Bytecode as the text of `/Fh` and `/Fx`.

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::terminal;

/// In the array of a header, as FXC has it.
const BYTES_PER_ROW: usize = 6;

/// `g_main`, or before Shader Model 4 such as `g_ps20_main`.
pub(super) fn default_variable(code: &[u8], entry: &str) -> String {
    // Only the earlier models start with their version token.
    match *code {
        [minor, major, 0xfe, 0xff, ..] => format!("g_vs{major}{minor:x}_{entry}"),
        [minor, major, 0xff, 0xff, ..] => format!("g_ps{major}{minor:x}_{entry}"),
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
        let comment = if is_risky && !line.starts_with("//") { "// " } else { "" };
        writeln!(text, "{comment}{line}")?;
    }
    let numbers: Vec<String> = code.iter().map(|byte| format!("{byte:3}")).collect();
    let rows: Vec<String> = numbers.chunks(BYTES_PER_ROW).map(|row| row.join(", ")).collect();
    write!(text, "#endif\n\nconst BYTE {variable}[] =\n{{\n    {}\n}};\n", rows.join(", \n    "))?;
    Ok(text)
}

/// Comments with four words to a line, and their characters.
pub(super) fn hex_dump(code: &[u8]) -> String {
    let line = |(number, row): (usize, &[u8])| {
        let word = |bytes: &[u8]| bytes.iter().rev().map(|byte| format!("{byte:02x}")).collect::<String>();
        let words = row.chunks(4).map(word).collect::<Vec<_>>().join("  ");
        format!("// {:04x}:  {words:38}  {}\n", 16 * number, terminal::printable(row))
    };
    code.chunks(16).enumerate().map(line).collect()
}
