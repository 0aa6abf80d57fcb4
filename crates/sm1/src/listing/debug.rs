//! What a listing shows of the `DBUG` block that FXC adds for `/Zi`: each instruction's place in the source, and the
//! variables that it writes.

use std::fmt::{self, Write};

use dxshade_base::{Order, Reader, Result};

use super::header::OneLine;
use crate::decode::Comment;

/// FXC names the line again when the source has moved by more lines than this.
const LONGEST_STEP: u16 = 2;

/// Records may share what they point at, so without these a small block could spell out to a huge listing.
const LONGEST_NAME: usize = 1024;
const MOST_STORES: usize = 1 << 16;

/// The header's counts and offsets follow its size and two words that a listing does not need.
const TABLES_OFFSET: u32 = 12;
/// In a lane that holds no part of the variable.
const NO_SCALAR: u16 = u16::MAX;

#[derive(Default)]
pub(super) struct DebugInfo<'a> {
    files: Vec<&'a [u8]>,
    /// One for each instruction.
    places: Vec<SourceLine>,
    /// Ordered by instruction.
    stores: Vec<Store<'a>>,
    last_place: Option<SourceLine>,
}

#[derive(Clone, Copy)]
struct SourceLine {
    file: u16,
    line: u16,
}

/// An instruction writes part of a variable.
struct Store<'a> {
    instruction: u32,
    /// The function whose parameter the variable is: empty for any other variable, `None` for the entry point.
    scope: Option<&'a [u8]>,
    name: &'a [u8],
    /// Which of the variable's scalars is in each lane, if any is.
    scalars: [u16; 4],
}

impl<'a> DebugInfo<'a> {
    pub(super) fn read(block: Comment<'a>) -> Result<Self> {
        let block = Reader::new(block.bytes, block.origin, "the debug information");
        let (mut header, mut info) = (block.at(TABLES_OFFSET)?, Self::default());

        let (count, mut files) = table(&mut header)?;
        info.files = (0..count).map(|_| string(&mut files)).collect::<Result<_>>()?;
        let (count, mut places) = table(&mut header)?;
        for _ in 0..count {
            info.places.push(SourceLine { line: places.u16()?, file: places.u16()? });
            let _offset = places.u32()?;
        }
        let (count, mut variables) = table(&mut header)?;
        let entry_point = header.u32()?;
        for _ in 0..count {
            info.read_variable(&mut variables, entry_point)?;
        }
        info.stores.order_by_key(|store| store.instruction);
        Ok(info)
    }

    /// `entry_point` is the offset of that function's name.
    fn read_variable(&mut self, record: &mut Reader<'a>, entry_point: u32) -> Result<()> {
        let scope = match record.u32()? {
            0 => Some(&[][..]),
            function => Some(string_at(record, function)?).filter(|_| function != entry_point),
        };
        let name = string(record)?;
        let _type = record.u32()?;
        let (count, mut stores) = table(record)?;
        for _ in (0..count).take(MOST_STORES - self.stores.len()) {
            let instruction = stores.u32()?;
            let scalars = [stores.u16()?, stores.u16()?, stores.u16()?, stores.u16()?];
            self.stores.push(Store { instruction, scope, name, scalars });
        }
        Ok(())
    }

    /// Writes the `#line` that goes before an instruction, if one does.
    pub(super) fn write_place(&mut self, out: &mut String, instruction: usize) -> fmt::Result {
        let Some(&place @ SourceLine { file, line }) = self.places.get(instruction) else { return Ok(()) };
        let Some(name) = self.files.get(usize::from(file)) else { return Ok(()) };
        match self.last_place.replace(place).filter(|last| last.file == file) {
            Some(last) if line.abs_diff(last.line) <= LONGEST_STEP => Ok(()),
            Some(_) => writeln!(out, "\n#line {line}"),
            None => writeln!(out, "\n#line {line} \"{}\"", OneLine(name)),
        }
    }

    /// Writes the comment that follows an instruction, if one does.
    pub(super) fn write_stores(&self, out: &mut String, instruction: usize) -> fmt::Result {
        let first = self.stores.partition_point(|store| (store.instruction as usize) < instruction);
        let stores = self.stores[first..].iter().take_while(|store| store.instruction as usize == instruction);
        for (position, store) in stores.enumerate() {
            out.push_str(if position == 0 { "  // " } else { "; " });
            if let Some(scope) = store.scope {
                write!(out, "{}::", OneLine(scope))?;
            }
            let scalars: Vec<_> =
                store.scalars.iter().filter(|&&scalar| scalar != NO_SCALAR).map(u16::to_string).collect();
            write!(out, "{}<{}>", OneLine(store.name), scalars.join(","))?;
        }
        Ok(())
    }
}

/// Takes a count and an offset, and gives the count and a reader at that offset.
fn table<'a>(record: &mut Reader<'a>) -> Result<(u32, Reader<'a>)> {
    let (count, offset) = (record.u32()?, record.u32()?);
    Ok((count, record.at(offset)?))
}

/// Takes an offset, and gives the name there.
fn string<'a>(record: &mut Reader<'a>) -> Result<&'a [u8]> {
    let offset = record.u32()?;
    string_at(record, offset)
}

fn string_at<'a>(block: &Reader<'a>, offset: u32) -> Result<&'a [u8]> {
    block.at(offset)?.c_string().map(|name| &name[..name.len().min(LONGEST_NAME)])
}
