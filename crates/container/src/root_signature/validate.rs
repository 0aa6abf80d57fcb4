//! The rules that Direct3D 12 checks when it serialises a root signature, and the question that it asks of a shader.

use std::fmt;

use dxshade_base::d3d::{RegisterClass, Stage};
use dxshade_base::{Order, Result};

use super::{
    AddressMode, DescriptorFlags, DescriptorRange, Filter, ParameterKind, Reduction, RootFlags, RootSignature,
    SamplerFlags, StaticSampler, Version, Visibility, letter,
};
use crate::errors;

const FIRST_RESERVED_SPACE: u32 = 0xffff_fff0;
/// One more than the highest register, or the highest offset in a table.
const END: u64 = 1 << 32;

const DATA_FLAGS: DescriptorFlags = DescriptorFlags::DATA_VOLATILE
    .union(DescriptorFlags::DATA_STATIC_WHILE_SET_AT_EXECUTE)
    .union(DescriptorFlags::DATA_STATIC);

/// The part of a root signature that a message is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Entry {
    Parameter(usize),
    Range(usize, usize),
    Sampler(usize),
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parameter(index) => write!(f, "root parameter {index}"),
            Self::Range(index, range) => write!(f, "range {range} of root parameter {index}"),
            Self::Sampler(index) => write!(f, "static sampler {index}"),
        }
    }
}

/// The registers that one entry supplies. Sorting brings those of one file and space together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    class: RegisterClass,
    space: u32,
    first: u32,
    end: u64,
    visibility: Visibility,
    entry: Entry,
}

impl Claim {
    fn is_visible_to(&self, stage: Visibility) -> bool {
        self.visibility == Visibility::All || self.visibility == stage
    }
}

fn end_of(first: u64, count: u32) -> u64 {
    if count == DescriptorRange::UNBOUNDED { END } else { first + u64::from(count) }
}

fn require(condition: bool, rule: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(errors::root_signature_rule(rule)) }
}

impl RootSignature {
    /// Checks what Direct3D 12's serialiser checks. The error names the parameter, range or sampler, counting from 0.
    pub fn validate(&self) -> Result<()> {
        require(RootFlags::all().contains(self.flags), "the root signature has unknown flags")?;
        for (index, parameter) in self.parameters.iter().enumerate() {
            match parameter.kind {
                ParameterKind::Table(ref ranges) => self.check_table(index, ranges)?,
                ParameterKind::Descriptor { class, flags, .. } => {
                    self.check_descriptor(class, flags).map_err(|error| error.within(Entry::Parameter(index)))?;
                }
                ParameterKind::Constants { .. } => {}
            }
        }
        for (index, sampler) in self.static_samplers.iter().enumerate() {
            self.check_sampler(sampler).map_err(|error| error.within(Entry::Sampler(index)))?;
        }
        self.check_claims()
    }

    /// Whether one entry gives this stage all of these registers, as Direct3D 12 demands for each resource that a
    /// shader declares. `count` may be [`DescriptorRange::UNBOUNDED`].
    pub fn binds(&self, stage: Stage, class: RegisterClass, space: u32, register: u32, count: u32) -> bool {
        let denial = match stage {
            Stage::Vertex => RootFlags::DENY_VERTEX_SHADER_ROOT_ACCESS,
            Stage::Hull => RootFlags::DENY_HULL_SHADER_ROOT_ACCESS,
            Stage::Domain => RootFlags::DENY_DOMAIN_SHADER_ROOT_ACCESS,
            Stage::Geometry => RootFlags::DENY_GEOMETRY_SHADER_ROOT_ACCESS,
            Stage::Pixel => RootFlags::DENY_PIXEL_SHADER_ROOT_ACCESS,
            _ => RootFlags::empty(),
        };
        // Where the shader sets no bound, the root signature's is the bound.
        let end = u64::from(register) + if count == DescriptorRange::UNBOUNDED { 1 } else { u64::from(count) };
        let supplies =
            |claim: &Claim| (claim.class, claim.space) == (class, space) && claim.first <= register && end <= claim.end;
        !self.flags.intersects(denial)
            && self.claims().iter().any(|claim| claim.is_visible_to(stage.into()) && supplies(claim))
    }

    fn check_table(&self, parameter: usize, ranges: &[DescriptorRange]) -> Result<()> {
        let is_sampler = |range: &DescriptorRange| range.class == RegisterClass::Sampler;
        let mut next_offset = 0;
        let mut check = |range: &DescriptorRange| {
            require(is_sampler(range) == is_sampler(&ranges[0]), "samplers and views cannot share a table")?;
            require(range.count != 0, "numDescriptors is 0")?;
            require(end_of(range.register.into(), range.count) <= END, "it runs past the last register")?;
            let offset = if range.offset == DescriptorRange::APPEND { next_offset } else { range.offset.into() };
            require(offset < END, "it follows an unbounded range, so it needs an offset")?;
            next_offset = end_of(offset, range.count);
            require(next_offset <= END, "it runs past the largest offset in a table")?;
            self.check_flags(range.flags)?;
            require(
                !is_sampler(range) || DescriptorFlags::DESCRIPTORS_VOLATILE.contains(range.flags),
                "the only flag for samplers is DESCRIPTORS_VOLATILE",
            )
        };
        (ranges.iter().enumerate())
            .try_for_each(|(index, range)| check(range).map_err(|error| error.within(Entry::Range(parameter, index))))
    }

    fn check_descriptor(&self, class: RegisterClass, flags: DescriptorFlags) -> Result<()> {
        require(class != RegisterClass::Sampler, "a sampler cannot be a root descriptor")?;
        self.check_flags(flags)?;
        require(DATA_FLAGS.contains(flags), "a root descriptor takes only DATA_ flags")
    }

    fn check_flags(&self, flags: DescriptorFlags) -> Result<()> {
        if !flags.is_empty() && !self.version.has_descriptor_flags() {
            return Err(errors::needs_version("a descriptor flag", Version::V1_1));
        }
        require(DescriptorFlags::all().contains(flags), "it has unknown flags")?;
        require((flags & DATA_FLAGS).bits().count_ones() <= 1, "it has more than one DATA_ flag")?;
        require((flags - DATA_FLAGS).bits().count_ones() <= 1, "it has more than one DESCRIPTORS_ flag")?;
        require(
            !flags.contains(DescriptorFlags::DESCRIPTORS_VOLATILE | DescriptorFlags::DATA_STATIC),
            "DATA_STATIC cannot go with DESCRIPTORS_VOLATILE",
        )
    }

    fn check_sampler(&self, sampler: &StaticSampler) -> Result<()> {
        if !sampler.flags.is_empty() && !self.version.has_sampler_flags() {
            return Err(errors::needs_version("a sampler flag", Version::V1_2));
        }
        require(SamplerFlags::all().contains(sampler.flags), "it has unknown flags")?;
        require((-16.0..=15.99).contains(&sampler.mip_lod_bias), "mipLODBias is outside -16 to 15.99")?;
        require(sampler.max_anisotropy <= 16, "maxAnisotropy is above 16")?;
        require(!sampler.min_lod.is_nan() && !sampler.max_lod.is_nan(), "minLOD or maxLOD is not a number")?;
        if sampler.flags.contains(SamplerFlags::NON_NORMALIZED_COORDINATES) {
            let plain_filter = matches!(sampler.filter, Filter::MinMagMipPoint | Filter::MinMagLinearMipPoint)
                && sampler.reduction != Reduction::Comparison;
            let clamps = |mode: &AddressMode| matches!(mode, AddressMode::Clamp | AddressMode::Border);
            require(
                plain_filter
                    && sampler.address[..2].iter().all(clamps)
                    && [sampler.min_lod, sampler.max_lod] == [0.0; 2],
                "NON_NORMALIZED_COORDINATES needs a MIN_MAG_MIP_POINT or MIN_MAG_LINEAR_MIP_POINT filter without \
                 comparison, addressU and addressV of CLAMP or BORDER, and minLOD and maxLOD of 0",
            )?;
        }
        Ok(())
    }

    fn claims(&self) -> Vec<Claim> {
        let mut claims = Vec::new();
        let mut claim = |entry, visibility, class, space, first: u32, count| {
            claims.push(Claim { class, space, first, end: end_of(first.into(), count), visibility, entry });
        };
        for (index, parameter) in self.parameters.iter().enumerate() {
            let entry = Entry::Parameter(index);
            let visibility = parameter.visibility;
            match parameter.kind {
                ParameterKind::Table(ref ranges) => {
                    for (place, range) in ranges.iter().enumerate() {
                        let entry = Entry::Range(index, place);
                        claim(entry, visibility, range.class, range.space, range.register, range.count);
                    }
                }
                ParameterKind::Constants { register, space, .. } => {
                    claim(entry, visibility, RegisterClass::Cbv, space, register, 1);
                }
                ParameterKind::Descriptor { class, register, space, .. } => {
                    claim(entry, visibility, class, space, register, 1);
                }
            }
        }
        for (index, sampler) in self.static_samplers.iter().enumerate() {
            let StaticSampler { visibility, space, register, .. } = *sampler;
            claim(Entry::Sampler(index), visibility, RegisterClass::Sampler, space, register, 1);
        }
        claims
    }

    /// No stage may get one register from two entries.
    fn check_claims(&self) -> Result<()> {
        let mut claims = self.claims();
        if let Some(claim) = claims.iter().find(|claim| claim.space >= FIRST_RESERVED_SPACE) {
            return Err(errors::root_signature_rule("spaces from 4294967280 on are reserved").within(claim.entry));
        }
        claims.order();
        for &stage in Visibility::ALL {
            // In this order, if any two overlap then two neighbours do.
            let visible = claims.iter().filter(|claim| claim.is_visible_to(stage));
            for (low, high) in visible.clone().zip(visible.skip(1)) {
                if (low.class, low.space) == (high.class, high.space) && u64::from(high.first) < low.end {
                    let register = format!("{}{} of space {}", letter(high.class), high.first, high.space);
                    let earlier = low.entry.min(high.entry);
                    let later = low.entry.max(high.entry);
                    return Err(errors::register_bound_twice(&register, &earlier).within(later));
                }
            }
        }
        Ok(())
    }
}
