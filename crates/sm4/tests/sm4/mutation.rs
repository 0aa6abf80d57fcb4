//! Damaged input gives a result or an error, never a panic or a hang. `DXSHADE_MUTATIONS` asks for a longer run.

use dxshade_container::{Container, Tag, write_container};
use fastrand::Rng;

use crate::{EXACT, LISTINGS, PLAIN, Verbatim, assemble, disassemble};

/// Runs `trial` on each listing, and requires that it both succeeds and fails at times.
fn mutate(rounds: usize, trial: impl Fn(&mut Rng, &str, &[u8]) -> bool) {
    let rounds = std::env::var("DXSHADE_MUTATIONS").map_or(rounds, |rounds| rounds.parse().unwrap());
    for (seed, (name, text)) in (0..).zip(LISTINGS) {
        let mut random = Rng::with_seed(seed);
        let bytes = assemble(text).unwrap();
        let accepted = (0..rounds).filter(|_| trial(&mut random, text, &bytes)).count();
        assert!(0 < accepted && accepted < rounds, "{name}: {accepted} of {rounds} accepted");
    }
}

fn damage_word(random: &mut Rng, chunk: &mut [u8]) {
    let words = chunk.as_chunks_mut::<4>().0;
    let at = random.usize(..words.len());
    let other = random.usize(..words.len());
    let word = u32::from_le_bytes(words[at]);
    let new = match random.u8(..6) {
        0 => u32::from_le_bytes(words[other]),
        1 => [0, u32::MAX, 1 << 31, 0xffff][random.usize(..4)],
        2 => word & !0xff | random.u32(..256),
        _ => word ^ 1 << random.u32(..32),
    };
    words[at] = new.to_le_bytes();
}

#[test]
fn damaged_containers_are_listed_exactly_or_refused() {
    mutate(150, |random, _, bytes| {
        let chunks = Container::parse(bytes).unwrap().chunks();
        let mut chunks: Vec<_> = chunks.map(|chunk| (chunk.tag, chunk.data.to_vec())).collect();
        let code = chunks.iter().position(|chunk| [Tag::SHEX, Tag::SHDR].contains(&chunk.0)).unwrap();
        for _ in 0..random.usize(1..3) {
            let victim = if random.bool() { code } else { random.usize(..chunks.len()) };
            damage_word(random, &mut chunks[victim].1);
        }
        let damaged = write_container(&chunks);
        let is_valid = dxshade_sm4::validate(&Container::parse(&damaged).unwrap());
        let is_listed = disassemble(&damaged, PLAIN);
        if let Ok(text) = disassemble(&damaged, EXACT) {
            let rebuilt = assemble(&text).unwrap();
            assert_eq!(rebuilt[20..], damaged[20..], "{text}");
        }
        is_valid.is_ok() && is_listed.is_ok()
    });
}

#[test]
fn damaged_texts_are_assembled_or_refused() {
    const SCRAPS: [&str; 16] =
        ["\n", "//", "/*", "-", "[", "]", "{", "}", "(", "\"", "_", "é", "4294967295", "65535", "0", " "];
    mutate(300, |random, text, _| {
        let mut text = text.to_owned();
        for _ in 0..random.usize(1..3) {
            let mut span = |longest| {
                let start = text.floor_char_boundary(random.usize(..text.len()));
                start..text.floor_char_boundary(start + random.usize(..longest))
            };
            let (victim, copied) = (span(4), span(80));
            let scrap = if random.bool() { SCRAPS[random.usize(..SCRAPS.len())] } else { &text[copied] }.to_owned();
            text.replace_range(victim, &scrap);
        }
        dxshade_sm4::assemble_validated(&text, &Verbatim).is_ok()
    });
}
