//! Other orders for straight code that does not fit its profile in the order of its source.

use dxshade_base::{IndexVec, Order, Result};
use dxshade_ir::passes::rewrite::rewrite;
use dxshade_ir::{Builder, Effect, Module, Op, Value};

use super::profile::Profile;

/// Each texture read holds a register until its round ends. These are the numbers of registers to leave for all else.
/// The first round has room for one more read, since nothing waits yet.
const LEFT_BESIDE_READS: [u32; 6] = [5, 2, 3, 4, 7, 9];

/// So many instructions of the IR fit no profile that limits dependent reads.
const HOPELESS: usize = 8192;

/// The compacted code itself, and then each order that is worth trying.
pub(super) fn alternatives(builder: &Builder, profile: &Profile) -> impl Iterator<Item = Result<Builder>> {
    let is_straight = !builder.code().iter().any(|inst| matches!(inst.op, Op::If | Op::Loop | Op::Block));
    let rounds = LEFT_BESIDE_READS
        .map(|left| Some(profile.temps - left))
        .into_iter()
        .filter(|_| profile.swizzles.is_some() && builder.code().len() < HOPELESS);
    let plans = [None].into_iter().chain(rounds).flat_map(|reads| [(false, reads), (true, reads)]);
    plans.take(if is_straight { usize::MAX } else { 1 }).map(|(is_lazy, reads)| {
        let mut builder = builder.clone();
        if is_lazy {
            unnest_choices(&mut builder);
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

/// A flattened loop with an early exit chooses among the results of all its iterations, from the last to the first, so
/// all are held until the end. This makes it choose from the first to the last.
fn unnest_choices(b: &mut Builder) {
    let mut readers: IndexVec<Value, u32> = b.code().iter().map(|_| 0).collect();
    b.code().iter().flat_map(|inst| b.uses(inst)).for_each(|operand| readers[operand] += 1);
    let is_own_choice =
        |b: &Builder, value: Value| b[value].op == Op::Select && readers.get(value.0 as usize) == Some(&1);
    let mut is_inner: IndexVec<Value, bool> = b.code().iter().map(|_| false).collect();
    let outermost = b.code().indices().rev();
    b.reopen();
    for outer in outermost {
        // Each choice on the way in, and which of its operands leads on.
        let step = |choice: Value| Some((choice, (1..3).find(|&side| is_own_choice(b, b[choice].operand(side)))?));
        let first = (b[outer].op == Op::Select && !is_inner[outer]).then(|| step(outer)).flatten();
        let chain: Vec<_> = std::iter::successors(first, |&(choice, side)| step(b[choice].operand(side))).collect();
        let Some(&(last, side)) = chain.last() else { continue };
        chain.iter().for_each(|&(choice, _)| is_inner[choice] = true);
        let result = b.before(outer, |b| {
            let (mut result, mut goes_on) = (Value::NONE, Value::NONE);
            for &(choice, side) in &chain {
                let condition = b[choice].operand(0);
                let stopped = b[choice].operand(3 - side);
                let condition = if side == 1 { condition } else { b.op(Op::Not, [condition]) };
                (result, goes_on) = match result.is_some() {
                    true => (b.select(goes_on, stopped, result), b.op(Op::And, [goes_on, condition])),
                    false => (stopped, condition),
                };
            }
            b.select(goes_on, b[last].operand(side), result)
        });
        b.replace(outer, result);
    }
    b.compact();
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
    let mut order = Vec::new();
    let mut is_done = vec![false; depths.len()];
    while let Some(&value) = pending.last() {
        let waiting = module.uses(&module[value]).filter(|&operand| operand < value && !is_done[operand.0 as usize]);
        // What a choice falls back on is often what its other side goes on from.
        let is_fallback = |operand| module[value].op == Op::Select && module[value].operand(2) == operand;
        match waiting.max_by_key(|&operand| (is_fallback(operand), depths[operand], std::cmp::Reverse(operand))) {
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
                let has_room =
                    |round: &usize| reads.get(*round).is_none_or(|&count| count < most_reads + u32::from(*round == 0));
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
    // What follows from no read, or leads to one, waits until it is needed.
    let mut needed: IndexVec<Value, u32> = module.code().iter().map(|_| u32::MAX).collect();
    let mut leads_to_read: IndexVec<Value, bool> = module.code().iter().map(|_| false).collect();
    for (value, inst) in module.code().enumerate().rev() {
        let is_read = matches!(inst.op, Op::Sample | Op::Discard);
        if (keys[value] == 0 || leads_to_read[value]) && !is_read && inst.op != Op::Function {
            keys[value] = needed[value];
        }
        for operand in module.uses(inst) {
            needed[operand] = needed[operand].min(keys[value] - u32::from(is_read));
            leads_to_read[operand] |= is_read || leads_to_read[value];
        }
    }
    let mut order: Vec<Value> = module.code().indices().collect();
    order.order_by_key(|&value| keys[value]);
    order
}
