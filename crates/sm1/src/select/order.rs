//! Other orders for straight code that does not fit its profile in the order of its source.

use dxshade_base::{IndexVec, Result};
use dxshade_ir::passes::rewrite::rewrite;
use dxshade_ir::{Builder, Effect, Module, Op, Value};

use super::profile::Profile;

/// How many texture reads to put together. Each holds a register until its round ends, and ps_2_0 has twelve.
const READS_IN_A_ROUND: [u32; 4] = [8, 10, 6, 4];

/// The compacted code itself, and then each order that is worth trying.
pub(super) fn alternatives(builder: &Builder, profile: &Profile) -> impl Iterator<Item = Result<Builder>> {
    let is_straight = !builder.code().iter().any(|inst| matches!(inst.op, Op::If | Op::Loop | Op::Block));
    let rounds = READS_IN_A_ROUND.map(Some).into_iter().filter(|_| profile.swizzles.is_some());
    let plans = [None].into_iter().chain(rounds).flat_map(|reads| [(false, reads), (true, reads)]);
    plans.take(if is_straight { usize::MAX } else { 1 }).map(|(is_lazy, reads)| {
        let mut builder = builder.clone();
        if is_lazy {
            reorder(&mut builder, as_needed)?;
        }
        if let Some(reads) = reads {
            reorder(&mut builder, |module| in_rounds(module, reads))?;
        }
        Ok(builder)
    })
}

fn reorder(builder: &mut Builder, order: impl FnOnce(&Module) -> Vec<Value>) -> Result<()> {
    let order = order(builder);
    rewrite(builder, |rewriter| order.into_iter().for_each(|value| rewriter.copy(value)))
}

/// Computes each value just before its first reader, and of a reader's operands first the one at the end of the longest
/// chain. That keeps few values waiting.
fn as_needed(module: &Module) -> Vec<Value> {
    let mut depths = IndexVec::<Value, u32>::default();
    for inst in module.code().iter() {
        let deepest = module.uses(inst).filter_map(|operand| depths.get(operand.0 as usize)).max();
        let depth = deepest.map_or(0, |depth| depth + 1);
        depths.push(depth);
    }
    let is_root = |&value: &Value| matches!(module[value].op.info().effect, Effect::Writes | Effect::Structure);
    let mut pending: Vec<Value> = module.code().indices().rev().filter(is_root).collect();
    let (mut order, mut is_done) = (Vec::new(), vec![false; depths.len()]);
    while let Some(&value) = pending.last() {
        let waiting = module.uses(&module[value]).filter(|&operand| operand < value && !is_done[operand.0 as usize]);
        match waiting.max_by_key(|&operand| (depths[operand], std::cmp::Reverse(operand))) {
            Some(operand) => pending.push(operand),
            None => {
                is_done[value.0 as usize] = true;
                order.extend(pending.pop());
            }
        }
    }
    order
}

/// Rounds of some coordinates, the reads at them, and what uses those: see [`dependence`](super::dependence).
fn in_rounds(module: &Module, most_reads: u32) -> Vec<Value> {
    // Reads have even keys, and what follows from them the next odd one.
    let mut keys: IndexVec<Value, u32> = module.code().iter().map(|_| 0).collect();
    let mut reads = Vec::new();
    for (value, inst) in module.code().enumerate() {
        let latest = module.uses(inst).map(|operand| keys[operand]).max().unwrap_or(0);
        keys[value] = match inst.op {
            Op::Sample | Op::Discard => {
                let has_room = |round: &usize| reads.get(*round).is_none_or(|&count| count < most_reads);
                let round = (latest as usize / 2..).find(has_room).unwrap_or_default();
                reads.resize(reads.len().max(round + 1), 0);
                reads[round] += 1;
                2 * round as u32 + 2
            }
            Op::Output | Op::Return | Op::End => u32::MAX,
            _ if latest == 0 => 0,
            _ => latest | 1,
        };
    }
    // What follows from no read waits until it is needed.
    let mut needed: IndexVec<Value, u32> = module.code().iter().map(|_| u32::MAX).collect();
    for (value, inst) in module.code().enumerate().rev() {
        if keys[value] == 0 && inst.op != Op::Function {
            keys[value] = needed[value];
        }
        let before = keys[value] - u32::from(matches!(inst.op, Op::Sample | Op::Discard));
        module.uses(inst).for_each(|operand| needed[operand] = needed[operand].min(before));
    }
    let mut order: Vec<Value> = module.code().indices().collect();
    order.sort_by_key(|&value| keys[value]);
    order
}
