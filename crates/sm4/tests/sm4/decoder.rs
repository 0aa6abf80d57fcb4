use dxshade_base::d3d::{Model, Stage};
use dxshade_base::{Mask, Result, Swizzle};
use dxshade_sm4::{Encoder, Flags, Instruction, Kind, Opcode, Operand, Program, Role, Selection};
use expect_test::expect;

fn chunk(version: u32, words: &[u32]) -> Vec<u8> {
    [version, words.len() as u32 + 2].iter().chain(words).flat_map(|word| word.to_le_bytes()).collect()
}

/// The last instruction of a chunk that starts at byte 100 of its file.
fn decode(chunk: &[u8]) -> Result<Instruction> {
    let program = Program::new(chunk, 100)?;
    let mut instruction = Instruction::default();
    for encoded in program.instructions() {
        let encoded = encoded?;
        if encoded.is_declaration() {
            encoded.declaration(&program).map(drop)
        } else {
            encoded.decode(&mut instruction)
        }?;
    }
    Ok(instruction)
}

#[test]
fn operands_have_their_indices_lanes_and_modifiers() {
    // add_sat o1.xz, -|cb2[x3[r4.y + 5].w + 6].wzyx|, l(7)
    let words = [0x0e00_2000, 0x0010_2052, 1, 0x8620_81b6, 0xc1, 2, 6, 0x0620_303a, 3, 5, 0x0010_001a, 4, 0x4001, 7];
    let instruction = decode(&chunk(0x50, &words)).unwrap();
    assert!(instruction.opcode == Opcode::Add && instruction.saturate());
    assert_eq!(
        (instruction[0].kind(), instruction[0].indices(), instruction[0].mask()),
        (Kind::Output, &[1][..], Mask::new(5))
    );
    let constant = &instruction[1];
    assert_eq!((constant.indices(), constant.swizzle()), (&[2, 6][..], Swizzle::new([3, 2, 1, 0])));
    assert!(constant.negate() && constant.absolute() && constant.is_relative() && constant.relative(0).is_none());
    let array = &instruction[constant.relative(1).unwrap()];
    assert_eq!(instruction[array.relative(1).unwrap()], Operand::register(Kind::Temp, &[4]).select(Selection::Lane(1)));
    assert_eq!(instruction[2].values, [7; 4]);

    let mut encoder = Encoder::new(Stage::Pixel, Model::new(5, 0));
    encoder.instruction(&instruction).unwrap();
    assert_eq!(encoder.finish(), chunk(0x50, &words));
}

#[test]
fn errors_name_the_cause_and_the_offset_in_the_file() {
    let ret = 0x0100_003e;
    let endless_index = [&[0x7f00_0036][..], &[0x0090_000a; 126]].concat();
    let chunks = [
        chunk(0x50, &[])[..6].to_vec(),
        chunk(0x50, &[ret])[..8].to_vec(),
        chunk(0x6_0050, &[]),
        chunk(0xfff0_0050, &[]),
        chunk(0x60, &[]),
        chunk(0x50, &[ret, 0x0100_006b]),
        chunk(0x50, &[ret, 0x3e]),
        chunk(0x50, &[0x0200_003e]),
        chunk(0x50, &[0x1835, 1]),
        chunk(0x50, &[0x1835, 3, 0]),
        chunk(0x50, &[0x0300_0036, 0x0010_0012, 0]),
        chunk(0x50, &[0x0300_001f, 0x001f_f00a, 0]),
        chunk(0x50, &[0x0400_001f, 0x8010_000a, 2, 0]),
        chunk(0x50, &[0x0400_001f, 0x0050_000a, 0, 0]),
        chunk(0x50, &[0x0300_001f, 0x0010_4001, 0]),
        chunk(0x50, &endless_index),
        chunk(0x50, &[0x0300_005a, 0x0010_7000, 0]),
    ];
    expect![[r#"
        E0001: the code chunk is cut short: 4 bytes needed, 2 left (at byte offset 104)
        E2002: the program claims 3 words, but needs at least 2 and its chunk holds 2 (at byte offset 104)
        E2003: there is no shader stage 6 (at byte offset 100)
        E2004: this is a library (lib_*), not a shader (at byte offset 100)
        E2005: the tokens claim Shader Model 6.0, not 4.0 to 5.1 (at byte offset 100)
        E2001: there is no opcode 107 (at byte offset 112)
        E2006: ret: the instruction claims 0 words, and the program has 1 left (at byte offset 112)
        E2006: ret: the instruction claims 2 words, and the program has 1 left (at byte offset 108)
        E2006: customdata: the instruction claims 1 words, and the program has 2 left (at byte offset 108)
        E2014: customdata: an immediate constant buffer of 1 words does not fill its last row (at byte offset 108)
        E2007: mov: the instruction ends before its operands do (at byte offset 108)
        E2008: if: there is no operand type 255 (at byte offset 108)
        E2008: if: there is no operand modifier 2 (at byte offset 108)
        E2008: if: there is no 32-bit index of form 1 (at byte offset 108)
        E2010: if: the operand token 0x00104001 has fields that contradict each other (at byte offset 108)
        E2009: mov: an instruction has more than 24 relative indices (at byte offset 108)
        E2011: dcl_sampler: expected a register s with constant indices, 1 of them (at byte offset 108)
    "#]]
    .assert_eq(&chunks.map(|chunk| format!("{}\n", decode(&chunk).unwrap_err())).concat());
}

#[test]
fn rows_keep_what_their_readers_rely_on() {
    for &opcode in Opcode::ALL {
        let row = opcode.row();
        assert_eq!(Opcode::from_number(opcode as u32), Some(opcode));
        assert!(row.operands.len() <= 8 && (row.operands.is_empty() || !opcode.is(Flags::DECLARATION)), "{opcode}");
        assert!(row.operands[row.destinations.into()..].iter().all(|slot| slot.role != Role::Destination), "{opcode}");
        if opcode.is(Flags::STATUS) {
            let mut operands = row.operands.to_vec();
            operands.remove(1);
            operands.truncate(operands.len() - usize::from(opcode.is(Flags::CLAMP)));
            assert_eq!(operands, opcode.without_status().row().operands, "{opcode}");
        }
    }
}
