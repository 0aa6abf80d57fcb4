//! Turns the early exits of blocks into plain branches. Bytecode has no blocks, and would need a loop for each.
//!
//! What follows an `if` that leaves the block on one side moves into its other side. Where a side leaves only
//! sometimes, a flag records it, and what follows tests the flag:
//!
//! ```text
//! block { if a { break } B }              if a { } else { B }
//! block { if a { if b { break } } C }     if a { if b { left = true } }  if left { } else { C }
//! ```
//!
//! The phis that this disturbs pass through the builder's registers, which makes new ones where they are needed.

use dxshade_base::{IndexVec, Mask, Result};

use crate::passes::rewrite::{Rewriter, rewrite};
use crate::{Builder, Effect, Hint, Module, Op, Reg, Scalar, Value};

/// Each exit nests what follows one level deeper. A block with more stays, which is then shorter too.
const MOST_EXITS: u32 = 8;
/// No block can stay before Shader Model 3, nor in a shader of that model that takes gradients. Then only our own stack
/// sets the limit.
const MOST_EXITS_WITHOUT_FLOW: u32 = 128;

#[derive(Clone, Copy, Default)]
struct Facts {
    /// Of a block, how many exits lead to its end. Of a part, 1 if it holds an exit from the block around it.
    exits: u32,
    /// Of a block, whether a `continue` passes through it, which a loop in its place would catch.
    is_passed: bool,
}

/// Takes and leaves compacted code whose exits are reduced.
pub fn remove_blocks(builder: &mut Builder) -> Result<()> {
    if !builder.code().iter().any(|inst| inst.op == Op::Block) {
        return Ok(());
    }
    let facts = survey(builder);
    let has_gradients = || builder.code().iter().any(|inst| inst.op.info().effect == Effect::Convergent);
    let major = builder.interface.model.major;
    let most_exits = if major < 3 || major == 3 && has_gradients() { MOST_EXITS_WITHOUT_FLOW } else { MOST_EXITS };
    rewrite(builder, |rewriter| {
        let end = rewriter.source.code().next_index();
        Remover { rewriter, facts, blocks: Vec::new(), most_exits }.copy(Value(1), end);
    })
}

fn region_of(module: &Module, part: Value) -> Value {
    if module[part].op.opens_region() { part } else { module[part].operand(0) }
}

fn survey(module: &Module) -> IndexVec<Value, Facts> {
    let mut facts: IndexVec<Value, Facts> = module.code().iter().map(|_| Facts::default()).collect();
    for exit in module.code().iter().filter(|inst| matches!(inst.op, Op::Break | Op::Continue)) {
        let leaves_block = module[exit.operand(0)].op == Op::Block;
        facts[exit.operand(0)].exits += u32::from(leaves_block);
        let mut part = exit.scope;
        while region_of(module, part) != exit.operand(0) {
            facts[part].exits |= u32::from(leaves_block);
            facts[part].is_passed = true;
            part = module[region_of(module, part)].scope;
        }
    }
    facts
}

/// A block that is being removed.
#[derive(Clone, Copy)]
struct Block {
    marker: Value,
    /// Holds whether it has been left.
    has_left: Reg,
    /// The first of the registers of its phis.
    results: Reg,
}

struct Remover<'a, 'b> {
    rewriter: &'a mut Rewriter<'b>,
    facts: IndexVec<Value, Facts>,
    blocks: Vec<Block>,
    most_exits: u32,
}

impl Remover<'_, '_> {
    /// Copies code as it is, but for the blocks in it.
    fn copy(&mut self, mut value: Value, end: Value) {
        while value < end {
            let Facts { exits, is_passed } = self.facts[value];
            if self.rewriter.source[value].op == Op::Block && (exits <= self.most_exits || is_passed) {
                self.block(value);
                value = self.rewriter.source[value].next_marker();
            } else {
                self.rewriter.copy(value);
            }
            value.0 += 1;
        }
    }

    fn block(&mut self, marker: Value) {
        let end = self.rewriter.source[marker].next_marker();
        let has_left = self.rewriter.builder.new_registers(1 + self.rewriter.source.phis(end).count() as u32);
        let results = Reg(has_left.0 + 1);
        self.blocks.push(Block { marker, has_left, results });
        self.set_flag(has_left, false);
        self.rest_of_part(marker, Value(marker.0 + 1), results);
        self.blocks.pop();
        self.rewriter.read_phis(end, results);
    }

    fn set_flag(&mut self, flag: Reg, value: bool) {
        let value = self.rewriter.builder.bool(value);
        self.rewriter.builder.write(flag, Mask::X, value);
    }

    fn innermost_block(&self) -> Block {
        self.blocks[self.blocks.len() - 1]
    }

    /// Copies from `start` to the end of a part of the block, or of an `if` that holds an exit from it. `results` are
    /// the registers of that region's phis.
    fn rest_of_part(&mut self, part: Value, start: Value, results: Reg) {
        let source = self.rewriter.source;
        let last = Value(source[part].next_marker().0 - 1);
        let mut branch = start;
        while branch < last && !(source[branch].op == Op::If && self.holds_exit(branch)) {
            branch = Value(1 + if source[branch].op.opens_region() { source.end_of(branch).0 } else { branch.0 });
        }
        self.copy(start, branch);
        if branch < last {
            return self.branch(branch, part, results);
        }
        let exit = &source[last];
        let block = self.innermost_block();
        match exit.op {
            Op::Break if exit.operand(0) == block.marker => {
                self.rewriter.write_carried(exit, block.results);
                self.set_flag(block.has_left, true);
            }
            Op::Break if source[exit.operand(0)].op == Op::If => self.rewriter.write_carried(exit, results),
            _ => self.rewriter.copy(last),
        }
    }

    fn holds_exit(&self, branch: Value) -> bool {
        self.facts[branch].exits + self.facts[self.rewriter.source[branch].next_marker()].exits != 0
    }

    /// An `if` that holds an exit, and all that follows it in `part`.
    fn branch(&mut self, branch: Value, part: Value, outer_results: Reg) {
        let source = self.rewriter.source;
        let sides = [branch, source[branch].next_marker()];
        let end = source.end_of(branch);
        let rejoins = sides.map(|side| {
            let exit = &source[Value(source[side].next_marker().0 - 1)];
            exit.op == Op::Break && exit.operand(0) == branch
        });
        // If one side never reaches the end and the other always does, the other can take in what follows.
        let always_rejoins = |side: usize| rejoins[side] && self.facts[sides[side]].exits == 0;
        let host = (0..2).find(|&side| always_rejoins(side) && !rejoins[1 - side]).map(|side| sides[side]);
        let follows = Value(end.0 + 1 + source.phis(end).count() as u32);

        let results = self.rewriter.builder.new_registers(source.phis(end).count() as u32);
        let condition = self.rewriter.copy_of(source[branch].operand(0));
        let follow = |remover: &mut Self| {
            remover.rewriter.read_phis(end, results);
            remover.rest_of_part(part, follows, outer_results);
        };
        self.rewriter.builder.begin_if(condition, source[branch].hint());
        for side in sides {
            if side != branch {
                self.rewriter.builder.begin_else();
            }
            self.rest_of_part(side, Value(side.0 + 1), results);
            if host == Some(side) {
                follow(self);
            }
        }
        self.rewriter.builder.end();
        if host.is_none() && rejoins.contains(&true) {
            let flag = self.innermost_block().has_left;
            let builder = &mut *self.rewriter.builder;
            let has_left = builder.read(flag, Mask::X, Scalar::Bool);
            builder.begin_if(has_left, Hint::None);
            builder.begin_else();
            follow(self);
            self.rewriter.builder.end();
        }
    }
}
