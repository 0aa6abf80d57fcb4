//! MD5's block function (RFC 1321).
//!
//! Its 64 steps form one chain, so its time is that chain's length, and it is a quarter of a translation. Given the
//! round constants as literals, the compiler adds each last, on the chain. Read from memory, they are added early,
//! beside it: the `md-5` crate takes a quarter longer for that alone.

pub(crate) const INITIAL_STATE: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];

/// The first 32 bits of the fraction of `|sin(n + 1)|`.
#[rustfmt::skip]
static SINES: [u32; 64] = [
    0xd76a_a478, 0xe8c7_b756, 0x2420_70db, 0xc1bd_ceee, 0xf57c_0faf, 0x4787_c62a, 0xa830_4613, 0xfd46_9501,
    0x6980_98d8, 0x8b44_f7af, 0xffff_5bb1, 0x895c_d7be, 0x6b90_1122, 0xfd98_7193, 0xa679_438e, 0x49b4_0821,
    0xf61e_2562, 0xc040_b340, 0x265e_5a51, 0xe9b6_c7aa, 0xd62f_105d, 0x0244_1453, 0xd8a1_e681, 0xe7d3_fbc8,
    0x21e1_cde6, 0xc337_07d6, 0xf4d5_0d87, 0x455a_14ed, 0xa9e3_e905, 0xfcef_a3f8, 0x676f_02d9, 0x8d2a_4c8a,
    0xfffa_3942, 0x8771_f681, 0x6d9d_6122, 0xfde5_380c, 0xa4be_ea44, 0x4bde_cfa9, 0xf6bb_4b60, 0xbebf_bc70,
    0x289b_7ec6, 0xeaa1_27fa, 0xd4ef_3085, 0x0488_1d05, 0xd9d4_d039, 0xe6db_99e5, 0x1fa2_7cf8, 0xc4ac_5665,
    0xf429_2244, 0x432a_ff97, 0xab94_23a7, 0xfc93_a039, 0x655b_59c3, 0x8f0c_cc92, 0xffef_f47d, 0x8584_5dd1,
    0x6fa8_7e4f, 0xfe2c_e6e0, 0xa301_4314, 0x4e08_11a1, 0xf753_7e82, 0xbd3a_f235, 0x2ad7_d2bb, 0xeb86_d391,
];

pub(crate) fn compress(state: &mut [u32; 4], blocks: &[[u8; 64]]) {
    let (sines, _) = std::hint::black_box(&SINES).as_chunks();
    for block in blocks {
        let mut mixed = *state;
        // Each function touches `b`, the result of the step before, as late as it can.
        round(&mut mixed, block, &sines[0], [0, 1], [7, 12, 17, 22], |sum, b, c, d| {
            sum.wrapping_add(d ^ (b & (c ^ d)))
        });
        round(&mut mixed, block, &sines[1], [1, 5], [5, 9, 14, 20], |sum, b, c, d| {
            sum.wrapping_add(c & !d).wrapping_add(b & d)
        });
        round(&mut mixed, block, &sines[2], [5, 3], [4, 11, 16, 23], |sum, b, c, d| sum.wrapping_add(b ^ (c ^ d)));
        round(&mut mixed, block, &sines[3], [0, 7], [6, 10, 15, 21], |sum, b, c, d| sum.wrapping_add(c ^ (b | !d)));
        *state = std::array::from_fn(|index| state[index].wrapping_add(mixed[index]));
    }
}

/// Sixteen steps, which take the block's words from `first` on, `stride` apart.
#[inline(always)]
fn round(
    state: &mut [u32; 4],
    block: &[u8; 64],
    sines: &[u32; 16],
    [first, stride]: [usize; 2],
    rotations: [u32; 4],
    add_function: impl Fn(u32, u32, u32, u32) -> u32,
) {
    let (words, _) = block.as_chunks();
    for step in 0..16 {
        let [a, b, c, d] = *state;
        let early = a.wrapping_add(sines[step]).wrapping_add(u32::from_le_bytes(words[(first + stride * step) % 16]));
        *state = [d, b.wrapping_add(add_function(early, b, c, d).rotate_left(rotations[step % 4])), b, c];
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_another_implementation() {
        let mut random = fastrand::Rng::with_seed(5);
        let blocks: Vec<[u8; 64]> = (0..20).map(|_| std::array::from_fn(|_| random.u8(..))).collect();
        let (mut ours, mut theirs) = ([1, 2, 3, 4], [1, 2, 3, 4]);
        super::compress(&mut ours, &blocks);
        ::md5::block_api::compress(&mut theirs, &blocks);
        assert_eq!(ours, theirs);
    }
}
