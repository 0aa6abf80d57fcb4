//! A program as an effect stores it.

use dxshade_container::write_container;
use dxshade_sm1::preshader::{Location, Operand, Step};

use super::{CODE, CONSTANTS, LITERALS, Literals, Program};
use crate::model::Expression;

const COMMENT: u32 = 0xfffe;
const END: u32 = 0xffff;
const AFTER_STEPS: [u32; 2] = [0xf0f0_f0f0, 0x0f0f_0f0f];

/// A comment block, which is what `fx_2_0` keeps each part in, has at most this many words.
const LONGEST_COMMENT: usize = 0x7fff;

impl Program {
    /// `None` if it is too long for its format.
    pub(super) fn encode(&self) -> Option<Expression> {
        Some(Expression { inputs: self.input_names(), code: self.blocks(None)? })
    }

    /// Only a preshader says which registers are `written`.
    pub(super) fn blocks(&self, written: Option<Vec<u8>>) -> Option<Vec<u8>> {
        let mut steps = vec![self.steps.len() as u32];
        self.steps.iter().for_each(|step| write_step(&mut steps, step));
        steps.extend(AFTER_STEPS);
        Some(match &self.literals {
            Literals::Words(words) => {
                let literals = bytes(&[&[words.len() as u32], &words[..]].concat());
                steps.push(END);
                write_container(&[(CONSTANTS, self.inputs.write()), (LITERALS, literals), (CODE, bytes(&steps))])
            }
            Literals::Doubles(values) => {
                let mut literals = bytes(&[values.len() as u32]);
                literals.extend(values.iter().flat_map(|value| value.to_le_bytes()));
                let parts = [
                    bytes(&[self.inputs.version]),
                    comment(&CONSTANTS.0, &self.inputs.write())?,
                    written.and_then(|written| comment(b"PRSI", &written)).unwrap_or_default(),
                    comment(b"CLIT", &literals)?,
                    comment(&CODE.0, &bytes(&steps))?,
                    bytes(&[END]),
                ];
                parts.concat()
            }
        })
    }
}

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
