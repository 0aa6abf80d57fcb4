//! Damaged shaders under random options give valid output or an error, never a panic or an internal error, and leave
//! nothing behind in the compiler. `DXSHADE_MUTATIONS` asks for a longer run, and `DXSHADE_SHADERS` names a folder of
//! more `.dxbc` files to damage. Each input that fails is kept in `target/tmp`.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::prelude::*;
use dxshade::{Compiler, ErrorKind, Options, Output, Target};
use dxshade_container::{Container, Tag, signature, write_container};
use dxshade_sm4::{Kind, Opcode, Program, words};
use fastrand::Rng;

use crate::{in_repository, options, text, validate};

/// A container, with its program cut into instructions.
#[derive(Clone)]
struct Shader {
    version: u32,
    instructions: Vec<Vec<u32>>,
    other_chunks: Vec<(Tag, Vec<u8>)>,
}

impl Shader {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let container = Container::parse(bytes).ok()?;
        let instructions = Program::of(&container).ok()?.instructions();
        let instructions = instructions.map(|encoded| Some(words(encoded.ok()?.tokens).collect()));
        let (code, other_chunks): (Vec<_>, _) = (container.chunks().filter(|chunk| chunk.tag != Tag::RDEF))
            .map(|chunk| (chunk.tag, chunk.data.to_vec()))
            .partition(|chunk| [Tag::SHEX, Tag::SHDR].contains(&chunk.0));
        let version = u32::from_le_bytes(*code[0].1.first_chunk()?);
        Some(Self { version, instructions: instructions.collect::<Option<_>>()?, other_chunks })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let tokens = self.instructions.concat();
        let code = [self.version, tokens.len() as u32 + 2].into_iter().chain(tokens).flat_map(u32::to_le_bytes);
        write_container(&[&self.other_chunks[..], &[(Tag::SHEX, code.collect())]].concat())
    }

    /// Most kinds of damage leave a program that decodes, so that they reach the translator.
    fn damage(&mut self, random: &mut Rng, donor: &Self) {
        let [at, other] = [(); 2].map(|()| random.usize(..self.instructions.len()));
        let borrowed = random.choice(&donor.instructions).unwrap().clone();
        match random.u8(..14) {
            0 if self.instructions.len() > 1 => drop(self.instructions.remove(at)),
            1 => self.instructions.insert(at, self.instructions[other].clone()),
            2 => self.instructions.swap(at, other),
            3 | 4 => self.instructions.insert(at, borrowed),
            5 => self.version = self.version & 0xffff | random.u32(..6) << 16,
            6 | 7 => self.damage_signature(random),
            8 | 9 => change_opcode(random, &mut self.instructions[at][0]),
            _ => {
                let token = random.choice(&mut self.instructions[at]).unwrap();
                *token = damaged_token(random, *token);
            }
        }
    }

    fn damage_signature(&mut self, random: &mut Rng) {
        let mut signatures: Vec<_> =
            self.other_chunks.iter_mut().filter(|chunk| signature::Kind::of(chunk.0).is_some()).collect();
        let Some((_, data)) = random.choice(&mut signatures) else { return };
        let number = [random.u32(..4), random.u32(..18), random.u32(64..71), u32::MAX][random.usize(..4)];
        *random.choice(data.as_chunks_mut().0).unwrap() = number.to_le_bytes();
    }
}

/// To another that has as many operands.
fn change_opcode(random: &mut Rng, token: &mut u32) {
    let operands = |number| Opcode::from_number(number).map(|opcode| opcode.row().operands.len());
    let alike: Vec<u32> = (0..0x100).filter(|&number| operands(number) == operands(*token & 0x7ff)).collect();
    *token = *token & !0x7ff | random.choice(alike).unwrap_or(0);
}

fn damaged_token(random: &mut Rng, token: u32) -> u32 {
    let field = |shift: u32, width: u32, value: u32| token & !(((1 << width) - 1) << shift) | value << shift;
    match random.u8(..8) {
        // An operand's kind, its lanes, and an opcode's controls.
        0 | 1 => field(12, 8, random.u32(..Kind::ALL.len() as u32)),
        2 => field(4, 4, random.u32(..16)),
        3 => field(11, 4, random.u32(..16)),
        4 => [0, 1, 2, 3, 31, 32, 4096, 0xffff, 1 << 31, u32::MAX][random.usize(..10)],
        5 => token ^ 1 << random.u32(..4),
        _ => token ^ 1 << random.u32(..32),
    }
}

fn files_in(folder: &Path, extension: &str) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// FXC's bytecode for our shader tests.
pub(crate) fn compiled_test_shaders() -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    for path in files_in(&in_repository("tests/reference"), "json") {
        let sections: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let compiles = sections.as_object().unwrap().values().filter_map(|section| section["compiles"].as_array());
        let encoded = compiles.flatten().filter_map(|compile| compile["bytecode"].as_str());
        all.extend(encoded.map(|text| BASE64_STANDARD.decode(text).unwrap()));
    }
    let more = env::var_os("DXSHADE_SHADERS").into_iter().flat_map(|folder| files_in(folder.as_ref(), "dxbc"));
    all.extend(more.map(|path| fs::read(path).unwrap()));
    all
}

fn shaders() -> Vec<Shader> {
    let parsed = compiled_test_shaders().into_iter().filter_map(|bytes| Shader::parse(&bytes));
    parsed.filter(|shader| !shader.instructions.is_empty()).collect()
}

/// The output if the input is accepted, or what is wrong with the outcome.
fn compile(compiler: &mut Compiler, input: &[u8], options: &Options) -> Result<Option<Output>, String> {
    let outcome = catch_unwind(AssertUnwindSafe(|| compiler.compile(input, options))).map_err(|_| "a panic")?;
    if outcome != dxshade::compile(input, options) {
        return Err("a used compiler differs from a fresh one".into());
    }
    match outcome {
        Ok(output) => Ok(Some(output)),
        Err(error) if error.kind() == ErrorKind::Internal => Err(error.to_string()),
        Err(_) => Ok(None),
    }
}

/// Whether the input is accepted. Its GLSL is added to `texts`, to be validated with the others.
fn check(compiler: &mut Compiler, input: &[u8], mut options: Options, texts: &mut Vec<Output>) -> Result<bool, String> {
    let Some(module) = compile(compiler, input, &options)? else { return Ok(false) };
    validate(&module.code, options.spirv.environment)?;
    options.target = Target::Msl;
    compile(compiler, input, &options)?;
    options.target = Target::Glsl;
    texts.extend(compile(compiler, input, &options)?);
    Ok(true)
}

#[test]
fn damaged_shaders_are_translated_or_refused() {
    let rounds: u64 = env::var("DXSHADE_MUTATIONS").map_or(600, |rounds| rounds.parse().unwrap());
    let (shaders, mut compiler) = (shaders(), Compiler::new());
    let mut accepted = 0;
    let mut faults = 0;
    let mut texts = Vec::new();
    for seed in 0..rounds {
        let mut random = Rng::with_seed(seed);
        let mut shader = random.choice(&shaders).unwrap().clone();
        for _ in 0..random.usize(..4) {
            let donor = random.choice(&shaders).unwrap();
            shader.damage(&mut random, donor);
        }
        let options = if random.bool() { options::at_random(&mut random) } else { Options::default() };
        match check(&mut compiler, &shader.to_bytes(), options.clone(), &mut texts) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(fault) => {
                let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutation-{seed}"));
                fs::write(kept.with_extension("dxbc"), shader.to_bytes()).unwrap();
                fs::write(kept.with_extension("options"), format!("{options:#?}")).unwrap();
                eprintln!("seed {seed}: {fault}");
                faults += 1;
            }
        }
    }
    assert_eq!(faults, 0);
    let faults = text::faults(&texts);
    assert!(faults.is_empty(), "{faults}");
    assert!((rounds / 4..rounds * 3 / 4).contains(&accepted), "{accepted} of {rounds} accepted");
}
