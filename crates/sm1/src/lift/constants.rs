//! The three constant files. Each is a uniform buffer, except where the shader defines a register itself.

use dxshade_base::Result;
use dxshade_ir::{Lane, Op, Scalar, Storage, Type, Value, Variable, VariableId};

use super::Lifting;
use crate::errors;
use crate::opcode::Opcode;
use crate::register::{File, Register};
use crate::version::profiles::ONLY_PS_1;

/// In the order of their `b` registers.
pub(super) const CONSTANT_FILES: [File; 3] = [File::Constant, File::IntConstant, File::BoolConstant];

/// A relative read tests for each `def` in turn up to this many, and looks more up in a table.
const MOST_TESTED_DEFINITIONS: usize = 4;

const ROW: Type = Scalar::F32.times(4);

/// What the shader defines, by file and register. An undefined first lane means that it does not.
pub(super) type Definitions = [Vec<[Lane; 4]>; 3];

/// How a relative read finds the shader's `def`s.
#[derive(Clone, Copy)]
pub(super) enum Overrides {
    None,
    /// These registers, up to the first `None`.
    Few([Option<u16>; MOST_TESTED_DEFINITIONS]),
    /// Tables, from the register `first`, of the values and of whether there is one.
    Many {
        first: u32,
        values: VariableId,
        present: VariableId,
    },
}

impl Lifting<'_> {
    pub(super) fn define_constants(&mut self) -> Result<()> {
        self.definitions.iter_mut().for_each(Vec::clear);
        for located in &self.program.definitions {
            let (instruction, b) = (&located.instruction, &mut *self.b);
            let (file, lanes) = match instruction.opcode {
                Opcode::DefB => (2, [b.bool(instruction.literals[0] != 0); 4]),
                Opcode::DefI => (1, instruction.literals.map(|bits| b.u32(bits))),
                _ if self.version.is(ONLY_PS_1) => {
                    (0, instruction.literals.map(|bits| b.f32(f32::from_bits(bits).clamp(-1.0, 1.0))))
                }
                _ => (0, instruction.literals.map(|bits| b.scalar(Scalar::F32, bits.into()))),
            };
            let table = &mut self.definitions[file];
            let number = usize::from(instruction.destination.register.number);
            if table.len() <= number {
                table.resize(number + 1, [Lane::UNDEFINED; 4]);
            }
            table[number] = lanes.map(|value| value.lane(0));
        }
        if self.program.uses(File::Constant).is_indexed && !self.options.definitions_in_buffer {
            self.overrides = self.find_overrides()?;
        }
        Ok(())
    }

    fn find_overrides(&mut self) -> Result<Overrides> {
        let table = &self.definitions[0];
        let mut defined = (0..table.len() as u16).filter(|&number| table[usize::from(number)][0] != Lane::UNDEFINED);
        let few = std::array::from_fn(|_| defined.next());
        let Some(first) = few[0].filter(|_| defined.next().is_some()) else { return Ok(Overrides::Few(few)) };

        let rows = &table[first.into()..];
        let mut values = Variable::new(Storage::Table, ROW, rows.len() as u32);
        values.contents = rows.as_flattened().iter().map(|&lane| self.b.lane_bits(lane).unwrap_or(0) as u32).collect();
        let mut present = Variable::new(Storage::Table, Type::I32, rows.len() as u32);
        present.contents = rows.iter().map(|row| u32::from(row[0] != Lane::UNDEFINED)).collect();
        let module = &mut self.b.module;
        Ok(Overrides::Many {
            first: first.into(),
            values: module.add_variable(values)?,
            present: module.add_variable(present)?,
        })
    }

    #[inline]
    fn defined(&self, file: usize, number: u16) -> Option<[Lane; 4]> {
        self.definitions[file].get(usize::from(number)).copied().filter(|lanes| lanes[0] != Lane::UNDEFINED)
    }

    #[inline]
    fn load_row(&mut self, file: usize, row: u16) -> Value {
        let row = self.b.u32(row.into());
        self.b.load_constant(self.buffers[file], row)
    }

    #[inline]
    pub(super) fn float_constant(&mut self, number: u16) -> [Lane; 4] {
        self.defined(0, number).unwrap_or_else(|| {
            let row = self.load_row(0, number);
            if self.version.is(ONLY_PS_1) { self.clamp(row, 1.0) } else { row }.lanes()
        })
    }

    pub(super) fn int_constant(&mut self, register: Register) -> Result<[Lane; 4]> {
        if register.file != File::IntConstant {
            return Err(errors::wrong_register(register, "count a loop"));
        }
        Ok(self.defined(1, register.number).unwrap_or_else(|| self.load_row(1, register.number).lanes()))
    }

    pub(super) fn bool_constant(&mut self, number: u16) -> Value {
        let lane = match (self.defined(2, number), &self.options.boolean_constants) {
            (Some(lanes), _) => lanes[0],
            (None, Some(bits)) => {
                let bits = self.b.parameter(bits);
                self.b.op_int(Op::And, bits, 1u64.checked_shl(number.into()).unwrap_or(0)).lane(0)
            }
            (None, None) if self.options.boolean_rows => self.load_row(2, number).lane(0),
            (None, None) => self.load_row(2, number / 4).lane(number as u8 % 4),
        };
        self.b.gather(&[lane], Scalar::Bool)
    }

    /// The float constant whose number is computed. Outside the file it is 0.
    pub(super) fn indexed_constant(&mut self, number: Value) -> Value {
        let b = &mut *self.b;
        let count = u64::from(self.resources.float_constants);
        let is_inside = b.op_int(Op::ULt, number, count);
        let row = b.op_int(Op::UMin, number, count - 1);
        let stored = b.load_constant(self.buffers[0], row);
        let zero = b.zero(ROW);
        let stored = b.select(is_inside, stored, zero);
        match self.overrides {
            Overrides::None => stored,
            Overrides::Few(numbers) => numbers.into_iter().flatten().fold(stored, |otherwise, defined| {
                let is_it = b.op_int(Op::IEq, number, defined.into());
                let value = b.compose(&self.definitions[0][usize::from(defined)]);
                b.select(is_it, value, otherwise)
            }),
            Overrides::Many { first, values, present } => {
                let entry = b.op_int(Op::ISub, number, first.into());
                let is_present = b.load(present, entry);
                let value = b.load(values, entry);
                let is_present = b.reinterpret(is_present, Scalar::Bool);
                b.select(is_present, value, stored)
            }
        }
    }
}
