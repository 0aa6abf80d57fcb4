//! FXC's listings and exact ones, there and back.

use dxshade_container::{Container, Tag, write_container};
use dxshade_sm4::ListingOptions;
use expect_test::expect;

use crate::{EXACT, LISTINGS, PLAIN, assemble, disassemble};

/// The lines that are no comments.
pub(crate) fn code(bytes: &[u8], options: ListingOptions) -> String {
    let text = disassemble(bytes, options).unwrap();
    text.lines().filter(|line| !line.starts_with("//")).flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn with_chunks(bytes: &[u8], edit: impl FnOnce(&mut Vec<(Tag, Vec<u8>)>)) -> Vec<u8> {
    let mut chunks = Container::parse(bytes).unwrap().chunks().map(|chunk| (chunk.tag, chunk.data.to_vec())).collect();
    edit(&mut chunks);
    write_container(&chunks)
}

#[test]
fn what_fxc_printed_assembles_and_prints_the_same() {
    for (name, text) in LISTINGS {
        let bytes =
            dxshade_sm4::assemble_validated(text, &crate::Verbatim).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(disassemble(&bytes, PLAIN).unwrap(), text, "{name}");
        let exact = disassemble(&bytes, EXACT).unwrap();
        assert!(!exact.contains("\n."), "{name} needs a directive");
        assert_eq!(assemble(&exact).unwrap(), bytes, "{name}");
    }
}

#[test]
fn numbers_offsets_and_hexadecimal_are_as_fxc_has_them_and_assemble() {
    let bytes = assemble("ps_5_0\ndcl_temps 1\nif_nz l(1)\nadd r0.x, r0.x, l(0.1)\nendif").unwrap();
    let styles = [
        ListingOptions { numbers: true, ..PLAIN },
        ListingOptions { numbers: true, offsets: true, hexadecimal: true, ..PLAIN },
    ];
    expect![[r#"
        ps_5_0
              dcl_temps 1
           0: if_nz l(1)
           1:   add r0.x, r0.x, l(0.100000)
           2: endif
        ps_5_0
              0x00000008: dcl_temps 1
           0  0x00000010: if_nz l(0x00000001)
           1  0x0000001C:   add r0.x, r0.x, l(0x3dcccccd)
           2  0x00000038: endif
    "#]]
    .assert_eq(&styles.map(|style| code(&bytes, style)).concat());
    for style in styles {
        assert_eq!(assemble(&disassemble(&bytes, style).unwrap()).unwrap(), bytes);
    }
}

#[test]
fn an_exact_listing_keeps_what_fxc_drops() {
    let text = "ps_5_0
        customdata 5 = {1, 0x20003}
        mul r0.xyzw, r0.xyzw, l(0.333333343, 0x7fc00123, 1e-30, 0.5)
        mov r0.x, l(0x01000000)
        dadd r0.xyzw, r0.xyzw, d(0.1234567891, 0xfff8000000000001)
        samplepos r0.xy, t0.xyxx, l(0) [stray(7)]";
    let bytes = assemble(text).unwrap();
    expect![[r#"
        ps_5_0
        undecipherable custom data
        mul r0.xyzw, r0.xyzw, l(0.333333, 1.#QNAN0, 0.000000, 0.500000)
        mov r0.x, l(0.000000)
        dadd r0.xyzw, r0.xyzw, d(0.123457l, -1.#QNAN0l)
        samplepos r0.xy, t0.xyxx, l(0)
        ps_5_0
        customdata 5 = {0x00000001, 0x00020003}
        mul r0.xyzw, r0.xyzw, l(0.33333334, 0x7fc00123, 1e-30, 0.500000)
        mov r0.x, l(0x01000000)
        dadd r0.xyzw, r0.xyzw, d(0.1234567891l, 0xfff8000000000001)
        samplepos r0.xy, t0.xyxx, l(0) [stray(0x00000007)]
    "#]]
    .assert_eq(&[PLAIN, EXACT].map(|style| code(&bytes, style)).concat());
    assert_eq!(assemble(&disassemble(&bytes, EXACT).unwrap()).unwrap(), bytes);
}

#[test]
fn an_exact_listing_keeps_other_chunks_and_their_order() {
    let bytes = with_chunks(&assemble(LISTINGS[0].1).unwrap(), |chunks| {
        chunks.insert(1, (Tag::PRIV, b"seven b".to_vec()));
        chunks.push((Tag(*b"a b\0"), Vec::new()));
        chunks.retain(|chunk| chunk.0 != Tag::SFI0);
    });
    assert_eq!(assemble(&disassemble(&bytes, EXACT).unwrap()).unwrap(), bytes);
}

#[test]
fn the_bytes_of_a_chunk_give_way_to_an_edit_of_its_text() {
    let bytes = with_chunks(&assemble(LISTINGS[0].1).unwrap(), |chunks| {
        chunks
            .iter_mut()
            .filter(|chunk| chunk.0 == Tag::ISGN || chunk.0 == Tag::ISG1)
            .for_each(|chunk| chunk.1.extend(b"junk"));
        chunks.push((Tag::SPDB, b"lines".to_vec()));
    });
    let text = disassemble(&bytes, EXACT).unwrap();
    assert_eq!(assemble(&text).unwrap(), bytes);

    let has = |bytes: &[u8], wanted: &[u8]| bytes.windows(wanted.len()).any(|window| window == wanted);
    let renamed = assemble(&text.replace("// PICK ", "// ITEM ")).unwrap();
    assert!(has(&renamed, b"ITEM") && !has(&renamed, b"junk") && has(&renamed, b"lines"));
    let recoded = assemble(&text.replace("\nret ", "\nnop\nret ")).unwrap();
    assert!(has(&recoded, b"junk") && !has(&recoded, b"lines"));
}

#[test]
fn a_name_cannot_break_out_of_its_comment() {
    let mut bytes = assemble(LISTINGS[0].1).unwrap();
    let name = bytes.windows(4).position(|window| window == b"PICK").unwrap();
    bytes[name..][..4].copy_from_slice(b"\n\x1b[m");
    assert!(disassemble(&bytes, PLAIN).unwrap().contains("// \u{fffd}\u{fffd}[m"));
}
