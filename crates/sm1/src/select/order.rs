//! Other orders for straight code that does not fit its profile in the order of its source.
//!
//! Nothing can spill, and ps_2_0 limits chains of texture reads. Computing each value late helps with the first, and
//! gathering the reads into rounds with the second. They pull against each other, so a few mixtures are tried in turn.

use dxshade_base::{IndexVec, Order, Result};
use dxshade_ir::passes::rewrite::rewrite;
use dxshade_ir::{Builder, Effect, Module, Op, Value};

use super::profile::Profile;
use super::selection::count_readers;

/// Each texture read holds a register until its round ends. These are the numbers of registers to leave for all else.
/// The first round has room for one more read, since nothing waits yet.
const LEFT_BESIDE_READS: [u32; 6] = [5, 2, 3, 4, 7, 9];

/// So many instructions of the IR fit no profile that limits dependent reads.
const HOPELESS: usize = 8192;

/// One order to try.
#[derive(Clone, Copy)]
struct Plan {
    /// Whether values are computed [`as_needed`].
    is_lazy: bool,
    /// How many reads a round may have, if they are to be put [`in_rounds`].
    reads_per_round: Option<u32>,
}

/// The compacted code itself, and then each order that is worth trying.
pub(super) fn alternatives(builder: &Builder, profile: &Profile) -> impl Iterator<Item = Result<Builder>> {
    let is_straight = !builder.code().iter().any(|inst| matches!(inst.op, Op::If | Op::Loop | Op::Block));
    let tries_rounds = profile.limits_dependent_reads() && builder.code().len() < HOPELESS;
    let rounds = LEFT_BESIDE_READS.map(|left| Some(profile.temps - left)).into_iter().filter(move |_| tries_rounds);
    let plans = [None].into_iter().chain(rounds);
    let plans = plans.flat_map(|reads_per_round| [false, true].map(|is_lazy| Plan { is_lazy, reads_per_round }));
    plans.take(if is_straight { usize::MAX } else { 1 }).map(|plan| {
        let mut builder = builder.clone();
        if plan.is_lazy {
            unnest_choices(&mut builder);
            reorder(&mut builder, as_needed)?;
        }
        if let Some(reads) = plan.reads_per_round {
            reorder(&mut builder, |module| in_rounds(module, reads))?;
        }
        Ok(builder)
    })
}

fn reorder(builder: &mut Builder, order: impl FnOnce(&Module) -> Vec<Value>) -> Result<()> {
    let order = order(builder);
    rewrite(builder, |rewriter| order.into_iter().for_each(|value| rewriter.copy(value)))
}

/// A `select` of which one side is another `select` that nothing else reads.
#[derive(Clone, Copy)]
struct Link {
    choice: Value,
    /// Which operand that is: 1 or 2.
    inner: usize,
}

/// A flattened loop with an early exit chooses among the results of all its iterations, from the last to the first, so
/// all are held until the end. This makes it choose from the first to the last.
fn unnest_choices(b: &mut Builder) {
    let readers = count_readers(b);
    let link = |b: &Builder, choice: Value| {
        let is_own_choice = |value: Value| b[value].op == Op::Select && readers.get(value.0 as usize) == Some(&1);
        Some(Link { choice, inner: (1..3).find(|&side| is_own_choice(b[choice].operand(side)))? })
    };
    let mut is_done: IndexVec<Value, bool> = b.code().iter().map(|_| false).collect();
    let outermost_first = b.code().indices().rev();
    b.reopen();
    for outer in outermost_first {
        if b[outer].op != Op::Select || is_done[outer] {
            continue;
        }
        let next = |outer: &Link| link(b, b[outer.choice].operand(outer.inner));
        let chain: Vec<_> = std::iter::successors(link(b, outer), next).collect();
        let Some(last) = chain.last() else { continue };
        chain.iter().for_each(|link| is_done[link.choice] = true);
        let innermost = b[last.choice].operand(last.inner);
        let result = b.before(outer, |b| choose_forwards(b, &chain, innermost));
        b.replace(outer, result);
    }
    b.compact();
}

/// Goes along a chain with the result so far, and a flag that says whether every link so far has led on.
fn choose_forwards(b: &mut Builder, chain: &[Link], innermost: Value) -> Value {
    let (mut result, mut goes_on) = (Value::NONE, Value::NONE);
    for &Link { choice, inner } in chain {
        let condition = b[choice].operand(0);
        let if_stopped = b[choice].operand(3 - inner);
        let leads_on = if inner == 1 { condition } else { b.op(Op::Not, [condition]) };
        if result.is_some() {
            result = b.select(goes_on, if_stopped, result);
            goes_on = b.op(Op::And, [goes_on, leads_on]);
        } else {
            (result, goes_on) = (if_stopped, leads_on);
        }
    }
    b.select(goes_on, innermost, result)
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
///
/// Each value gets a phase to be sorted by. The reads of round `n` have `2n + 2`, and arithmetic has the odd phases
/// between.
fn in_rounds(module: &Module, most_reads: u32) -> Vec<Value> {
    let mut phases = earliest_phases(module, most_reads);
    delay_until_needed(module, &mut phases);
    let mut order: Vec<Value> = module.code().indices().collect();
    order.order_by_key(|&value| phases[value]);
    order
}

fn is_read(op: Op) -> bool {
    matches!(op, Op::Sample | Op::Discard)
}

/// Puts each read in the first round that its coordinates allow and that has room. What follows from no read has 0.
fn earliest_phases(module: &Module, most_reads: u32) -> IndexVec<Value, u32> {
    let mut phases: IndexVec<Value, u32> = module.code().iter().map(|_| 0).collect();
    let mut reads_by_round = Vec::new();
    for (value, inst) in module.code().enumerate() {
        let latest = module.uses(inst).map(|operand| phases[operand]).max().unwrap_or(0);
        phases[value] = match inst.op {
            op if is_read(op) => {
                let has_room = |&round: &usize| {
                    reads_by_round.get(round).is_none_or(|&count| count < most_reads + u32::from(round == 0))
                };
                let round = (latest as usize / 2..).find(has_room).unwrap_or_default();
                reads_by_round.resize(reads_by_round.len().max(round + 1), 0);
                reads_by_round[round] += 1;
                2 * round as u32 + 2
            }
            Op::Output | Op::Return | Op::End => u32::MAX,
            _ if latest == 0 => 0,
            _ => latest | 1,
        };
    }
    phases
}

/// What follows from no read, or leads to one, waits for its first user. Other arithmetic stays early, since it frees
/// the registers of reads.
fn delay_until_needed(module: &Module, phases: &mut IndexVec<Value, u32>) {
    let mut needed: IndexVec<Value, u32> = module.code().iter().map(|_| u32::MAX).collect();
    let mut leads_to_read: IndexVec<Value, bool> = module.code().iter().map(|_| false).collect();
    for (value, inst) in module.code().enumerate().rev() {
        let is_read = is_read(inst.op);
        if (phases[value] == 0 || leads_to_read[value]) && !is_read && inst.op != Op::Function {
            phases[value] = needed[value];
        }
        for operand in module.uses(inst) {
            needed[operand] = needed[operand].min(phases[value] - u32::from(is_read));
            leads_to_read[operand] |= is_read || leads_to_read[value];
        }
    }
}
