//! What the machine asks of a bytecode format.

use dxshade_base::Result;
use dxshade_ir::{Inst, Value};

use crate::{Lanes, Machine, Swizzles, Traits};

/// What the passes must know of a format. The default is Shader Model 4.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// The swizzles that it has; `None` if it has all.
    pub swizzles: Option<Swizzles>,
    /// Whether a dot product of two lanes is one instruction.
    pub has_dot2: bool,
    /// Whether a [pinned](Traits::PINNED) register is much like an output: a value is computed straight into one, and
    /// an output can be one.
    pub pins_like_outputs: bool,
    /// Whether like instructions are joined, which may take more registers.
    pub packs: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { swizzles: None, has_dot2: true, pins_like_outputs: false, packs: true }
    }
}

/// What an instruction tests in order to learn a boolean.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub tested: Lanes,
    /// Whether the boolean is true where the tested lane is zero, rather than where it is not.
    pub on_zero: bool,
}

impl Condition {
    /// Those of an instruction that acts if the boolean is true.
    #[inline]
    pub fn traits(&self) -> Traits {
        if self.on_zero { Traits::ON_ZERO } else { Traits::empty() }
    }
}

/// What is particular to one format.
pub trait Target {
    fn rules(&self) -> Rules {
        Rules::default()
    }

    /// Selects an instruction that computes, accesses or returns, and [binds](Machine::bind) its result.
    fn select(&mut self, machine: &mut Machine, value: Value) -> Result<()>;

    /// What the `if` at `branch` is to test.
    fn condition(&mut self, machine: &mut Machine, branch: Value) -> Condition;

    /// The bits of a `const` that fits a lane. A boolean is a mask, unless the format says otherwise.
    #[inline]
    fn constant(&self, inst: &Inst) -> u32 {
        if inst.ty.scalar.bits() == 1 { (inst.bits() as u32).wrapping_neg() } else { inst.bits() as u32 }
    }
}
