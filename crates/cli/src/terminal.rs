//! What output that people read needs.

use std::io::{self, IsTerminal};

/// Whether standard output is a terminal, whose user has nothing against colour.
pub(crate) fn wants_colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Bytes as the last column of a hexadecimal dump shows them.
pub(crate) fn printable(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| if byte.is_ascii_graphic() || byte == b' ' { byte as char } else { '.' }).collect()
}
