//! IFCE: what Direct3D 11's class linkage needs. It names the shader's classes and their instances, and says which
//! function table of the code each class selects in each interface slot.

use dxshade_base::variables::ConstantBuffer;
use dxshade_base::{Reader, Result, ResultExt};

use crate::fields::{Records, at_most, halves, join_halves, name_at, table, words};
use crate::{Chunk, Writer};

/// Classes are numbered in 16 bits, and Direct3D allows 253 slots.
const MAX_CLASSES: u32 = 1 << 16;
const MAX_SLOT_RANGES: u32 = 256;

/// The last two words are padding.
const HEADER_SIZE: u32 = 36;
const SLOT_RANGE_SIZE: u32 = 16;
const CLASS_SIZE: u32 = 12;
const INSTANCE_SIZE: u32 = 16;

/// The register of an instance that takes none of that kind.
const NO_REGISTER: u16 = u16::MAX;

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
        let classes = Records { offset: classes, count: class_count, size: CLASS_SIZE };
        let instances = Records { offset: instances, count: instance_count, size: INSTANCE_SIZE };
        let ranges = Records { offset: ranges, count: range_count, size: SLOT_RANGE_SIZE };
        Ok(Self {
            classes: table(&header, classes, read_class)?,
            instances: table(&header, instances, read_instance)?,
            slots: table(&header, ranges, read_slot_range)?,
        })
    }

    pub fn slot_count(&self) -> u32 {
        self.slots.iter().fold(0, |total, range| total.saturating_add(range.count))
    }

    /// The contents of the chunk.
    pub fn write(&self) -> Vec<u8> {
        let mut out = Writer::default();
        let [instance_count, class_count, range_count] =
            [self.instances.len(), self.classes.len(), self.slots.len()].map(|count| count as u32);
        out.reserve(HEADER_SIZE as usize);
        let ranges = out.reserve((range_count * SLOT_RANGE_SIZE) as usize);
        let classes = out.reserve((class_count * CLASS_SIZE) as usize);
        let instances = out.reserve((instance_count * INSTANCE_SIZE) as usize);
        out.patch(0, &[instance_count, class_count, range_count, self.slot_count(), instances, classes, ranges]);

        for (index, range) in (0..).zip(&self.slots) {
            let record = write_slot_range(&mut out, range);
            out.patch(ranges + index * SLOT_RANGE_SIZE, &record);
        }
        for (index, instance) in (0..).zip(&self.instances) {
            let record = write_instance(&mut out, instance);
            out.patch(instances + index * INSTANCE_SIZE, &record);
        }
        for (index, class) in (0..).zip(&self.classes) {
            let record = write_class(&mut out, class);
            out.patch(classes + index * CLASS_SIZE, &record);
        }
        out.finish()
    }
}

// Each writer appends what its record points at, and returns the record.

fn read_class<'a>(record: &mut Reader<'a>) -> Result<Class<'a>> {
    let name = record.u32()?;
    let [[_, constant_registers], [textures, samplers]] = words(record)?.map(halves);
    Ok(Class { name: name_at(record, name)?, constant_registers, textures, samplers })
}

fn write_class(out: &mut Writer, class: &Class<'_>) -> [u32; 3] {
    let name = padded_string(out, class.name);
    [name, join_halves(0, class.constant_registers), join_halves(class.textures, class.samplers)]
}

fn read_instance<'a>(record: &mut Reader<'a>) -> Result<Instance<'a>> {
    let name = record.u32()?;
    let [[class, elements], [buffer, offset], [texture, sampler]] = words(record)?.map(halves);
    let [constant_buffer, constant_offset, texture, sampler] =
        [buffer, offset, texture, sampler].map(|register| (register != NO_REGISTER).then_some(register));
    Ok(Instance { name: name_at(record, name)?, class, elements, constant_buffer, constant_offset, texture, sampler })
}

fn write_instance(out: &mut Writer, instance: &Instance<'_>) -> [u32; 4] {
    let registers = [instance.constant_buffer, instance.constant_offset, instance.texture, instance.sampler];
    let [buffer, offset, texture, sampler] = registers.map(|register| register.unwrap_or(NO_REGISTER));
    [
        padded_string(out, instance.name),
        join_halves(instance.class, instance.elements),
        join_halves(buffer, offset),
        join_halves(texture, sampler),
    ]
}

/// The classes and their tables are two lists side by side.
fn read_slot_range(record: &mut Reader<'_>) -> Result<SlotRange> {
    let [count, choice_count, classes, tables] = words(record)?;
    at_most(MAX_CLASSES, choice_count, "classes for one slot")?;
    let classes = Records { offset: classes, count: choice_count, size: 2 };
    let mut tables = record.at(tables)?;
    let choices = table(record, classes, |class| Ok(Choice { class: class.u16()?, table: tables.u32()? }))?;
    Ok(SlotRange { count, choices })
}

fn write_slot_range(out: &mut Writer, range: &SlotRange) -> [u32; 4] {
    let classes: Vec<u8> = range.choices.iter().flat_map(|choice| choice.class.to_le_bytes()).collect();
    let tables: Vec<u32> = range.choices.iter().map(|choice| choice.table).collect();
    let classes = out.bytes(&classes);
    out.align();
    [range.count, range.choices.len() as u32, classes, out.words(&tables)]
}

fn padded_string(out: &mut Writer, text: &str) -> u32 {
    let offset = out.string(text);
    out.align();
    offset
}
