//! Reading constant buffers, their variables and their types.
//!
//! Types point at each other, so a small chunk can hold a cycle, or a type that is vast when it is written out. Each
//! is read once, but every use of it counts towards the limits on size and depth.

use std::collections::HashMap;
use std::sync::Arc;

use dxshade_base::limits::TYPE_NESTING;
use dxshade_base::variables::{
    BaseType, BufferKind, ConstantBuffer, EXPANDED_BYTES, Inheritance, Member, Slots, Type, TypeClass, Variable,
};
use dxshade_base::{Reader, Result, ResultExt};

use super::{NO_SLOT, Sizes, bit, has};
use crate::errors;
use crate::fields::{Records, halves, known, name_at, table, words};

/// Roughly what a record takes in memory or in a listing, apart from its name.
const RECORD_BYTES: usize = 128;

pub(super) struct VariableReader {
    sizes: Sizes,
    /// By offset.
    types: HashMap<u32, KnownType>,
    /// What has been read so far, with shared types counted at each use.
    expanded: usize,
    /// How many types enclose the one being read, and the most that this has been within it.
    depth: usize,
    deepest: usize,
}

/// A type, and what each further use of it adds to the counts of [`VariableReader`].
#[derive(Clone)]
struct KnownType {
    ty: Arc<Type>,
    expanded: usize,
    height: usize,
}

impl VariableReader {
    pub(super) fn new(sizes: Sizes) -> Self {
        Self { sizes, types: HashMap::new(), expanded: 0, depth: 0, deepest: 0 }
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.expanded = self.expanded.saturating_add(bytes);
        if self.expanded > EXPANDED_BYTES { Err(errors::variables_too_large(EXPANDED_BYTES)) } else { Ok(()) }
    }

    /// Notes that the current type holds `height` further levels.
    fn reach(&mut self, height: usize) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + height);
        if self.deepest > TYPE_NESTING { Err(errors::types_too_deep(TYPE_NESTING)) } else { Ok(()) }
    }

    fn name(&mut self, record: &Reader<'_>, offset: u32) -> Result<String> {
        let name = name_at(record, offset)?;
        self.spend(RECORD_BYTES + name.len())?;
        Ok(name.to_owned())
    }

    pub(super) fn buffer(&mut self, record: &mut Reader<'_>) -> Result<ConstantBuffer> {
        let [name, count, variables, size, flags, kind] = words(record)?;
        let variables = Records { offset: variables, count, size: self.sizes.variable };
        Ok(ConstantBuffer {
            name: self.name(record, name)?,
            kind: known("kind of buffer", kind, BufferKind::from_number)?,
            size,
            user_packed: has(flags, bit::USER_PACKED),
            variables: table(record, variables, |record| self.variable(record))?,
            ..Default::default()
        })
    }

    fn variable(&mut self, record: &mut Reader<'_>) -> Result<Variable> {
        let [name, offset, size, flags, ty, default] = words(record)?;
        let [first_texture, texture_count, first_sampler, sampler_count] =
            if self.sizes.is_extended() { words(record)? } else { [NO_SLOT, 0, NO_SLOT, 0] };
        let slots = |first, count| (first != NO_SLOT).then_some(Slots { first, count });
        let default = (default != 0).then(|| {
            self.spend(size as usize)?;
            table(record, Records { offset: default, count: size / 4, size: 4 }, Reader::u32)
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
            textures: slots(first_texture, texture_count),
            samplers: slots(first_sampler, sampler_count),
            ..Default::default()
        })
    }

    fn shared_type(&mut self, chunk: &Reader<'_>, offset: u32) -> Result<Arc<Type>> {
        if let Some(KnownType { ty, expanded, height }) = self.types.get(&offset).cloned() {
            self.spend(expanded)?;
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
        self.spend(RECORD_BYTES)?;
        let [[class, base], [rows, columns], [elements, member_count]] = words(&mut record)?.map(halves);
        let members = Records { offset: record.u32()?, count: member_count.into(), size: self.sizes.member };
        let [subtype, base_class, interface_count, interfaces, name] =
            if self.sizes.is_extended() { words(&mut record)? } else { [0; 5] };

        let inherits = [subtype, base_class, interface_count] != [0; 3];
        let mut optional_type = |offset| (offset != 0).then(|| self.shared_type(&record, offset)).transpose();
        let inheritance = Inheritance {
            subtype: optional_type(subtype)?,
            base_class: optional_type(base_class)?,
            interfaces: table(&record, Records { offset: interfaces, count: interface_count, size: 4 }, |entry| {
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
            inheritance: inherits.then(|| Box::new(inheritance)),
            ..Default::default()
        })
    }
}
