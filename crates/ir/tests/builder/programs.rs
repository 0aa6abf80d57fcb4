//! Random structured programs compute the same when built as when evaluated directly, and again once their exits are
//! reduced.

use dxshade_base::d3d::ComponentType;
use dxshade_base::{Mask, Swizzle};
use dxshade_ir::passes::reduce_exits;
use dxshade_ir::{Builder, Carried, Hint, Io, Lane, Module, Op, Reg, Region, Scalar, Value};
use fastrand::Rng;

use crate::interpreter::{Lanes, run};
use crate::{begin, element, finish, input};

const REGISTERS: u32 = 3;
const TRIPS: u32 = 3;

#[derive(Clone, Copy, Debug)]
enum Source {
    Register(u32, Swizzle),
    Constant(u32),
}

#[derive(Debug)]
enum Statement {
    /// The register, its lanes, and one of `OPERATIONS`.
    Assign(u32, Mask, Op, [Source; 2]),
    If(Source, [Vec<Statement>; 2]),
    Block(Vec<Statement>),
    /// Runs `TRIPS` times, and carries every register in this type.
    Loop(Scalar, Vec<Statement>),
    /// The cases for 0, for 1 and 2, and for the rest, on the low two bits.
    Switch(Source, [Vec<Statement>; 3]),
    /// To the block, loop or switch at this depth.
    Break(usize),
    Continue(usize),
    Return,
    /// Built after a checkpoint, and then kept or rolled back.
    Attempt(bool, Vec<Statement>),
}

/// Each operation, the type in which it reads registers, and what it leaves in one.
type Operation = (Op, Scalar, fn(u32, u32) -> u32);
const OPERATIONS: [Operation; 11] = [
    (Op::Copy, Scalar::Void, |a, _| a),
    (Op::IAdd, Scalar::I32, u32::wrapping_add),
    (Op::IMul, Scalar::I32, u32::wrapping_mul),
    (Op::INeg, Scalar::I32, |a, _| a.wrapping_neg()),
    (Op::Xor, Scalar::I32, |a, b| a ^ b),
    (Op::And, Scalar::I32, |a, b| a & b),
    (Op::ULt, Scalar::I32, |a, b| mask_if(a < b)),
    (Op::IEq, Scalar::Bool, |a, b| mask_if((a != 0) == (b != 0))),
    (Op::Or, Scalar::Bool, |a, b| mask_if(a | b != 0)),
    (Op::Not, Scalar::Bool, |a, _| mask_if(a == 0)),
    (Op::FNeg, Scalar::F32, |a, _| a ^ 1 << 31),
];

fn mask_if(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

fn operation(op: Op) -> Operation {
    OPERATIONS.into_iter().find(|known| known.0 == op).unwrap()
}

struct Generator {
    random: Rng,
    /// For each region that can be left, whether it is a loop.
    open: Vec<bool>,
}

impl Generator {
    fn source(&mut self) -> Source {
        match self.random.u8(..4) {
            0 => Source::Constant([0, 1, 2, !0, 1f32.to_bits()][self.random.usize(..5)]),
            1 => Source::Register(self.random.u32(..REGISTERS), Swizzle::IDENTITY),
            _ => Source::Register(self.random.u32(..REGISTERS), Swizzle(self.random.u8(..))),
        }
    }

    fn body(&mut self, depth: u8) -> Vec<Statement> {
        (0..self.random.u8(..5)).map(|_| self.statement(depth)).collect()
    }

    fn inside(&mut self, is_loop: bool, depth: u8) -> Vec<Statement> {
        self.open.push(is_loop);
        let body = self.body(depth);
        self.open.pop();
        body
    }

    fn exit(&mut self) -> Statement {
        match self.random.choice(0..self.open.len()).filter(|_| self.random.u8(..12) != 0) {
            Some(depth) if self.open[depth] && self.random.bool() => Statement::Continue(depth),
            Some(depth) => Statement::Break(depth),
            None => Statement::Return,
        }
    }

    fn statement(&mut self, depth: u8) -> Statement {
        let (source, inner) = (self.source(), depth.saturating_sub(1));
        match self.random.u8(if depth == 0 { 6..20 } else { 0..20 }) {
            0 => Statement::If(source, [(); 2].map(|()| self.body(inner))),
            1 => Statement::Block(self.inside(false, inner)),
            2 | 3 => Statement::Loop([Scalar::I32, Scalar::F32][self.random.usize(..2)], self.inside(true, inner)),
            4 => Statement::Switch(source, [(); 3].map(|()| self.inside(false, inner))),
            5 => Statement::Attempt(self.random.bool(), self.body(inner)),
            6 if !self.open.is_empty() => self.exit(),
            7..10 if !self.open.is_empty() => Statement::If(source, [vec![], vec![self.exit()]]),
            _ => {
                let op = self.random.choice(OPERATIONS).unwrap().0;
                let mask = Mask::new(self.random.u8(1..16));
                Statement::Assign(self.random.u32(..REGISTERS), mask, op, [source, self.source()])
            }
        }
    }
}

/// Runs statements inside `depth` regions. An exit that leaves them is the error.
fn evaluate<'a>(body: &'a [Statement], registers: &mut [Lanes], depth: usize) -> Result<(), &'a Statement> {
    let read = |registers: &[Lanes], source| match source {
        Source::Constant(bits) => [bits; 4],
        Source::Register(reg, swizzle) => [0, 1, 2, 3].map(|at| registers[reg as usize][usize::from(swizzle.lane(at))]),
    };
    let catch_break = |outcome| match outcome {
        Err(&Statement::Break(target)) if target == depth => Ok(()),
        other => other,
    };
    body.iter().try_for_each(|statement| match statement {
        &Statement::Assign(reg, mask, op, sources) => {
            let [a, b] = sources.map(|source| read(registers, source));
            mask.lanes().map(usize::from).for_each(|at| registers[reg as usize][at] = operation(op).2(a[at], b[at]));
            Ok(())
        }
        Statement::If(test, parts) => evaluate(&parts[usize::from(read(registers, *test)[0] == 0)], registers, depth),
        Statement::Block(body) => catch_break(evaluate(body, registers, depth + 1)),
        Statement::Loop(_, body) => {
            catch_break((0..TRIPS).try_for_each(|_| match evaluate(body, registers, depth + 1) {
                Err(&Statement::Continue(target)) if target == depth => Ok(()),
                other => other,
            }))
        }
        Statement::Switch(selector, cases) => {
            let case = [0, 1, 1, 2][read(registers, *selector)[0] as usize & 3];
            catch_break(evaluate(&cases[case], registers, depth + 1))
        }
        Statement::Attempt(true, body) => evaluate(body, registers, depth),
        Statement::Attempt(false, _) => Ok(()),
        exit => Err(exit),
    })
}

struct Construction {
    b: Builder,
    open: Vec<Region>,
}

impl Construction {
    fn lanes(&mut self, source: Source) -> [Lane; 4] {
        match source {
            Source::Constant(bits) => [self.b.u32(bits).lane(0); 4],
            Source::Register(reg, swizzle) => {
                [0, 1, 2, 3].map(|at| self.b.lanes_of(Reg(reg))[usize::from(swizzle.lane(at))])
            }
        }
    }

    fn read(&mut self, source: Source, mask: Mask, scalar: Scalar) -> Value {
        let lanes = self.lanes(source);
        self.b.gather_masked(lanes, mask, scalar)
    }

    fn store_outputs(&mut self) {
        let outputs: Vec<_> = self.b.interface.signature(Io::Output).map(|(id, _)| id).collect();
        for (reg, id) in (0..).zip(outputs) {
            let value = self.b.read(Reg(reg), Mask::ALL, Scalar::I32);
            self.b.output(id, value);
        }
    }

    fn body(&mut self, body: &[Statement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn inside(&mut self, region: Region, body: &[Statement]) {
        self.open.push(region);
        self.body(body);
        self.open.pop();
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            &Statement::Assign(reg, mask, Op::Copy, [source, _]) => {
                let lanes = self.lanes(source);
                self.b.write_lanes(Reg(reg), mask, lanes);
            }
            &Statement::Assign(reg, mask, op, sources) => {
                let [a, b] = sources.map(|source| self.read(source, mask, operation(op).1));
                let result = if op.info().operands.len() == 1 { self.b.op(op, [a]) } else { self.b.op(op, [a, b]) };
                self.b.write(Reg(reg), mask, result);
            }
            Statement::If(test, [then, otherwise]) => {
                let condition = self.read(*test, Mask::X, Scalar::Bool);
                self.b.begin_if(condition, Hint::None);
                self.body(then);
                self.b.begin_else();
                self.body(otherwise);
                self.b.end();
            }
            Statement::Block(body) => {
                let block = self.b.begin_block();
                self.inside(block, body);
                self.b.end();
            }
            Statement::Loop(scalar, body) => self.counted_loop(*scalar, body),
            Statement::Switch(selector, cases) => {
                let selector = self.read(*selector, Mask::X, Scalar::I32);
                let selector = self.b.op_int(Op::And, selector, 3);
                let switch = self.b.begin_switch(selector, Hint::None);
                for (labels, case) in [&[0][..], &[1, 2], &[]].into_iter().zip(cases) {
                    self.b.begin_case(labels, labels.is_empty());
                    self.inside(switch, case);
                }
                self.b.end();
            }
            Statement::Break(depth) => self.b.break_to(self.open[*depth]),
            Statement::Continue(depth) => self.b.continue_to(self.open[*depth]),
            Statement::Return => {
                self.store_outputs();
                self.b.ret();
            }
            Statement::Attempt(is_kept, body) => {
                let checkpoint = self.b.checkpoint();
                self.body(body);
                if *is_kept { self.b.keep(checkpoint) } else { self.b.roll_back(checkpoint) }
            }
        }
    }

    fn counted_loop(&mut self, scalar: Scalar, body: &[Statement]) {
        let counter = self.b.new_registers(1);
        let mut carried: Vec<_> =
            (0..REGISTERS).map(|reg| Carried { reg: Reg(reg), mask: Mask::ALL, scalar }).collect();
        carried.push(Carried { reg: counter, mask: Mask::X, scalar: Scalar::I32 });
        let region = self.b.begin_loop(&carried, Hint::None, 0);
        let trip = self.b.read(counter, Mask::X, Scalar::I32);
        let is_done = self.b.op_int(Op::UGe, trip, TRIPS.into());
        self.b.when(is_done, |b| b.break_to(region));
        self.inside(region, body);
        self.b.begin_continuing();
        let next = self.b.op_int(Op::IAdd, trip, 1);
        self.b.write(counter, Mask::X, next);
        self.b.end();
    }
}

/// Each register starts as an input, and ends as an output.
fn build(program: &[Statement]) -> Builder {
    let mut b = begin(true);
    b.new_registers(REGISTERS);
    for reg in 0..REGISTERS {
        let value = input(&mut b, if reg == 0 { ComponentType::Float } else { ComponentType::Uint }, 4);
        b.write(Reg(reg), Mask::ALL, value);
    }
    for _ in 0..REGISTERS {
        element(&mut b, Io::Output, ComponentType::Uint, 4);
    }
    let mut construction = Construction { b, open: Vec::new() };
    construction.body(program);
    construction.store_outputs();
    finish(&mut construction.b);
    construction.b
}

/// Whether a `break` or a `continue` passes a region that would catch it in C.
fn has_far_exit(module: &Module) -> bool {
    let mut open: Vec<Value> = Vec::new();
    module.code().enumerate().any(|(value, inst)| {
        let catchers: &[Op] = match inst.op {
            Op::Break => &[Op::Loop, Op::Switch, Op::Block],
            Op::Continue => &[Op::Loop],
            op => {
                open.extend(op.opens_region().then_some(value));
                open.pop_if(|_| op == Op::End);
                return false;
            }
        };
        let mut passed = open.iter().rev().take_while(|&&region| region != inst.operand(0));
        passed.any(|&region| catchers.contains(&module[region].op))
    })
}

#[test]
fn random_programs_keep_their_meaning() {
    let rounds: u64 = std::env::var("DXSHADE_PROGRAMS").map_or(600, |rounds| rounds.parse().unwrap());
    let mut with_far_exits = 0;
    for seed in 0..rounds {
        let mut generator = Generator { random: Rng::with_seed(seed), open: Vec::new() };
        let program: Vec<_> = (0..6).map(|_| generator.statement(4)).collect();
        let built = build(&program);
        let mut reduced = built.clone();
        reduce_exits(&mut reduced).unwrap();
        reduced.verify("exit reduction").unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(!has_far_exit(&reduced), "seed {seed}:\n{}", reduced.module);
        with_far_exits += u64::from(has_far_exit(&built));
        for _ in 0..4 {
            let mut word = || [0, generator.random.u32(..4), generator.random.u32(..)][generator.random.usize(..3)];
            let inputs = [(); REGISTERS as usize].map(|()| [(); 4].map(|()| word()));
            let mut expected = inputs;
            _ = evaluate(&program, &mut expected, 0);
            for b in [&built, &reduced] {
                assert_eq!(run(b, &inputs), expected, "seed {seed}, from {inputs:x?}:\n{program:?}\n{}", b.module);
            }
        }
    }
    assert!(with_far_exits > rounds / 20, "only {with_far_exits} programs have far exits");
}
