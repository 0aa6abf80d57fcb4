//! Files that are cut short, of another kind, or signed in another way.

use dxshade::{ErrorKind, Options, Place, compile};
use dxshade_container::{ChecksumForm, Container, write_container_as};

use crate::with;

const SHADER: &[u8] = include_bytes!("../../../../examples/tint.dxbc");
const CHECKSUM: std::ops::Range<usize> = 4..20;

#[test]
fn a_file_that_is_cut_anywhere_is_refused_with_an_offset() {
    let options = with(|options: &mut Options| options.ignore_checksum = true);
    for length in 0..SHADER.len() {
        let error = compile(&SHADER[..length], &options).unwrap_err();
        let is_placed = matches!(error.place(), Some(&Place::Offset(offset)) if offset <= length);
        assert!(error.kind() == ErrorKind::Invalid && is_placed, "{length} bytes: {error}");
    }
}

#[test]
fn a_foreign_file_is_named_for_what_it_is() {
    let module = compile(SHADER, &Options::default()).unwrap().code;
    for (file, words) in [(&module[..], "a SPIR-V module"), (b"", "an empty file"), (b"\x89PNG\r\n\x1a\n\0", "unknown")]
    {
        let error = compile(file, &Options::default()).unwrap_err();
        assert!(error.message().contains(words) && error.place() == Some(&Place::Offset(0)), "{error}");
    }
}

#[test]
fn only_a_wrong_checksum_is_refused_and_only_unless_ignored() {
    let expected = compile(SHADER, &Options::default());
    let chunks: Vec<_> = Container::parse(SHADER).unwrap().chunks().map(|chunk| (chunk.tag, chunk.data)).collect();
    let debug = write_container_as(&chunks, ChecksumForm::Debug);
    let [mut unsigned, mut wrong] = [SHADER.to_vec(), SHADER.to_vec()];
    unsigned[CHECKSUM].fill(0);
    wrong[CHECKSUM.start] ^= 1;
    assert!(expected.is_ok() && debug[CHECKSUM] != SHADER[CHECKSUM]);
    assert_eq!(compile(&debug, &Options::default()), expected);
    assert_eq!(compile(&unsigned, &Options::default()), expected);
    assert_eq!(compile(&wrong, &with(|options: &mut Options| options.ignore_checksum = true)), expected);
    let error = compile(&wrong, &Options::default()).unwrap_err();
    assert_eq!((error.code().number(), error.place()), (1008, Some(&Place::Offset(CHECKSUM.start))));
}
