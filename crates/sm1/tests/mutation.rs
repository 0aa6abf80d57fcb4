//! Seeded damage to the shaders of the suite in `/tests`. Nothing may panic or hang; what decodes must survive an exact
//! listing, and what is lifted must be valid IR.

use std::fs;
use std::path::Path;

use dxshade_ir::options::{Direct3d9, Parameter, SamplerState};
use dxshade_ir::{Builder, Interface, Portable};
use dxshade_sm1::{Lifter, ListingOptions, assemble, is_assembly, write_listing};
use fastrand::Rng;

const MUTANTS: u64 = 20_000;

fn sources() -> Vec<String> {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let mut paths: Vec<_> = fs::read_dir(suite).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let text: String = paths.iter().filter_map(|path| fs::read_to_string(path).ok()).collect();
    let sections = text.split(" asm]\n").skip(1).filter_map(|rest| rest.split("\n\n").next());
    let sources: Vec<_> = sections.filter(|source| is_assembly(source.as_bytes())).map(str::to_owned).collect();
    assert!(sources.len() > 100);
    sources
}

fn mutate(rng: &mut Rng, shaders: &[Vec<u8>]) -> Vec<u8> {
    let mut tokens = rng.choice(shaders).unwrap().as_chunks::<4>().0.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..tokens.len());
        let other = rng.choice(shaders).unwrap().as_chunks::<4>().0;
        match rng.u8(..8) {
            0 => tokens[at] = *rng.choice(other).unwrap(),
            1 => drop(tokens.splice(at..at, other[1..other.len() - 1].iter().copied())),
            2 => tokens[0] = other[0],
            3 => tokens[at][0] = rng.u8(..0x61),
            _ => tokens[at][rng.usize(..4)] ^= 1 << rng.u8(..8),
        }
    }
    tokens.into_flattened()
}

/// Leaves every choice about the samplers for later, which takes the most code.
fn late_state() -> Direct3d9 {
    let mut options = Direct3d9::default();
    let mut sampler = SamplerState::default();
    let flag = Parameter::PushConstant { offset: 0 };
    sampler.unbound = flag;
    sampler.shadow = flag;
    sampler.clamp_reference = flag;
    sampler.fetch4 = flag;
    sampler.projected = flag;
    sampler.dimension = Some(Parameter::PushConstant { offset: 4 });
    (options.samplers, options.fuse_mad) = (vec![sampler; 4], false);
    options
}

#[test]
fn damaged_bytecode_is_refused_or_valid() {
    let shaders: Vec<_> = sources().iter().map(|source| assemble(source.as_bytes()).unwrap()).collect();
    let mut lifter = Lifter::default();
    let mut builder = Builder::default();
    let options = [Direct3d9::default(), late_state()];
    let mut accepted = 0;
    for seed in 0..MUTANTS {
        let bytes = mutate(&mut Rng::with_seed(seed), &shaders);
        let options = &options[seed as usize % 2];
        let mut listing = String::new();
        if seed % 4 == 0 && write_listing(&mut listing, &bytes, 0, ListingOptions { exact: true }).is_ok() {
            assert!(
                assemble(listing.as_bytes()).is_ok_and(|again| bytes.starts_with(&again)),
                "seed {seed}:\n{listing}"
            );
        }
        builder.reset(Some(Portable::default()));
        match lifter.lift(&mut builder, &bytes, options) {
            Ok(()) => {
                builder.compact();
                assert_eq!(builder.verify("lifting"), Ok(()), "seed {seed}");
                assert_eq!(lifter.scan(&mut Interface::default(), &bytes, options).map(drop), Ok(()), "seed {seed}");
                accepted += 1;
            }
            Err(error) => assert!(error.place().is_some(), "seed {seed}: {error}"),
        }
    }
    assert!(accepted > MUTANTS / 10, "only {accepted} mutants got as far as the IR");
}

#[test]
fn damaged_text_is_refused_with_a_place_or_decodes() {
    let sources = sources();
    for seed in 0..MUTANTS {
        let mut rng = Rng::with_seed(seed);
        let mut text = rng.choice(&sources).unwrap().clone().into_bytes();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..text.len());
            let byte = *rng.choice(b"0189acrxe_.,+-![]()#/*;\"\n \xff").unwrap();
            if rng.bool() { text[at] = byte } else { text.insert(at, byte) }
        }
        match assemble(&text) {
            Ok(bytes) => {
                assert_eq!(write_listing(&mut String::new(), &bytes, 0, Default::default()), Ok(()), "seed {seed}")
            }
            Err(error) => assert!(error.place().is_some(), "seed {seed}: {error}"),
        }
    }
}
