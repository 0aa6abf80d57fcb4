//! The constant table of a Shader Model 1-3 shader: which variable is in which registers.
//!
//! It is no chunk, but a comment block in the code, tagged `CTAB`. Its records are those of `d3dx9shader.h`, and their
//! offsets count from the end of the tag.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use dxshade_base::variables::{BaseType, Member, Type, TypeClass};
use dxshade_base::{Reader, Result, limits, named_enum};

use crate::fields::{Records, halves, join_halves, known, name_at, table, words};
use crate::{Writer, errors};

pub const TAG: &[u8; 4] = b"CTAB";

const HEADER_SIZE: u32 = 28;
const CONSTANT_SIZE: u32 = 20;
const MEMBER_SIZE: u32 = 8;
const FLOAT_REGISTER_SIZE: u32 = 16;

/// What a table may come to with each shared type, name and default written out. The table itself is under 128 KiB.
const EXPANDED_BYTES: usize = 16 << 20;

named_enum! {
    /// A kind of register of Direct3D 9 (`D3DXREGISTER_SET`), named by the prefix of its registers.
    #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
    #[non_exhaustive]
    pub enum RegisterSet {
        Bool = 0 => "b",
        Int = 1 => "i",
        Float = 2 => "c",
        Sampler = 3 => "s",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ConstantTable {
    pub creator: String,
    /// The shader's version token.
    pub version: u32,
    /// The compiler's `D3DCOMPILE` flags.
    pub flags: u32,
    /// The profile, such as `ps_2_a`.
    pub target: String,
    /// FXC sorts them by name. A variable that is used from two register sets is here twice.
    pub constants: Vec<Constant>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    pub name: String,
    pub set: RegisterSet,
    pub register: u16,
    /// The registers up to the last that the code reads, which may be fewer than the type fills.
    pub count: u16,
    /// A field that `d3dx9shader.h` leaves unexplained. FXC stores `register << 2 | 2` for a variable that the source
    /// placed with `register`, and otherwise 0.
    pub reserved: u16,
    /// The offsets of members are those in float registers, 16 bytes each.
    pub ty: Arc<Type>,
    /// The initial contents of all the registers that the type fills: a word for a boolean one, else four.
    pub default: Option<Vec<u32>>,
}

impl RegisterSet {
    /// How many registers of this set a variable of type `ty` fills.
    #[doc(hidden)]
    pub fn registers(self, ty: &Type) -> u32 {
        let (rows, columns) = (u32::from(ty.rows), u32::from(ty.columns));
        let each = match ty.class {
            TypeClass::Struct => {
                ty.members.iter().fold(0u32, |sum, member| sum.saturating_add(self.registers(&member.ty)))
            }
            TypeClass::Object => 1,
            _ if self == Self::Bool => rows * columns,
            TypeClass::ColumnMajorMatrix => columns,
            _ => rows,
        };
        each.saturating_mul(ty.elements.max(1))
    }

    /// The words in one register.
    pub fn words(self) -> u32 {
        if self == Self::Bool { 1 } else { 4 }
    }
}

/// The name and the registers of each variable, without reading its type. The arguments are as for
/// [`ConstantTable::read`].
pub fn placed_names(bytes: &[u8], origin: usize) -> Result<Vec<(&str, RegisterSet, Range<u32>)>> {
    let block = Reader::new(bytes, origin, "the constant table");
    let [_size, _creator, _version, count, first] = words(&mut block.at(0)?)?;
    table(&block, Records { offset: first, count, size: CONSTANT_SIZE }, |record| {
        let [name, place, size] = words(record)?;
        let [set, register] = halves(place).map(u32::from);
        let [count, _] = halves(size).map(u32::from);
        Ok((name_at(&block, name)?, known("register set", set, RegisterSet::from_number)?, register..register + count))
    })
}

impl ConstantTable {
    /// Reads the bytes after the tag. `origin` is where they start in the whole input.
    pub fn read(bytes: &[u8], origin: usize) -> Result<Self> {
        let block = Reader::new(bytes, origin, "the constant table");
        let [_size, creator, version, count, first, flags, target] = words(&mut block.at(0)?)?;
        let constants = Records { offset: first, count, size: CONSTANT_SIZE };
        let mut reader = TableReader { block, types: HashMap::new(), expanded: 0 };
        Ok(Self {
            creator: reader.string(creator)?,
            version,
            flags,
            target: reader.string(target)?,
            constants: table(&block, constants, |record| reader.constant(record))?,
        })
    }

    /// Roughly what reading it costs, with each shared name, type and default counted at each use.
    pub fn expanded_size(&self) -> usize {
        fn type_size(ty: &Type) -> usize {
            size_of::<Type>() + ty.members.iter().map(|member| member.name.len() + type_size(&member.ty)).sum::<usize>()
        }
        let size = |Constant { name, ty, default, .. }: &Constant| {
            name.len() + type_size(ty) + default.as_ref().map_or(0, |words| 4 * words.len())
        };
        self.constants.iter().map(size).sum()
    }

    /// The bytes after the tag, as FXC lays them out. Types are stored once for each `Arc`: FXC tells equal types
    /// apart that the source spelt differently.
    pub fn write(&self) -> Vec<u8> {
        let (mut writer, mut types) = (Writer::default(), HashMap::new());
        writer.reserve((HEADER_SIZE + CONSTANT_SIZE * self.constants.len() as u32) as usize);
        for (index, constant) in (0..).zip(&self.constants) {
            let record = [
                writer.string(&constant.name),
                join_halves(constant.set as u16, constant.register),
                join_halves(constant.count, constant.reserved),
                write_type(&mut writer, &mut types, &constant.ty),
                constant.default.as_ref().map_or(0, |default| writer.shared_words(default)),
            ];
            writer.patch(HEADER_SIZE + CONSTANT_SIZE * index, &record);
        }
        let target = writer.string(&self.target);
        let creator = writer.string(&self.creator);
        let first = if self.constants.is_empty() { 0 } else { HEADER_SIZE };
        writer.patch(0, &[HEADER_SIZE, creator, self.version, self.constants.len() as u32, first, self.flags, target]);
        writer.align();
        writer.finish()
    }
}

fn write_type(writer: &mut Writer, written: &mut HashMap<*const Type, u32>, ty: &Arc<Type>) -> u32 {
    if let Some(&offset) = written.get(&Arc::as_ptr(ty)) {
        return offset;
    }
    // A base class is the member `$super`, and FXC writes its type before that name.
    if let Some(base) = ty.members.first().filter(|member| member.name == "$super") {
        write_type(writer, written, &base.ty);
    }
    let member = |member: &Member| [writer.string(&member.name), write_type(writer, written, &member.ty)];
    let members: Vec<u32> = ty.members.iter().flat_map(member).collect();
    let members = if members.is_empty() { 0 } else { writer.shared_words(&members) };
    let counts = join_halves(ty.elements.max(1) as u16, ty.members.len() as u16);
    let offset = writer.align();
    writer.words(&[join_halves(ty.class as u16, ty.base as u16), join_halves(ty.rows, ty.columns), counts, members]);
    written.insert(Arc::as_ptr(ty), offset);
    offset
}

struct TableReader<'a> {
    block: Reader<'a>,
    /// By offset.
    types: HashMap<u32, Arc<Type>>,
    /// What has been read so far, with all that is shared counted at each use.
    expanded: usize,
}

impl TableReader<'_> {
    fn constant(&mut self, record: &mut Reader<'_>) -> Result<Constant> {
        let [name, place, size, ty, default] = words(record)?;
        let [set, register] = halves(place);
        let [count, reserved] = halves(size);
        let set = known("register set", set.into(), RegisterSet::from_number)?;
        let ty = self.ty(ty, 0)?;
        let default = (default != 0).then(|| self.default(default, set, &ty)).transpose()?;
        Ok(Constant { name: self.string(name)?, set, register, count, reserved, ty, default })
    }

    fn default(&mut self, offset: u32, set: RegisterSet, ty: &Type) -> Result<Vec<u32>> {
        // Other compilers store only the registers in use, so the table may end before the type does.
        let wanted = set.registers(ty).saturating_mul(set.words()) as usize;
        let stored = self.block.at(offset)?.rest().as_chunks().0.iter().take(wanted);
        self.spend(4 * stored.len())?;
        Ok(stored.map(|&word| u32::from_le_bytes(word)).collect())
    }

    fn ty(&mut self, offset: u32, depth: usize) -> Result<Arc<Type>> {
        if depth > limits::TYPE_NESTING {
            return Err(errors::types_too_deep(limits::TYPE_NESTING));
        }
        self.spend(size_of::<Type>())?;
        let mut record = self.block.at(offset)?;
        let [[class, base], [rows, columns], [elements, member_count]] = words(&mut record)?.map(halves);
        let class = known("type class", class.into(), TypeClass::from_number)?;
        let base = known("base type", base.into(), BaseType::from_number)?;
        let mut next_offset = 0u32;
        let members = Records { offset: record.u32()?, count: member_count.into(), size: MEMBER_SIZE };
        let members = table(&record, members, |member| {
            let [name, ty] = words(member)?;
            let member = Member::new(self.string(name)?, self.ty(ty, depth + 1)?, next_offset);
            let size = RegisterSet::Float.registers(&member.ty).saturating_mul(FLOAT_REGISTER_SIZE);
            next_offset = next_offset.saturating_add(size);
            Ok(member)
        })?;
        let elements = if elements > 1 { elements.into() } else { 0 };
        let ty = Type { elements, members, ..Type::numeric(class, base, rows, columns) };
        Ok(self.types.entry(offset).or_insert_with(|| Arc::new(ty)).clone())
    }

    fn string(&mut self, offset: u32) -> Result<String> {
        let name = name_at(&self.block, offset)?;
        self.spend(name.len()).map(|()| name.to_owned())
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.expanded += bytes;
        if self.expanded > EXPANDED_BYTES { Err(errors::variables_too_large(EXPANDED_BYTES)) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `struct { float3x2 m; bool2 b; } s[2]`, in float registers.
    fn table() -> ConstantTable {
        let member = |name: &str, ty, offset| Member::new(name.into(), Arc::new(ty), offset);
        let members = vec![
            member("m", Type::numeric(TypeClass::ColumnMajorMatrix, BaseType::Float, 3, 2), 0),
            member("b", Type::numeric(TypeClass::Vector, BaseType::Bool, 1, 2), 32),
        ];
        let ty = Arc::new(Type { elements: 2, members, ..Type::numeric(TypeClass::Struct, BaseType::Void, 1, 8) });
        let (name, default) = ("s".into(), Some((0..24).collect()));
        let constants =
            vec![Constant { name, set: RegisterSet::Float, register: 3, count: 4, reserved: 0, ty, default }];
        ConstantTable {
            creator: "dxshade".into(),
            version: 0xfffe_0300,
            flags: 0x100,
            target: "vs_3_0".into(),
            constants,
        }
    }

    #[test]
    fn a_table_reads_back_as_written() {
        let table = table();
        assert_eq!(ConstantTable::read(&table.write(), 0).as_ref(), Ok(&table));
        assert_eq!(RegisterSet::Bool.registers(&table.constants[0].ty), 16);
    }

    #[test]
    fn a_structure_that_contains_itself_is_refused() {
        let mut bytes = table().write();
        let word = |bytes: &[u8], offset: usize| u32::from_le_bytes(*bytes[offset..].first_chunk().unwrap());
        let structure = word(&bytes, 28 + 12);
        let first_member = word(&bytes, structure as usize + 12) as usize;
        bytes[first_member + 4..][..4].copy_from_slice(&structure.to_le_bytes());
        let error = ConstantTable::read(&bytes, 0).unwrap_err();
        assert!(error.message().contains("contains itself"), "{error}");
    }
}
