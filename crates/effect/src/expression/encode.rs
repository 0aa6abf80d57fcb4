//! A program as an effect stores it.

use dxshade_container::{Tag, write_container};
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
        let mut steps = vec![self.steps.len() as u32];
        self.steps.iter().for_each(|step| write_step(&mut steps, step));
        steps.extend(AFTER_STEPS);
        let code = match &self.literals {
            Literals::Words(words) => {
                let literals = bytes(&[&[words.len() as u32], &words[..]].concat());
                steps.push(END);
                write_container(&[(CONSTANTS, self.inputs.write()), (LITERALS, literals), (CODE, bytes(&steps))])
            }
            Literals::Doubles(values) => {
                let mut literals = bytes(&[values.len() as u32]);
                literals.extend(values.iter().flat_map(|value| value.to_le_bytes()));
                let mut code = bytes(&[self.inputs.version]);
                for (tag, part) in [(CONSTANTS, self.inputs.write()), (Tag(*b"CLIT"), literals), (CODE, bytes(&steps))]
                {
                    let length = Some(1 + part.len() / 4).filter(|&length| length <= LONGEST_COMMENT)?;
                    code.extend([&bytes(&[(length as u32) << 16 | COMMENT]), &tag.0[..], &part].concat());
                }
                [code, bytes(&[END])].concat()
            }
        };
        Some(Expression { inputs: self.input_names(), code })
    }
}

fn bytes(words: &[u32]) -> Vec<u8> {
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
