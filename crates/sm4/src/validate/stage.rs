//! The declarations of a stage's state, such as its thread group: each comes once, and some must come.

use dxshade_base::Result;
use dxshade_base::d3d::{Stage, TessDomain, TessPrimitive, Topology};

use super::{Validator, ensure, errors, rule, within};
use crate::opcode::V5_0;
use crate::{Declaration, GlobalFlags, Opcode};

// The limits of `d3d11.h`.
const CONTROL_POINTS: u32 = 32;
const GS_INSTANCES: u32 = 32;
const GS_OUTPUT_SCALARS: u32 = 1024;
const THREADS: u32 = 1024;
const SM4_THREADS: u32 = 768;
const GROUP_DEPTH: u32 = 64;

impl Validator<'_> {
    pub(super) fn stage_state(&mut self, declaration: &Declaration<'_>) -> Result<()> {
        use Declaration as D;
        let (declared, opcode) = (&mut self.declared, declaration.opcode());
        ensure(declared.seen.insert(opcode), || errors::repeated(&"this declaration"))?;
        ensure(self.phase.is_none_or(|phase| phase == Opcode::HsDecls), || errors::outside(Opcode::HsDecls.name()))?;
        match *declaration {
            D::GlobalFlags(flags) => {
                declared.flags = flags;
                rule(GlobalFlags::all().contains(flags), "a flag is unknown")?;
                let is_early = flags.contains(GlobalFlags::EARLY_DEPTH_STENCIL);
                rule(!is_early || self.program.stage == Stage::Pixel, "only a pixel shader has early depth tests")?;
            }
            D::InputPrimitive(primitive) => {
                declared.input_vertices = Some(primitive.vertices());
                self.registers.require_vertices(primitive.vertices())?;
            }
            D::OutputTopology(topology) => {
                declared.has_strips |= topology != Topology::PointList;
                let is_strip = !matches!(topology, Topology::LineList | Topology::TriangleList);
                rule(is_strip, "a geometry shader emits points or strips")?;
            }
            D::MaxOutputVertices(count) => {
                declared.max_output_vertices = count;
                within("the number of vertices", count, 0, GS_OUTPUT_SCALARS)?;
            }
            D::GsInstances(count) => within("the number of instances", count, 1, GS_INSTANCES)?,
            D::InputControlPoints(count) => {
                declared.input_vertices = Some(count);
                within("the number of control points", count, 0, CONTROL_POINTS)?;
            }
            D::OutputControlPoints(count) => {
                declared.output_points = Some(count);
                within("the number of control points", count, 0, CONTROL_POINTS)?;
            }
            D::TessDomain(domain) => declared.domain = Some(domain),
            D::TessPrimitive(primitive) => declared.tess_primitive = Some(primitive),
            D::MaxTessFactor(factor) => rule((1.0..=64.0).contains(&factor), "the factor must be from 1 to 64")?,
            D::ThreadGroup([x, y, z]) => {
                // The specification gives Shader Model 4 a depth of 1, but FXC writes more.
                let threads = if self.program.model < V5_0 { SM4_THREADS } else { THREADS };
                within("the group's width", x, 1, threads)?;
                within("the group's height", y, 1, threads)?;
                within("the group's depth", z, 1, GROUP_DEPTH)?;
                within("the number of threads", x * y * z, 1, threads)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// What can be told only when all declarations are known.
    pub(super) fn require_stage_state(&self) -> Result<()> {
        use Opcode::*;
        let declared = &self.declared;
        let required: &[Opcode] = match self.program.stage {
            Stage::Geometry if self.registers.widest_output() == 0 => &[DclInputPrimitive, DclMaxOut],
            Stage::Geometry => &[DclInputPrimitive, DclOutputTopology, DclMaxOut],
            Stage::Hull => &[
                DclInputControlPointCount,
                DclOutputControlPointCount,
                DclTessDomain,
                DclTessPartitioning,
                DclTessOutputPrimitive,
            ],
            Stage::Domain => &[DclInputControlPointCount, DclTessDomain],
            Stage::Compute => &[DclThreadGroup],
            _ => &[],
        };
        required.iter().try_for_each(|opcode| ensure(declared.seen.contains(opcode), || errors::missing(*opcode)))?;
        rule(declared.streams < 2 || !declared.has_strips, "with several streams, each must emit points")?;
        let scalars = declared.max_output_vertices * self.registers.widest_output();
        within("the number of scalars that an invocation may emit", scalars, 0, GS_OUTPUT_SCALARS)?;
        let suits_domain = declared.tess_primitive.is_none_or(|primitive| {
            let is_isoline = declared.domain == Some(TessDomain::Isoline);
            primitive == TessPrimitive::Point || is_isoline == (primitive == TessPrimitive::Line)
        });
        rule(suits_domain, "isolines give points or lines, and other domains points or triangles")
    }
}
