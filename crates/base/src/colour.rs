//! Colour for listings on a terminal. Every Direct3D assembly language has the same look, so one pass over the
//! finished text serves them all, and no listing needs to know of colour.

use std::fmt::Write;

// ANSI's numbers for green, bold cyan and magenta.
const COMMENT: &str = "32";
const MNEMONIC: &str = "1;36";
const LITERAL: &str = "35";

/// `listing` with escape sequences around its comments, mnemonics and literal numbers.
pub fn paint(listing: &str) -> String {
    let mut out = String::with_capacity(2 * listing.len());
    for line in listing.split_inclusive('\n') {
        let text = line.trim_end();
        let (code, comment) = text.split_at(text.find("//").unwrap_or(text.len()));
        paint_code(&mut out, code);
        push_in(&mut out, COMMENT, comment);
        out.push_str(&line[text.len()..]);
    }
    out
}

fn paint_code(out: &mut String, mut code: &str) {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_.#".contains(c);
    let mut has_mnemonic = false;
    while let Some(start) = code.find(is_word) {
        let (gap, rest) = code.split_at(start);
        let (word, rest) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
        out.push_str(gap);
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            push_in(out, LITERAL, word);
        } else if has_mnemonic || rest.starts_with(')') {
            // What precedes a mnemonic in parentheses is its predicate.
            out.push_str(word);
        } else {
            push_in(out, MNEMONIC, word);
            has_mnemonic = true;
        }
        code = rest;
    }
    out.push_str(code);
}

fn push_in(out: &mut String, colour: &str, text: &str) {
    if !text.is_empty() {
        // Writing to a string cannot fail.
        let _ = write!(out, "\x1b[{colour}m{text}\x1b[0m");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_mnemonics_and_literals_are_painted() {
        let painted = paint("// one\n  (p0.x) mov r0.x, l(1.5)  // two\n\n").replace('\x1b', "");
        assert_eq!(painted, "[32m// one[0m\n  (p0.x) [1;36mmov[0m r0.x, l([35m1.5[0m)  [32m// two[0m\n\n");
    }
}
