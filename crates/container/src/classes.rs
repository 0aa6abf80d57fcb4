//! IFCE: what Direct3D 11's class linkage needs. It names the shader's classes and their instances, and says which
//! function table of the code each class selects in each interface slot.

use dxshade_base::variables::ConstantBuffer;
use dxshade_base::{Reader, Result, ResultExt};

use crate::fields::{at_most, halves, join_halves, name_at, table, words};
use crate::{Chunk, Writer};

/// Classes are numbered in 16 bits, and Direct3D allows 253 slots.
const MAX_CLASSES: u32 = 1 << 16;
const MAX_SLOT_RANGES: u32 = 256;

/// The last two words are padding.
const HEADER_SIZE: u32 = 36;
const SLOT_RANGE_SIZE: u32 = 16;
const CLASS_SIZE: u32 = 12;
const INSTANCE_SIZE: u32 = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linkage<'a> {
    /// A class's index is its type ID.
    pub classes: Vec<Class<'a>>,
    pub instances: Vec<Instance<'a>>,
    /// From slot 0 on.
    pub slots: Vec<SlotRange>,
}

/// All that a container says of a shader's interface variables.
#[derive(Clone, Debug)]
pub struct Interfaces<'a> {
    pub linkage: Linkage<'a>,
    /// The variables themselves, which are in RDEF.
    pub pointers: ConstantBuffer,
}

/// A class, and the registers that one instance takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Class<'a> {
    pub name: &'a str,
    pub constant_registers: u16,
    pub textures: u16,
    pub samplers: u16,
}

/// A global variable of class type, and where its data starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Instance<'a> {
    pub name: &'a str,
    pub class: u16,
    /// 1 if it is no array.
    pub elements: u16,
    pub constant_buffer: Option<u16>,
    /// In registers.
    pub constant_offset: Option<u16>,
    pub texture: Option<u16>,
    pub sampler: Option<u16>,
}

/// The slots of one interface variable: several, if it is an array.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SlotRange {
    pub count: u32,
    pub choices: Vec<Choice>,
}

/// A class that fits a slot, and the function table (`ft`) that it selects there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    pub class: u16,
    pub table: u32,
}

impl<'a> Linkage<'a> {
    pub fn parse(chunk: Chunk<'a>) -> Result<Self> {
        let mut header = chunk.reader();
        let [instance_count, class_count, range_count, _slot_count, instances, classes, ranges] = words(&mut header)?;
        at_most(MAX_CLASSES, instance_count.max(class_count), "classes or instances").at_offset(chunk.offset)?;
        at_most(MAX_SLOT_RANGES, range_count, "interface variables").at_offset(chunk.offset)?;
        Ok(Self {
            classes: table(&header, (classes, class_count, CLASS_SIZE), |record| {
                let name = record.u32()?;
                let [[_, constant_registers], [textures, samplers]] = words(record)?.map(halves);
                Ok(Class { name: name_at(record, name)?, constant_registers, textures, samplers })
            })?,
            instances: table(&header, (instances, instance_count, INSTANCE_SIZE), read_instance)?,
            slots: table(&header, (ranges, range_count, SLOT_RANGE_SIZE), |record| {
                let [count, choice_count, classes, tables] = words(record)?;
                at_most(MAX_CLASSES, choice_count, "classes for one slot")?;
                let mut tables = record.at(tables)?;
                let choice = |class: &mut Reader<'_>| Ok(Choice { class: class.u16()?, table: tables.u32()? });
                Ok(SlotRange { count, choices: table(record, (classes, choice_count, 2), choice)? })
            })?,
        })
    }

    pub fn slot_count(&self) -> u32 {
        self.slots.iter().fold(0, |total, range| total.saturating_add(range.count))
    }

    /// The contents of the chunk.
    pub fn write(&self) -> Vec<u8> {
        let mut out = Writer::default();
        let counts = [self.instances.len(), self.classes.len(), self.slots.len()].map(|count| count as u32);
        out.reserve(HEADER_SIZE as usize);
        let ranges = out.reserve((counts[2] * SLOT_RANGE_SIZE) as usize);
        let classes = out.reserve((counts[1] * CLASS_SIZE) as usize);
        let instances = out.reserve((counts[0] * INSTANCE_SIZE) as usize);
        out.patch(0, &[counts[0], counts[1], counts[2], self.slot_count(), instances, classes, ranges]);

        for (index, range) in (0..).zip(&self.slots) {
            let class_ids: Vec<u8> = range.choices.iter().flat_map(|choice| choice.class.to_le_bytes()).collect();
            let table_ids: Vec<u32> = range.choices.iter().map(|choice| choice.table).collect();
            let class_ids = out.bytes(&class_ids);
            out.align();
            let record = [range.count, range.choices.len() as u32, class_ids, out.words(&table_ids)];
            out.patch(ranges + index * SLOT_RANGE_SIZE, &record);
        }
        for (index, instance) in (0..).zip(&self.instances) {
            let [buffer, offset, texture, sampler] =
                [instance.constant_buffer, instance.constant_offset, instance.texture, instance.sampler]
                    .map(|register| register.unwrap_or(u16::MAX));
            let record = [
                padded_string(&mut out, instance.name),
                join_halves(instance.class, instance.elements),
                join_halves(buffer, offset),
                join_halves(texture, sampler),
            ];
            out.patch(instances + index * INSTANCE_SIZE, &record);
        }
        for (index, class) in (0..).zip(&self.classes) {
            let record = [
                padded_string(&mut out, class.name),
                join_halves(0, class.constant_registers),
                join_halves(class.textures, class.samplers),
            ];
            out.patch(classes + index * CLASS_SIZE, &record);
        }
        out.finish()
    }
}

fn read_instance<'a>(record: &mut Reader<'a>) -> Result<Instance<'a>> {
    let name = record.u32()?;
    let [[class, elements], [buffer, offset], [texture, sampler]] = words(record)?.map(halves);
    let [constant_buffer, constant_offset, texture, sampler] =
        [buffer, offset, texture, sampler].map(|register| (register != u16::MAX).then_some(register));
    Ok(Instance { name: name_at(record, name)?, class, elements, constant_buffer, constant_offset, texture, sampler })
}

fn padded_string(out: &mut Writer, text: &str) -> u32 {
    let offset = out.string(text);
    out.align();
    offset
}
