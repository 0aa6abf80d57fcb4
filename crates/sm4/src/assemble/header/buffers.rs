//! The definitions of constant buffers, which read like HLSL with each variable's place in a remark.

use std::sync::Arc;

use dxshade_base::Result;
use dxshade_base::limits::TYPE_NESTING;
use dxshade_base::variables::{BaseType, BufferKind, ConstantBuffer, Member, Slots, Type, TypeClass, Variable};

use super::MAX_ROWS;
use crate::assemble::errors;
use crate::assemble::scanner::Scanner;

/// Reads buffers for as long as they come.
pub(super) fn read(text: &mut Scanner<'_>) -> Result<Vec<ConstantBuffer>> {
    let mut buffers = Vec::new();
    loop {
        let mut ahead = *text;
        let Some(mut title) = ahead.filled_comment() else { return Ok(buffers) };
        let Some(&kind) = BufferKind::ALL.iter().find(|kind| title.accept(kind.name())) else { return Ok(buffers) };
        *text = ahead;
        let variables = variables(text)?;
        let end = variables.iter().map(|variable| variable.offset.saturating_add(variable.size)).max().unwrap_or(0);
        let unit = if kind == BufferKind::ResourceElement { 1 } else { 16 };
        let size = end.checked_next_multiple_of(unit).unwrap_or(end);
        let name = title.rest().trim().to_owned();
        buffers.push(ConstantBuffer { name, kind, size, variables, ..Default::default() });
    }
}

/// Reads to the brace that closes the buffer.
fn variables(text: &mut Scanner<'_>) -> Result<Vec<Variable>> {
    let mut variables = Variables::default();
    loop {
        let mut line = text.filled_comment().ok_or_else(|| text.expected("the `// }` that closes the buffer"))?;
        if variables.open.is_empty() && line.rest().trim() == "}" {
            return Ok(variables.complete);
        }
        variables.line(&mut line).map_err(|error| line.locate(error))?;
    }
}

#[derive(Default)]
struct Variables {
    complete: Vec<Variable>,
    /// The structures whose closing brace is yet to come. Their members' offsets still count from the buffer's start.
    open: Vec<Type>,
}

impl Variables {
    fn line(&mut self, line: &mut Scanner<'_>) -> Result<()> {
        let first_word = line.rest().split_whitespace().next().unwrap_or_default();
        let is_default = first_word == "=" || first_word.starts_with("0x");
        match (first_word, self.complete.last_mut()) {
            ("{", _) => {}
            ("struct", _) if self.open.len() + 1 == TYPE_NESTING => {
                return Err(errors::too_many("structures inside each other", TYPE_NESTING - 1));
            }
            ("struct", _) => {
                line.require("struct")?;
                let name = Some(line.rest().trim().to_owned()).filter(|name| !name.is_empty());
                self.open.push(Type { name, class: TypeClass::Struct, rows: 1, ..Type::default() });
            }
            (_, Some(variable)) if is_default => {
                line.accept("=");
                while line.peek().is_some() {
                    variable.default.get_or_insert_default().push(line.number()?);
                }
            }
            (_, Some(variable)) if first_word.ends_with(':') => {
                variable.textures = line.slots("Texture", "t")?;
                variable.samplers = line.slots("Sampler", "s")?;
                line.end_of_line()?;
            }
            _ => {
                let ty = if line.accept("}") {
                    self.open.pop().ok_or_else(|| line.expected("nothing more"))?
                } else {
                    line.plain_type()?
                };
                self.declarator(line, ty)?;
            }
        }
        Ok(())
    }

    /// `name[2]; // Offset: 0`, and for a variable its size and use.
    fn declarator(&mut self, line: &mut Scanner<'_>, mut ty: Type) -> Result<()> {
        let (name, elements) = super::split_array(line.token("a name", |byte| byte != b';')?.trim());
        line.require(";")?;
        line.require("//")?;
        let name = name.to_owned();
        let offset = line.measure("Offset:")?.unwrap_or(u32::MAX);
        ty.elements = elements.unwrap_or(0);
        close_structure(&mut ty, offset);
        let interface_pointer = ty.class == TypeClass::InterfacePointer;
        let ty = Arc::new(ty);
        match self.open.last_mut() {
            Some(parent) if parent.members.len() == MAX_ROWS => return Err(errors::too_many("members", MAX_ROWS)),
            Some(parent) => parent.members.push(Member::new(name, ty, offset)),
            None => {
                let size = line.measure("Size:")?.unwrap_or(0);
                let used = !line.accept("[unused]");
                let variable = Variable { name, ty, offset, size, used, interface_pointer, ..Variable::default() };
                self.complete.push(variable);
            }
        }
        line.end_of_line()
    }
}

/// Makes the offsets of any members count from the structure's own, and gives it a column for each of their scalars.
fn close_structure(ty: &mut Type, offset: u32) {
    for member in &mut ty.members {
        member.offset = member.offset.wrapping_sub(offset);
        let scalars = u32::from(member.ty.rows) * u32::from(member.ty.columns);
        ty.columns = ty.columns.wrapping_add(scalars.wrapping_mul(member.ty.elements.max(1)) as u16);
    }
}

impl Scanner<'_> {
    /// `Offset: 4`, or `Offset: N/A` for an unused interface pointer.
    fn measure(&mut self, prefix: &str) -> Result<Option<u32>> {
        self.require(prefix)?;
        if self.accept("N/A") { Ok(None) } else { self.number().map(Some) }
    }

    /// Like `comment`, but passes empty ones.
    fn filled_comment(&mut self) -> Option<Self> {
        std::iter::from_fn(|| self.comment()).find(|line| !line.rest().trim().is_empty())
    }

    /// `Texture: t1` or `Textures: t1-t3`, if the line goes on so.
    fn slots(&mut self, title: &str, prefix: &str) -> Result<Option<Slots>> {
        if !self.accept(title) {
            return Ok(None);
        }
        self.accept_adjacent("s");
        self.require(":")?;
        let first: u32 = self.numbered(prefix)?;
        let last = if self.accept("-") { self.numbered(prefix)? } else { first };
        self.accept(",");
        Ok(Some(Slots { first, count: last.wrapping_sub(first).wrapping_add(1) }))
    }

    /// Any type but a structure.
    fn plain_type(&mut self) -> Result<Type> {
        if self.accept("interface ") {
            let ty = Type::numeric(TypeClass::InterfacePointer, BaseType::InterfacePointer, 1, 4);
            return Ok(Type { name: Some(self.field("an interface")?.to_owned()), ..ty });
        }
        let matrix = if self.accept("row_major ") { TypeClass::RowMajorMatrix } else { TypeClass::ColumnMajorMatrix };
        self.named("type", |word| numeric_type(word, matrix))
    }
}

/// `float`, `float3`, or `float3x4` in the class `matrix`.
fn numeric_type(word: &str, matrix: TypeClass) -> Option<Type> {
    let candidates = BaseType::ALL.iter().copied().filter(|base| word.starts_with(base.name()));
    let base = candidates.max_by_key(|base| base.name().len())?;
    let size = |digit: u8| u16::from(digit - b'0');
    let ty = match word.as_bytes()[base.name().len()..] {
        [] => Type::numeric(TypeClass::Scalar, base, 1, 1),
        [columns @ b'1'..=b'4'] => Type::numeric(TypeClass::Vector, base, 1, size(columns)),
        [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => Type::numeric(matrix, base, size(rows), size(columns)),
        _ => return None,
    };
    // FXC stores that name for it.
    let name = if word == "uint" { "dword" } else { word };
    Some(Type { name: Some(name.to_owned()), ..ty })
}
