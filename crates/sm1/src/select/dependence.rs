//! The limit of ps_2_0 and ps_2_b on texture reads that depend on one another.
//!
//! Their hardware ran all the reads that it could, then arithmetic, and so on, four times at most. A read depends on
//! whatever computed its coordinates, and also on whatever its destination held before. So reusing registers makes
//! chains that the source does not have, and the cure is to put the reads of each round together.

use dxshade_base::Mask;

use super::profile::Profile;
use crate::instruction::Instruction;
use crate::opcode::Opcode;
use crate::register::File;

/// How many reads may follow one that depends on nothing.
pub(super) const MAX_DEPENDENT_READS: u32 = 3;

/// The longest chain of dependent reads.
pub(super) fn dependent_reads(code: &[Instruction], profile: &Profile) -> u32 {
    // For each temporary that has been written, the longest chain that leads to any of its lanes.
    let mut chains = [None::<u32>; 64];
    let mut longest = 0;
    for instruction in code {
        let to = instruction.destination;
        let is_read = profile.uses_texture_unit(instruction.opcode);
        // A read waits for what its destination held, and a partial write keeps some of that.
        let kept = (is_read || to.mask != Mask::ALL).then_some(to.register);
        let registers = instruction.sources().iter().map(|source| source.register).chain(kept);
        let temps = registers.filter(|register| register.file == File::Temp);
        let before = temps.filter_map(|register| chains[usize::from(register.number)]).max();
        let chain = before.map_or(0, |chain| chain + u32::from(is_read));
        longest = longest.max(chain);
        if to.register.file == File::Temp && instruction.opcode != Opcode::TexKill {
            chains[usize::from(to.register.number)] = Some(chain);
        }
    }
    longest
}
