use crate::{Folder, TINT, tampered};

fn tags(folder: &Folder, file: &str) -> String {
    let list = folder.prints(&format!("container list {file}"));
    assert!(list.starts_with("checksum: right\n"), "{list}");
    list.lines().skip(2).map(|line| line.split_whitespace().nth(1).unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn what_is_extracted_and_stripped_can_be_added_back() {
    let folder = Folder::new();
    assert_eq!(tags(&folder, "tint.dxbc"), "RDEF ISGN OSGN SHEX STAT");
    folder.succeeds("container extract tint.dxbc STAT -o stat");
    assert_eq!(folder.succeeds("container extract tint.dxbc 4"), folder.read("stat"));
    folder.succeeds("container strip tint.dxbc STAT -o tint.dxbc");
    assert_eq!(tags(&folder, "tint.dxbc"), "RDEF ISGN OSGN SHEX");
    assert_eq!(folder.succeeds("container add tint.dxbc STAT stat"), TINT);
    folder.fails("container extract tint.dxbc STAT", 1, &["has no STAT chunk"]);
    folder.fails("container extract tint.dxbc STATS", 2, &["four ASCII characters"]);
}

#[test]
fn strip_keeps_the_root_signature_unless_asked() {
    let folder = Folder::new();
    folder.pipe("root-signature compile - -o root.bin", b"CBV(b7)");
    folder.succeeds("container add tint.dxbc RTS0 root.bin -o full");
    folder.succeeds("container add full PRIV root.bin -o full");
    assert_eq!(folder.prints("root-signature print full"), "RootFlags(0),\nCBV(b7)\n");
    folder.succeeds("container strip full -o small");
    assert_eq!(tags(&folder, "small"), "ISGN OSGN SHEX RTS0");
    assert_eq!(folder.succeeds("container strip full private root-signature"), TINT);
}

#[test]
fn only_sign_mends_a_checksum_unasked() {
    let folder = Folder::new();
    folder.write("tampered", tampered());
    assert!(folder.prints("container list tampered").starts_with("checksum: wrong"));
    folder.fails("container strip tampered", 1, &["checksum is wrong"]);
    assert_eq!(folder.succeeds("container strip tampered debug --ignore-checksum"), TINT);
    assert_eq!(folder.succeeds("container sign tampered"), TINT);
}

#[test]
fn the_file_of_an_added_chunk_is_kept() {
    let folder = Folder::new();
    folder.write("note", "build 1234");
    folder.fails("container add tint.dxbc PRIV note -o note", 2, &["would replace the input"]);
}
