//! What the assembler takes beyond a listing, and how it refuses the rest.

use expect_test::expect;

use crate::listing::code;
use crate::{LISTINGS, PLAIN, assemble, disassemble};

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    for (name, text) in LISTINGS {
        let saved = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        assert!(dxshade_sm4::is_assembly(&saved), "{name}");
        assert_eq!(assemble(&saved), assemble(text), "{name}");
    }
    assert!(!dxshade_sm4::is_assembly("// ps_5_0\nps_3_0\nmov oC0, c0"));
}

#[test]
fn people_may_write_more_freely_than_fxc() {
    let text = "// A mod.
        PS_5_0 ; the profile
        DCL_constantbuffer cb0 [4] , dynamicIndexed
        dcl_immediateConstantBuffer
        { { 1, 2.0, 3e0, 4.f },  // one row
        }
        #line 3 \"mod.hlsl\"
        mul r0, r1.rgb, /* two */ l(2)
        iadd r0.x, -cb0[3 + r0.x].x, cb0[ r0.y - 1 ].w
        mov r0.xy, x1[x0[r0.x].y].zw
        utof r0.x, vCoverage.x
        call l3";
    expect![[r#"
        ps_5_0
        dcl_constantbuffer CB0[4], dynamicIndexed
        dcl_immediateConstantBuffer { { 1, 2.000000, 3.000000, 4.000000} }
        mul r0.xyzw, r1.xyzz, l(2.000000)
        iadd r0.x, -cb0[r0.x + 3].x, cb0[r0.y + -1].w
        mov r0.xy, x1[x0[r0.x + 0].y + 0].zwww
        utof r0.x, vCoverage.x
        call label3
    "#]]
    .assert_eq(&code(&assemble(text).unwrap(), PLAIN));
}

#[test]
fn without_tables_the_signatures_follow_from_the_declarations() {
    let text = "ps_5_0
        dcl_input_ps_siv linear noperspective v0.xy, position
        dcl_input_ps constant v3.x
        dcl_input_ps constant v3.z
        dcl_input_ps_sgv constant v3.w, is_front_face
        dcl_output o1.xyz
        dcl_output oDepth
        ret";
    let bytes = dxshade_sm4::assemble_validated(text, &crate::Verbatim).unwrap();
    let listing = disassemble(&bytes, PLAIN).unwrap();
    let rows = listing.lines().filter(|line| line.contains("float") || line.contains("uint"));
    expect![[r#"
        // SV_Position              0   xy          0      POS   float   xy
        // TEXCOORD                 3   x z         3     NONE    uint   x z
        // SV_IsFrontFace           0      w        3    FFACE    uint      w
        // SV_Target                1   xyz         1   TARGET   float   xyz
        // SV_Depth                 0    N/A   oDepth    DEPTH   float    YES
    "#]]
    .assert_eq(&rows.flat_map(|row| [row.trim_end(), "\n"]).collect::<String>());
}

#[test]
fn a_table_too_long_for_the_length_field_has_a_length_token() {
    let tables: Vec<_> = (0..130).map(|table| format!("ft{table}")).collect();
    let line = format!("dcl_interface fp0[1][1] = {{{}}}\n", tables.join(", "));
    let bytes = assemble(&format!("ps_5_0\n{line}ret")).unwrap();
    let as_fxc_writes_it = [0x8700_0092, 0x87, 0, 1, 0x1_0082, 0, 1].map(u32::to_le_bytes);
    assert!(bytes.windows(28).any(|window| window == as_fxc_writes_it.as_flattened()));
    assert_eq!(code(&bytes, PLAIN), format!("ps_5_0\n{line}ret\n"));
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let deep = format!("mov r0.x, {}", "x0[".repeat(100_000));
    let statements = [
        "frobnicate r0.x",
        "add r0.x, r1.x",
        "add r0.x, r1.x, r2.x, r3.x",
        "add r0.x r1.x, r2.x",
        "mov q0.x, r0.x",
        "mov r.x, r0.x",
        "mov r0.yx, r0.xyxx",
        "mov r0.x, r0.xyzq",
        "mov l(1), r0.x",
        "mov r0.x, l(1, 2)",
        "mov r0.x, l(4294967296)",
        "mov r0.x, l(1.2.3)",
        "mov r0.x, l(1\nret",
        "mov r0.x, |r0.x",
        "iadd_sat r0.x, r0.x, r0.x",
        "if r0.x",
        "sample_aoffimmi(8,0,0) r0.x, r0.x, t0.x, s0",
        "dcl_resource_texture4d (float,float,float,float) t0",
        "dcl_sampler S0[0:0], mode_default, space=0",
        "dcl_input_ps v0.x",
        "dcl_globalFlags refactoringAllowed | fast",
        "printf \"endless",
        ".chunk PRIV, size=9 = { 1 }",
        ".order SHEX RTS0",
        &deep,
    ];
    let headers = [
        "",
        "ps_6_0",
        "// Input signature:\n// ---\n// UV 0 xy zero NONE float xy\nps_5_0",
        "// Input signature:\nps_5_0",
        "// Resource Bindings:\n// ---\n// map texture float5 2d t0 1\nps_5_0",
        "// Buffer Definitions:\n// cbuffer c\n// {\n//   flaot f; // Offset: 0 Size: 4\n// }\nps_5_0",
        "// Buffer Definitions:\n// cbuffer c\n// {\nps_5_0",
    ];
    let texts = statements.iter().map(|line| format!("ps_5_0\n{line}")).chain(headers.map(String::from));
    expect![[r#"
        E2101: there is no instruction `frobnicate` (at line 2, column 1)
        E2103: `add` takes 3 operands, not 2 (at line 2, column 15)
        E2103: `add` takes 3 operands, not 4 (at line 2, column 21)
        E2100: expected `,`, found `r1.x,` (at line 2, column 10)
        E2101: there is no register `q` (at line 2, column 5)
        E2100: expected the number of the register `r`, found `.x,` (at line 2, column 6)
        E2106: `.yx` is no write mask: its lanes must be in the order xyzw, each once (at line 2, column 6)
        E2101: there is no swizzle or mask `xyzq` (at line 2, column 12)
        E2108: an immediate cannot be written (at line 2, column 5)
        E2107: an immediate has 1 or 4 values, not 2 (at line 2, column 17)
        E2102: `4294967296` does not fit 32 bits (at line 2, column 13)
        E2101: there is no number `1.2.3` (at line 2, column 13)
        E2100: expected `,` or `)`, found the end of the line (at line 2, column 14)
        E2100: expected `|`, found the end of the text (at line 2, column 16)
        E2104: `iadd` takes no `_sat` (at line 2, column 1)
        E2105: `if` needs `_z` or `_nz` (at line 2, column 4)
        E2102: `8` does not fit a texel offset, which is from -8 to 7 (at line 2, column 17)
        E2101: there is no dimension `texture4d` (at line 2, column 1)
        E2110: a range of registers needs Shader Model 5.1 (at line 2, column 14)
        E2100: expected an interpolation mode, such as `linear`, found `v0.x` (at line 2, column 14)
        E2101: there is no global flag `fast` (at line 2, column 38)
        E2100: expected a closing `"`, found none (at line 2, column 8)
        E2112: the chunk states 9 bytes, but has 1 words (at line 2, column 27)
        E2113: the text neither describes nor holds a RTS0 chunk
        E2009: an instruction has more than 24 relative indices (at line 2, column 86)
        E2100: expected a profile from `ps_4_0` to `cs_5_1`, found the end of the text (at line 1, column 1)
        E2100: expected a profile from `ps_4_0` to `cs_5_1`, found `ps_6_0` (at line 1, column 1)
        E2100: expected a number, found `ero` (at line 3, column 13)
        E2100: expected a table with dashes under its heads, found none (at line 2, column 1)
        E2101: there is no kind of binding `texture float5 2d` (at line 3, column 23)
        E2101: there is no type `flaot` (at line 4, column 6)
        E2100: expected the `// }` that closes the buffer, found `ps_5_0` (at line 4, column 1)
    "#]]
    .assert_eq(&texts.map(|text| format!("{}\n", assemble(&text).unwrap_err())).collect::<String>());
}
