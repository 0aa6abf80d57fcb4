//! Reading the text grammar of HLSL's `[RootSignature]`.
//!
//! Every entry has one shape, `Keyword(register, key = value, ...)` with its parts in any order. So the text is first
//! read into [`Entry`]s, and each kind of entry then takes the settings that it knows; what is left is an error.
//! Letter case is free, except in registers.

use bitflags::Flags;
use dxshade_base::d3d::RegisterClass;
use dxshade_base::{Error, Result};

use super::lexer::{Lexer, Token};
use super::{
    AddressMode, BorderColor, CLASSES, Comparison, DescriptorFlags, DescriptorRange, Filter, Parameter, ParameterKind,
    Reduction, RootSignature, StaticSampler, Version, Visibility, letter,
};
use crate::errors;
use crate::fields::at_most;

const MAX_TEXT_BYTES: u32 = 4 << 20;

impl RootSignature {
    /// Reads and validates the text of HLSL's `[RootSignature]` attribute, without its quotes.
    pub fn from_text(text: &str, version: Version) -> Result<Self> {
        at_most(MAX_TEXT_BYTES, text.len().try_into().unwrap_or(u32::MAX), "bytes of root signature text")?;
        let mut lexer = Lexer::new(text);
        let mut signature = Self { version, ..Self::default() };
        let mut has_flags = false;
        while !lexer.is_done() {
            let keyword = lexer.next();
            if keyword.is("RootFlags") {
                if std::mem::replace(&mut has_flags, true) {
                    return Err(keyword.locate(errors::repeated(keyword.text())));
                }
                lexer.require("(")?;
                signature.flags = flags(&lexer.value()?)?;
                lexer.require(")")?;
            } else if keyword.is("StaticSampler") {
                signature.static_samplers.push(lexer.entry(keyword)?.read(|entry| static_sampler(entry, version))?);
            } else {
                signature.parameters.push(parameter(&mut lexer, keyword, version)?);
            }
            if !lexer.is_done() {
                lexer.require(",")?;
            }
        }
        signature.validate()?;
        Ok(signature)
    }
}

fn parameter<'a>(lexer: &mut Lexer<'a>, keyword: Token<'a>, version: Version) -> Result<Parameter> {
    let class = class_of(keyword).filter(|&class| class != RegisterClass::Sampler);
    if class.is_none() && !keyword.is("DescriptorTable") && !keyword.is("RootConstants") {
        return Err(keyword.unexpected("RootFlags, RootConstants, CBV, SRV, UAV, DescriptorTable or StaticSampler"));
    }
    lexer.entry(keyword)?.read(|entry| {
        let kind = if let Some(class) = class {
            let (register, space) = entry.register(class)?;
            ParameterKind::Descriptor { class, register, space, flags: entry.descriptor_flags(version)? }
        } else if keyword.is("RootConstants") {
            let (register, space) = entry.register(RegisterClass::Cbv)?;
            let count = entry.setting("num32BitConstants", Token::integer)?;
            ParameterKind::Constants { register, space, count: count.ok_or_else(|| entry.lacks("num32BitConstants"))? }
        } else {
            let ranges = entry.ranges.drain(..).map(|(class, entry)| entry.read(|entry| range(entry, class, version)));
            ParameterKind::Table(ranges.collect::<Result<_>>()?)
        };
        Ok(Parameter { visibility: entry.visibility()?, kind })
    })
}

fn range(entry: &mut Entry<'_>, class: RegisterClass, version: Version) -> Result<DescriptorRange> {
    let integer_or = |word, value| move |token: Token<'_>| if token.is(word) { Ok(value) } else { token.integer() };
    let (register, space) = entry.register(class)?;
    let count = entry.setting("numDescriptors", integer_or("unbounded", DescriptorRange::UNBOUNDED))?;
    let offset = entry.setting("offset", integer_or("DESCRIPTOR_RANGE_OFFSET_APPEND", DescriptorRange::APPEND))?;
    let count = count.unwrap_or(1);
    let offset = offset.unwrap_or(DescriptorRange::APPEND);
    Ok(DescriptorRange { class, register, space, count, offset, flags: entry.descriptor_flags(version)? })
}

fn static_sampler(entry: &mut Entry<'_>, version: Version) -> Result<StaticSampler> {
    let usual = StaticSampler::default();
    let (register, space) = entry.register(RegisterClass::Sampler)?;
    let (reduction, filter) = entry.setting("filter", filter)?.unwrap_or((usual.reduction, usual.filter));
    let mut address = usual.address;
    for (mode, key) in address.iter_mut().zip(["addressU", "addressV", "addressW"]) {
        *mode = entry.named(key, AddressMode::from_name, *mode)?;
    }
    Ok(StaticSampler {
        register,
        space,
        visibility: entry.visibility()?,
        filter,
        reduction,
        address,
        mip_lod_bias: entry.setting("mipLODBias", Token::float)?.unwrap_or(usual.mip_lod_bias),
        max_anisotropy: entry.setting("maxAnisotropy", Token::integer)?.unwrap_or(usual.max_anisotropy),
        comparison: entry.named("comparisonFunc", Comparison::from_name, usual.comparison)?,
        border_color: entry.named("borderColor", BorderColor::from_name, usual.border_color)?,
        min_lod: entry.setting("minLOD", Token::float)?.unwrap_or(usual.min_lod),
        max_lod: entry.setting("maxLOD", Token::float)?.unwrap_or(usual.max_lod),
        flags: entry.flags(version, Version::V1_2)?,
    })
}

fn filter(token: Token<'_>) -> Result<(Reduction, Filter)> {
    let name = token.text().to_ascii_uppercase();
    let split = |&reduction: &Reduction| Some((reduction, Filter::from_name(name.strip_prefix(reduction.name())?)?));
    Reduction::ALL.iter().find_map(split).ok_or_else(|| token.unexpected("a filter such as FILTER_MIN_MAG_MIP_LINEAR"))
}

fn flags<F: Flags>(words: &[Token<'_>]) -> Result<F> {
    if matches!(words, [zero] if zero.is("0")) {
        return Ok(F::empty());
    }
    let mut flags = F::empty();
    for word in words {
        let unknown = || word.unexpected(&format!("a flag such as {}", F::FLAGS[0].name()));
        flags.insert(F::from_name(&word.text().to_ascii_uppercase()).ok_or_else(unknown)?);
    }
    Ok(flags)
}

fn class_of(keyword: Token<'_>) -> Option<RegisterClass> {
    CLASSES.iter().find(|row| keyword.is(row.1)).map(|row| row.0)
}

/// A keyword and what stands in its brackets. Reading a part removes it.
struct Entry<'a> {
    keyword: Token<'a>,
    /// Words that stand alone.
    registers: Vec<Token<'a>>,
    /// A key, and the words of its value, which has several if they are joined by `|`.
    settings: Vec<(Token<'a>, Vec<Token<'a>>)>,
    ranges: Vec<(RegisterClass, Entry<'a>)>,
}

impl<'a> Entry<'a> {
    /// Calls `read`, and refuses any part that it leaves.
    fn read<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = read(&mut self)?;
        match self.registers.first().or(self.settings.first().map(|(key, _)| key)) {
            Some(left) => Err(left.locate(errors::unknown_setting(self.keyword.text(), &left.quoted()))),
            None => Ok(result),
        }
    }

    fn lacks(&self, what: &str) -> Error {
        self.keyword.locate(errors::missing_setting(self.keyword.text(), what))
    }

    fn take(&mut self, key: &str) -> Result<Option<Vec<Token<'a>>>> {
        let mut matching = self.settings.extract_if(.., |setting| setting.0.is(key));
        match (matching.next(), matching.next()) {
            (_, Some((again, _))) => Err(again.locate(errors::repeated(key))),
            (first, None) => Ok(first.map(|(_, value)| value)),
        }
    }

    fn setting<T>(&mut self, key: &str, read: impl FnOnce(Token<'a>) -> Result<T>) -> Result<Option<T>> {
        match self.take(key)?.as_deref() {
            Some([_, second, ..]) => Err(second.unexpected("one value")),
            value => value.map(|value| read(value[0])).transpose(),
        }
    }

    fn named<T: std::fmt::Display>(&mut self, key: &str, from_name: fn(&str) -> Option<T>, default: T) -> Result<T> {
        let unknown = |word: Token<'_>| word.unexpected(&format!("a value such as {default}"));
        let value =
            self.setting(key, |word| from_name(&word.text().to_ascii_uppercase()).ok_or_else(|| unknown(word)))?;
        Ok(value.unwrap_or(default))
    }

    fn flags<F: Flags>(&mut self, version: Version, since: Version) -> Result<F> {
        match self.take("flags")? {
            Some(words) if version < since => Err(words[0].locate(errors::needs_version("a flag here", since))),
            Some(words) => flags(&words),
            None => Ok(F::empty()),
        }
    }

    fn descriptor_flags(&mut self, version: Version) -> Result<DescriptorFlags> {
        self.flags(version, Version::V1_1)
    }

    fn visibility(&mut self) -> Result<Visibility> {
        self.named("visibility", Visibility::from_name, Visibility::All)
    }

    /// The register and its space.
    fn register(&mut self, class: RegisterClass) -> Result<(u32, u32)> {
        let wanted = format!("a register such as {}0", letter(class));
        if self.registers.is_empty() {
            return Err(self.lacks(&wanted));
        }
        let word = self.registers.remove(0);
        let digits = word.text().strip_prefix(letter(class)).filter(|digits| !digits.starts_with('+'));
        let register = digits.and_then(|digits| digits.parse().ok()).ok_or_else(|| word.unexpected(&wanted))?;
        Ok((register, self.setting("space", Token::integer)?.unwrap_or(0)))
    }
}

impl<'a> Lexer<'a> {
    /// The brackets after `keyword`. Only a table holds entries, and those hold none, which bounds the recursion.
    fn entry(&mut self, keyword: Token<'a>) -> Result<Entry<'a>> {
        let mut entry = Entry { keyword, registers: Vec::new(), settings: Vec::new(), ranges: Vec::new() };
        self.require("(")?;
        loop {
            let word = self.word("a register, a range or a setting")?;
            if self.accept("=") {
                entry.settings.push((word, self.value()?));
            } else if keyword.is("DescriptorTable") {
                let class = class_of(word).ok_or_else(|| word.unexpected("CBV, SRV, UAV, Sampler or visibility"))?;
                entry.ranges.push((class, self.entry(word)?));
            } else {
                entry.registers.push(word);
            }
            if !self.accept(",") {
                return self.require(")").map(|()| entry);
            }
        }
    }
}
