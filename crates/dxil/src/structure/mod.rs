//! Turns a graph of blocks into nested regions, which is all that the IR and its targets have.
//!
//! The method is Norman Ramsey's ("Beyond Relooper", 2022), and never copies a block. A block with one way in stands
//! where the branch to it is. Any other *follows* the block that dominates it: that one's branches are wrapped in a
//! region, after which the follower stands, so that going to it is breaking out. On a GPU the place of a block also
//! says which threads run it together, so what comes after a loop follows the loop, however it is reached.
//!
//! `graph` finds dominators and loops, and `plan` writes the regions as a flat list of [`Step`]s. Neither recurses.

mod graph;
mod plan;
#[cfg(test)]
mod tests;

pub(crate) use self::graph::{Ending, Graph, Irreducible, Weight};
pub(crate) use self::plan::{Plan, Step};

/// No block, and no step.
const NONE: u32 = u32::MAX;
