//! Every file of one compile, laid end to end, so that one number says where a token came from. Lines and columns are
//! worked out only when a message or `__LINE__` asks.

use std::cell::OnceCell;
use std::ops::Range;

/// A run of bytes in [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub length: u32,
}

pub(crate) struct File<'a> {
    pub name: &'a str,
    pub text: &'a [u8],
    /// The position of the first byte.
    pub start: u32,
    line_starts: OnceCell<Vec<u32>>,
    renumberings: Vec<Renumbering<'a>>,
}

impl File<'_> {
    /// The end of its first line, if its lines end in CR alone. To FXC and to the lexer, that is only a blank.
    pub(crate) fn first_of_lone_returns(&self) -> Option<Span> {
        if memchr::memchr(b'\n', self.text).is_some() {
            return None;
        }
        let offset = memchr::memchr(b'\r', self.text.trim_ascii_end())?;
        Some(Span { start: self.start + offset as u32, length: 1 })
    }
}

/// Whether a text starts as UTF-16 does: with a byte order mark, or with two characters of ASCII.
pub fn is_utf16(text: &[u8]) -> bool {
    matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..])
}

/// A `#line` directive: the line after the one that holds `offset` is `line` of `name`.
struct Renumbering<'a> {
    offset: u32,
    line: u32,
    name: &'a str,
}

/// A position as its author sees it.
pub(crate) struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub line_text: &'a [u8],
    /// The bytes of `line_text` that the span covers.
    pub columns: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Sources<'a> {
    files: Vec<File<'a>>,
}

impl<'a> Sources<'a> {
    /// The bytes of all files so far.
    pub(crate) fn size(&self) -> usize {
        self.files.last().map_or(0, |file| file.start as usize + file.text.len() + 1)
    }

    /// Adds a file, less its byte order mark and whatever follows a NUL.
    pub(crate) fn add(&mut self, name: &'a str, text: &'a [u8]) -> &File<'a> {
        let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
        let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
        let start = self.size() as u32;
        self.files.push_mut(File { name, text, start, line_starts: OnceCell::new(), renumberings: Vec::new() })
    }

    fn index_of(&self, position: u32) -> usize {
        self.files.partition_point(|file| file.start <= position) - 1
    }

    pub(crate) fn file_at(&self, position: u32) -> &File<'a> {
        &self.files[self.index_of(position)]
    }

    pub(crate) fn renumber(&mut self, position: u32, line: u32, name: Option<&'a str>) {
        let index = self.index_of(position);
        let file = &mut self.files[index];
        let name = name.unwrap_or(file.renumberings.last().map_or(file.name, |last| last.name));
        file.renumberings.push(Renumbering { offset: position - file.start, line, name });
    }

    pub(crate) fn locate(&self, span: Span) -> Location<'a> {
        let file = self.file_at(span.start);
        let starts = file.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', file.text).map(|end| end as u32 + 1)).collect()
        });
        let line_of = |offset: u32| starts.partition_point(|&start| start <= offset);
        let offset = span.start - file.start;
        let physical = line_of(offset);
        let line_start = starts[physical - 1];
        let line_end = starts.get(physical).map_or(file.text.len(), |&next| next as usize);
        let line_text = file.text[line_start as usize..line_end].trim_ascii_end();
        let column = |offset: u32| ((offset - line_start) as usize).min(line_text.len());

        let earlier = file.renumberings.partition_point(|entry| entry.offset < line_start);
        let (name, line) = file.renumberings[..earlier].last().map_or((file.name, physical as u32), |entry| {
            (entry.name, entry.line.wrapping_add((physical - line_of(entry.offset) - 1) as u32))
        });
        Location { file: name, line, line_text, columns: column(offset)..column(offset + span.length) }
    }
}
