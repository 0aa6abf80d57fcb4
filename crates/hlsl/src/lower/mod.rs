//! The checked program to IR. Only what the entry point reaches is lowered; calls are inlined and loops unrolled by
//! running them on the builder, which folds what is constant.
//!
//! An expression pushes its components on a stack of lanes (`stack`), so matrices and structures end here. Whatever
//! has an address is a `place`. A variable lives in the builder's registers until something indexes it at run time;
//! then lowering starts over, with that variable in memory.
//!
//! | Subject | Files, in the order in which to read them |
//! |---|---|
//! | Code | `stack`, `expression`, `operator`, `statement`, `call`, `loops`, `unroll` |
//! | Storage | `variables`, `place`, `indexing`, `memory` |
//! | Built-in functions | `intrinsic`, `math`, `matrix`, `atomics`, `interpolation`, `tessellation`, `method` |
//! | The entry point | `entry`, `attributes`, `parameters`, `ports`, `semantics`, `packing`, `transfer`, `streams` |
//! | Resources | `uniforms`, `objects`, `resources`, `classes` |
//! | After the optimiser | `allowed`, `bindings`, `registers`, `reflect`, `linkage` |
//! | Analyses | `reach`, `bounds`, `undefined`, `hazards` |
//! | Other targets | `direct3d9`, `effect` |
//!
//! The methods that lead back to [`Lowerer::expression`] or [`Lowerer::statements`] keep their frames small by calling
//! `#[inline(never)]` ones, so that the deepest nesting allowed fits the stack.

mod allowed;
mod atomics;
mod attributes;
mod bindings;
mod bounds;
mod call;
mod classes;
mod direct3d9;
mod effect;
mod entry;
mod expression;
mod hazards;
mod indexing;
mod interpolation;
mod intrinsic;
mod linkage;
mod loops;
mod math;
mod matrix;
mod memory;
mod messages;
mod method;
mod objects;
mod operator;
mod packing;
mod parameters;
mod place;
mod ports;
mod reach;
mod reflect;
mod registers;
mod resources;
mod semantics;
mod stack;
mod statement;
mod streams;
mod tessellation;
mod transfer;
mod undefined;
mod uniforms;
mod unroll;
mod variables;

use dxshade_base::d3d::Stage;
use dxshade_ir::{Builder, Function, Lane, Op, Reg, Region, Value, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::effect::{offsets, state_value};
use self::place::Place;
use crate::diagnostics::{At, Fault, Log, Result};
use crate::program::{Expr, Program, Variable};
use crate::{Settings, limits};

struct Lowerer<'a, 'l> {
    b: &'l mut Builder,
    settings: &'l Settings,
    log: &'l mut Log,
    /// The components of the values that are being computed.
    stack: Vec<Lane>,
    /// Where each variable is now, by number.
    homes: FxHashMap<u32, Place<'a>>,
    /// The numbers of the variables that are indexed at run time. It outlives a fresh start.
    in_memory: &'l mut Vec<u32>,
    /// How many writes have asked for a variable to be there.
    indexed_writes: usize,
    /// The most elements of an array that a read in the current loop has had to choose among.
    widest_choice: usize,
    /// The tables that have been made of unchanging variables, by their first register.
    tables: Vec<(Reg, VariableId)>,
    /// The statics that the shader uses and writes.
    mutable_statics: Vec<&'a Variable<'a>>,
    exits: Exits<'a>,
    /// The loops that were not worth unrolling.
    kept_loops: FxHashSet<At>,
    /// The links of the chains of operators and conversions that are being lowered.
    spine: Vec<&'a Expr<'a>>,
    /// Where the outputs of the calls that are being lowered go.
    targets: Vec<Place<'a>>,
    uniforms: uniforms::Uniforms<'a>,
    objects: objects::Objects<'a>,
    resources: resources::Resources<'a>,
    classes: classes::Classes<'a>,
    ports: Vec<ports::Port<'a>>,
    streams: Vec<streams::Stream>,
    /// Each read of something that was never written.
    undefined_reads: Vec<(At, &'a str)>,
    /// Counts towards [`limits::INLINED_NESTING`].
    depth: usize,
    /// Counts towards [`limits::WORK`]. It outlives a fresh start.
    work: &'l mut usize,
}

/// Where `return`, `break` and `continue` go from here, and what the statements around this point imply.
#[derive(Clone, Copy, Default)]
struct Exits<'a> {
    /// With the variable that takes the value.
    on_return: Option<(Region, &'a Variable<'a>)>,
    on_break: Option<Region>,
    on_continue: Option<loops::Next>,
    /// Inside a loop that is not unrolled: the first register that was made in it.
    first_in_loop: Option<Reg>,
    /// Its counter, and what its condition lets that be.
    counter: Option<(Value, bounds::Bounds)>,
    /// Inside a loop that must be unrolled, and so must be seen to end.
    is_unrolling: bool,
    /// Inside an unrolled loop that may have been left: an index past the end of its array is no fault.
    forgives_indices: bool,
    /// The condition of the innermost `if` whose first branch this is in.
    assumed: Value,
    /// The condition of the innermost `if` whose `else` this is in.
    refuted: Value,
}

/// What lowering leaves for the steps that follow the optimiser.
pub(crate) struct Lowered<'a> {
    uniforms: uniforms::Uniforms<'a>,
    origins: Vec<resources::Origin<'a>>,
    classes: classes::Classes<'a>,
    /// The text of `[RootSignature]`.
    pub root_signature: Option<(At, &'a str)>,
}

/// Builds the entry point's code. `start` empties the builder, each time that lowering starts.
pub(crate) fn lower<'a>(
    program: &Program<'a>,
    entry: &str,
    settings: &Settings,
    b: &mut Builder,
    start: &dyn Fn(&mut Builder),
    log: &mut Log,
) -> Result<Lowered<'a>> {
    let mut in_memory = Vec::new();
    let mut work = 0;
    let earlier_messages = log.len();
    loop {
        start(b);
        b.set_profile(settings.profile.stage, settings.profile.model);
        let known_in_memory = in_memory.len();
        let mut lowerer = Lowerer::new(b, settings, log, &mut in_memory, &mut work);
        let outcome = lowerer.entry_point(program, entry);
        let must_start_over = lowerer.in_memory.len() != known_in_memory;
        if !must_start_over || outcome.as_ref().is_err_and(Fault::is_limit) {
            return lowerer.finish(outcome?);
        }
        log.truncate(earlier_messages);
    }
}

/// The bits of each component of an expression, if they are constant.
pub(crate) fn constant_bits<'a>(expression: &'a Expr<'a>, settings: &Settings) -> Option<Vec<u64>> {
    evaluate(expression, settings, &mut 0).ok()?
}

/// The same, with the steps that it takes added to `work`. Only a limit is a fault.
pub(crate) fn evaluate<'a>(
    expression: &'a Expr<'a>,
    settings: &Settings,
    work: &mut usize,
) -> Result<Option<Vec<u64>>> {
    let mut b = Builder::default();
    let mut log = Log::default();
    let mut in_memory = Vec::new();
    b.reset(None);
    b.begin_function(Function::Main);
    let mut lowerer = Lowerer::new(&mut b, settings, &mut log, &mut in_memory, work);
    if let Err(fault) = lowerer.expression(expression) {
        return if fault.is_limit() { Err(fault) } else { Ok(None) };
    }
    let bits = |&lane| if lane == Lane::UNDEFINED { Some(0) } else { lowerer.b.lane_bits(lane) };
    Ok(lowerer.stack.iter().map(bits).collect())
}

impl<'a, 'l> Lowerer<'a, 'l> {
    fn new(
        b: &'l mut Builder,
        settings: &'l Settings,
        log: &'l mut Log,
        in_memory: &'l mut Vec<u32>,
        work: &'l mut usize,
    ) -> Self {
        Self {
            b,
            settings,
            log,
            stack: Vec::with_capacity(128),
            homes: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            in_memory,
            indexed_writes: 0,
            widest_choice: 0,
            tables: Vec::new(),
            mutable_statics: Vec::new(),
            exits: Exits::default(),
            kept_loops: FxHashSet::default(),
            spine: Vec::with_capacity(32),
            targets: Vec::new(),
            uniforms: uniforms::Uniforms::default(),
            objects: objects::Objects::default(),
            resources: resources::Resources::default(),
            classes: classes::Classes::default(),
            ports: Vec::with_capacity(12),
            streams: Vec::new(),
            undefined_reads: Vec::new(),
            depth: 0,
            work,
        }
    }

    /// Makes the checks that need the whole of the code.
    fn finish(mut self, root_signature: Option<(At, &'a str)>) -> Result<Lowered<'a>> {
        self.check_undefined_reads()?;
        if self.stage() == Stage::Compute {
            self.b.compact();
            hazards::check(self.b)?;
            self.b.reopen();
        }
        Ok(Lowered { uniforms: self.uniforms, origins: self.resources.origins, classes: self.classes, root_signature })
    }

    fn stage(&self) -> Stage {
        self.settings.profile.stage
    }

    /// The token that is being lowered.
    fn at(&self) -> At {
        At(self.b.place)
    }

    /// Makes this token the place of the instructions and faults that follow.
    #[inline]
    fn locate(&mut self, at: At) {
        self.b.place = at.0;
    }

    /// Gives an error of the IR the current place.
    fn located<T>(&self, result: dxshade_base::Result<T>) -> Result<T> {
        result.map_err(|error| Fault { error, at: self.at() })
    }

    /// Counts work against the one budget that covers inlining, unrolling and attempts that are given up.
    #[inline]
    fn spend(&mut self, work: usize) -> Result<()> {
        *self.work += work;
        if *self.work > limits::WORK { Err(messages::too_much_work(self.at())) } else { Ok(()) }
    }

    /// Lowers something that may lead back to itself.
    #[inline]
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::INLINED_NESTING {
            return Err(messages::too_deep(self.at()));
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        result
    }

    /// Refuses what needs a later shader model than the profile's.
    fn require_model(&self, major: u8, minor: u8, what: &str) -> Result<()> {
        let profile = self.settings.profile;
        if profile.at_least(major, minor) { Ok(()) } else { Err(messages::not_in_profile(self.at(), what, profile)) }
    }

    fn require_stage(&self, stage: Stage, what: &str) -> Result<()> {
        if self.stage() == stage {
            Ok(())
        } else {
            Err(messages::not_in_profile(self.at(), what, self.settings.profile))
        }
    }

    /// `sum + index * scale`, where a missing `sum` is 0.
    fn add_scaled(&mut self, sum: Value, index: Value, scale: u32) -> Value {
        let scaled = self.b.op_int(Op::IMul, index, scale.into());
        if sum.is_some() { self.b.op(Op::IAdd, [sum, scaled]) } else { scaled }
    }

    /// `value + constant`, where a missing `value` is 0.
    fn add_constant(&mut self, value: Value, constant: u32) -> Value {
        if value.is_some() { self.b.op_int(Op::IAdd, value, constant.into()) } else { self.b.u32(constant) }
    }
}
