//! The limit of ps_2_0 and ps_2_b on texture reads that depend on one another.
//!
//! Their hardware ran all the reads that it could, then arithmetic, and so on, four times at most. A read depends on
//! whatever computed its coordinates, and also on whatever its destination held before. So reusing registers makes
//! chains that the source does not have, and the cure is to put the reads of each round together.

use dxshade_base::{IndexVec, Mask, Result};
use dxshade_ir::passes::rewrite::rewrite;
use dxshade_ir::{Builder, Op, Value};

use crate::instruction::Instruction;
use crate::opcode::Opcode;
use crate::register::File;
use crate::version::Version;

/// How many reads may follow one that depends on nothing.
pub(super) const MAX_DEPENDENT_READS: u32 = 3;

/// Each holds a register until its round ends, and ps_2_0 has twelve.
const READS_IN_A_ROUND: u32 = 8;

/// The longest chain of dependent reads.
pub(super) fn dependent_reads<'a>(code: impl Iterator<Item = &'a Instruction>, version: Version) -> u32 {
    // For each temporary that has been written, the longest chain that leads to any of its lanes.
    let mut orders = [None::<u32>; 32];
    let mut longest = 0;
    for instruction in code {
        let to = instruction.destination;
        let is_read = instruction.opcode.slots(version).texture > 0 || instruction.opcode == Opcode::TexKill;
        let kept = (is_read || to.mask != Mask::ALL).then_some(to.register);
        let registers = instruction.sources().iter().map(|source| source.register).chain(kept);
        let temps = registers.filter(|register| register.file == File::Temp);
        let before = temps.filter_map(|register| orders[usize::from(register.number)]).max();
        let order = before.map_or(0, |order| order + u32::from(is_read));
        longest = longest.max(order);
        if to.register.file == File::Temp && instruction.opcode != Opcode::TexKill {
            orders[usize::from(to.register.number)] = Some(order);
        }
    }
    longest
}

/// Reorders compacted code without branches into rounds: some coordinates, the reads at them, and what uses those.
pub(super) fn group_reads(builder: &mut Builder) -> Result<()> {
    // Reads have even keys, and what follows from them the next odd one.
    let mut keys: IndexVec<Value, u32> = builder.code().iter().map(|_| 0).collect();
    let (mut round, mut reads) = (2, 0);
    for (value, inst) in builder.code().enumerate() {
        let latest = builder.uses(inst).map(|operand| keys[operand]).max().unwrap_or(0);
        keys[value] = match inst.op {
            Op::Sample => {
                if latest >= round || reads == READS_IN_A_ROUND {
                    (round, reads) = (round + 2, 0);
                }
                reads += 1;
                round
            }
            Op::Output | Op::Discard | Op::Return | Op::End => u32::MAX,
            _ if latest == 0 => 0,
            _ => latest | 1,
        };
    }
    // What follows from no read waits until it is needed.
    let mut needed: IndexVec<Value, u32> = builder.code().iter().map(|_| u32::MAX).collect();
    for (value, inst) in builder.code().enumerate().rev() {
        if keys[value] == 0 && inst.op != Op::Function {
            keys[value] = needed[value];
        }
        let before = keys[value] - u32::from(inst.op == Op::Sample);
        builder.uses(inst).for_each(|operand| needed[operand] = needed[operand].min(before));
    }
    let mut order: Vec<Value> = builder.code().indices().collect();
    order.sort_by_key(|&value| keys[value]);
    rewrite(builder, |rewriter| order.into_iter().for_each(|value| rewriter.copy(value)))
}
