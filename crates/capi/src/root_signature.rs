//! Root signatures of versions 1.0 and 1.1, to and from the ABI's structures.
//!
//! The two versions differ only by a word of flags in ranges and in root descriptors, so one set of types serves both.

use std::ffi::c_int;

use dxshade::root_signature::*;

use crate::ffi::{self, Code, Out};
use crate::messages::{Failure, Result, Status, call, required};

/// A count and then a pointer.
#[repr(C)]
struct Array<T> {
    count: u32,
    first: *const T,
}

impl<T> Clone for Array<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Array<T> {}

impl<T> Array<T> {
    const EMPTY: Self = Self { count: 0, first: std::ptr::null() };

    fn new(items: Vec<T>) -> Self {
        Self { count: items.len() as u32, first: ffi::hand_over(items) }
    }

    fn items(&self) -> &[T] {
        // SAFETY: it comes from `new`, or from a caller who promises that it is valid.
        unsafe { ffi::items(self.first, self.count as usize) }
    }
}

#[repr(C)]
struct Description {
    version: u32,
    parameters: Array<RootParameter>,
    static_samplers: Array<Sampler>,
    flags: u32,
}

#[repr(C)]
struct RootParameter {
    kind: u32,
    contents: Contents,
    visibility: u32,
}

#[repr(C)]
union Contents {
    ranges_1_0: Array<Range<()>>,
    ranges_1_1: Array<Range<u32>>,
    /// Register and space, then the count of constants or the flags of a descriptor.
    words: [u32; 3],
}

/// `Flags` is `()` in version 1.0, where they take no room.
#[derive(Clone, Copy)]
#[repr(C)]
struct Range<Flags> {
    kind: u32,
    count: u32,
    register: u32,
    space: u32,
    flags: Flags,
    offset: u32,
}

#[repr(C)]
struct Sampler {
    filter: u32,
    address: [u32; 3],
    mip_lod_bias: f32,
    max_anisotropy: u32,
    comparison: u32,
    border_colour: u32,
    min_lod: f32,
    max_lod: f32,
    register: u32,
    space: u32,
    visibility: u32,
}

/// `vkd3d_shader_root_parameter_type`.
const TABLE: u32 = 0;
const CONSTANTS: u32 = 1;
const DESCRIPTORS: [(u32, RegisterClass); 3] =
    [(2, RegisterClass::Cbv), (3, RegisterClass::Srv), (4, RegisterClass::Uav)];

/// The part of a `D3D12_FILTER` that is its `Reduction`.
const REDUCTION_BITS: u32 = 0x180;

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_parse_root_signature(
    dxbc: Option<&Code>,
    out: Out<Description>,
    messages: Out<*const u8>,
) -> c_int {
    call(messages, |_| {
        let out = required(out, "root_signature")?.write(Description::EMPTY);
        let signature = RootSignature::from_bytes(required(dxbc, "dxbc")?.bytes()).map_err(Failure::of_container)?;
        if signature.version > Version::V1_1 {
            return Err(Failure::new(Status::NotImplemented, "the interface has no root signatures past version 1.1"));
        }
        *out = describe(&signature);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_serialize_root_signature(
    given: Option<&Description>,
    out: Out<Code>,
    messages: Out<*const u8>,
) -> c_int {
    call(messages, |_| {
        let out = required(out, "dxbc")?.write(Code::EMPTY);
        let signature = read(required(given, "root_signature")?)?;
        *out = Code::binary(signature.to_bytes().map_err(Failure::of_container)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_convert_root_signature(
    out: Out<Description>,
    to: u32,
    given: Option<&Description>,
) -> c_int {
    call(None, |_| {
        let out = required(out, "dst")?;
        let signature = read(required(given, "src")?)?;
        let to = version(to)?;
        if signature.version == to {
            return Err(Failure::argument("the root signature has that version already"));
        }
        out.write(describe(&signature.convert(to).map_err(Failure::of_container)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_free_root_signature(description: Option<&mut Description>) {
    let Some(description) = description.filter(|description| version(description.version).is_ok()) else { return };
    let Description { parameters, static_samplers, .. } = std::mem::replace(description, Description::EMPTY);
    // SAFETY: `describe` made it, and both versions keep their ranges in the same place.
    unsafe {
        for table in parameters.items().iter().filter(|parameter| parameter.kind == TABLE) {
            ffi::free(table.contents.ranges_1_0.first);
        }
        ffi::free(parameters.first);
        ffi::free(static_samplers.first);
    }
}

impl Description {
    const EMPTY: Self = Self { version: 0, parameters: Array::EMPTY, static_samplers: Array::EMPTY, flags: 0 };
}

fn known<T>(what: &str, number: u32, from_number: impl Fn(u32) -> Option<T>) -> Result<T> {
    from_number(number).ok_or_else(|| Failure::argument(format_args!("there is no {what} {number:#x}")))
}

fn version(number: u32) -> Result<Version> {
    known("root signature version", number, |number| Version::from_number(number).filter(|&it| it <= Version::V1_1))
}

fn read(description: &Description) -> Result<RootSignature> {
    let mut signature = RootSignature::default();
    let version = version(description.version)?;
    signature.version = version;
    signature.flags = RootFlags::from_bits_retain(description.flags);
    signature.parameters =
        description.parameters.items().iter().map(|it| read_parameter(it, version)).collect::<Result<_>>()?;
    signature.static_samplers = description.static_samplers.items().iter().map(read_sampler).collect::<Result<_>>()?;
    Ok(signature)
}

fn read_parameter(RootParameter { kind, contents, visibility }: &RootParameter, version: Version) -> Result<Parameter> {
    // SAFETY: the kind and the version say which member of the union is set.
    let kind = match (*kind, version) {
        (TABLE, Version::V1_0) => read_table(unsafe { contents.ranges_1_0.items() }, |()| DescriptorFlags::empty())?,
        (TABLE, _) => read_table(unsafe { contents.ranges_1_1.items() }, DescriptorFlags::from_bits_retain)?,
        (CONSTANTS, _) => {
            let [register, space, count] = unsafe { contents.words };
            ParameterKind::Constants { register, space, count }
        }
        (kind, _) => {
            let &(_, class) =
                known("type of root parameter", kind, |kind| DESCRIPTORS.iter().find(|row| row.0 == kind))?;
            let (register, space) = unsafe { (contents.words[0], contents.words[1]) };
            let flags = if version == Version::V1_0 { 0 } else { unsafe { contents.words[2] } };
            ParameterKind::Descriptor { class, register, space, flags: DescriptorFlags::from_bits_retain(flags) }
        }
    };
    Ok(Parameter::new(known("visibility", *visibility, Visibility::from_number)?, kind))
}

fn read_table<F: Copy>(ranges: &[Range<F>], read_flags: fn(F) -> DescriptorFlags) -> Result<ParameterKind> {
    let read_range = |given: &Range<F>| {
        let class = known("type of range", given.kind, RegisterClass::from_number)?;
        let mut range = DescriptorRange::new(class, given.register);
        range.count = given.count;
        range.space = given.space;
        range.offset = given.offset;
        range.flags = read_flags(given.flags);
        Ok(range)
    };
    ranges.iter().map(read_range).collect::<Result<_>>().map(ParameterKind::Table)
}

fn read_sampler(given: &Sampler) -> Result<StaticSampler> {
    let mut sampler = StaticSampler::default();
    sampler.filter = known("filter", given.filter & !REDUCTION_BITS, Filter::from_number)?;
    sampler.reduction = known("filter", given.filter & REDUCTION_BITS, Reduction::from_number)?;
    for (mode, number) in sampler.address.iter_mut().zip(given.address) {
        *mode = known("address mode", number, AddressMode::from_number)?;
    }
    sampler.comparison = known("comparison", given.comparison, Comparison::from_number)?;
    sampler.border_color = known("border colour", given.border_colour, BorderColor::from_number)?;
    sampler.visibility = known("visibility", given.visibility, Visibility::from_number)?;
    sampler.register = given.register;
    sampler.space = given.space;
    sampler.max_anisotropy = given.max_anisotropy;
    sampler.mip_lod_bias = given.mip_lod_bias;
    sampler.min_lod = given.min_lod;
    sampler.max_lod = given.max_lod;
    Ok(sampler)
}

fn describe(signature: &RootSignature) -> Description {
    Description {
        version: signature.version as u32,
        parameters: Array::new(
            signature.parameters.iter().map(|it| describe_parameter(it, signature.version)).collect(),
        ),
        static_samplers: Array::new(signature.static_samplers.iter().map(describe_sampler).collect()),
        flags: signature.flags.bits(),
    }
}

fn describe_parameter(parameter: &Parameter, version: Version) -> RootParameter {
    let (kind, contents) = match parameter.kind {
        ParameterKind::Table(ref ranges) if version == Version::V1_0 => {
            (TABLE, Contents { ranges_1_0: describe_ranges(ranges, |_| ()) })
        }
        ParameterKind::Table(ref ranges) => {
            (TABLE, Contents { ranges_1_1: describe_ranges(ranges, |flags| flags.bits()) })
        }
        ParameterKind::Constants { register, space, count } => {
            (CONSTANTS, Contents { words: [register, space, count] })
        }
        ParameterKind::Descriptor { class, register, space, flags } => {
            let kind = DESCRIPTORS.iter().find(|row| row.1 == class).map_or(u32::MAX, |row| row.0);
            (kind, Contents { words: [register, space, flags.bits()] })
        }
        _ => (u32::MAX, Contents { words: [0; 3] }),
    };
    RootParameter { kind, contents, visibility: parameter.visibility as u32 }
}

fn describe_ranges<F>(ranges: &[DescriptorRange], describe_flags: fn(DescriptorFlags) -> F) -> Array<Range<F>> {
    let describe = |&DescriptorRange { class, count, register, space, flags, offset, .. }| Range {
        kind: class as u32,
        count,
        register,
        space,
        flags: describe_flags(flags),
        offset,
    };
    Array::new(ranges.iter().map(describe).collect())
}

fn describe_sampler(sampler: &StaticSampler) -> Sampler {
    let &StaticSampler { mip_lod_bias, max_anisotropy, min_lod, max_lod, register, space, .. } = sampler;
    Sampler {
        filter: sampler.filter as u32 | sampler.reduction as u32,
        address: sampler.address.map(|mode| mode as u32),
        mip_lod_bias,
        max_anisotropy,
        comparison: sampler.comparison as u32,
        border_colour: sampler.border_color as u32,
        min_lod,
        max_lod,
        register,
        space,
        visibility: sampler.visibility as u32,
    }
}
