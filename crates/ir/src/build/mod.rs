//! The builder: the one way to make or change a module's code.
//!
//! It simplifies as it appends, by exact rewrites only, so no pass has to clean up after a front end. Each file adds
//! one family of verbs:
//!
//! | File | Verbs |
//! |---|---|
//! | `constants`, `lanes` | constants; swizzles, `gather` and bitcasts |
//! | `arithmetic` | `op`, `convert`, `select`, through `fold`, `simplify` and `cse` |
//! | `access`, `words`, `sized`, `parameters` | inputs, outputs, memory and resources; pipeline state |
//! | `registers`, `flow`, `loops`, `join` | variables in SSA form, and the regions that they flow through |
//! | `edit`, `liveness`, `schedule`, `compact` | splicing code in, then putting it in order without what is dead |
//! | `checkpoint` | taking code back |
//! | `portable` | Direct3D's edge cases, spelled out for other targets |

mod access;
mod arithmetic;
mod checkpoint;
mod compact;
mod constants;
mod cse;
mod edit;
mod flow;
mod fold;
mod join;
mod lanes;
mod liveness;
mod loops;
mod parameters;
mod portable;
mod registers;
mod schedule;
mod simplify;
mod sized;
mod words;

use std::ops::Deref;

use dxshade_base::d3d::{Model, Stage};
use dxshade_base::{Result, limits};

pub use self::access::MAX_CONSTANT_ROWS;
pub use self::checkpoint::Checkpoint;
pub use self::flow::Region;
pub(crate) use self::fold::float_value;
pub use self::loops::Carried;
pub use self::parameters::ParameterType;
pub use self::portable::Portable;
pub use self::registers::Reg;
pub use self::schedule::Schedule;
pub use self::words::Address;
use crate::{Effect, Flags, Inst, Interface, Module, Op, Type, Value, errors};

/// Holds a [`Module`], which it dereferences to, and every buffer that building one needs. All are reused.
#[derive(Clone, Default)]
pub struct Builder {
    pub module: Module,
    /// Given to each instruction: see [`Inst::place`].
    pub place: u32,
    /// Given to each instruction to which they apply: `PRECISE` and `RELAXED` to float arithmetic, `FEEDBACK` to
    /// reads of resources.
    pub flags: Flags,
    portable: Option<Portable>,
    /// The marker that begins the part being filled.
    scope: Value,
    /// False from an exit to the end of its part. What is built meanwhile is thrown away.
    reachable: bool,
    /// Reads and convergent operations before this are not reused.
    fence: Value,
    /// While splicing, the first instruction of the splice. Only constants before it are reused.
    splice_start: Value,
    /// Memory that the code's length does not show, in words.
    hidden_work: usize,
    /// The offset of a parameter that cannot be read from there.
    misplaced_parameter: Option<u32>,
    /// False if no exit passes through a region other than an `if`.
    pub(crate) may_have_far_exits: bool,
    table: cse::Table,
    registers: registers::Registers,
    frames: flow::Frames,
    /// Taken while in use.
    joining: Option<Box<join::Scratch>>,
    splices: Vec<edit::Splice>,
    pub(crate) schedule: Schedule,
    compacting: compact::Scratch,
    /// The length of the code if it has not changed since it was compacted; else 0.
    compacted_length: usize,
}

impl Builder {
    /// Starts an empty module. With `portable`, it is for a target other than Direct3D's bytecode.
    pub fn reset(&mut self, portable: Option<Portable>) {
        (self.portable, self.misplaced_parameter) = (portable, None);
        self.module.interface.clear();
        self.module.variables.clear();
        // Room for an ordinary shader, so that a new builder does not grow its buffers a step at a time.
        self.module.code.clear();
        self.module.code.reserve(1024);
        self.module.interface.elements.reserve(24);
        self.module.interface.resources.reserve(12);
        self.clear_code();
        self.module.pool.reserve(256);
    }

    /// Starts the code again, under the same interface and variables.
    pub(crate) fn clear_code(&mut self) {
        self.module.code.reset(1, Inst::new(Op::Nop, Type::VOID, []));
        self.module.pool.clear();
        self.place = 0;
        self.flags = Flags::empty();
        self.scope = Value::NONE;
        self.reachable = false;
        self.fence = Value::NONE;
        self.splice_start = Value::NONE;
        self.hidden_work = 0;
        self.compacted_length = 0;
        self.may_have_far_exits = false;
        self.table.clear();
        self.registers.clear();
        self.frames.clear();
        self.splices.clear();
    }

    pub fn set_profile(&mut self, stage: Stage, model: Model) {
        self.module.interface.stage = stage;
        self.module.interface.model = model;
    }

    #[inline]
    pub fn interface_mut(&mut self) -> &mut Interface {
        &mut self.module.interface
    }

    /// Whether the module is for a target other than Direct3D's bytecode.
    pub fn is_portable(&self) -> bool {
        self.portable.is_some()
    }

    /// Refuses a module that has grown too large or too deep, or that reads a parameter from a wrong offset. No other
    /// verb fails, so a front end calls this after each instruction or statement.
    #[inline]
    pub fn check_limits(&self) -> Result<()> {
        if self.code.len() + (self.pool.len() + self.hidden_work) / 8 > limits::IR_INSTRUCTIONS {
            return Err(errors::too_many("instructions after inlining", limits::IR_INSTRUCTIONS));
        }
        if self.frames.depth > limits::NESTING {
            return Err(errors::too_many("levels of nested control flow", limits::NESTING));
        }
        self.misplaced_parameter.map_or(Ok(()), |offset| Err(errors::misplaced_parameter(offset)))
    }

    /// Counts memory that a front end has filled, and that the length of the code does not show, toward the limits.
    pub fn count_hidden_work(&mut self, words: u32) {
        self.hidden_work += words as usize;
    }

    /// Adds an instruction as it is, or finds an equal one if its effect allows that. Nothing is folded or spelled out.
    #[inline]
    pub fn append(&mut self, inst: Inst) -> Value {
        match inst.op.info().effect {
            Effect::Pure => self.intern(inst, Value::NONE),
            Effect::Reads | Effect::Convergent => self.intern(inst, self.fence),
            Effect::Writes | Effect::Structure => self.append_write(inst),
        }
    }

    /// [`append`](Self::append) for an operation that has a list.
    pub fn append_with_list(&mut self, mut inst: Inst, list: &[Value]) -> Value {
        let start = self.pool.len();
        self.module.pool.extend_from_slice(list);
        inst.set_list_range(start..self.pool.len());
        let since = if inst.op.info().effect == Effect::Pure { Value::NONE } else { self.fence };
        self.intern_with_list(inst, since)
    }

    #[inline(always)]
    fn append_write(&mut self, inst: Inst) -> Value {
        if !self.reachable {
            return if inst.ty == Type::VOID { Value::NONE } else { self.zero(inst.ty) };
        }
        self.fence = self.push(inst);
        self.fence
    }

    #[inline(always)]
    fn push(&mut self, inst: Inst) -> Value {
        self.module.code.add(Inst { scope: self.scope, place: self.place, ..inst })
    }
}

impl Deref for Builder {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        &self.module
    }
}
