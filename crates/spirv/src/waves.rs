//! Operations across a subgroup, which is what a wave is in Vulkan.

use dxshade_base::Result;
use dxshade_ir::{Inst, Op, Reduction, Scalar, Type};
use spirv::{Capability, GroupOperation, Op as Spv, Scope};

use crate::assembly::{Id, V1_3};
use crate::{Writer, errors};

fn reduction(inst: &Inst) -> Spv {
    let [on_integers, on_floats] = match Reduction::ALL[usize::from(inst.aux)] {
        Reduction::Sum => [Spv::GroupNonUniformIAdd, Spv::GroupNonUniformFAdd],
        Reduction::Product => [Spv::GroupNonUniformIMul, Spv::GroupNonUniformFMul],
        Reduction::Min => [Spv::GroupNonUniformSMin, Spv::GroupNonUniformFMin],
        Reduction::Max => [Spv::GroupNonUniformSMax, Spv::GroupNonUniformFMax],
        Reduction::UMin => [Spv::GroupNonUniformUMin; 2],
        Reduction::UMax => [Spv::GroupNonUniformUMax; 2],
        Reduction::And => [Spv::GroupNonUniformBitwiseAnd; 2],
        Reduction::Or => [Spv::GroupNonUniformBitwiseOr; 2],
        Reduction::Xor => [Spv::GroupNonUniformBitwiseXor; 2],
    };
    if inst.ty.scalar.is_float() { on_floats } else { on_integers }
}

impl Writer<'_> {
    pub(crate) fn require_waves(&mut self, capability: Capability) -> Result<()> {
        self.out.require(capability);
        if self.out.version < V1_3 { Err(errors::waves_too_early()) } else { Ok(()) }
    }

    pub(crate) fn is_helper(&mut self) -> Id {
        self.out.require(Capability::DemoteToHelperInvocation);
        self.out.typed(Spv::IsHelperInvocationEXT, Type::BOOL, &[])
    }

    pub(crate) fn wave(&mut self, inst: &Inst) -> Result<Id> {
        use Capability::*;
        let scope = self.out.u32(Scope::Subgroup as u32);
        let [first, second] = self.operands(inst);
        let is_prefix = inst.op == Op::WavePrefix || inst.op == Op::BallotCount && inst.aux != 0;
        let extent = if is_prefix { GroupOperation::ExclusiveScan } else { GroupOperation::Reduce } as u32;
        let (capability, op, operands): (_, _, &[Id]) = match inst.op {
            Op::WaveIsFirst => (GroupNonUniform, Spv::GroupNonUniformElect, &[scope]),
            Op::Ballot => (GroupNonUniformBallot, Spv::GroupNonUniformBallot, &[scope, first]),
            Op::BallotCount => (GroupNonUniformBallot, Spv::GroupNonUniformBallotBitCount, &[scope, extent, first]),
            Op::BallotFirst => (GroupNonUniformBallot, Spv::GroupNonUniformBallotFindLSB, &[scope, first]),
            Op::WaveRead if inst.operand(1).is_some() => {
                (GroupNonUniformShuffle, Spv::GroupNonUniformShuffle, &[scope, first, second])
            }
            Op::WaveRead => (GroupNonUniformBallot, Spv::GroupNonUniformBroadcastFirst, &[scope, first]),
            Op::QuadRead => (GroupNonUniformQuad, Spv::GroupNonUniformQuadBroadcast, &[scope, first, second]),
            Op::QuadSwap => {
                (GroupNonUniformQuad, Spv::GroupNonUniformQuadSwap, &[scope, first, self.out.u32(inst.aux.into())])
            }
            _ if inst.ty.scalar == Scalar::Bool => {
                let op =
                    if inst.aux == Reduction::And as u8 { Spv::GroupNonUniformAll } else { Spv::GroupNonUniformAny };
                (GroupNonUniformVote, op, &[scope, first])
            }
            _ => (GroupNonUniformArithmetic, reduction(inst), &[scope, extent, first]),
        };
        self.require_waves(capability).map(|()| self.out.typed(op, inst.ty, operands))
    }
}
