//! Declarations and custom data from their lines.

use dxshade_base::Result;
use dxshade_base::d3d::{
    Dimension, Interpolation, Primitive, ReturnType, TessDomain, TessPartitioning, TessPrimitive, Topology,
};

use super::errors;
use super::literal::Integers;
use super::operand::Usage;
use super::scanner::{Scanner, variant_named};
use crate::syntax::{self, value_of};
use crate::{
    Declaration, Encoder, GlobalFlags, Instruction, Interface, Message, Opcode, Range, SamplerMode, SystemName, Token,
    Varying, View,
};

/// What the opcode token has room for.
const MAX_CONTROL_POINTS: u32 = 63;
const MAX_SAMPLES: u32 = 127;
const MAX_DATA_CLASS: u32 = 0x1fff;

/// What reading a declaration needs besides its text.
pub(super) struct Context<'a> {
    /// Whether resources are the ranges of Shader Model 5.1.
    pub has_ranges: bool,
    /// Holds the declaration's list, if it has one.
    pub list: &'a mut Vec<Token>,
    pub scratch: &'a mut Instruction,
}

impl<'a> Scanner<'a> {
    /// Reads on from the end of `opcode`'s name.
    pub(super) fn declaration<'c>(&mut self, opcode: Opcode, context: Context<'c>) -> Result<Declaration<'c>> {
        use Declaration as D;
        let Context { has_ranges, list, scratch } = context;
        list.clear();
        Ok(match opcode {
            Opcode::DclGlobalFlags => D::GlobalFlags(self.global_flags()?),
            Opcode::DclTemps => D::Temps(self.number()?),
            Opcode::DclIndexableTemp => D::IndexableTemp {
                register: self.numbered("x")?,
                length: self.bracketed()?,
                lanes: self.numbered(",")?,
            },
            Opcode::DclConstantBuffer => {
                let (range, rows) = (self.range("cb", has_ranges)?, self.bracketed()?);
                self.require(",")?;
                let dynamically_indexed = self.one_of("access pattern", &syntax::INDEXING)?;
                D::ConstantBuffer { range: self.space(range, has_ranges)?, rows, dynamically_indexed }
            }
            Opcode::DclSampler => {
                let range = self.range("s", has_ranges)?;
                self.require(",")?;
                let mode = self.variant("sampler mode", SamplerMode::ALL, SamplerMode::name)?;
                D::Sampler { range: self.space(range, has_ranges)?, mode }
            }
            Opcode::DclResource
            | Opcode::DclResourceRaw
            | Opcode::DclResourceStructured
            | Opcode::DclUavTyped
            | Opcode::DclUavRaw
            | Opcode::DclUavStructured => D::View(self.view(opcode, has_ranges)?),
            Opcode::DclTgsmRaw => D::SharedRaw { register: self.numbered("g")?, bytes: self.numbered(",")? },
            Opcode::DclTgsmStructured => {
                let register = self.numbered("g")?;
                D::SharedStructured { register, stride: self.numbered(",")?, count: self.numbered(",")? }
            }
            Opcode::DclInput | Opcode::DclInputSgv | Opcode::DclInputSiv => {
                D::Input(self.varying(opcode, None, scratch)?)
            }
            Opcode::DclInputPs | Opcode::DclInputPsSgv | Opcode::DclInputPsSiv => {
                let interpolation = self.interpolation(opcode)?;
                D::Input(self.varying(opcode, Some(interpolation), scratch)?)
            }
            Opcode::DclOutput | Opcode::DclOutputSgv | Opcode::DclOutputSiv => {
                D::Output(self.varying(opcode, None, scratch)?)
            }
            Opcode::DclIndexRange => {
                let first = self.operand(Usage::Declared, scratch)?;
                self.accept(",");
                D::IndexRange { first, count: self.number()? }
            }
            Opcode::DclStream => D::Stream(self.numbered("m")?),
            Opcode::DclInputPrimitive => D::InputPrimitive(self.named("primitive", primitive)?),
            Opcode::DclOutputTopology => D::OutputTopology(self.variant("topology", Topology::ALL, Topology::name)?),
            Opcode::DclMaxOut => D::MaxOutputVertices(self.number()?),
            Opcode::DclGsInstances => D::GsInstances(self.number()?),
            Opcode::DclInputControlPointCount => D::InputControlPoints(self.at_most(MAX_CONTROL_POINTS)?),
            Opcode::DclOutputControlPointCount => D::OutputControlPoints(self.at_most(MAX_CONTROL_POINTS)?),
            Opcode::DclTessDomain => D::TessDomain(self.variant("domain", TessDomain::ALL, TessDomain::name)?),
            Opcode::DclTessPartitioning => {
                D::TessPartitioning(self.variant("partitioning", TessPartitioning::ALL, TessPartitioning::name)?)
            }
            Opcode::DclTessOutputPrimitive => {
                D::TessPrimitive(self.variant("output primitive", TessPrimitive::ALL, TessPrimitive::name)?)
            }
            Opcode::DclHsMaxTessFactor => {
                let [bits] = self.array(["l(", ")"], |text| text.literal(Integers::Floats))?;
                D::MaxTessFactor(f32::from_bits(bits))
            }
            Opcode::DclHsForkPhaseInstanceCount => D::ForkInstances(self.number()?),
            Opcode::DclHsJoinPhaseInstanceCount => D::JoinInstances(self.number()?),
            Opcode::DclThreadGroup => D::ThreadGroup(self.array(["", ""], Self::number)?),
            Opcode::DclFunctionBody => D::FunctionBody(self.numbered("fb")?),
            Opcode::DclFunctionTable => {
                D::FunctionTable { table: self.numbered("ft")?, bodies: self.words("fb", list)? }
            }
            Opcode::DclInterface => D::Interface(self.interface(list)?),
            // Custom data.
            _ => {
                let class = self.at_most(MAX_DATA_CLASS)?;
                D::Data { class, tokens: self.words("", list)? }
            }
        })
    }

    fn at_most(&mut self, limit: u32) -> Result<u32> {
        let number: u32 = self.number()?;
        if number > limit {
            return Err(self.out_of_range(&number.to_string(), &format!("a field whose largest value is {limit}")));
        }
        Ok(number)
    }

    /// `= { prefix0, prefix1 }`.
    pub(super) fn words<'c>(&mut self, prefix: &str, list: &'c mut Vec<Token>) -> Result<&'c [Token]> {
        self.require("=")?;
        self.list("{", "}", |text| text.numbered(prefix).map(|word: u32| list.push(word.to_le_bytes())))?;
        Ok(list)
    }

    fn global_flags(&mut self) -> Result<GlobalFlags> {
        let mut flags = GlobalFlags::empty();
        let mut more = !self.accept("none") && self.peek().is_some();
        while more {
            flags |= self.one_of("global flag", &syntax::GLOBAL_FLAGS)?;
            more = self.accept("|");
        }
        Ok(flags)
    }

    /// `t3`, or in Shader Model 5.1 `T0[3:7]` or `T0[3:*]`.
    fn range(&mut self, prefix: &str, has_ranges: bool) -> Result<Range> {
        let id = self.numbered(prefix)?;
        if !has_ranges {
            let mut ahead = *self;
            let is_range = ahead.accept_numbered("[").is_some() && ahead.accept(":");
            return if is_range { Err(errors::needs_ranges("a range of registers")) } else { Ok(Range::single(id)) };
        }
        let first = self.numbered("[")?;
        self.require(":")?;
        let last = if self.accept("*") { Range::UNBOUNDED } else { self.number()? };
        self.require("]").map(|()| Range { id, first, last, space: 0 })
    }

    fn space(&mut self, range: Range, has_ranges: bool) -> Result<Range> {
        let space = if self.accept(",") { self.assigned("space")? } else { 0 };
        if space != 0 && !has_ranges {
            Err(errors::needs_ranges("a register space"))
        } else {
            Ok(Range { space, ..range })
        }
    }

    fn view(&mut self, opcode: Opcode, has_ranges: bool) -> Result<View> {
        let uav = matches!(opcode, Opcode::DclUavTyped | Opcode::DclUavRaw | Opcode::DclUavStructured);
        let mut view = View { uav, return_types: [ReturnType::Mixed; 4], ..View::default() };
        view.dimension = match opcode {
            Opcode::DclResourceRaw | Opcode::DclUavRaw => Dimension::RawBuffer,
            Opcode::DclResourceStructured | Opcode::DclUavStructured => Dimension::StructuredBuffer,
            _ => {
                let suffix = self.suffix().ok_or_else(|| errors::missing_suffix(opcode.name(), "a dimension"))?;
                variant_named(Dimension::ALL, Dimension::name, &suffix[1..])
                    .ok_or_else(|| self.unknown("dimension", &suffix[1..]))?
            }
        };
        let mut ahead = *self;
        if view.dimension.is_multisampled() && !uav && ahead.accept_numbered("(").is_some() {
            [view.samples] = self.array(["(", ")"], |text| text.at_most(MAX_SAMPLES))?;
        }
        while let Some(suffix) = self.suffix() {
            let flag = value_of(&syntax::UAV_SUFFIXES, suffix).filter(|_| uav);
            view.flags |= flag.ok_or_else(|| errors::misplaced_suffix(opcode.name(), suffix))?;
        }
        if matches!(opcode, Opcode::DclResource | Opcode::DclUavTyped) {
            view.return_types = self.return_types()?;
        }
        let range = self.range(if uav { "u" } else { "t" }, has_ranges)?;
        if view.dimension == Dimension::StructuredBuffer {
            view.stride = self.numbered(",")?;
        }
        Ok(View { range: self.space(range, has_ranges)?, ..view })
    }

    fn interpolation(&mut self, opcode: Opcode) -> Result<Interpolation> {
        // Longest first, since each name continues a shorter one. Old listings give generated values none.
        let found = Interpolation::ALL.iter().rev().find(|mode| self.accept_phrase(mode.name()));
        let implied = (opcode == Opcode::DclInputPsSgv).then_some(Interpolation::Undefined);
        found.copied().or(implied).ok_or_else(|| self.expected("an interpolation mode, such as `linear`"))
    }

    /// Passes all of these words, or none.
    fn accept_phrase(&mut self, phrase: &str) -> bool {
        let mut ahead = *self;
        let found = phrase.split(' ').all(|word| ahead.accept(word));
        if found {
            *self = ahead;
        }
        found
    }

    fn varying(&mut self, opcode: Opcode, mode: Option<Interpolation>, scratch: &mut Instruction) -> Result<Varying> {
        let operand = self.operand(Usage::Declared, scratch)?;
        let mut varying = Varying { operand, interpolation: mode, name: None, generated: false };
        if let Some(generated) = opcode.names_system_value() {
            self.require(",")?;
            varying.name = Some(self.variant("system value", SystemName::ALL, SystemName::name)?);
            varying.generated = generated;
        }
        Ok(varying)
    }

    fn interface<'c>(&mut self, list: &'c mut Vec<Token>) -> Result<Interface<'c>> {
        let dynamically_indexed = self.accept_adjacent("_dynamicindexed");
        let register = self.numbered("fp")?;
        let length = self.bracketed()?;
        let call_sites = self.bracketed()?;
        let tables = self.words("ft", list)?;
        if tables.len() > u16::MAX.into() {
            return Err(errors::too_many("tables in an interface", u16::MAX.into()));
        }
        Ok(Interface { register, length, call_sites, tables, dynamically_indexed })
    }

    /// Reads on from the end of `dcl_immediateConstantBuffer`.
    pub(super) fn immediate_constants<'c>(&mut self, list: &'c mut Vec<Token>) -> Result<Declaration<'c>> {
        list.clear();
        self.skip_lines();
        self.list("{", "}", |text| {
            let row: [u32; 4] = text.array(["{", "}"], |text| text.literal(Integers::Bits))?;
            list.extend(row.map(u32::to_le_bytes));
            Ok(())
        })?;
        Ok(Declaration::ImmediateConstants(list))
    }

    /// Reads on from the end of `printf` or `errorf`, and encodes the message.
    pub(super) fn message(&mut self, error: bool, scratch: &mut Instruction, encoder: &mut Encoder) -> Result<()> {
        let text = self.message_text()?.as_bytes();
        let (mut operands, mut operand_count) = (encoder.detached(), 0);
        while self.accept(",") {
            scratch.reset(Opcode::CustomData);
            operands.operand(&self.operand(Usage::Read(Integers::Bits), scratch)?, scratch);
            operand_count += 1;
        }
        let message = Message { error, formatted: true, text, operand_count, operands: operands.tokens() };
        encoder.declaration(&Declaration::Message(message));
        Ok(())
    }

    /// FXC escapes nothing, so the text ends at the first quote that is the last of its line and can be an end.
    fn message_text(&mut self) -> Result<&'a str> {
        self.require("\"")?;
        let mut ahead = *self;
        let end = std::iter::from_fn(|| ahead.line()).find_map(|mut line| {
            line.advance(line.rest().rfind('"')? + 1);
            let quote = line.position() - 1;
            matches!(line.peek(), None | Some(b',')).then_some(quote)
        });
        let end = end.ok_or_else(|| errors::expected("a closing `\"`", "none"))?;
        let text = self.advance(end - self.position());
        self.advance(1);
        Ok(text)
    }
}

fn primitive(word: &str) -> Option<Primitive> {
    let patch = || word.strip_prefix("patch")?.parse().ok().filter(|points| (1..=32).contains(points));
    value_of(&syntax::PRIMITIVES, word).or_else(|| patch().map(Primitive::Patch))
}
