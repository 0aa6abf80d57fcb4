//! Which branches and loops stay in code for Direct3D 9.
//!
//! The choice shows in the constant table, where a uniform that steers one has a `b` or an `i` register, so it is
//! FXC's.

use dxshade_base::d3d::Stage;
use dxshade_ir::{self as ir, Effect, Inst, MOST_TRIPS, Op, Value};

use super::component_at;
use super::samplers::is_read;
use crate::lower::Lowerer;
use crate::lower::resources::Origin;
use crate::lower::unroll::is_free;
use crate::profile::Flow;
use crate::program::{Hint, Statement};
use crate::types::Scalar;

/// The most slots that a branch on a uniform boolean has if it is flattened.
const SHORT: usize = 24;
/// The longest array for which a pixel shader unrolls a loop of unknown length, so as not to choose among its elements.
const FEW_ELEMENTS: usize = 5;

impl Lowerer<'_, '_> {
    /// What the profile has left for a loop that begins here.
    pub(in crate::lower) fn flow_for_loop(&self) -> Flow {
        match self.settings.profile.flow() {
            Flow::Static if self.exits.first_in_loop.is_some() => Flow::None,
            flow => flow,
        }
    }

    /// Decides the fate of the `if` that has just ended, if it tests a uniform boolean.
    pub(in crate::lower) fn settle_static_branch(&mut self, branch: Value, hint: Hint) -> Option<()> {
        let (uniform, _) = self.b.tested_uniform(self.b[branch].operand(0).lane(0))?;
        let Origin::Buffer(number) = self.resources.origins[uniform.buffer.0 as usize] else { return None };
        let variable = self.uniforms.buffers[number].members.first()?.variable;
        if self.settings.profile.flow() == Flow::None
            || hint == Hint::Flatten
            || variable.reserves(b'c') && !variable.reserves(b'b')
            || component_at(variable.ty, uniform.row, uniform.lane)?.1 != Scalar::Bool
        {
            return None;
        }
        let inside = || self.b.code().iter().skip(branch.0 as usize + 1);
        let is_costly = inside().any(is_read) || inside().map(likely_slots).sum::<usize>() > SHORT;
        let stays = match self.settings.flow {
            _ if hint == Hint::Keep || variable.reserves(b'b') => true,
            ir::Hint::None => is_costly || self.settings.keep_loops,
            flow => flow == ir::Hint::Keep,
        };
        // What follows an early exit becomes the other side, whose length is not known yet.
        if stays || !inside().any(|inst| inst.op == Op::Break && inst.operand(0) < branch) {
            let hint = if stays { ir::Hint::Keep } else { ir::Hint::Flatten };
            self.b.overwrite(branch, self.b[branch].with_aux(hint as u8));
        }
        Some(())
    }

    /// Whether the loop that was built from `start` on does what the profile's loops cannot, or only at great cost.
    /// It chooses among up to `choice` elements of an array.
    pub(in crate::lower) fn needs_unrolling_in_direct3d9(&self, start: usize, choice: usize) -> bool {
        let code = || self.b.code().enumerate().skip(start);
        let Some((region, _)) = code().find(|(_, inst)| inst.op == Op::Loop) else { return false };
        let has = |wanted: fn(&Inst) -> bool| code().any(|(_, inst)| wanted(inst));
        let exits = code().filter(|(_, inst)| inst.op == Op::Break && inst.operand(0) <= region).count();
        let test = code().find(|(_, inst)| inst.op == Op::If).map(|(_, branch)| &self.b[branch.operand(0)]);
        let limit = test.and_then(|test| self.limit(region, test));

        let end = limit.and_then(|limit| self.b.number(limit.lane(0)));
        let must_only_count = self.settings.profile.flow() == Flow::Static
            || self.stage() == Stage::Pixel && has(|inst| inst.op.info().effect == Effect::Convergent);
        let should_not_choose = choice > 0 && (choice <= FEW_ELEMENTS || end.is_some() || must_only_count);
        let is_too_long = end.is_some_and(|end| end > MOST_TRIPS as f32);
        let only_counts = limit.is_some() && exits <= 1;
        should_not_choose || is_too_long || has(|inst| inst.op == Op::Store) || must_only_count && !only_counts
    }

    /// What a loop's first test compares its counter with, if it looks as if the loop could be counted. Only
    /// [`counted_loop`](ir::Module::counted_loop) can tell, and only once the code is compacted.
    fn limit(&self, region: Value, test: &Inst) -> Option<Value> {
        let test = if test.op == Op::Not { &self.b[test.operand(0)] } else { test };
        let is_comparison = matches!(test.op, Op::SGe | Op::UGe | Op::FGe | Op::SLt | Op::ULt | Op::FLt);
        let is_counter = |&side: &usize| {
            let operand = &self.b[test.operand(side)];
            operand.op == Op::Phi && operand.operand(0) == region
        };
        let side = (0..2).filter(|_| is_comparison).find(is_counter)?;
        let counter = test.operand(side);
        let limit = test.operand(1 - side);
        // The phis follow their loop, in the order of its list of first values.
        let start = *self.b.list(&self.b[region]).get((counter.0 - region.0 - 1) as usize)?;
        let is_uniform = side == 0 && self.b.as_u32(start) == Some(0) && self.b.uniform(limit.lane(0)).is_some();
        (self.b[start].is_constant() && (self.b[limit].is_constant() || is_uniform)).then_some(limit)
    }

    /// Whether a `continue` in the body of a loop must be a branch, since the profile has no such instruction.
    pub(in crate::lower) fn continues_by_branching(&self, body: &[Statement]) -> bool {
        self.settings.profile.has_direct3d9_code() && has_continue(body)
    }
}

fn likely_slots(inst: &Inst) -> usize {
    match inst.op {
        Op::Sin | Op::Cos => 9,
        Op::Exp2 | Op::Log2 | Op::Rcp | Op::Rsqrt | Op::Sqrt => inst.ty.lanes.into(),
        _ => usize::from(!is_free(inst)),
    }
}

fn has_continue(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::If(branch) => has_continue(branch.then) || has_continue(branch.otherwise),
        Statement::Switch(switch) => switch.cases.iter().any(|case| has_continue(case.body)),
        other => matches!(other, Statement::Continue),
    })
}
