//! The RTS0 chunk: a header, a table of parameters that each point at their details, and the static samplers.

use dxshade_base::d3d::RegisterClass;
use dxshade_base::{Reader, Result, ResultExt};

use super::{
    AddressMode, BorderColor, Comparison, DescriptorFlags, DescriptorRange, Filter, Parameter, ParameterKind,
    Reduction, RootFlags, RootSignature, SamplerFlags, StaticSampler, Version, Visibility,
};
use crate::fields::{Records, at_most, known, table, words};
use crate::{Chunk, Container, Tag, Writer, errors, write_container};

/// Over all tables, which could otherwise each point at the same long list.
const MAX_RANGES: u32 = 1 << 20;
/// Direct3D allows 64 parameters, and 2,032 static samplers.
const MAX_ENTRIES: u32 = 1 << 16;

const HEADER_SIZE: u32 = 24;
const PARAMETER_SIZE: u32 = 12;
const FILTER_BITS: u32 = 0x7f;

/// `D3D12_ROOT_PARAMETER_TYPE`.
const TABLE: u32 = 0;
const CONSTANTS: u32 = 1;
const DESCRIPTORS: [(u32, RegisterClass); 3] =
    [(2, RegisterClass::Cbv), (3, RegisterClass::Srv), (4, RegisterClass::Uav)];

impl Version {
    fn range_size(self) -> u32 {
        if self.has_descriptor_flags() { 24 } else { 20 }
    }

    fn sampler_size(self) -> u32 {
        if self.has_sampler_flags() { 56 } else { 52 }
    }
}

impl RootSignature {
    /// Reads a serialised root signature, or the one inside a shader. It checks the checksum, but does not
    /// [`validate`](Self::validate).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let container = Container::parse(bytes)?;
        container.verify_checksum()?;
        Self::from_chunk(container.find(Tag::RTS0).ok_or_else(errors::no_root_signature)?)
    }

    /// Validates, and gives the container that `D3D12SerializeVersionedRootSignature` gives.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(write_container(&[(Tag::RTS0, self.to_chunk()?)]))
    }

    #[doc(hidden)]
    pub fn from_chunk(chunk: Chunk<'_>) -> Result<Self> {
        let mut header = chunk.reader();
        let [version, parameter_count, parameters, sampler_count, samplers, flags] = words(&mut header)?;
        let version = known("root signature version", version, Version::from_number).at_offset(chunk.offset)?;
        at_most(MAX_ENTRIES, parameter_count.max(sampler_count), "parameters or samplers").at_offset(chunk.offset)?;
        let parameters = Records { offset: parameters, count: parameter_count, size: PARAMETER_SIZE };
        let samplers = Records { offset: samplers, count: sampler_count, size: version.sampler_size() };
        let mut all_ranges = 0;
        Ok(Self {
            version,
            flags: RootFlags::from_bits_retain(flags),
            parameters: table(&header, parameters, |record| read_parameter(record, version, &mut all_ranges))?,
            static_samplers: table(&header, samplers, |record| read_sampler(record, version))?,
        })
    }

    /// Validates, and gives the contents of an RTS0 chunk, to put into a shader.
    pub fn to_chunk(&self) -> Result<Vec<u8>> {
        self.validate()?;
        let mut out = Writer::default();
        out.reserve(HEADER_SIZE as usize + PARAMETER_SIZE as usize * self.parameters.len());
        for (index, parameter) in (0..).zip(&self.parameters) {
            let details = out.position();
            let kind = write_details(&mut out, &parameter.kind, self.version);
            out.patch(HEADER_SIZE + index * PARAMETER_SIZE, &[kind, parameter.visibility as u32, details]);
        }
        let [parameter_count, sampler_count] = [self.parameters.len() as u32, self.static_samplers.len() as u32];
        let (version, samplers) = (self.version as u32, out.position());
        out.patch(0, &[version, parameter_count, HEADER_SIZE, sampler_count, samplers, self.flags.bits()]);
        for sampler in &self.static_samplers {
            out.words(&sampler_words(sampler)[..self.version.sampler_size() as usize / 4]);
        }
        Ok(out.finish())
    }
}

/// `all_ranges` counts the ranges of all tables so far.
fn read_parameter(record: &mut Reader<'_>, version: Version, all_ranges: &mut u32) -> Result<Parameter> {
    let [kind, visibility, details] = words(record)?;
    let mut details = record.at(details)?;
    let kind = match kind {
        TABLE => {
            let [count, ranges] = words(&mut details)?;
            *all_ranges = at_most(MAX_RANGES, all_ranges.saturating_add(count), "descriptor ranges")?;
            let ranges = Records { offset: ranges, count, size: version.range_size() };
            ParameterKind::Table(table(record, ranges, |record| read_range(record, version))?)
        }
        CONSTANTS => {
            let [register, space, count] = words(&mut details)?;
            ParameterKind::Constants { register, space, count }
        }
        _ => {
            let &(_, class) = known("kind of root parameter", kind, |_| DESCRIPTORS.iter().find(|row| row.0 == kind))?;
            let [register, space] = words(&mut details)?;
            ParameterKind::Descriptor { class, register, space, flags: read_flags(&mut details, version)? }
        }
    };
    Ok(Parameter { visibility: known("visibility", visibility, Visibility::from_number)?, kind })
}

fn read_flags(record: &mut Reader<'_>, version: Version) -> Result<DescriptorFlags> {
    Ok(DescriptorFlags::from_bits_retain(if version.has_descriptor_flags() { record.u32()? } else { 0 }))
}

fn read_range(record: &mut Reader<'_>, version: Version) -> Result<DescriptorRange> {
    let [class, count, register, space] = words(record)?;
    let class = known("kind of descriptor range", class, RegisterClass::from_number)?;
    Ok(DescriptorRange { class, register, space, count, flags: read_flags(record, version)?, offset: record.u32()? })
}

fn read_sampler(record: &mut Reader<'_>, version: Version) -> Result<StaticSampler> {
    let [filter, u, v, w, bias, max_anisotropy, comparison, border_color] = words(record)?;
    let [min_lod, max_lod, register, space, visibility] = words(record)?;
    let address = |mode| known("address mode", mode, AddressMode::from_number);
    Ok(StaticSampler {
        register,
        space,
        visibility: known("visibility", visibility, Visibility::from_number)?,
        filter: known("filter", filter, |number| Filter::from_number(number & FILTER_BITS))?,
        reduction: known("filter", filter, |number| Reduction::from_number(number & !FILTER_BITS))?,
        address: [address(u)?, address(v)?, address(w)?],
        mip_lod_bias: f32::from_bits(bias),
        max_anisotropy,
        comparison: known("comparison", comparison, Comparison::from_number)?,
        border_color: known("border colour", border_color, BorderColor::from_number)?,
        min_lod: f32::from_bits(min_lod),
        max_lod: f32::from_bits(max_lod),
        flags: SamplerFlags::from_bits_retain(if version.has_sampler_flags() { record.u32()? } else { 0 }),
    })
}

/// Returns the number of the parameter's kind.
fn write_details(out: &mut Writer, kind: &ParameterKind, version: Version) -> u32 {
    let write_flags = |out: &mut Writer, flags: DescriptorFlags| {
        if version.has_descriptor_flags() {
            out.words(&[flags.bits()]);
        }
    };
    match *kind {
        ParameterKind::Table(ref ranges) => {
            // The ranges follow these two words.
            out.words(&[ranges.len() as u32, out.position() + 8]);
            for range in ranges {
                out.words(&[range.class as u32, range.count, range.register, range.space]);
                write_flags(out, range.flags);
                out.words(&[range.offset]);
            }
            TABLE
        }
        ParameterKind::Constants { register, space, count } => {
            out.words(&[register, space, count]);
            CONSTANTS
        }
        ParameterKind::Descriptor { class, register, space, flags } => {
            out.words(&[register, space]);
            write_flags(out, flags);
            DESCRIPTORS.iter().find(|row| row.1 == class).expect("validation refuses a root sampler").0
        }
    }
}

fn sampler_words(sampler: &StaticSampler) -> [u32; 14] {
    [
        sampler.filter as u32 | sampler.reduction as u32,
        sampler.address[0] as u32,
        sampler.address[1] as u32,
        sampler.address[2] as u32,
        sampler.mip_lod_bias.to_bits(),
        sampler.max_anisotropy,
        sampler.comparison as u32,
        sampler.border_color as u32,
        sampler.min_lod.to_bits(),
        sampler.max_lod.to_bits(),
        sampler.register,
        sampler.space,
        sampler.visibility as u32,
        sampler.flags.bits(),
    ]
}
