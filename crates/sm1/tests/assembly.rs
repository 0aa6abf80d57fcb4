//! The assembler and the listing, on text of our own.

use dxshade_sm1::{ListingOptions, assemble, is_assembly, write_listing};

fn tokens(source: &[u8]) -> Vec<u32> {
    assemble(source).unwrap().as_chunks().0.iter().map(|&token| u32::from_le_bytes(token)).collect()
}

fn listing(bytes: &[u8], exact: bool) -> String {
    let mut text = String::new();
    write_listing(&mut text, bytes, 0, ListingOptions { exact }).unwrap();
    text
}

#[test]
fn a_listing_reads_back_as_itself() {
    let text = "    vs_3_0
    def c3000, 1.#INF, -0, 9.99999975e-005, 1e+009
    defi i1, 3, 0, -1, 0
    dcl_texcoord3 o1.xy
    dcl_cube s0
    mov r0.x {min16f}, -v0.y {min2_8f}
    loop aL, i1
      setp_ge p0.x, r0, -c4[aL]_abs.wzyx
      (!p0.x) texldl_sat o1[aL].y, r0, s0.x
      breakp !p0.x
    endloop

// approximately 13 instruction slots used (2 texture, 11 arithmetic)
";
    assert_eq!(listing(&assemble(text.as_bytes()).unwrap(), false), text);
}

#[test]
fn hand_written_text_is_read_however_it_was_saved() {
    let source =
        b"\xef\xbb\xbf; caf\xe9\r\nvs.1.1 /* \xff */\r\nsub r0.rg, c[ 1 + a0.x + 2 ], v0.ba // end\r\nrcp r1, r0\0";
    assert!(is_assembly(source) && !is_assembly(b"vs_4_0") && !is_assembly(b"float4 main();"));
    let expected = [0xfffe_0101, 2, 0x8003_0000, 0xa0e4_2003, 0x91fe_0000, 6, 0x800f_0001, 0x80ff_0000, 0xffff];
    assert_eq!(tokens(source), expected);
}

#[test]
fn an_exact_listing_keeps_what_the_syntax_cannot_say() {
    // vs_1_0, a comment block, a NaN with a payload, a masked `oFog`, and `sub`, which assembles as `add`.
    let source = "dword 0xfffe0100 dword 0x0001fffe, 0x12345678
        dword 0x51, 0xa00f0000, 0x7fc01234, 0, 0, 0
        dword 1, 0xc0010001, 0xa0000000
        dword 3, 0x800f0000, 0xa0e40000, 0x90e40000
        mov oPos, r0";
    let bytes = assemble(source.as_bytes()).unwrap();
    let exact = listing(&bytes, true);
    assert!(exact.contains("  // mov oFog.x, c0.x\n") && exact.contains("\n    mov oPos, r0\n"), "{exact}");
    assert_eq!(assemble(exact.as_bytes()).unwrap(), bytes);
}

#[test]
fn errors_name_the_cause_and_the_place() {
    for (source, message) in [
        ("mov r0, r1", "expected a version from vs_1_1 to ps_3_0, found `mov` (at line 1, column 1)"),
        ("ps_2_0\n  mov r0, c32", "ps_2_0 has no register `c32` (at line 2, column 11)"),
        ("ps_2_0\ntexbem t1, t0", "ps_2_0 has no instruction `texbem` (at line 2, column 1)"),
        ("vs_1_1\nmov r0, r1_bx2", "vs_1_1 has no source of the form `r1_bx2` (at line 2, column 9)"),
        ("vs_1_1\nmov r0, c[a0.y]", "vs_1_1 cannot use `[a0.y]` as an index here (at line 2, column 11)"),
        ("vs_1_1\n#line 40 \"a.vsh\"\n\nmov r0.yx, r1", "`yx` is no mask (at a.vsh:41:8)"),
        ("vs_1_1 def c0, 1, 2, 3", "expected `,`, found the end of the text (at line 1, column 23)"),
        ("vs_1_1 /* nop", "expected an instruction, found a comment with no end (at line 1, column 8)"),
    ] {
        let error = assemble(source.as_bytes()).unwrap_err().to_string();
        assert_eq!(error.split_once(": ").unwrap().1, message);
    }
}

#[test]
fn debug_information_is_listed_as_fxc_lists_it() {
    // A `DBUG` block: its header, the file "a.fx", three lines, and the variable `q`, which instruction 1 writes.
    let source = "ps_2_0 dword 0x001dfffe, 0x47554244, 40, 0, 0, 1, 48, 3, 52, 1, 92, 0,
        0x78662e61, 0, 40, 5, 0, 7, 0, 2, 0, 0x71, 1, 0xffff0002, 0xffff0003, 0, 76, 0, 1, 80
        nop mov r0.xz, c0 nop";
    let text = listing(&assemble(source.as_bytes()).unwrap(), false);
    let expected = "\n#line 5 \"a.fx\"\n    nop\n    mov r0.xz, c0  // ::q<2,3>\n\n#line 2\n    nop\n";
    assert!(text.contains(expected), "{text}");
}
