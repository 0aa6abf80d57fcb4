//! Vector code on virtual registers: all that writing Direct3D's bytecode takes, apart from any one format.
//!
//! A register of the bytecode has four lanes. An instruction costs the same for one lane as for four, and an operand
//! can swizzle one register but not mix two. Good code therefore depends on which scalars lie together, and the vectors
//! of the source are a poor guide to that. So every scalar is a [`Temp`] of its own here, and which of them share an
//! instruction or a register is decided afresh:
//!
//! ```text
//! selected             fused                    packed                           allocated
//! t1 = mul a.x, b.x
//! t2 = add t1, c.x     t2 = mad a.x, b.x, c.x   t2, t4 = mad a.xy, b.xy, c.xy    mad o0.xy, a.xy, b.xy, c.xy
//! t3 = mul a.y, b.y
//! t4 = add t3, c.y     t4 = mad a.y, b.y, c.y
//! o0.xy = t2, t4       o0.xy = t2, t4           o0.xy = t2, t4
//! ```
//!
//! A [`Target`] selects instructions with the verbs of `build`, [`Machine::compile`] runs the passes, and the target
//! encodes [`Machine::instructions`].
//!
//! | Term | Meaning |
//! |---|---|
//! | temp | One scalar, which one instruction computes |
//! | [fixed](Fixed) register | One that is not allocated here: an input, an output, a constant, a resource |
//! | variable | A temp that stands for a lane of a phi or of an output. It is written many times, and only by copies |
//! | [lanewise](Traits::LANEWISE) | Each lane is a computation of its own, as in `add` and not in `dp3` |
//! | block | Straight code between two flow instructions |
//! | part | The function, the body of a loop, or one arm of a branch, with any regions inside it |
//! | bundle | Temps that must share a register, as is known before their lifetimes are: see `bundles` |
//! | slot, web | A lane and a register that have no number yet: see `coalesce` |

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
mod lifetime;
mod live;
mod lower;
mod numbering;
mod occupancy;
mod operation;
mod pack;
mod precision;
mod prune;
mod schedule;
mod source;
mod swizzles;
mod target;
mod widen;

use dxshade_base::Result;
use dxshade_ir::{Module, Value};

pub use code::Inst;
pub use operation::{Op, Operation, Purpose, Traits};
use source::FixedId;
pub use source::{File, Fixed, Lanes, Modifiers, Source, Temp};
pub use swizzles::{Reading, Swizzles};
pub use target::{Condition, Rules, Target};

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
        lower::lower(self, module, function, target)?;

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
        // A lane must be read as it was written, so this waits until the operands are final.
        code.settle_precision();
        self.scheduler.schedule(code);
        // The order is now fixed, and what follows only finds a lane for each temp.
        liveness.compute(code, &self.building.outputs);
        webs.coalesce(code, bundles, &mut liveness.lifetimes);
        allocator.allocate(code, webs, &liveness.lifetimes, registers)?;
        code.finish(&allocator.locations);
        Ok(())
    }

    /// The allocated code, each instruction with its operands. Each operand is one register, or immediates.
    pub fn instructions(&self) -> impl ExactSizeIterator<Item = (&Inst, &[Lanes])> {
        self.code.in_order().map(|inst| (inst, self.code.operands(inst)))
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
