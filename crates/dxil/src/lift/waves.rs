//! Operations across a wave or a quad.
//!
//! Direct3D leaves a pixel shader's helpers out of wave operations, while the IR's take in every thread that runs
//! them. So a helper contributes the identity of the operation. It does not skip the operation: it would then never
//! leave a loop that picks the first lane until each has had its turn.

use dxshade_base::d3d::{Model, Stage};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Builtin, Hint, Inst, Op, Reduction, Scalar, Type, Value};

use super::values::{Def, with_width};
use super::{Call, Lift};
use crate::errors::{self, in_range};
use crate::opcode::Opcode;

const BALLOT: Type = Scalar::I32.times(4);

impl Lift<'_> {
    pub(super) fn is_helper(&mut self) -> Value {
        match self.b.interface.stage {
            Stage::Pixel => self.b.append(Inst::new(Op::IsHelper, Type::BOOL, [])),
            _ => self.b.bool(false),
        }
    }

    /// Whether wave operations must ignore this thread. Outside pixel shaders it folds away, with all that it guards.
    fn is_left_out(&mut self) -> Value {
        if self.waves_have_helpers { self.b.bool(false) } else { self.is_helper() }
    }

    pub(super) fn wave(&mut self, call: &Call<'_>) -> Result<Def> {
        use Opcode::*;
        let value = match call.opcode {
            WaveGetLaneIndex => self.b.builtin(Builtin::LaneIndex),
            WaveGetLaneCount => self.b.builtin(Builtin::LaneCount),
            WaveIsFirstLane => match self.first_lane() {
                Value::NONE => self.b.append(Inst::new(Op::WaveIsFirst, Type::BOOL, [])),
                first => {
                    let own = self.b.builtin(Builtin::LaneIndex);
                    self.b.op(Op::IEq, [own, first])
                }
            },
            WaveAnyTrue => self.boolean(call, 1).map(|holds| self.reduce(Op::WaveReduce, Reduction::Or, holds))?,
            WaveAllTrue => self.boolean(call, 1).map(|holds| self.reduce(Op::WaveReduce, Reduction::And, holds))?,
            WaveActiveAllEqual => {
                let value = self.number(call.argument(1)?)?;
                let pair = [value, self.read_first(value)];
                let is_equal = self.b.op(if self.b.ty(value).scalar.is_float() { Op::FEq } else { Op::IEq }, pair);
                self.reduce(Op::WaveReduce, Reduction::And, is_equal)
            }
            WaveActiveBallot => {
                return self.boolean(call, 1).map(|holds| Def::members(self.ballot(holds), Value::NONE));
            }
            WaveAllBitCount | WavePrefixBitCount => {
                let ballot = self.boolean(call, 1).map(|holds| self.ballot(holds))?;
                self.count_lanes(ballot, call.opcode == WavePrefixBitCount)
            }
            WaveReadLaneAt => {
                let value = self.number(call.argument(1)?)?;
                let lane = self.word(call, 2)?;
                self.read_lane(value, lane)
            }
            WaveReadLaneFirst => self.number(call.argument(1)?).map(|value| self.read_first(value))?,
            WaveActiveOp | WavePrefixOp | WaveActiveBit | WaveMultiPrefixOp => self.reduction(call)?,
            WaveMultiPrefixBitCount => {
                let operands = [self.boolean(call, 1).map(|holds| self.ballot(holds))?, self.vector(call, 2, BALLOT)?];
                let own = self.b.op(Op::And, operands);
                self.count_lanes(own, true)
            }
            WaveMatch => {
                let scalar = self.overload(call, |_| true)?;
                let bits = self.stored(call.argument(1)?, with_width(Scalar::I32, scalar.bits()), false)?;
                return Ok(Def::members(self.for_each_group(bits, Self::ballot), Value::NONE));
            }
            _ => self.quad(call)?,
        };
        Ok(Def::number(value))
    }

    fn ballot(&mut self, holds: Value) -> Value {
        let (is_left_out, no) = (self.is_left_out(), self.b.bool(false));
        let holds = self.b.select(is_left_out, no, holds);
        self.b.append(Inst::new(Op::Ballot, BALLOT, [holds]))
    }

    fn count_lanes(&mut self, ballot: Value, only_before: bool) -> Value {
        self.b.append(Inst::new(Op::BallotCount, Type::I32, [ballot]).with_aux(only_before.into()))
    }

    fn read_lane(&mut self, value: Value, lane: Value) -> Value {
        self.b.append(Inst::new(Op::WaveRead, self.b.ty(value), [value, lane]))
    }

    /// The first lane that is no helper, or the first of all if only helpers run. `NONE` if that is always the first.
    fn first_lane(&mut self) -> Value {
        let is_left_out = self.is_left_out();
        if self.b[is_left_out].is_constant() {
            return Value::NONE;
        }
        let only_helpers =
            self.b.append(Inst::new(Op::WaveReduce, Type::BOOL, [is_left_out]).with_aux(Reduction::And as u8));
        let counts = self.b.op(Op::IEq, [is_left_out, only_helpers]);
        let ballot = self.b.append(Inst::new(Op::Ballot, BALLOT, [counts]));
        self.b.append(Inst::new(Op::BallotFirst, Type::I32, [ballot]))
    }

    fn read_first(&mut self, value: Value) -> Value {
        let lane = self.first_lane();
        let value = if lane.is_some() { self.read_lane(value, lane) } else { value };
        // After a choice of lane this changes nothing, but tells the driver that all lanes agree.
        self.read_lane(value, Value::NONE)
    }

    /// `wave_reduce` or `wave_prefix`.
    fn reduce(&mut self, op: Op, reduction: Reduction, value: Value) -> Value {
        let is_left_out = self.is_left_out();
        let identity = self.identity(reduction, self.b.ty(value));
        let value = self.b.select(is_left_out, identity, value);
        self.b.append(Inst::new(op, self.b.ty(value), [value]).with_aux(reduction as u8))
    }

    fn identity(&mut self, reduction: Reduction, ty: Type) -> Value {
        let ones = ty.scalar.ones();
        let (float, bits) = match reduction {
            Reduction::Sum | Reduction::UMax | Reduction::Or | Reduction::Xor => (0.0, 0),
            Reduction::Product => (1.0, 1),
            Reduction::Min => (f64::INFINITY, ones >> 1),
            Reduction::Max => (f64::NEG_INFINITY, !(ones >> 1)),
            Reduction::UMin | Reduction::And => (0.0, ones),
        };
        if ty.scalar.is_float() { self.b.float(ty, float) } else { self.b.int(ty, bits) }
    }

    fn reduction(&mut self, call: &Call<'_>) -> Result<Value> {
        use Reduction::*;
        let scalar = self.overload(call, |scalar| scalar != Scalar::Bool)?;
        let (kinds, at): (&[Reduction], _) = match call.opcode {
            Opcode::WaveActiveBit => (&[And, Or, Xor], 2),
            Opcode::WaveMultiPrefixOp => (&[Sum, And, Or, Xor, Product], 6),
            _ if scalar.is_int() && self.literal(call, 3)? != 0 => (&[Sum, Product, UMin, UMax], 2),
            _ => (&[Sum, Product, Min, Max], 2),
        };
        let reduction = kinds[in_range("the operation", self.literal(call, at)?, 0, kinds.len() as u32 - 1)? as usize];
        if scalar.is_float() && reduction > Max {
            return Err(errors::wrong_operand(&"an integer"));
        }
        let value = self.stored(call.argument(1)?, scalar, matches!(reduction, Min | Max))?;
        let result = match call.opcode {
            Opcode::WaveMultiPrefixOp => {
                // The masks of one group may differ in the lanes that do not run.
                let all = self.b.bool(true);
                let operands = [self.vector(call, 2, BALLOT)?, self.ballot(all)];
                let group = self.b.op(Op::And, operands);
                self.for_each_group(group, |lift, is_member| {
                    let identity = lift.identity(reduction, scalar.times(1));
                    let term = lift.b.select(is_member, value, identity);
                    lift.reduce(Op::WavePrefix, reduction, term)
                })
            }
            Opcode::WavePrefixOp => self.reduce(Op::WavePrefix, reduction, value),
            _ => self.reduce(Op::WaveReduce, reduction, value),
        };
        Ok(self.wrap(result, call.ty))
    }

    /// Takes the groups of lanes that have the same `key` in turn. All lanes that are left run `each`, told whether
    /// they are in this group, and those that are keep the result.
    fn for_each_group(&mut self, key: Value, each: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        let kept = self.b.new_registers(1);
        let groups = self.b.begin_loop(&[], Hint::None, 0);
        let pair = [key, self.read_lane(key, Value::NONE)];
        let differs = self.b.op(Op::INe, pair);
        let differs = self.b.op(Op::Any, [differs]);
        let is_member = self.b.op(Op::Not, [differs]);
        let result = each(self, is_member);
        let ty = self.b.ty(result);
        self.b.write(kept, Mask::first(ty.lanes), result);
        self.b.when(is_member, |b| b.break_to(groups));
        self.b.end();
        self.b.read(kept, Mask::first(ty.lanes), ty.scalar)
    }

    fn quad(&mut self, call: &Call<'_>) -> Result<Value> {
        // Before 6.6 a compute shader's quads are any four lanes in a row, which needs no feature.
        if self.b.interface.model >= Model::new(6, 6) && self.b.interface.state.thread_group[1] > 1 {
            self.use_quads();
        }
        let value = self.number(call.argument(1)?)?;
        let swap = |lift: &mut Self, value, direction: u32| {
            lift.b.append(Inst::new(Op::QuadSwap, lift.b.ty(value), [value]).with_aux(direction as u8))
        };
        Ok(match call.opcode {
            Opcode::QuadOp => swap(self, value, in_range("the direction", self.literal(call, 2)?, 0, 2)?),
            Opcode::QuadVote => {
                let op = if self.literal(call, 2)? == 0 { Op::Or } else { Op::And };
                (0..2).fold(self.boolean(call, 1)?, |vote, direction| {
                    let other = swap(self, vote, direction);
                    self.b.op(op, [vote, other])
                })
            }
            _ => {
                let index = self.word(call, 2).map(|index| self.b.op_int(Op::And, index, 3))?;
                if self.b[index].is_constant() {
                    return Ok(self.b.append(Inst::new(Op::QuadRead, self.b.ty(value), [value, index])));
                }
                let own = self.b.builtin(Builtin::LaneIndex);
                let first = self.b.op_int(Op::And, own, !3);
                let lane = self.b.op(Op::Or, [first, index]);
                self.read_lane(value, lane)
            }
        })
    }
}
