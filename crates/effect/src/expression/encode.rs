//! A program as an effect stores it.

use dxshade_container::write_container;
use dxshade_sm1::preshader::{Location, Operand, Step};

use super::{CODE, CONSTANTS, LITERALS, Literals, Program};
use crate::model::Expression;

// The tokens of Shader Model 1-3 bytecode that frame a program of `fx_2_0`.
const COMMENT: u32 = 0xfffe;
const END: u32 = 0xffff;

/// FXC ends every list of steps so.
const AFTER_STEPS: [u32; 2] = [0xf0f0_f0f0, 0x0f0f_0f0f];

/// A comment block, which is what `fx_2_0` keeps each part in, has at most this many words.
const LONGEST_COMMENT: usize = 0x7fff;

impl Program {
    /// `None` if it is too long for its format.
    pub(super) fn encode(&self) -> Option<Expression> {
        Some(Expression { inputs: self.input_names(), code: self.to_bytes(None)? })
    }

    /// Only a preshader says which registers are `written`.
    pub(super) fn to_bytes(&self, written: Option<Vec<u8>>) -> Option<Vec<u8>> {
        let mut steps = vec![self.steps.len() as u32];
        self.steps.iter().for_each(|step| write_step(&mut steps, step));
        steps.extend(AFTER_STEPS);
        match &self.literals {
            Literals::Words(words) => Some(self.container(words, steps)),
            Literals::Doubles(values) => self.comment_blocks(values, &steps, written),
        }
    }

    fn container(&self, literals: &[u32], mut steps: Vec<u32>) -> Vec<u8> {
        let literals = bytes(&[&[literals.len() as u32], literals].concat());
        steps.push(END);
        write_container(&[(CONSTANTS, self.inputs.write()), (LITERALS, literals), (CODE, bytes(&steps))])
    }

    fn comment_blocks(&self, values: &[f64], steps: &[u32], written: Option<Vec<u8>>) -> Option<Vec<u8>> {
        let mut literals = bytes(&[values.len() as u32]);
        literals.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        let parts = [
            bytes(&[self.inputs.version]),
            comment(&CONSTANTS.0, &self.inputs.write())?,
            written.and_then(|written| comment(b"PRSI", &written)).unwrap_or_default(),
            comment(b"CLIT", &literals)?,
            comment(&CODE.0, &bytes(steps))?,
            bytes(&[END]),
        ];
        Some(parts.concat())
    }
}

/// `None` if it is too long.
pub(super) fn comment(tag: &[u8; 4], contents: &[u8]) -> Option<Vec<u8>> {
    let length = Some(1 + contents.len() / 4).filter(|&length| length <= LONGEST_COMMENT)?;
    Some([&bytes(&[(length as u32) << 16 | COMMENT]), &tag[..], contents].concat())
}

pub(super) fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn write_step(out: &mut Vec<u32>, step: &Step) {
    out.push(u32::from(step.scalar_first) << 31 | (step.operation as u32) << 20 | u32::from(step.lanes));
    out.push(step.sources.len() as u32);
    for Operand { location, index } in step.sources.iter().chain([&step.result]) {
        out.push(index.is_some().into());
        out.extend(index.iter().chain([location]).flat_map(|&Location { table, lane }| [table as u32, lane]));
    }
}
