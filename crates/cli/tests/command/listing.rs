use crate::{Folder, as_saved_on_windows, tampered};

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let folder = Folder::new();
    let plain = folder.prints("disassemble tint.dxbc");
    assert!(plain.contains("// cbuffer Material\n") && plain.contains("\nps_5_0\n") && !plain.contains('\x1b'));
    assert!(folder.prints("disassemble tint.dxbc --colour always").contains('\x1b'));

    folder.write("tampered", tampered());
    folder.fails("disassemble tampered", 1, &["checksum"]);
    assert_eq!(folder.prints("disassemble tampered --ignore-checksum"), plain);
}

#[test]
fn a_folder_of_listings_assembles_to_the_same_code() {
    let folder = Folder::new();
    let old = folder.pipe("assemble - -o -", b"ps_2_0\ndef c0, 0.1234567, 0, 0, 1\nmov oC0, c0");
    folder.write("old.pso", &old);
    folder.succeeds("disassemble . --exact --out-dir text");
    folder.succeeds("assemble text --out-dir code");
    folder.succeeds("validate code");
    assert_eq!(folder.read("code/old.cso"), old);
    for tag in ["SHEX", "ISGN", "OSGN"] {
        let chunk = |file| folder.succeeds(&format!("container extract {file} {tag}"));
        assert_eq!(chunk("code/tint.cso"), chunk("tint.dxbc"));
    }
    for saved in as_saved_on_windows(&String::from_utf8(folder.read("text/tint.asm")).unwrap()) {
        assert_eq!(folder.pipe("assemble -", &saved), folder.read("code/tint.cso"));
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let folder = Folder::new();
    folder.write("typo.asm", "ps_4_0\nret\nmoov r0, r1");
    folder.fails("assemble typo.asm", 1, &["typo.asm", "moov", "line 3"]);
    folder.fails("assemble tint.dxbc", 1, &["a DXBC container"]);
    folder.fails("disassemble typo.asm", 1, &["this is text"]);

    let listing = folder.prints("disassemble tint.dxbc").replace("dcl_temps", "// dcl_temps");
    folder.pipe("assemble - -o undeclared", listing.as_bytes());
    folder.fails("validate undeclared", 1, &["undeclared", "r0", "byte offset"]);
    folder.write("undeclared.asm", listing);
    folder.fails("assemble undeclared.asm --validate", 1, &["r0", "line"]);

    folder.write("coloured.asm", folder.succeeds("disassemble tint.dxbc --colour always"));
    folder.fails("assemble coloured.asm", 1, &["colour codes"]);
    folder.write("source.hlsl", "float4 main();");
    folder.fails("assemble source.hlsl", 1, &["no listing"]);
}
