//! The names of resources, and the variables in their buffers.
//!
//! DXC strips these from the code, and keeps them in a second module, without bodies, in the STAT chunk. There the
//! LLVM type of a buffer gives its arrays and structures, and `dx.typeAnnotations` the rest of each member.

use std::sync::Arc;

use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_base::variables::{
    BaseType, BufferKind, ConstantBuffer, EXPANDED_BYTES, Member, Type, TypeClass, Variable,
};
use dxshade_base::{Result, ResultExt};
use dxshade_container::{Container, Features, Tag};
use dxshade_ir::{Interface, Resource, ResourceFlags};
use rustc_hash::FxHashMap;

use crate::bitcode::{self, Detail, Metadata, Module, TypeId};
use crate::errors;
use crate::fields::range;
use crate::program::Program;

/// The tags of a member's annotation.
mod tag {
    pub(super) const MATRIX: u64 = 2;
    pub(super) const OFFSET: u64 = 3;
    pub(super) const NAME: u64 = 6;
    pub(super) const COMPONENT: u64 = 7;
    pub(super) const USED: u64 = 9;
}

const ROW_MAJOR: u64 = 1;

/// Adds names, channels and layouts to the interface that a scan of this container gave. Returns the compiler's name.
pub fn annotate(interface: &mut Interface, container: &Container<'_>) -> Result<Option<String>> {
    let program = container.find(Tag::STAT).map_or_else(|| Program::of(container), Program::parse)?;
    let mut module = Module::default();
    module.read(&program, Detail::Everything)?;
    let has_16_bits = container.features()?.contains(Features::NATIVE_16_BIT);
    let mut types = Types { module: &module, structures: FxHashMap::default(), has_16_bits, budget: EXPANDED_BYTES };
    for list in module.named("dx.typeAnnotations").items().take(2).filter(|list| list.item(0).number() == Some(0)) {
        let pairs = list.items().skip(1).step_by(2).zip(list.items().skip(2).step_by(2));
        types.structures.extend(pairs.filter_map(|(value, annotation)| Some((module[value.value()?].ty, annotation))));
    }
    // A scan lists the declared resources in the order of these records.
    let records = module.named("dx.resources").item(0).items().take(4).flat_map(Metadata::items);
    for (id, record) in interface.resources.indices().zip(records) {
        let name = types.text(record.item(range::NAME).text()).at_offset(program.origin)?;
        interface.resources[id].name = interface.add_name(&name);
        types.describe(&mut interface.resources[id], name, record).at_offset(program.origin)?;
    }
    Ok(Some(module.named("llvm.ident").item(0).item(0).text()).filter(|name| !name.is_empty()).map(str::to_owned))
}

struct Types<'a> {
    module: &'a Module,
    /// The annotation of each structure: its size, then one for each member.
    structures: FxHashMap<TypeId, Metadata<'a>>,
    has_16_bits: bool,
    /// How many more bytes the descriptions may take. Types are spelled out wherever they are used.
    budget: usize,
}

impl Types<'_> {
    fn text(&mut self, text: &str) -> Result<String> {
        let left = self.budget.checked_sub(text.len() + size_of::<Type>());
        self.budget = left.ok_or_else(|| errors::reflection_too_large(EXPANDED_BYTES))?;
        Ok(text.to_owned())
    }

    /// What is left of a type without its pointers and arrays, and how many of that there are; 0 if it is no array.
    fn strip(&self, mut ty: TypeId) -> (TypeId, u32) {
        let mut elements = 0u32;
        loop {
            match self.module.types[ty] {
                bitcode::Type::Pointer { to, .. } => ty = to,
                bitcode::Type::Array { of, length } => (ty, elements) = (of, elements.max(1).saturating_mul(length)),
                _ => return (ty, elements),
            }
        }
    }

    fn describe(&mut self, resource: &mut Resource, name: String, record: Metadata<'_>) -> Result<()> {
        let Some((ty, _)) = record.item(range::SYMBOL).value().map(|symbol| self.strip(self.module[symbol].ty)) else {
            return Ok(());
        };
        let kind = match resource.dimension {
            _ if resource.class == RegisterClass::Cbv => BufferKind::Constant,
            _ if resource.flags.contains(ResourceFlags::TEXTURE_BUFFER) => BufferKind::Texture,
            Dimension::StructuredBuffer => BufferKind::ResourceElement,
            _ => {
                let texel = self.module.part(ty, Some(0)).map(|texel| self.module.types[texel]);
                resource.channels =
                    if let Some(bitcode::Type::Vector { length, .. }) = texel { length as u8 } else { 1 };
                return Ok(());
            }
        };
        let Some(annotation) = self.structures.get(&ty).copied() else { return Ok(()) };
        let is_tight = kind == BufferKind::ResourceElement;
        let mut variables = self.variables(ty, is_tight)?;
        if let Some(element) = variables.first_mut().filter(|_| is_tight) {
            (element.name, element.used) = ("$Element".to_owned(), true);
        }
        let size =
            if is_tight { resource.size } else { annotation.item(0).number().unwrap_or(0).next_multiple_of(16) as u32 };
        resource.layout = Some(Box::new(ConstantBuffer { name, kind, size, variables, ..Default::default() }));
        Ok(())
    }

    /// The members of a structure. Annotations give offsets only as a constant buffer packs them.
    fn variables(&mut self, structure: TypeId, is_tight: bool) -> Result<Vec<Variable>> {
        let (mut variables, mut end) = (Vec::new(), 0u32);
        let fields =
            self.structures.get(&structure).copied().into_iter().flat_map(|annotation| annotation.items().skip(1));
        for (index, field) in (0..).zip(fields) {
            let Some(ty) = self.module.part(structure, Some(index)) else { break };
            let (ty, size, alignment) = self.member(ty, field, is_tight)?;
            let packed = field.tagged(tag::OFFSET).number().unwrap_or(0) as u32;
            let offset = if is_tight { round_up(end, alignment) } else { packed };
            let name = self.text(field.tagged(tag::NAME).text())?;
            let used = field.tagged(tag::USED).number() == Some(1);
            variables.push(Variable { name, ty: Arc::new(ty), offset, size, used, ..Variable::default() });
            end = offset.saturating_add(size);
        }
        Ok(variables)
    }

    /// The type of a member, its size, and the size of its widest number.
    fn member(&mut self, whole: TypeId, field: Metadata<'_>, is_tight: bool) -> Result<(Type, u32, u32)> {
        let (inner, mut elements) = self.strip(whole);
        let matrix = field.tagged(tag::MATRIX);
        let (base, bytes) = base_type(field.tagged(tag::COMPONENT).number().unwrap_or(0), self.has_16_bits);
        let in_rows = |count: u32, size: u32| match is_tight {
            true => count.saturating_mul(size),
            false => count.saturating_sub(1).saturating_mul(round_up(size, 16)).saturating_add(size),
        };
        let (ty, size, alignment) = match (
            [0, 1].map(|index| matrix.item(index).number().map(|count| count as u8)),
            self.module.types[inner],
        ) {
            ([Some(rows), Some(columns)], stored) => {
                let (class, [vectors, lanes]) = match matrix.item(2).number() {
                    Some(ROW_MAJOR) => (TypeClass::RowMajorMatrix, [rows, columns].map(u32::from)),
                    _ => (TypeClass::ColumnMajorMatrix, [columns, rows].map(u32::from)),
                };
                // A matrix is stored as an array of its vectors, unless it keeps a structure around them.
                if !matches!(stored, bitcode::Type::Structure { .. }) {
                    let is_array = self.module.part(whole, None).is_some_and(|part| self.strip(part).1 != 0);
                    elements = if is_array { elements / vectors.max(1) } else { 0 };
                }
                (Type::numeric(class, base, rows.into(), columns.into()), in_rows(vectors, lanes * bytes), bytes)
            }
            (_, bitcode::Type::Structure { name, .. }) => self.structure(inner, name.unwrap_or_default(), is_tight)?,
            (_, bitcode::Type::Vector { length, .. }) => {
                (Type::numeric(TypeClass::Vector, base, 1, length as u16), length.saturating_mul(bytes), bytes)
            }
            _ => (Type::numeric(TypeClass::Scalar, base, 1, 1), bytes, bytes),
        };
        Ok((Type { elements, ..ty }, in_rows(elements.max(1), size), alignment))
    }

    fn structure(&mut self, id: TypeId, name: bitcode::Span, is_tight: bool) -> Result<(Type, u32, u32)> {
        let name = String::from_utf8_lossy(self.module.text(name));
        let name = ["hostlayout.", "dx.alignment.legacy.", "struct.", "class."]
            .iter()
            .fold(&*name, |name, prefix| name.strip_prefix(prefix).unwrap_or(name));
        let name = Some(self.text(name)?);
        let variables = self.variables(id, is_tight)?;
        let end = variables.iter().map(|member| member.offset.saturating_add(member.size)).max().unwrap_or(0);
        let members: Vec<Member> =
            variables.into_iter().map(|Variable { name, ty, offset, .. }| Member::new(name, ty, offset)).collect();
        let numbers = |ty: &Type| {
            u32::from(ty.rows * ty.columns.min(u16::MAX / ty.rows.max(1))).saturating_mul(ty.elements.max(1))
        };
        let columns = members.iter().fold(0u32, |sum, member| sum.saturating_add(numbers(&member.ty))) as u16;
        let ty = Type { name, class: TypeClass::Struct, rows: 1, columns, members, ..Type::default() };
        let alignment = widest(&ty);
        Ok((ty, if is_tight { round_up(end, alignment) } else { end }, alignment))
    }
}

fn round_up(bytes: u32, alignment: u32) -> u32 {
    bytes.checked_next_multiple_of(alignment).unwrap_or(bytes)
}

/// The bytes of the widest number in a type.
fn widest(ty: &Type) -> u32 {
    match ty.base {
        BaseType::Void => ty.members.iter().map(|member| widest(&member.ty)).max().unwrap_or(1),
        BaseType::Int16 | BaseType::Uint16 | BaseType::Float16 => 2,
        BaseType::Int64 | BaseType::Uint64 | BaseType::Double => 8,
        _ => 4,
    }
}

/// What a `ComponentType` of DXIL is, and its bytes.
fn base_type(component: u64, has_16_bits: bool) -> (BaseType, u32) {
    let base = match (component, has_16_bits) {
        (1, _) => BaseType::Bool,
        (2, true) => BaseType::Int16,
        (2, false) => BaseType::Min16Int,
        (3, true) => BaseType::Uint16,
        (3, false) => BaseType::Min16Uint,
        (4, _) => BaseType::Int,
        (6, _) => BaseType::Int64,
        (7, _) => BaseType::Uint64,
        (8 | 11 | 12, true) => BaseType::Float16,
        (8 | 11 | 12, false) => BaseType::Min16Float,
        (9 | 13 | 14, _) => BaseType::Float,
        (10 | 15 | 16, _) => BaseType::Double,
        _ => BaseType::Uint,
    };
    (base, widest(&Type { base, ..Type::default() }))
}
