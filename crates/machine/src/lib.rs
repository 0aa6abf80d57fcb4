//! Vector code on virtual registers: all that writing Direct3D's bytecode takes, apart from any one format.
//!
//! Its registers have four lanes, and an operand can swizzle one register but not mix two. So every scalar is a
//! [`Temp`] of its own here, and which of them share an instruction or a register is decided afresh, whatever vectors
//! the source had. A [`Target`] selects instructions with the verbs of `build`, [`Machine::compile`] runs the passes,
//! and the target encodes [`Machine::instructions`].

mod allocate;
mod arrange;
mod build;
mod bundles;
mod coalesce;
mod code;
mod errors;
mod finish;
mod fuse;
mod gather;
mod live;
mod lower;
mod numbering;
mod pack;
mod precision;
mod prune;
mod schedule;
mod source;
mod swizzles;
mod widen;

pub use code::{Inst, Op, Operation, Purpose, Traits};
use dxshade_base::Result;
use dxshade_ir::{Module, Value};
pub use lower::{Rules, Target};
pub use source::{File, Fixed, FixedId, Lanes, Modifiers, Source, Temp};
pub use swizzles::{Reading, Swizzles};

/// The code of one function, and every buffer that the passes need. All are reused.
#[derive(Clone, Default)]
pub struct Machine {
    code: code::Code,
    building: build::Building,
    pruner: prune::Pruner,
    bundles: bundles::Bundles,
    gatherer: gather::Gatherer,
    packer: pack::Packer,
    scheduler: schedule::Scheduler,
    liveness: live::Liveness,
    webs: coalesce::Webs,
    allocator: allocate::Allocator,
}

impl Machine {
    /// Makes allocated code of one function of a compacted module, in at most `registers` temporary registers. Each
    /// exit in it must be one that C has: to the `if` that it ends, or to the innermost loop, block or switch.
    pub fn compile(
        &mut self,
        module: &Module,
        function: Value,
        target: &mut impl Target,
        registers: u32,
    ) -> Result<()> {
        self.code.clear();
        self.code.rules = target.rules();
        self.building.clear();
        lower::Lowering { machine: self, module, target, landings: Vec::new() }.function(function)?;

        let Self { code, bundles, liveness, webs, allocator, .. } = self;
        // Fusing asks who else reads a product, and leaves it behind if nobody does.
        self.pruner.prune(code);
        code.fuse();
        self.pruner.prune(code);
        code.widen();
        // Packing only saves instructions, so operands have the first claim on the lanes of a bundle.
        self.gatherer.gather(code, bundles);
        if code.rules.packs {
            self.packer.pack(code, bundles);
        }
        code.settle_precision();
        self.scheduler.schedule(code);
        liveness.compute(code, &self.building.outputs);
        webs.coalesce(code, bundles, &mut liveness.lifetimes);
        allocator.allocate(code, webs, &liveness.lifetimes, registers)?;
        code.finish(&allocator.locations);
        Ok(())
    }

    /// The allocated code, each instruction with its operands. Each operand is one register, or immediates.
    pub fn instructions(&self) -> impl ExactSizeIterator<Item = (&Inst, &[Lanes])> {
        self.code.order.iter().map(|&id| &self.code.insts[id]).map(|inst| (inst, self.code.operands(inst)))
    }

    /// How many temporary registers the allocated code uses.
    pub fn register_count(&self) -> u32 {
        self.allocator.count as u32
    }

    /// The register behind a source in the [`Fixed`](File::Fixed) file.
    #[inline]
    pub fn register(&self, source: Source) -> &Fixed {
        &self.code.fixed[FixedId(source.id)]
    }

    /// Where a relative index or a status was allocated.
    #[inline]
    pub fn location(&self, temp: Temp) -> Source {
        self.allocator.locations[temp]
    }
}
