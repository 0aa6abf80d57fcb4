//! Reading RDEF in three steps of rising cost: the header, the bindings, and the constant buffers.

use dxshade_base::d3d::{Model, ReturnType};
use dxshade_base::variables::ConstantBuffer;
use dxshade_base::{Reader, Result, ResultExt};

use super::variables::VariableReader;
use super::{Binding, BindingKind, DIMENSIONS, Header, Sizes, TARGETS, bit, has};
use crate::Chunk;
use crate::fields::{Records, at_most, known, name_at, table, words};

const MAX_BINDINGS: u32 = 1 << 16;

/// Where the header has these, for messages.
const BINDING_COUNT_OFFSET: usize = 8;
const TARGET_OFFSET: usize = 18;

#[derive(Clone, Copy, Debug)]
pub struct Rdef<'a> {
    pub header: Header<'a>,
    chunk: Reader<'a>,
    sizes: Sizes,
    buffers: Records,
    bindings: Records,
}

/// The variables of one buffer.
pub struct VariableList<'a> {
    pub name: &'a str,
    records: Records,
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
        // The sizes that the header states follow from the model, so only its last word is needed.
        let [.., interface_slots] = if sizes.is_extended() { words(&mut reader)? } else { [0; 8] };
        let target = |number| TARGETS.iter().find(|target| u32::from(target.1) == number);
        let &(stage, _) = known("kind of shader", version >> 16, target).at_offset(start + TARGET_OFFSET)?;
        at_most(MAX_BINDINGS, binding_count, "bindings").at_offset(start + BINDING_COUNT_OFFSET)?;
        Ok(Self {
            header: Header { stage, model, flags, creator: name_at(&chunk, creator)?, interface_slots },
            chunk,
            sizes,
            buffers: Records { offset: buffers, count: buffer_count, size: sizes.buffer },
            bindings: Records { offset: bindings, count: binding_count, size: sizes.binding },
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
            let records = Records { offset, count, size: self.sizes.variable };
            Ok(VariableList { name: name_at(record, name)?, records })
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
        let mut reader = VariableReader::new(self.sizes);
        table(&self.chunk, self.buffers, |record| reader.buffer(record))
    }
}
