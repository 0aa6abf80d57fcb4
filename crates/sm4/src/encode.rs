//! Writing a code chunk: the inverse of the decoder, with FXC's choice wherever the format leaves one.

use dxshade_base::d3d::{Dimension, Model, Stage};
use dxshade_base::{Result, Swizzle};

use crate::declaration::{ERRORF_ID, IMMEDIATE_CONSTANTS_CLASS, MESSAGE_CLASS, PRINTF_ID};
use crate::decode::{LENGTH_SHIFT, MAX_LENGTH};
use crate::instruction::{CONTROLS, CONTROLS_SHIFT, pack_return_types};
use crate::opcode::V5_1;
use crate::operand::{EXTENDED, INDEX_RELATIVE};
use crate::{Declaration, Instruction, Kind, Opcode, Operand, Range, Selection, Token, View, errors};

/// A code chunk in the making.
#[derive(Clone, Debug)]
pub struct Encoder {
    tokens: Vec<Token>,
    ranges: bool,
}

impl Encoder {
    pub fn new(stage: Stage, model: Model) -> Self {
        let version = (stage as u32) << 16 | u32::from(model.major) << 4 | u32::from(model.minor);
        Self { tokens: vec![version.to_le_bytes(), [0; 4]], ranges: model >= V5_1 }
    }

    /// The tokens so far, without the chunk's header.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens[2..]
    }

    /// The offset of the next instruction in the chunk.
    pub fn position(&self) -> usize {
        4 * self.tokens.len()
    }

    /// An empty encoder for the same profile, for tokens that are to be [appended](Self::append) later.
    pub(crate) fn detached(&self) -> Self {
        Self { tokens: self.tokens[..2].to_vec(), ranges: self.ranges }
    }

    /// Forgets all instructions.
    pub fn clear(&mut self) {
        self.tokens.truncate(2);
    }

    /// The contents of the chunk.
    pub fn finish(mut self) -> Vec<u8> {
        self.tokens[1] = (self.tokens.len() as u32).to_le_bytes();
        self.tokens.into_flattened()
    }

    /// Appends tokens that are already encoded.
    pub fn append(&mut self, tokens: &[Token]) {
        self.tokens.extend_from_slice(tokens);
    }

    pub fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        debug_assert_eq!(instruction.operands().len(), instruction.opcode.row().operands.len());
        let start = self.tokens.len();
        let mut token = instruction.opcode as u32 | instruction.controls;
        for extension in instruction.extensions.into_iter().filter(|&extension| extension != 0) {
            self.words(&[token | EXTENDED]);
            token = extension;
        }
        self.words(&[token]);
        if instruction.opcode == Opcode::FCall {
            self.words(&[instruction.call_site]);
        }
        instruction.operands().iter().for_each(|operand| self.operand(operand, instruction));
        self.words(instruction.stray.as_slice());

        let length = self.tokens.len() - start;
        if length > MAX_LENGTH as usize {
            return Err(errors::instruction_too_long(length));
        }
        self.set_bits(start, (length as u32) << LENGTH_SHIFT);
        Ok(())
    }

    pub fn declaration(&mut self, declaration: &Declaration<'_>) {
        let (start, opcode) = (self.tokens.len(), declaration.opcode());
        self.words(&[opcode as u32]);
        let controls = self.declaration_body(declaration) << CONTROLS_SHIFT;
        let length = (self.tokens.len() - start) as u32;
        if opcode != Opcode::CustomData && length <= MAX_LENGTH {
            self.set_bits(start, controls & CONTROLS | length << LENGTH_SHIFT);
        } else {
            let overflowed = EXTENDED | ((length + 1) & MAX_LENGTH) << LENGTH_SHIFT;
            self.set_bits(start, controls | if opcode == Opcode::CustomData { 0 } else { overflowed });
            self.tokens.insert(start + 1, (length + 1).to_le_bytes());
        }
    }

    /// Writes an operand whose relative indices `instruction` holds.
    pub(crate) fn operand(&mut self, operand: &Operand, instruction: &Instruction) {
        self.operand_head(operand);
        for (dimension, &index) in operand.indices().iter().enumerate() {
            if operand.index_form(dimension) != INDEX_RELATIVE {
                self.words(&[index]);
            }
            if let Some(nested) = operand.relative(dimension) {
                self.operand(&instruction[nested], instruction);
            }
        }
    }

    fn operand_head(&mut self, operand: &Operand) {
        self.words(&[operand.token]);
        if operand.token & EXTENDED != 0 {
            self.words(&[operand.extension]);
        }
        self.words(&operand.values[..operand.immediate_words()]);
    }

    /// An operand of a declaration, and the words after it.
    fn declared(&mut self, operand: &Operand, after: &[u32]) {
        self.operand_head(operand);
        self.words(operand.indices());
        self.words(after);
    }

    fn words(&mut self, words: &[u32]) {
        self.tokens.extend(words.iter().map(|word| word.to_le_bytes()));
    }

    fn set_bits(&mut self, position: usize, bits: u32) {
        self.tokens[position] = (u32::from_le_bytes(self.tokens[position]) | bits).to_le_bytes();
    }

    /// Writes what follows the opcode token, and returns that token's controls.
    fn declaration_body(&mut self, declaration: &Declaration<'_>) -> u32 {
        use Declaration as D;
        let mut controls = 0;
        match *declaration {
            D::GlobalFlags(flags) => controls = flags.bits(),
            D::InputPrimitive(primitive) => controls = primitive.number(),
            D::OutputTopology(topology) => controls = topology as u32,
            D::InputControlPoints(count) | D::OutputControlPoints(count) => controls = count,
            D::TessDomain(domain) => controls = domain as u32,
            D::TessPartitioning(partitioning) => controls = partitioning as u32,
            D::TessPrimitive(primitive) => controls = primitive as u32,
            D::Temps(word)
            | D::MaxOutputVertices(word)
            | D::GsInstances(word)
            | D::ForkInstances(word)
            | D::JoinInstances(word)
            | D::FunctionBody(word) => self.words(&[word]),
            D::MaxTessFactor(factor) => self.words(&[factor.to_bits()]),
            D::ThreadGroup(size) => self.words(&size),
            D::IndexableTemp { register, length, lanes } => self.words(&[register, length, lanes]),
            D::ConstantBuffer { range, rows, dynamically_indexed } => {
                controls = dynamically_indexed.into();
                if self.ranges {
                    self.range(Kind::ConstantBuffer, range, &[rows]);
                } else {
                    self.declared(&with_all_lanes(Kind::ConstantBuffer, &[range.first, rows]), &[]);
                }
            }
            D::Sampler { range, mode } => {
                controls = mode as u32;
                self.range(Kind::Sampler, range, &[]);
            }
            D::View(view) => controls = self.view(&view),
            D::SharedRaw { register, bytes } => self.declared(&Operand::register(Kind::Shared, &[register]), &[bytes]),
            D::SharedStructured { register, stride, count } => {
                self.declared(&Operand::register(Kind::Shared, &[register]), &[stride, count]);
            }
            D::Input(varying) | D::Output(varying) => {
                controls = varying.interpolation.map_or(0, |interpolation| interpolation as u32);
                self.declared(&varying.operand, varying.name.map(|name| name as u32).as_slice());
            }
            D::IndexRange { first, count } => self.declared(&first, &[count]),
            D::Stream(stream) => self.declared(&Operand::register(Kind::Stream, &[stream]), &[]),
            D::FunctionTable { table, bodies } => {
                self.words(&[table, bodies.len() as u32]);
                self.append(bodies);
            }
            D::Interface(interface) => {
                controls = interface.dynamically_indexed.into();
                let lengths = u32::from(interface.length) << 16 | interface.tables.len() as u32 & 0xffff;
                self.words(&[interface.register, interface.call_sites, lengths]);
                self.append(interface.tables);
            }
            D::ImmediateConstants(tokens) => {
                controls = IMMEDIATE_CONSTANTS_CLASS;
                self.append(tokens);
            }
            D::Data { class, tokens } => {
                controls = class;
                self.append(tokens);
            }
            D::Message(message) => {
                controls = MESSAGE_CLASS;
                let id = if message.error { ERRORF_ID } else { PRINTF_ID };
                self.words(&[id, message.formatted.into(), message.text.len() as u32]);
                self.words(&[message.operand_count, message.operands.len() as u32]);
                self.append(message.operands);
                let (whole, rest) = message.text.as_chunks();
                self.append(whole);
                self.tokens.push(std::array::from_fn(|byte| rest.get(byte).copied().unwrap_or(0)));
            }
        }
        controls
    }

    fn view(&mut self, view: &View) -> u32 {
        let (word, dimension) = match view.dimension {
            Dimension::RawBuffer => (None, 0),
            Dimension::StructuredBuffer => (Some(view.stride), 0),
            typed => (Some(pack_return_types(view.return_types)), typed as u32),
        };
        self.range(if view.uav { Kind::Uav } else { Kind::Resource }, view.range, word.as_slice());
        dimension | ((view.samples & 127) << 16 | view.flags.bits()) >> CONTROLS_SHIFT
    }

    fn range(&mut self, kind: Kind, range: Range, before_space: &[u32]) {
        if self.ranges {
            self.declared(&with_all_lanes(kind, &[range.id, range.first, range.last]), before_space);
            self.words(&[range.space]);
        } else {
            self.declared(&Operand::register(kind, &[range.first]), before_space);
        }
    }
}

fn with_all_lanes(kind: Kind, indices: &[u32]) -> Operand {
    Operand::register(kind, indices).select(Selection::Swizzle(Swizzle::IDENTITY))
}
