//! Declarations from tokens.

use dxshade_base::Result;
use dxshade_base::d3d::{
    Dimension, Interpolation, Primitive, ReturnType, TessDomain, TessPartitioning, TessPrimitive, Topology,
};

use super::{Encoded, Program, Tokens, has_length_token};
use crate::declaration::{ERRORF_ID, IMMEDIATE_CONSTANTS_CLASS, MESSAGE_CLASS};
use crate::instruction::{CONTROLS, CONTROLS_SHIFT, unpack_return_types};
use crate::{
    Declaration, GlobalFlags, Interface, Kind, Message, Opcode, Range, SamplerMode, SystemName, UavFlags, Varying,
    View, errors,
};

impl<'a> Encoded<'a> {
    /// Decodes an instruction for which [`is_declaration`](Self::is_declaration) holds.
    #[inline(always)]
    pub fn declaration(&self, program: &Program<'_>) -> Result<Declaration<'a>> {
        Tokens(self.tokens).declaration(self.opcode, program.has_ranges()).map_err(|error| self.locate(error))
    }
}

fn known<T>(what: &str, from_number: impl Fn(u32) -> Option<T>, number: u32) -> Result<T> {
    from_number(number).ok_or_else(|| errors::unknown(what, number))
}

impl<'a> Tokens<'a> {
    #[inline(always)]
    fn declaration(mut self, opcode: Opcode, ranges: bool) -> Result<Declaration<'a>> {
        use Declaration as D;
        let token = self.word()?;
        if has_length_token(opcode, token) {
            self.word()?;
        }
        let controls = (token & CONTROLS) >> CONTROLS_SHIFT;
        Ok(match opcode {
            Opcode::DclGlobalFlags => D::GlobalFlags(GlobalFlags::from_bits_retain(controls)),
            Opcode::DclTemps => D::Temps(self.word()?),
            Opcode::DclIndexableTemp => {
                D::IndexableTemp { register: self.word()?, length: self.word()?, lanes: self.word()? }
            }
            Opcode::CustomData => self.custom_data(token >> CONTROLS_SHIFT)?,
            Opcode::DclConstantBuffer => {
                let (range, rows) = if ranges {
                    let range = self.range(Kind::ConstantBuffer, ranges)?;
                    let rows = self.word()?;
                    (self.with_space(range, ranges)?, rows)
                } else {
                    let [register, rows] = self.register(Kind::ConstantBuffer)?;
                    (Range::single(register), rows)
                };
                D::ConstantBuffer { range, rows, dynamically_indexed: controls & 1 != 0 }
            }
            Opcode::DclSampler => {
                let range = self.range(Kind::Sampler, ranges)?;
                let mode = known("sampler mode", SamplerMode::from_number, controls & 15)?;
                D::Sampler { range: self.with_space(range, ranges)?, mode }
            }
            Opcode::DclResource
            | Opcode::DclResourceRaw
            | Opcode::DclResourceStructured
            | Opcode::DclUavTyped
            | Opcode::DclUavRaw
            | Opcode::DclUavStructured => D::View(self.view(opcode, token, ranges)?),
            Opcode::DclTgsmRaw => D::SharedRaw { register: self.register::<1>(Kind::Shared)?[0], bytes: self.word()? },
            Opcode::DclTgsmStructured => {
                let [register] = self.register(Kind::Shared)?;
                D::SharedStructured { register, stride: self.word()?, count: self.word()? }
            }
            Opcode::DclInput | Opcode::DclInputSgv | Opcode::DclInputSiv => D::Input(self.varying(opcode, None)?),
            Opcode::DclInputPs | Opcode::DclInputPsSgv | Opcode::DclInputPsSiv => {
                let interpolation = known("interpolation mode", Interpolation::from_number, controls & 15)?;
                D::Input(self.varying(opcode, Some(interpolation))?)
            }
            Opcode::DclOutput | Opcode::DclOutputSgv | Opcode::DclOutputSiv => D::Output(self.varying(opcode, None)?),
            Opcode::DclIndexRange => D::IndexRange { first: self.constant_operand()?, count: self.word()? },
            Opcode::DclStream => D::Stream(self.register::<1>(Kind::Stream)?[0]),
            Opcode::DclInputPrimitive => D::InputPrimitive(known("primitive", Primitive::from_number, controls & 63)?),
            Opcode::DclOutputTopology => D::OutputTopology(known("topology", Topology::from_number, controls & 63)?),
            Opcode::DclMaxOut => D::MaxOutputVertices(self.word()?),
            Opcode::DclGsInstances => D::GsInstances(self.word()?),
            Opcode::DclInputControlPointCount => D::InputControlPoints(controls & 63),
            Opcode::DclOutputControlPointCount => D::OutputControlPoints(controls & 63),
            Opcode::DclTessDomain => D::TessDomain(known("domain", TessDomain::from_number, controls & 3)?),
            Opcode::DclTessPartitioning => {
                D::TessPartitioning(known("partitioning", TessPartitioning::from_number, controls & 7)?)
            }
            Opcode::DclTessOutputPrimitive => {
                D::TessPrimitive(known("output primitive", TessPrimitive::from_number, controls & 7)?)
            }
            Opcode::DclHsMaxTessFactor => D::MaxTessFactor(f32::from_bits(self.word()?)),
            Opcode::DclHsForkPhaseInstanceCount => D::ForkInstances(self.word()?),
            Opcode::DclHsJoinPhaseInstanceCount => D::JoinInstances(self.word()?),
            Opcode::DclThreadGroup => D::ThreadGroup([self.word()?, self.word()?, self.word()?]),
            Opcode::DclFunctionBody => D::FunctionBody(self.word()?),
            Opcode::DclFunctionTable => {
                let (table, length) = (self.word()?, self.word()?);
                D::FunctionTable { table, bodies: self.list(length)? }
            }
            Opcode::DclInterface => {
                let register = self.word()?;
                let call_sites = self.word()?;
                let lengths = self.word()?;
                let length = (lengths >> 16) as u16;
                let tables = self.list(lengths & 0xffff)?;
                D::Interface(Interface { register, length, call_sites, tables, dynamically_indexed: controls & 1 != 0 })
            }
            _ => return Err(errors::unknown("declaration", opcode as u32)),
        })
    }

    /// The `N` indices of an operand that must be of this kind.
    fn register<const N: usize>(&mut self, kind: Kind) -> Result<[u32; N]> {
        let operand = self.constant_operand()?;
        let indices = operand.indices().try_into().ok().filter(|_| operand.kind() == kind);
        indices.ok_or_else(|| errors::expected_register(kind.name(), N))
    }

    /// A range without its space, which is the declaration's last word.
    fn range(&mut self, kind: Kind, ranges: bool) -> Result<Range> {
        if !ranges {
            return self.register(kind).map(|[register]| Range::single(register));
        }
        let [id, first, last] = self.register(kind)?;
        Ok(Range { id, first, last, space: 0 })
    }

    fn with_space(&mut self, range: Range, ranges: bool) -> Result<Range> {
        Ok(Range { space: if ranges { self.word()? } else { 0 }, ..range })
    }

    fn view(&mut self, opcode: Opcode, token: u32, ranges: bool) -> Result<View> {
        let uav = matches!(opcode, Opcode::DclUavTyped | Opcode::DclUavRaw | Opcode::DclUavStructured);
        let range = self.range(if uav { Kind::Uav } else { Kind::Resource }, ranges)?;
        let mut view = View { uav, return_types: [ReturnType::Mixed; 4], ..View::default() };
        match opcode {
            Opcode::DclResourceRaw | Opcode::DclUavRaw => view.dimension = Dimension::RawBuffer,
            Opcode::DclResourceStructured | Opcode::DclUavStructured => {
                view.dimension = Dimension::StructuredBuffer;
                view.stride = self.word()?;
            }
            _ => {
                let typed = |number| Dimension::from_number(number).filter(|&found| found < Dimension::RawBuffer);
                view.dimension = known("typed resource of dimension", typed, token >> CONTROLS_SHIFT & 31)?;
                view.return_types = known("resource return type", unpack_return_types, self.word()?)?;
            }
        }
        if uav {
            view.flags = UavFlags::from_bits_truncate(token);
        } else if view.dimension.is_multisampled() {
            view.samples = token >> 16 & 127;
        }
        Ok(View { range: self.with_space(range, ranges)?, ..view })
    }

    fn varying(&mut self, opcode: Opcode, interpolation: Option<Interpolation>) -> Result<Varying> {
        let operand = self.constant_operand()?;
        let generated = opcode.names_system_value();
        let name = generated.map(|_| known("system value", SystemName::from_number, self.word()? & 0xffff));
        Ok(Varying { operand, interpolation, name: name.transpose()?, generated: generated == Some(true) })
    }

    fn custom_data(&mut self, class: u32) -> Result<Declaration<'a>> {
        Ok(match class {
            IMMEDIATE_CONSTANTS_CLASS if self.0.len().is_multiple_of(4) => Declaration::ImmediateConstants(self.0),
            IMMEDIATE_CONSTANTS_CLASS => return Err(errors::partial_row(self.0.len())),
            MESSAGE_CLASS => {
                let id = self.word()?;
                let format = self.word()?;
                let text_length = self.word()?;
                let (operand_count, operand_words) = (self.word()?, self.word()?);
                let operands = self.list(operand_words)?;
                let text = self.0.as_flattened().get(..text_length as usize);
                let text = text.ok_or_else(errors::instruction_cut_short)?;
                let (error, formatted) = (id == ERRORF_ID, format != 0);
                Declaration::Message(Message { error, formatted, text, operand_count, operands })
            }
            _ => Declaration::Data { class, tokens: self.0 },
        })
    }
}
