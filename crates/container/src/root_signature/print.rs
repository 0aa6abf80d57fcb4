//! Printing the text grammar: one entry a line, without the settings that have their default.

use std::fmt::{self, Display, Formatter};

use bitflags::Flags;
use dxshade_base::d3d::RegisterClass;

use super::{DescriptorRange, Parameter, ParameterKind, RootSignature, StaticSampler, Visibility, keyword, letter};

impl Display for RootSignature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "RootFlags({})", names(self.flags))?;
        self.parameters.iter().try_for_each(|parameter| write!(f, ",\n{parameter}"))?;
        self.static_samplers.iter().try_for_each(|sampler| write!(f, ",\n{sampler}"))
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind {
            ParameterKind::Table(ref ranges) => {
                // First and always, since the grammar has no empty brackets.
                write!(f, "DescriptorTable(visibility = {}", self.visibility)?;
                ranges.iter().try_for_each(|range| write!(f, ",\n    {range}"))?;
                return f.write_str(")");
            }
            ParameterKind::Constants { register, space, count } => {
                open(f, "RootConstants", RegisterClass::Cbv, register, space)?;
                write!(f, ", num32BitConstants = {count}")?;
            }
            ParameterKind::Descriptor { class, register, space, flags } => {
                open(f, keyword(class), class, register, space)?;
                setting(f, "flags", names(flags), "0")?;
            }
        }
        setting(f, "visibility", self.visibility, Visibility::All)?;
        f.write_str(")")
    }
}

impl Display for DescriptorRange {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        open(f, keyword(self.class), self.class, self.register, self.space)?;
        match self.count {
            Self::UNBOUNDED => f.write_str(", numDescriptors = unbounded")?,
            count => setting(f, "numDescriptors", count, 1)?,
        }
        setting(f, "offset", self.offset, Self::APPEND)?;
        setting(f, "flags", names(self.flags), "0")?;
        f.write_str(")")
    }
}

impl Display for StaticSampler {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let usual = Self::default();
        let filter = |sampler: &Self| format!("{}{}", sampler.reduction, sampler.filter);
        // The shortest form that keeps every bit, with an exponent where that is shorter.
        let float = |value: f32| format!("{value:?}");
        open(f, "StaticSampler", RegisterClass::Sampler, self.register, self.space)?;
        setting(f, "filter", filter(self), filter(&usual))?;
        for (axis, key) in ["addressU", "addressV", "addressW"].into_iter().enumerate() {
            setting(f, key, self.address[axis], usual.address[axis])?;
        }
        setting(f, "mipLODBias", float(self.mip_lod_bias), float(usual.mip_lod_bias))?;
        setting(f, "maxAnisotropy", self.max_anisotropy, usual.max_anisotropy)?;
        setting(f, "comparisonFunc", self.comparison, usual.comparison)?;
        setting(f, "borderColor", self.border_color, usual.border_color)?;
        setting(f, "minLOD", float(self.min_lod), float(usual.min_lod))?;
        setting(f, "maxLOD", float(self.max_lod), float(usual.max_lod))?;
        setting(f, "flags", names(self.flags), "0")?;
        setting(f, "visibility", self.visibility, usual.visibility)?;
        f.write_str(")")
    }
}

fn open(f: &mut Formatter<'_>, keyword: &str, class: RegisterClass, register: u32, space: u32) -> fmt::Result {
    write!(f, "{keyword}({}{register}", letter(class))?;
    setting(f, "space", space, 0)
}

fn setting<T: Display + PartialEq<D>, D>(f: &mut Formatter<'_>, key: &str, value: T, default: D) -> fmt::Result {
    if value == default { Ok(()) } else { write!(f, ", {key} = {value}") }
}

fn names(flags: impl Flags<Bits = u32>) -> String {
    let mut text = String::from(if flags.is_empty() { "0" } else { "" });
    bitflags::parser::to_writer(&flags, &mut text).expect("a String takes any text");
    text
}
