//! The SPIR-V writer.
//!
//! It only encodes: the builder has spelled out Direct3D's edge cases, and the passes have applied pipeline state and
//! reduced the exits. One walk over the code writes each word once into the section where it belongs. Types, variables
//! and capabilities are declared when an instruction first needs them, so the output has none that it does not use.

mod arithmetic;
mod assembly;
mod descriptors;
mod errors;
mod flow;
mod images;
mod memory;
mod modes;
mod options;
mod section;
mod text;
mod uniforms;
mod varyings;
mod waves;

use dxshade_base::Result;
use dxshade_ir::binding::Layout;
use dxshade_ir::options::Device;
use dxshade_ir::{Inst, Module, Op, Schedule, Value};

use crate::arithmetic::Prepared;
use crate::assembly::{Assembly, Id};
pub use crate::options::{Environment, SpirvOptions};
pub use crate::text::to_text;

/// All that the output depends on.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// Built as portable, and prepared by the passes.
    pub module: &'a Module,
    pub schedule: &'a Schedule,
    pub layout: &'a Layout,
    pub options: &'a SpirvOptions,
    pub device: &'a Device,
    pub debug_names: bool,
}

impl<'a> Job<'a> {
    /// The instructions that are alive, without the constants.
    fn code(self) -> impl Iterator<Item = &'a Inst> {
        self.schedule.code().iter().map(|&value| &self.module[value])
    }

    /// The phis of a marker that are alive.
    #[inline]
    fn phis(self, marker: Value) -> impl Iterator<Item = Value> {
        self.schedule.after(marker).iter().copied().take_while(|&value| self.module[value].op == Op::Phi)
    }
}

/// The buffers that writing needs, to be reused.
#[derive(Default)]
pub struct Buffers {
    assembly: Assembly,
    ids: Vec<Id>,
    flow: flow::State,
    varyings: varyings::State,
    descriptors: descriptors::State,
    memory: memory::State,
}

/// Writes a module as binary SPIR-V.
pub fn write(job: Job<'_>, buffers: &mut Buffers) -> Result<Vec<u8>> {
    let Buffers { assembly: out, ids, flow, varyings, descriptors, memory } = buffers;
    out.reset(job.options.environment);
    // An instruction takes about five words, and a constant four besides the types.
    out.code.expect(5 * job.schedule.code().len());
    out.globals.expect(5 * job.schedule.constants().len() + 240);
    ids.clear();
    ids.resize(job.module.code().len(), 0);
    flow.reset();
    varyings.reset(job);
    descriptors.reset(job.layout);
    memory.reset(job.module);

    let mut writer = Writer { job, module: job.module, out, ids, flow, varyings, descriptors, memory };
    writer.write_code()?;
    writer.declare_remaining_varyings()?;
    writer.decorate_coherence();
    writer.write_entry_point()?;
    writer.out.finish()
}

struct Writer<'a> {
    job: Job<'a>,
    module: &'a Module,
    out: &'a mut Assembly,
    /// The id of each value; 0 until a handle is first needed. Markers keep a label or a depth here.
    ids: &'a mut [Id],
    flow: &'a mut flow::State,
    varyings: &'a mut varyings::State,
    descriptors: &'a mut descriptors::State,
    memory: &'a mut memory::State,
}

impl Writer<'_> {
    #[inline(never)]
    fn write_code(&mut self) -> Result<()> {
        let code = self.module.code().as_slice();
        let schedule = self.job.schedule;
        for &constant in schedule.constants() {
            *self.id_mut(constant) = self.declare_constant(&code[constant.0 as usize]);
        }
        for &value in schedule.code() {
            let inst = &code[value.0 as usize];
            if let Some(prepared) = Prepared::of(inst.op) {
                *self.id_mut(value) = self.arithmetic(inst, prepared);
            } else if inst.op == Op::Compose {
                *self.id_mut(value) = self.compose(inst);
            } else {
                match inst.op {
                    Op::Handle | Op::SharedHandle | Op::Phi => Ok(()),
                    op if op.is_marker() || op.is_exit() => self.structure(value, inst),
                    _ => self.other(value, inst),
                }
                .map_err(|error| error.at_offset(inst.place as usize))?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn other(&mut self, value: Value, inst: &Inst) -> Result<()> {
        *self.id_mut(value) = match inst.op {
            Op::Saturate | Op::SMulHigh | Op::UMulHigh | Op::DerivativeX | Op::DerivativeY => {
                self.other_arithmetic(inst)
            }
            Op::Discard => self.discard(inst),
            Op::Input | Op::InputAtCentroid | Op::InputAtSample | Op::InputAtOffset => self.input(inst)?,
            Op::Output => self.output(inst)?,
            Op::Builtin => self.builtin(inst.builtin())?,
            Op::Emit | Op::Cut => self.emit_or_cut(inst),
            Op::Parameter => self.parameter(inst.parameter()),
            Op::Barrier => self.barrier(inst.barrier()),
            Op::Interlock => self.interlock(inst),
            Op::Load | Op::Store => self.access_variable(inst)?,
            Op::LoadConstant => self.load_constant(inst)?,
            Op::LoadWord | Op::StoreWord => self.access_word(value, inst)?,
            Op::LoadWords | Op::StoreWords => self.access_bytes(inst)?,
            Op::Atomic | Op::AtomicWord => self.atomic(inst)?,
            Op::IncrementCounter | Op::DecrementCounter => self.counter(inst)?,
            Op::LoadTexel => self.load_texel(value, inst)?,
            Op::StoreTexel => self.store_texel(inst)?,
            Op::Sample | Op::SampleLevel | Op::SampleGradient | Op::Gather => self.sample(value, inst)?,
            Op::LevelOfDetail | Op::Size | Op::LevelCount | Op::SampleCount => self.query(inst)?,
            Op::IsHelper => self.is_helper(),
            Op::WaveIsFirst
            | Op::Ballot
            | Op::BallotCount
            | Op::BallotFirst
            | Op::WaveReduce
            | Op::WavePrefix
            | Op::WaveRead
            | Op::QuadRead
            | Op::QuadSwap => self.wave(inst)?,
            Op::Resident => self.resident(inst.operand(0)),
            op => return Err(errors::not_spelled_out(op.info().name)),
        };
        Ok(())
    }

    #[inline(always)]
    fn id(&self, value: Value) -> Id {
        self.ids[value.0 as usize]
    }

    #[inline(always)]
    fn id_mut(&mut self, value: Value) -> &mut Id {
        &mut self.ids[value.0 as usize]
    }

    #[inline(always)]
    fn operands<const N: usize>(&self, inst: &Inst) -> [Id; N] {
        std::array::from_fn(|index| self.id(inst.operand(index)))
    }

    #[inline(always)]
    fn declare_constant(&mut self, inst: &Inst) -> Id {
        if inst.op == Op::Const {
            return self.out.new_scalar(inst.ty.scalar, inst.bits());
        }
        self.out.new_vector(inst.ty, self.operands(inst))
    }
}
