//! Building on trial: code that may turn out too costly to keep, such as an unrolled loop, can be taken back.

use super::Builder;
use super::registers::Mark;
use crate::Value;

/// A point to which the builder can return.
#[derive(Debug)]
#[must_use = "pass it to `keep` or `roll_back`"]
pub struct Checkpoint {
    code: Value,
    pool: usize,
    variables: usize,
    splices: usize,
    depth: usize,
    registers: Mark,
    scope: Value,
    fence: Value,
    was_left: bool,
    reachable: bool,
}

impl Builder {
    pub fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint {
            code: self.code.next_index(),
            pool: self.pool.len(),
            variables: self.variables.len(),
            splices: self.splices.len(),
            depth: self.frames.depth,
            registers: self.registers.mark(),
            scope: self.scope,
            fence: self.fence,
            was_left: self.frames.all[..self.frames.depth].last().is_some_and(|frame| frame.is_left),
            reachable: self.reachable,
        }
    }

    /// Keeps what was built since the checkpoint. Regions opened since must be closed.
    pub fn keep(&mut self, checkpoint: Checkpoint) {
        self.registers.keep(checkpoint.registers);
    }

    /// Forgets the code, variables and writes since the checkpoint, whose part must still be open.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for frame in &mut self.frames.all[..checkpoint.depth] {
            frame.breaks.forget_from(checkpoint.code);
            frame.continues.forget_from(checkpoint.code);
            while frame.last_exit >= checkpoint.code {
                frame.last_exit = self.module[frame.last_exit].earlier_exit();
            }
        }
        self.module.code.truncate(checkpoint.code.0 as usize);
        self.module.pool.truncate(checkpoint.pool);
        self.module.variables.truncate(checkpoint.variables);
        self.splices.truncate(checkpoint.splices);
        self.table.forget_common();
        self.registers.undo(checkpoint.registers);
        self.frames.depth = checkpoint.depth;
        if checkpoint.depth > 0 {
            self.frames.top().is_left = checkpoint.was_left;
        }
        self.scope = checkpoint.scope;
        self.fence = checkpoint.fence;
        self.reachable = checkpoint.reachable;
    }
}
