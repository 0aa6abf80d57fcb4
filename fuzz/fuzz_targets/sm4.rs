#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| dxshade_fuzz::sm4(input));
