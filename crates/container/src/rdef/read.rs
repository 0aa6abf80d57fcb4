//! Reading RDEF in three steps of rising cost: the header, the bindings, and the constant buffers.

use std::collections::HashMap;
use std::sync::Arc;

use dxshade_base::d3d::{Model, ReturnType};
use dxshade_base::limits::TYPE_NESTING;
use dxshade_base::variables::{
    BaseType, BufferKind, ConstantBuffer, EXPANDED_BYTES, Inheritance, Member, Slots, Type, TypeClass, Variable,
};
use dxshade_base::{Reader, Result, ResultExt};

use super::{Binding, BindingKind, DIMENSIONS, Header, NO_SLOT, Sizes, TARGETS, bit};
use crate::fields::{at_most, halves, known, name_at, table, words};
use crate::{Chunk, errors};

const MAX_BINDINGS: u32 = 1 << 16;
/// Roughly what a record takes in memory or in a listing, apart from its name.
const RECORD_BYTES: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct Rdef<'a> {
    pub header: Header<'a>,
    chunk: Reader<'a>,
    sizes: Sizes,
    /// Each as offset, count and size of a record.
    buffers: (u32, u32, u32),
    bindings: (u32, u32, u32),
}

/// The variables of one buffer.
pub struct VariableList<'a> {
    pub name: &'a str,
    records: (u32, u32, u32),
}

fn has(flags: u32, bit: u32) -> bool {
    flags >> bit & 1 != 0
}

impl<'a> Rdef<'a> {
    /// Reads the header only.
    pub fn parse(chunk: Chunk<'a>) -> Result<Self> {
        let start = chunk.offset;
        let (chunk, mut reader) = (chunk.reader(), chunk.reader());
        let [buffer_count, buffers, binding_count, bindings, version, flags, creator] = words(&mut reader)?;
        let [minor, major, ..] = version.to_le_bytes();
        let model = Model::new(major, minor);
        let sizes = Sizes::of(model);
        // The sizes that the header states follow from the model, so only its last word is news.
        let [.., interface_slots] = if sizes.is_extended() { words(&mut reader)? } else { [0; 8] };
        let target = |number| TARGETS.iter().find(|target| u32::from(target.1) == number);
        let &(stage, _) = known("kind of shader", version >> 16, target).at_offset(start + 18)?;
        at_most(MAX_BINDINGS, binding_count, "bindings").at_offset(start + 8)?;
        Ok(Self {
            header: Header { stage, model, flags, creator: name_at(&chunk, creator)?, interface_slots },
            chunk,
            sizes,
            buffers: (buffers, buffer_count, sizes.buffer),
            bindings: (bindings, binding_count, sizes.binding),
        })
    }

    /// In the order of the file, which FXC sorts: samplers, `t`, `u` and `cb` registers.
    pub fn bindings(&self) -> Result<Vec<Binding<'a>>> {
        table(&self.chunk, self.bindings, |record| {
            let [name, kind, return_type, dimension, samples_or_stride, register, count, flags] = words(record)?;
            let [space, id] = if self.sizes.has_spaces() { words(record)? } else { [0, register] };
            let return_type = (return_type != 0).then(|| known("return type", return_type, ReturnType::from_number));
            Ok(Binding {
                name: name_at(record, name)?,
                kind: known("kind of binding", kind, BindingKind::from_number)?,
                return_type: return_type.transpose()?,
                dimension: *known("view dimension", dimension, |number| DIMENSIONS.get(number as usize))?,
                samples_or_stride,
                register,
                count,
                space,
                id,
                components: (flags >> bit::COMPONENTS & 3) as u8 + 1,
                user_packed: has(flags, bit::USER_PACKED),
                comparison_sampler: has(flags, bit::COMPARISON_SAMPLER),
                unused: has(flags, bit::UNUSED),
            })
        })
    }

    /// Where each list of variables is, without reading any.
    pub fn variable_lists(&self) -> Result<Vec<VariableList<'a>>> {
        table(&self.chunk, self.buffers, |record| {
            let [name, count, offset] = words(record)?;
            Ok(VariableList { name: name_at(record, name)?, records: (offset, count, self.sizes.variable) })
        })
    }

    /// Gives the name, offset and size of each variable that the code uses, without reading its type.
    pub fn for_each_used(&self, list: &VariableList<'a>, mut take: impl FnMut(&'a str, u32, u32)) -> Result<()> {
        let read = |record: &mut Reader<'a>| {
            let [name, offset, size, flags] = words(record)?;
            if has(flags, bit::USED) {
                take(name_at(&self.chunk, name)?, offset, size);
            }
            Ok(())
        };
        table(&self.chunk, list.records, read).map(drop)
    }

    /// Every list of variables. Types that the file stores once are one `Arc`.
    pub fn constant_buffers(&self) -> Result<Vec<ConstantBuffer>> {
        let mut reader = Variables { sizes: self.sizes, types: HashMap::new(), expanded: 0, depth: 0, deepest: 0 };
        table(&self.chunk, self.buffers, |record| reader.buffer(record))
    }
}

struct Variables {
    sizes: Sizes,
    /// By offset.
    types: HashMap<u32, KnownType>,
    /// What has been read so far, with shared types counted at each use.
    expanded: usize,
    /// How many types enclose the one being read, and the most that this has been within it.
    depth: usize,
    deepest: usize,
}

/// A type, and what each further use of it adds to the counts of [`Variables`].
#[derive(Clone)]
struct KnownType {
    ty: Arc<Type>,
    expanded: usize,
    height: usize,
}

impl Variables {
    fn charge(&mut self, bytes: usize) -> Result<()> {
        self.expanded = self.expanded.saturating_add(bytes);
        if self.expanded > EXPANDED_BYTES { Err(errors::variables_too_large(EXPANDED_BYTES)) } else { Ok(()) }
    }

    fn reach(&mut self, height: usize) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + height);
        if self.deepest > TYPE_NESTING { Err(errors::types_too_deep(TYPE_NESTING)) } else { Ok(()) }
    }

    fn name(&mut self, record: &Reader<'_>, offset: u32) -> Result<String> {
        let name = name_at(record, offset)?;
        self.charge(RECORD_BYTES + name.len())?;
        Ok(name.to_owned())
    }

    fn buffer(&mut self, record: &mut Reader<'_>) -> Result<ConstantBuffer> {
        let [name, count, variables, size, flags, kind] = words(record)?;
        Ok(ConstantBuffer {
            name: self.name(record, name)?,
            kind: known("kind of buffer", kind, BufferKind::from_number)?,
            size,
            user_packed: has(flags, bit::USER_PACKED),
            variables: table(record, (variables, count, self.sizes.variable), |record| self.variable(record))?,
            ..Default::default()
        })
    }

    fn variable(&mut self, record: &mut Reader<'_>) -> Result<Variable> {
        let [name, offset, size, flags, ty, default] = words(record)?;
        let slots = if self.sizes.is_extended() { words(record)? } else { [NO_SLOT, 0, NO_SLOT, 0] };
        let [textures, samplers] =
            [0, 2].map(|at| (slots[at] != NO_SLOT).then_some(Slots { first: slots[at], count: slots[at + 1] }));
        let default = (default != 0).then(|| {
            self.charge(size as usize)?;
            table(record, (default, size / 4, 4), Reader::u32)
        });
        Ok(Variable {
            name: self.name(record, name)?,
            ty: self.shared_type(record, ty)?,
            offset,
            size,
            used: has(flags, bit::USED),
            user_packed: has(flags, bit::USER_PACKED),
            interface_pointer: has(flags, bit::INTERFACE_POINTER),
            interface_parameter: has(flags, bit::INTERFACE_PARAMETER),
            default: default.transpose()?,
            textures,
            samplers,
            ..Default::default()
        })
    }

    fn shared_type(&mut self, chunk: &Reader<'_>, offset: u32) -> Result<Arc<Type>> {
        if let Some(KnownType { ty, expanded, height }) = self.types.get(&offset).cloned() {
            self.charge(expanded)?;
            self.reach(height)?;
            return Ok(ty);
        }
        let expanded_before = self.expanded;
        let deepest_before = self.deepest;
        self.depth += 1;
        self.deepest = 0;
        self.reach(0)?;
        let record = chunk.at(offset)?;
        let ty = Arc::new(self.new_type(record).at_offset(record.offset())?);
        self.depth -= 1;
        let expanded = self.expanded - expanded_before;
        let height = self.deepest - self.depth;
        self.types.insert(offset, KnownType { ty: Arc::clone(&ty), expanded, height });
        self.deepest = self.deepest.max(deepest_before);
        Ok(ty)
    }

    fn new_type(&mut self, mut record: Reader<'_>) -> Result<Type> {
        self.charge(RECORD_BYTES)?;
        let [[class, base], [rows, columns], [elements, member_count]] = words(&mut record)?.map(halves);
        let members = (record.u32()?, member_count.into(), self.sizes.member);
        let [subtype, base_class, interface_count, interfaces, name] =
            if self.sizes.is_extended() { words(&mut record)? } else { [0; 5] };

        let mut optional_type = |offset| (offset != 0).then(|| self.shared_type(&record, offset)).transpose();
        let inheritance = Inheritance {
            subtype: optional_type(subtype)?,
            base_class: optional_type(base_class)?,
            interfaces: table(&record, (interfaces, interface_count, 4), |entry| {
                entry.u32().and_then(|offset| self.shared_type(entry, offset))
            })?,
            ..Default::default()
        };
        Ok(Type {
            name: (name != 0).then(|| self.name(&record, name)).transpose()?,
            class: known("class of type", class.into(), TypeClass::from_number)?,
            base: known("base type", base.into(), BaseType::from_number)?,
            rows,
            columns,
            elements: elements.into(),
            members: table(&record, members, |record| {
                let [name, ty, offset] = words(record)?;
                Ok(Member::new(self.name(record, name)?, self.shared_type(record, ty)?, offset))
            })?,
            inheritance: (subtype | base_class | interface_count != 0).then(|| Box::new(inheritance)),
            ..Default::default()
        })
    }
}
