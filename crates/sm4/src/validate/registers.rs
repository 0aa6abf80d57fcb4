//! What each kind of register is for, and where it exists.

use std::fmt;

use dxshade_base::Result;
use dxshade_base::d3d::{Model, Stage};

use super::{Validator, ensure, errors};
use crate::opcode::{V4_0, V4_1, V5_0};
use crate::{Kind, Opcode, Operand, Stages};

/// A register, as messages name it and as tables are keyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Register {
    pub kind: Kind,
    /// Zero for a register that stands alone.
    pub number: u32,
}

impl Register {
    pub(super) fn of(operand: &Operand) -> Self {
        let number = match operand.kind() {
            Kind::Input | Kind::InputControlPoint | Kind::OutputControlPoint => crate::varyings::register_of(operand),
            kind if kind.is_immediate() || kind == Kind::ImmediateConstantBuffer => 0,
            _ => operand.values[0],
        };
        Self { kind: operand.kind(), number }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            kind if kind.is_immediate() => f.write_str("an immediate"),
            kind if kind.is_numbered() && kind != Kind::ImmediateConstantBuffer => write!(f, "{kind}{}", self.number),
            kind => write!(f, "{kind}"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// Read and written, and declared by a count.
    Temporary,
    /// Read, and declared by `dcl_input`.
    Input,
    /// Written, and declared by `dcl_output`.
    Output,
    Constant,
    /// No value: what it is for follows from the operand's role.
    Other,
}

/// What a kind is, the stages that have it, and its lowest model.
fn row(kind: Kind) -> (Access, Stages, Model) {
    use Kind::*;
    const WITH_PRIMITIVES: Stages = Stages::of(&[Stage::Geometry, Stage::Hull, Stage::Domain]);
    match kind {
        Temp | IndexableTemp => (Access::Temporary, Stages::ALL, V4_0),
        Immediate32 | ConstantBuffer | ImmediateConstantBuffer => (Access::Constant, Stages::ALL, V4_0),
        Immediate64 | This => (Access::Constant, Stages::ALL, V5_0),
        Input => (Access::Input, Stages::GRAPHICS, V4_0),
        PrimitiveId => (Access::Input, WITH_PRIMITIVES, V4_0),
        GsInstanceId => (Access::Input, Stages::GS, V5_0),
        OutputControlPointId | ForkInstanceId | JoinInstanceId | OutputControlPoint => {
            (Access::Input, Stages::HS, V5_0)
        }
        InputControlPoint | PatchConstant => (Access::Input, Stages::HS_DS, V5_0),
        DomainPoint => (Access::Input, Stages::DS, V5_0),
        ThreadId | ThreadGroupId | ThreadIdInGroup | ThreadIndexInGroup => (Access::Input, Stages::CS, V4_0),
        InputCoverage | InnerCoverage => (Access::Input, Stages::PS, V5_0),
        CycleCounter => (Access::Input, Stages::ALL, V5_0),
        Output => (Access::Output, Stages::GRAPHICS, V4_0),
        Depth => (Access::Output, Stages::PS, V4_0),
        OutputCoverage => (Access::Output, Stages::PS, V4_1),
        DepthGreaterEqual | DepthLessEqual | StencilRef => (Access::Output, Stages::PS, V5_0),
        Sampler | Resource | Uav | Label | Null => (Access::Other, Stages::ALL, V4_0),
        Rasterizer => (Access::Other, Stages::ALL, V4_1),
        Shared => (Access::Other, Stages::CS, V4_0),
        Stream => (Access::Other, Stages::GS, V5_0),
        FunctionBody | FunctionTable | Interface | FunctionInput | FunctionOutput => (Access::Other, Stages::ALL, V5_0),
    }
}

pub(super) fn access(kind: Kind) -> Access {
    row(kind).0
}

impl Validator<'_> {
    /// Whether the operand's kind exists here, and has this many indices.
    pub(super) fn shape(&self, operand: &Operand) -> Result<()> {
        use Kind::*;
        let (kind, stage) = (operand.kind(), self.program.stage);
        let (_, stages, model) = row(kind);
        let is_constant_phase = matches!(self.phase, Some(Opcode::HsForkPhase | Opcode::HsJoinPhase));
        let in_phase = match kind {
            Input => stage != Stage::Domain && !is_constant_phase,
            InputControlPoint | OutputControlPoint => stage == Stage::Domain || is_constant_phase,
            OutputControlPointId => self.phase == Some(Opcode::HsControlPointPhase),
            ForkInstanceId => self.phase == Some(Opcode::HsForkPhase),
            JoinInstanceId => self.phase == Some(Opcode::HsJoinPhase),
            PatchConstant => stage == Stage::Domain || self.phase == Some(Opcode::HsJoinPhase),
            _ => true,
        };
        ensure(stages.contains(stage), || errors::wrong_stage(kind.name(), stage))?;
        ensure(in_phase, || errors::wrong_kind(Register::of(operand), "used in this stage or phase"))?;
        self.require_model(kind.name(), model)?;

        let range = usize::from(self.program.has_ranges());
        let wanted = match kind {
            Input if matches!(stage, Stage::Geometry | Stage::Hull) => 2,
            IndexableTemp | InputControlPoint | OutputControlPoint | Interface => 2,
            ConstantBuffer => 2 + range,
            Resource | Uav | Sampler => 1 + range,
            _ => usize::from(kind.is_numbered()),
        };
        ensure(operand.dimensions() == wanted, || errors::index_count(Register::of(operand), wanted))
    }
}
