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
const MOST_WRITES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct DebugInfo<'a> {
    files: Vec<&'a [u8]>,
    /// The file and line of each instruction.
    places: Vec<(u16, u16)>,
    /// By instruction.
    writes: Vec<Store<'a>>,
    last_place: Option<(u16, u16)>,
}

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
        let string = |offset| block.at(offset)?.c_string().map(|name| &name[..name.len().min(LONGEST_NAME)]);
        let table = |header: &mut Reader<'a>| Ok((0..header.u32()?, block.at(header.u32()?)?));
        let (mut header, mut info) = (block.at(12)?, Self::default());

        let (count, mut files) = table(&mut header)?;
        info.files = count.map(|_| string(files.u32()?)).collect::<Result<_>>()?;
        let (count, mut places) = table(&mut header)?;
        for _ in count {
            let line = places.u16()?;
            let file = places.u16()?;
            let _offset = places.u32()?;
            info.places.push((file, line));
        }
        let (count, mut variables) = table(&mut header)?;
        let entry_point = header.u32()?;
        for _ in count {
            let scope = variables.u32()?;
            let name = string(variables.u32()?)?;
            let _type = variables.u32()?;
            let scope = if scope == 0 { Some(&[][..]) } else { Some(string(scope)?).filter(|_| scope != entry_point) };
            let (count, mut writes) = table(&mut variables)?;
            for _ in count.take(MOST_WRITES - info.writes.len()) {
                let instruction = writes.u32()?;
                let scalars = [writes.u16()?, writes.u16()?, writes.u16()?, writes.u16()?];
                info.writes.push(Store { instruction, scope, name, scalars });
            }
        }
        info.writes.order_by_key(|store| store.instruction);
        Ok(info)
    }

    /// Writes the `#line` that goes before an instruction, if one does.
    pub(super) fn write_place(&mut self, out: &mut String, instruction: usize) -> fmt::Result {
        let Some(&(file, line)) = self.places.get(instruction) else { return Ok(()) };
        let Some(name) = self.files.get(usize::from(file)) else { return Ok(()) };
        match self.last_place.replace((file, line)).filter(|last| last.0 == file) {
            Some((_, last)) if line.abs_diff(last) <= LONGEST_STEP => Ok(()),
            Some(_) => writeln!(out, "\n#line {line}"),
            None => writeln!(out, "\n#line {line} \"{}\"", OneLine(name)),
        }
    }

    /// Writes the comment that follows an instruction, if one does.
    pub(super) fn write_stores(&self, out: &mut String, instruction: usize) -> fmt::Result {
        let first = self.writes.partition_point(|store| (store.instruction as usize) < instruction);
        let stores = self.writes[first..].iter().take_while(|store| store.instruction as usize == instruction);
        for (position, store) in stores.enumerate() {
            out.push_str(if position == 0 { "  // " } else { "; " });
            store.scope.map_or(Ok(()), |scope| write!(out, "{}::", OneLine(scope)))?;
            let scalars: Vec<_> =
                store.scalars.iter().filter(|&&scalar| scalar != u16::MAX).map(u16::to_string).collect();
            write!(out, "{}<{}>", OneLine(store.name), scalars.join(","))?;
        }
        Ok(())
    }
}
