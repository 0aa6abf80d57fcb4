//! Turns a branch into both of its sides and a `select` for each phi.
//!
//! As in FXC, that happens where the author asks for it, where the sides are short, and where one takes a derivative
//! under a condition that may differ between neighbouring pixels: in a branch the derivative would be undefined.
//! FXC leaves sampling in its branch all the same, and shaders count on what that saves.

use std::cell::OnceCell;

use dxshade_base::IndexVec;

use crate::passes::rewrite::Rewriter;
use crate::{Effect, Hint, Inst, Module, Op, Storage, UNWRITTEN, Value};

/// The most instructions that both sides may have together without a reason.
const SHORT: u32 = 20;
/// What a read of memory counts as.
const SLOW: u32 = SHORT + 1;

/// How many branches Direct3D 9 can have inside one another, with room for loops.
const DIRECT3D9_NESTING: usize = 19;

/// What the sides of a branch hold.
#[derive(Clone, Copy, Default)]
struct Contents {
    cost: u32,
    has_derivative: bool,
    /// Whether something must not run unless its side is taken.
    must_branch: bool,
}

impl Contents {
    fn add(&mut self, other: Self) {
        self.cost = self.cost.saturating_add(other.cost);
        self.has_derivative |= other.has_derivative;
        self.must_branch |= other.must_branch;
    }

    fn of(module: &Module, inst: &Inst) -> Self {
        let cost = match inst.op {
            // The branch may be what keeps the index in range.
            Op::Handle if inst.operand(0).is_some() && !module[inst.operand(0)].is_constant() => SLOW,
            Op::Compose | Op::Bitcast | Op::FNeg | Op::FAbs | Op::Saturate | Op::Handle | Op::SharedHandle => 0,
            Op::Input | Op::Builtin | Op::LoadConstant | Op::Else => 0,
            Op::Break if module[inst.operand(0)].op == Op::If => 0,
            Op::Phi | Op::Discard => 1,
            Op::Load if module.variables[inst.variable()].storage != Storage::Groupshared => 1,
            Op::Sample | Op::SampleLevel | Op::SampleGradient | Op::Gather => SLOW,
            op => match op.info().effect {
                Effect::Pure | Effect::Convergent => 1,
                Effect::Reads => SLOW,
                Effect::Writes | Effect::Structure => return Self { must_branch: true, ..Self::default() },
            },
        };
        let samples_in_direct3d9 = inst.op == Op::Sample && is_direct3d9(module);
        let has_derivative = samples_in_direct3d9 || matches!(inst.op, Op::DerivativeX | Op::DerivativeY);
        Self { cost, has_derivative, must_branch: false }
    }
}

/// What is required of a branch, whatever it costs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// It stays, and so do the branches around it.
    Branch,
    Flat,
    Either,
}

impl Need {
    /// `depth` is how many branches are around it.
    fn of(
        module: &Module,
        branch: &Inst,
        contents: Contents,
        depth: usize,
        is_uniform: impl Fn(Value) -> bool,
    ) -> Self {
        let condition = branch.operand(0);
        let is_kept = branch.hint() == Hint::Keep;
        // Direct3D 9 allows a derivative under no condition that the shader computes, even a uniform one. A branch on
        // one that it only reads may stay, but does not keep a branch around it from being flattened.
        let is_static = is_direct3d9(module) && is_kept && module.tested_uniform(condition.lane(0)).is_some();
        if is_direct3d9(module) && (contents.has_derivative && !is_static || depth >= DIRECT3D9_NESTING) {
            Self::Flat
        } else if is_kept && !is_static {
            Self::Branch
        } else if contents.has_derivative && !is_uniform(condition) {
            Self::Flat
        } else {
            Self::Either
        }
    }
}

fn is_direct3d9(module: &Module) -> bool {
    module.interface.model.major < 4
}

/// A branch that is being copied as straight code.
struct Flat {
    marker: Value,
    condition: Value,
    in_else: bool,
}

pub(super) struct Flattener {
    /// Which branches are flattened for their own sake. Those inside them are too.
    chosen: IndexVec<Value, bool>,
    open: Vec<Flat>,
}

impl Flattener {
    /// `flow` is the hint of a branch that has none.
    pub(super) fn plan(module: &Module, flow: Hint) -> Self {
        let mut chosen: IndexVec<Value, bool> = module.code().iter().map(|_| false).collect();
        let mut open = Vec::<Contents>::new();
        let uniformity = OnceCell::new();
        let is_uniform = |value: Value| uniformity.get_or_init(|| find_uniform_values(module))[value];
        for (value, inst) in module.code().enumerate() {
            let contents = match inst.op {
                Op::If => {
                    open.push(Contents::default());
                    continue;
                }
                Op::End if let branch @ Inst { op: Op::If, .. } = &module[inst.operand(0)] => {
                    let mut contents = open.pop().unwrap_or_default();
                    let need = Need::of(module, branch, contents, open.len(), is_uniform);
                    contents.must_branch |= need == Need::Branch;
                    let is_wanted = match if branch.hint() == Hint::None { flow } else { branch.hint() } {
                        Hint::None => contents.cost <= SHORT && saves_instructions(module, inst.operand(0), value),
                        hint => hint == Hint::Flatten,
                    };
                    chosen[inst.operand(0)] = !contents.must_branch && (is_wanted || need == Need::Flat);
                    contents
                }
                _ if open.is_empty() => continue,
                _ => Contents::of(module, inst),
            };
            if let Some(outer) = open.last_mut() {
                outer.add(contents);
            }
        }
        Self { chosen, open: Vec::new() }
    }

    /// Whether an instruction opens a branch that is flattened, or is in one.
    #[inline]
    pub(super) fn covers(&self, value: Value) -> bool {
        !self.open.is_empty() || self.chosen[value]
    }

    /// Copies such an instruction if flattening changes it, and returns the next to be copied.
    pub(super) fn copy(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Option<Value> {
        let (source, inst) = (rewriter.source, &rewriter.source[value]);
        match inst.op {
            Op::If => {
                self.open.push(Flat { marker: value, condition: rewriter.copy_of(inst.operand(0)), in_else: false })
            }
            Op::Else => self.open.last_mut()?.in_else = true,
            Op::Break => {}
            Op::Discard => {
                let mut condition = rewriter.copy_of(inst.operand(0));
                for flat in &self.open {
                    let builder = &mut *rewriter.builder;
                    let is_taken = if flat.in_else { builder.op(Op::Not, [flat.condition]) } else { flat.condition };
                    condition = builder.op(Op::And, [is_taken, condition]);
                }
                rewriter.builder.discard(condition);
            }
            Op::End => {
                let Flat { marker, condition, .. } = self.open.pop()?;
                let [if_true, if_false] = carried(source, marker, value);
                for ((phi, &if_true), &if_false) in source.phis(value).zip(if_true).zip(if_false) {
                    let [if_true, if_false] = [if_true, if_false].map(|choice| rewriter.copy_of(choice));
                    let b = &mut *rewriter.builder;
                    // Where a side never wrote the variable, any value will do, and the other side's is at hand.
                    let is_unwritten = |choice| is_direct3d9(b) && b.splat_bits(choice) == Some(UNWRITTEN.into());
                    let choice = match [if_true, if_false].map(is_unwritten) {
                        [_, true] => if_true,
                        [true, _] => if_false,
                        _ => b.select(condition, if_true, if_false),
                    };
                    rewriter.set_copy(phi, choice);
                }
                return Some(Value(value.0 + 1 + if_true.len() as u32));
            }
            _ => return None,
        }
        Some(Value(value.0 + 1))
    }
}

/// Whether each value is the same in every invocation.
fn find_uniform_values(module: &Module) -> IndexVec<Value, bool> {
    let mut is_uniform: IndexVec<Value, bool> = module.code().iter().map(|_| false).collect();
    for (value, inst) in module.code().enumerate() {
        let is_input =
            matches!(inst.op, Op::Input | Op::InputAtCentroid | Op::InputAtSample | Op::InputAtOffset | Op::Builtin);
        is_uniform[value] =
            inst.op.info().effect == Effect::Pure && !is_input && module.uses(inst).all(|operand| is_uniform[operand]);
    }
    is_uniform
}

/// What each side of a branch passes to its phis.
fn carried(module: &Module, branch: Value, end: Value) -> [&[Value]; 2] {
    [module[branch].next_marker(), end].map(|after| &module[Value(after.0 - 1)]).map(|exit| match exit.op {
        Op::Break => module.list(exit),
        _ => &[],
    })
}

/// Whether the selects are no more than the `if`, the `else`, the `endif` and the moves that they replace.
fn saves_instructions(module: &Module, branch: Value, end: Value) -> bool {
    let [if_true, if_false] = carried(module, branch, end);
    let is_moved =
        |value: &&Value| module[**value].is_constant() || matches!(module[**value].op, Op::Input | Op::LoadConstant);
    let lanes: u32 = if_true.iter().map(|&value| u32::from(module.ty(value).lanes)).sum();
    // Packing gets about three lanes into each.
    let selects = lanes.div_ceil(3) as usize;
    let moves = if_true.iter().chain(if_false).filter(is_moved).count();
    selects <= 3 + moves
}
