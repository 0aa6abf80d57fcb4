//! Signatures: which semantic lives in which lanes of which input or output register.
//!
//! Seven tags hold one record in three sizes. Every translation reads two or three of them, so a [`Signature`] is a
//! view of the chunk that decodes an element when asked, and allocates nothing.

use dxshade_base::d3d::{ComponentType, MinPrecision, SystemValue};
use dxshade_base::{Mask, Reader, Result, ResultExt};

use crate::fields::{at_most, known, name_at, words};
use crate::{Chunk, Container, Tag, Writer};

/// Direct3D has room for 512: four streams of 32 registers of four lanes.
const MAX_ELEMENTS: u32 = 1024;

/// The `register` of an element that has an operand type of its own, such as `oDepth`.
pub const NO_REGISTER: u32 = u32::MAX;

/// FXC stores no number for the outputs of a pixel shader: the runtime knows them by name.
const NAMED_OUTPUTS: [(&str, SystemValue); 6] = [
    ("SV_Target", SystemValue::Target),
    ("SV_Depth", SystemValue::Depth),
    ("SV_Coverage", SystemValue::Coverage),
    ("SV_DepthGreaterEqual", SystemValue::DepthGreaterEqual),
    ("SV_DepthLessEqual", SystemValue::DepthLessEqual),
    ("SV_StencilRef", SystemValue::StencilRef),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Input,
    Output,
    PatchConstant,
}

/// Which fields the records of a chunk have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// ISGN, OSGN and PCSG.
    Plain,
    /// OSG5, for the output of a geometry shader from Shader Model 5 on.
    Streams,
    /// ISG1, OSG1 and PSG1. FXC uses it for every signature of a shader that has minimum precision in any.
    Precisions,
}

impl Layout {
    /// The layout of a chunk with this tag, which must be a signature's.
    pub const fn of(tag: Tag) -> Self {
        match tag.0[3] {
            b'1' => Self::Precisions,
            b'5' => Self::Streams,
            _ => Self::Plain,
        }
    }

    const fn record_size(self) -> u32 {
        match self {
            Self::Plain => 24,
            Self::Streams => 28,
            Self::Precisions => 32,
        }
    }
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Input, Self::Output, Self::PatchConstant];

    /// Only outputs have streams: for the others, that layout is the plain one.
    pub const fn tag(self, layout: Layout) -> Tag {
        match (self, layout) {
            (Self::Input, Layout::Precisions) => Tag::ISG1,
            (Self::Input, _) => Tag::ISGN,
            (Self::Output, Layout::Precisions) => Tag::OSG1,
            (Self::Output, Layout::Streams) => Tag::OSG5,
            (Self::Output, Layout::Plain) => Tag::OSGN,
            (Self::PatchConstant, Layout::Precisions) => Tag::PSG1,
            (Self::PatchConstant, _) => Tag::PCSG,
        }
    }

    /// The kind of signature that a chunk with this tag holds, if it holds one.
    #[inline]
    pub const fn of(tag: Tag) -> Option<Self> {
        match tag {
            Tag::ISGN | Tag::ISG1 => Some(Self::Input),
            Tag::OSGN | Tag::OSG5 | Tag::OSG1 => Some(Self::Output),
            Tag::PCSG | Tag::PSG1 => Some(Self::PatchConstant),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Element<'a> {
    /// Without its index, in the letter case of the source.
    pub semantic: &'a str,
    pub semantic_index: u32,
    /// For `SV_Target`, `SV_Depth` and their kin this is found from the name, since FXC stores zero.
    pub system_value: SystemValue,
    pub component_type: ComponentType,
    /// Or [`NO_REGISTER`].
    pub register: u32,
    pub mask: Mask,
    /// As stored: where the shader reads the signature, the lanes that it reads; where it writes it, the lanes of the
    /// register that it never writes.
    pub read_write_mask: Mask,
    pub stream: u32,
    pub min_precision: MinPrecision,
}

#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    tag: Tag,
    /// At the first record.
    records: Reader<'a>,
    count: u32,
}

impl<'a> Container<'a> {
    /// The signature of this kind, which is empty if the container has none.
    #[inline]
    pub fn signature(&self, kind: Kind) -> Result<Signature<'a>> {
        match self.chunks().find(|chunk| Kind::of(chunk.tag) == Some(kind)) {
            Some(chunk) => Signature::parse(chunk),
            None => Ok(Signature { tag: kind.tag(Layout::Plain), records: Reader::new(&[], 0, ""), count: 0 }),
        }
    }
}

impl<'a> Signature<'a> {
    pub fn parse(chunk: Chunk<'a>) -> Result<Self> {
        let mut header = chunk.reader();
        let (count, start) = (header.u32()?, header.u32()?);
        let records = header.at(start)?;
        records.require(count, Layout::of(chunk.tag).record_size())?;
        at_most(MAX_ELEMENTS, count, "signature elements").at_offset(chunk.offset)?;
        Ok(Self { tag: chunk.tag, records, count })
    }

    pub fn tag(&self) -> Tag {
        self.tag
    }

    pub fn len(&self) -> usize {
        self.count as usize
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Where the record of this element starts in the container, for messages.
    pub fn offset_of(&self, index: usize) -> usize {
        self.records.offset() + index * Layout::of(self.tag).record_size() as usize
    }

    #[inline]
    pub fn elements(&self) -> impl ExactSizeIterator<Item = Result<Element<'a>>> + use<'a> {
        let Self { tag, mut records, count } = *self;
        (0..count).map(move |_| {
            let offset = records.offset();
            read_element(&mut records, tag).at_offset(offset)
        })
    }
}

#[inline]
fn read_element<'a>(records: &mut Reader<'a>, tag: Tag) -> Result<Element<'a>> {
    let layout = Layout::of(tag);
    let stream = if layout == Layout::Plain { 0 } else { records.u32()? };
    let [name, semantic_index, system_value, component_type, register, masks] = words(records)?;
    let min_precision = if layout == Layout::Precisions { records.u32()? } else { 0 };

    let semantic = name_at(records, name)?;
    let system_value = match system_value {
        0 if Kind::of(tag) == Some(Kind::Output) => (NAMED_OUTPUTS.iter())
            .find(|(name, _)| name.eq_ignore_ascii_case(semantic))
            .map_or(SystemValue::None, |&(_, value)| value),
        number => known("system value", number, SystemValue::from_number)?,
    };
    Ok(Element {
        semantic,
        semantic_index,
        system_value,
        component_type: known("component type", component_type, ComponentType::from_number)?,
        register,
        mask: Mask::new(masks as u8),
        read_write_mask: Mask::new((masks >> 8) as u8),
        stream,
        min_precision: known("minimum precision", min_precision, MinPrecision::from_number)?,
    })
}

/// The contents of a signature chunk with this tag. Fields that its layout lacks are dropped.
pub fn write(tag: Tag, elements: &[Element<'_>]) -> Vec<u8> {
    let layout = Layout::of(tag);
    let mut out = Writer::default();
    out.words(&[elements.len() as u32, 8]);
    let records = out.reserve(elements.len() * layout.record_size() as usize);
    for (index, element) in (0..).zip(elements) {
        let known_by_name = NAMED_OUTPUTS.iter().any(|&(_, value)| value == element.system_value);
        let record = [
            element.stream,
            out.string(element.semantic),
            element.semantic_index,
            if known_by_name { 0 } else { element.system_value as u32 },
            element.component_type as u32,
            element.register,
            u32::from(element.mask.bits()) | u32::from(element.read_write_mask.bits()) << 8,
            element.min_precision as u32,
        ];
        let fields = match layout {
            Layout::Plain => &record[1..7],
            Layout::Streams => &record[..7],
            Layout::Precisions => &record,
        };
        out.patch(records + index * layout.record_size(), fields);
    }
    out.align();
    out.finish()
}
