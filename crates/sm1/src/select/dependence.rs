//! The limit of ps_2_0 and ps_2_b on texture reads that depend on one another.
//!
//! Their hardware ran all the reads that it could, then arithmetic, and so on, four times at most. A read depends on
//! whatever computed its coordinates, and also on whatever its destination held before. So reusing registers makes
//! chains that the source does not have, and the cure is to put the reads of each round together.

use dxshade_base::Mask;

use crate::instruction::Instruction;
use crate::opcode::Opcode;
use crate::register::File;
use crate::version::Version;

/// How many reads may follow one that depends on nothing.
pub(super) const MAX_DEPENDENT_READS: u32 = 3;

/// The longest chain of dependent reads.
pub(super) fn dependent_reads(code: &[Instruction], version: Version) -> u32 {
    // For each temporary that has been written, the longest chain that leads to any of its lanes.
    let mut orders = [None::<u32>; 64];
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
