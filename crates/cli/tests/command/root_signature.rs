use crate::{Folder, as_saved_on_windows};

#[test]
fn text_compiles_converts_and_prints() {
    let folder = Folder::new();
    for saved in as_saved_on_windows("RootFlags(0),\nSRV(t1)\n") {
        folder.pipe("root-signature compile - --version 1.0 -o old.bin", &saved);
        folder.succeeds("root-signature convert old.bin --version 1.1 -o new.bin");
        folder.succeeds("root-signature validate new.bin");
        assert_eq!(folder.prints("root-signature print new.bin"), "RootFlags(0),\nSRV(t1, flags = DATA_VOLATILE)\n");
    }
}

#[test]
fn errors_name_the_place() {
    let folder = Folder::new();
    folder.write("typo.txt", "CBV(b0),\nSRV(u0)");
    folder.write("twice.txt", "CBV(b0), CBV(b0)");
    folder.fails("root-signature compile typo.txt", 1, &["typo.txt", "line 2, column 5"]);
    folder.fails("root-signature validate twice.txt", 1, &["root parameter 1", "b0"]);
    folder.fails("root-signature print tint.dxbc", 1, &["no root signature"]);
    folder.fails("root-signature print twice.txt --version 2.0", 2, &["1.2"]);
}
