//! Compute shaders with any graph of blocks, for tests and benchmarks. DXC cannot make an irreducible one, and takes
//! too long over one of many thousands of blocks.
//!
//! Each block mixes its number into a running value, and picks its target by that. Where there is no target, the value
//! goes to groupshared memory.

use dxshade_container::{Tag, write_container};

/// A bitstream with no abbreviations.
#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    bits: usize,
}

impl Writer {
    fn fixed(&mut self, value: u64, width: usize) {
        self.bytes.resize((self.bits + width).div_ceil(8), 0);
        for bit in 0..width {
            self.bytes[(self.bits + bit) / 8] |= ((value >> bit & 1) as u8) << ((self.bits + bit) % 8);
        }
        self.bits += width;
    }

    fn variable(&mut self, value: u64, width: usize) {
        let piece = value % (1 << (width - 1));
        let rest = value >> (width - 1);
        self.fixed(piece | u64::from(rest != 0) << (width - 1), width);
        if rest != 0 {
            self.variable(rest, width);
        }
    }

    fn record(&mut self, code: u64, operands: &[u64]) {
        self.fixed(3, 2);
        [code, operands.len() as u64].iter().chain(operands).for_each(|&number| self.variable(number, 6));
    }

    fn align(&mut self) {
        self.fixed(0, self.bits.next_multiple_of(32) - self.bits);
    }

    fn block(&mut self, id: u64, contents: impl FnOnce(&mut Self)) {
        self.fixed(1, 2);
        self.variable(id, 8);
        self.variable(2, 4);
        self.align();
        self.fixed(0, 32);
        let start = self.bytes.len();
        contents(self);
        self.fixed(0, 2);
        self.align();
        let words = (self.bytes.len() - start) as u32 / 4;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }
}

// Types, and then values, by their numbers.
const I32: u64 = 0;
const VOID: u64 = 1;
const SIGNATURE: u64 = 2;
const SHARED: u64 = 0;
const MAIN: u64 = 1;
const ZERO: u64 = 2;

/// A signed container. Nothing may go to block 0.
pub fn with_graph(targets: &[Vec<u32>]) -> Vec<u8> {
    let numbers = targets.len().max(targets.iter().map(Vec::len).max().unwrap_or(0)).max(5) as u64;
    let mut out = Writer::default();
    out.fixed(0xdec0_4342, 32);
    out.block(8, |out| {
        out.record(1, &[1]);
        out.block(17, |out| {
            [(7, &[32][..]), (2, &[]), (21, &[0, VOID])]
                .into_iter()
                .for_each(|(code, operands)| out.record(code, operands))
        });
        out.record(7, &[I32, 3 << 2 | 2, 0, 0, 3]);
        out.record(8, &[SIGNATURE, 0, 0, 0, 0]);
        out.block(11, |out| {
            out.record(1, &[I32]);
            (0..numbers).for_each(|number| out.record(4, &[2 * number]));
        });
        out.block(15, entry_point);
        out.block(12, |out| body(out, targets, ZERO + numbers));
    });
    let size = out.bytes.len() as u32;
    let header = [0x5_0060, 6 + size / 4, u32::from_le_bytes(*b"DXIL"), 0x100, 16, size];
    write_container(&[(Tag::DXIL, [header.map(u32::to_le_bytes).as_flattened(), &out.bytes].concat())])
}

/// A tuple counts its items from 1, and the named list from 0.
fn entry_point(out: &mut Writer) {
    [MAIN, ZERO + 1, ZERO + 4].into_iter().for_each(|value| out.record(2, &[I32, value]));
    [&[2, 2, 2][..], &[3, 4], &[1, 0, 0, 0, 5]].into_iter().for_each(|items| out.record(3, items));
    out.record(4, &b"dx.entryPoints".map(u64::from));
    out.record(10, &[5]);
}

/// Each block has three values: the running one as it comes in and as it goes out, and a condition.
fn body(out: &mut Writer, targets: &[Vec<u32>], first_value: u64) {
    let mut sources = vec![Vec::new(); targets.len()];
    (0..).zip(targets).for_each(|(from, targets)| targets.iter().for_each(|&to| sources[to as usize].push(from)));
    out.record(1, &[targets.len() as u64]);
    for (block, targets) in (0..).zip(targets) {
        let next = first_value + 3 * block;
        let edge = |&from: &u64| match next as i64 - (first_value + 3 * from + 1) as i64 {
            distance @ 0.. => [2 * distance as u64, from],
            distance => [2 * distance.unsigned_abs() + 1, from],
        };
        match &sources[block as usize][..] {
            [] => out.record(20, &[next - SHARED, I32, 3, 0]),
            sources => out.record(16, &[I32].into_iter().chain(sources.iter().flat_map(edge)).collect::<Vec<_>>()),
        }
        out.record(2, &[1, next + 1 - (ZERO + block), 12]);
        out.record(28, &[1, next + 2 - (ZERO + block), 36]);
        match targets.iter().map(|&target| u64::from(target)).collect::<Vec<_>>()[..] {
            [] => {
                out.record(44, &[next + 3 - SHARED, 2, 3, 0]);
                out.record(10, &[]);
            }
            [only] => out.record(11, &[only]),
            [if_true, if_false] => out.record(11, &[if_true, if_false, 1]),
            [default, ref cases @ ..] => {
                let cases = (ZERO..).zip(cases).flat_map(|(label, &target)| [label, target]);
                out.record(12, &[I32, 2, default].into_iter().chain(cases).collect::<Vec<_>>());
            }
        }
    }
}

/// The shapes that provoke quadratic work, each with about this many blocks.
pub fn shapes(blocks: u32) -> [(&'static str, Vec<Vec<u32>>); 4] {
    let end = blocks / 4 * 4;
    let shape = |targets: &dyn Fn(u32) -> Vec<u32>| (0..end).map(targets).chain([vec![]]).collect();
    let branches_and_loops = |block: u32| match block % 4 {
        1 => vec![block + 1, block + 2],
        3 => vec![block, block + 1],
        _ => vec![block + 1],
    };
    let exits_from_a_loop = |block: u32| match block {
        0 => vec![1],
        _ if block + 1 == end => vec![1, end],
        _ if block % 2 == 1 => vec![block + 1, block + 2],
        _ => vec![end],
    };
    [
        ("branches and loops", shape(&branches_and_loops)),
        ("early exits", shape(&|block| vec![block + 1, end])),
        ("exits from one loop", shape(&exits_from_a_loop)),
        ("cases of one switch", shape(&|block| if block == 0 { (1..end).collect() } else { vec![end] })),
    ]
}
