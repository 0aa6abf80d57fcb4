//! Writes shader tests of random HLSL programs, with the values that they must compute.
//!
//! Each construct is made together with a closure that does what it means, so no compiler is trusted. The programs
//! are well defined: only statements have effects, indices stay in range, and floats hold whole numbers that are small
//! enough to be exact in any order of evaluation.

mod expression;
mod place;
mod statement;
mod types;

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Context, Result};

use self::place::Variable;
use self::statement::Function;
use self::types::{Scalar, Shape, Structure, Type};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder to write a suite into
    folder: PathBuf,
    #[arg(long, default_value_t = 200)]
    programs: u64,
    /// That of the first program; the next has the next
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Leave out what FXC is known to miscompile
    #[arg(long)]
    for_fxc: bool,
}

const PROGRAMS_IN_A_FILE: usize = 10;
const THREADS: u32 = 8;

const HEADER: &str = "[require]\nshader model >= 5.0\n\n[uav 0]\nstride 4\nsize (buffer, 8)\n";

pub(crate) fn generate(arguments: &Arguments) -> Result<ExitCode> {
    fs::create_dir_all(&arguments.folder).with_context(|| format!("cannot make {}", arguments.folder.display()))?;
    let seeds: Vec<u64> = (arguments.seed..).take(arguments.programs as usize).collect();
    for seeds in seeds.chunks(PROGRAMS_IN_A_FILE) {
        let text = seeds
            .iter()
            .fold(HEADER.to_owned(), |text, &seed| text + &Generator::new(seed, arguments.for_fxc).test(seed));
        let path = arguments.folder.join(format!("generated-{}.shader_test", seeds[0]));
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The lanes of all variables. There is no recursion, so each has one address. A float is held as the `i32` it equals.
type Memory = [u32];

/// A piece of HLSL, and what running it gives.
struct Code<T> {
    text: String,
    run: Rc<dyn Fn(&mut Memory) -> T>,
}

impl<T> Code<T> {
    fn new(text: String, run: impl Fn(&mut Memory) -> T + 'static) -> Self {
        Self { text, run: Rc::new(run) }
    }
}

/// The address of the hash of all that a program has noted, and those of its inputs.
const TRACE: usize = 0;
const THREAD: usize = 1;
const UNIFORMS: usize = 2;

struct Generator {
    /// Each use of this is a fault of FXC.
    is_for_fxc: bool,
    random: fastrand::Rng,
    structures: Vec<Rc<Structure>>,
    functions: Vec<Rc<Function>>,
    /// Those in scope.
    variables: Vec<Variable>,
    memory_size: usize,
    /// What is left to the current function, so that inlining and unrolling stay small.
    statements: u32,
    calls: u32,
}

impl Generator {
    fn new(seed: u64, is_for_fxc: bool) -> Self {
        Self {
            is_for_fxc,
            random: fastrand::Rng::with_seed(seed),
            structures: Vec::new(),
            functions: Vec::new(),
            variables: Vec::new(),
            memory_size: TRACE + 1,
            statements: 0,
            calls: 0,
        }
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// A shader, and the section that runs it.
    fn test(mut self, seed: u64) -> String {
        let mut text =
            format!("\n% Seed {seed}.\n[compute shader]\nRWStructuredBuffer<uint> results;\nstatic uint trace;\n");
        let thread = self.declare(Type::Numbers(Scalar::Uint, Shape::SCALAR), false);
        let uniforms =
            [Scalar::Uint, Scalar::Int].map(|scalar| self.declare(Type::Numbers(scalar, Shape::vector(4)), false));
        writeln!(
            text,
            "static {};\ncbuffer inputs {{ {}; {}; }};",
            thread.head(),
            uniforms[0].head(),
            uniforms[1].head()
        )
        .ok();
        for _ in 0..self.random.u32(..3) {
            text += &self.structure();
        }
        let statics: Vec<_> = (0..self.random.u32(..3)).map(|_| self.static_variable()).collect();
        statics.iter().for_each(|variable| text += &variable.text);
        for _ in 0..self.random.u32(..4) {
            text += &self.function();
        }
        let body = self.main_body();
        let name = &thread.name;
        writeln!(text, "void body()\n{}", body.text).ok();
        writeln!(text, "    [numthreads({THREADS}, 1, 1)]\nvoid main(uint id : SV_GroupIndex)").ok();
        writeln!(text, "{{\n    {name} = id;\n    body();\n    results[id] = trace;\n}}\n\n[test]").ok();

        let inputs: [u32; 8] =
            std::array::from_fn(|_| if self.one_in(4) { self.random.u32(..) | 1 } else { self.number(Scalar::Int) });
        for (row, [x, y, z, w]) in inputs.as_chunks().0.iter().enumerate() {
            writeln!(text, "uniform {} uint4 {x:#x} {y:#x} {z:#x} {w:#x}", 4 * row).ok();
        }
        text += "dispatch 1 1 1\n";
        for id in 0..THREADS {
            let mut memory = vec![0; self.memory_size];
            memory[THREAD] = id;
            memory[UNIFORMS..][..inputs.len()].copy_from_slice(&inputs);
            statics.iter().chain([&body]).for_each(|code| drop((code.run)(&mut memory)));
            writeln!(text, "probe uav 0 ({id}) u32({:#x})", memory[TRACE]).ok();
        }
        text
    }
}
