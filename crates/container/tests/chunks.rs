//! FXC's own output, read and written back: our samples under `data/`, and the corpus where it is present.

mod common;

use std::sync::Arc;

use common::{BUFFERS_4_0, BUFFERS_5_1, CLASSES, corpus};
use dxshade_base::d3d::{Dimension, Model, SystemValue};
use dxshade_base::variables::{BaseType, ConstantBuffer, Member, Type, TypeClass, Variable};
use dxshade_base::{ErrorKind, Place, Result};
use dxshade_container::classes::Linkage;
use dxshade_container::rdef::{self, BindingKind, Rdef};
use dxshade_container::signature::{self, Kind, Signature};
use dxshade_container::{Checksum, ChecksumForm, Chunk, Container, Statistics, Tag, sign, write_container};

/// The chunk after a trip through its reader and writer.
fn rewrite(container: &Container<'_>, chunk: Chunk<'_>) -> Result<Vec<u8>> {
    Ok(match chunk.tag {
        Tag::RDEF => {
            let rdef = Rdef::parse(chunk)?;
            rdef::write(&rdef.header, &rdef.bindings()?, &rdef.constant_buffers()?)
        }
        Tag::IFCE => Linkage::parse(chunk)?.write(),
        Tag::SFI0 => container.features()?.write(),
        Tag::STAT => {
            let major = container.code().and_then(|code| code.data.first()).map_or(5, |version| version >> 4);
            Statistics::parse(chunk.data).write(Model::new(major, 0))
        }
        tag if Kind::of(tag).is_some() => {
            signature::write(tag, &Signature::parse(chunk)?.elements().collect::<Result<Vec<_>>>()?)
        }
        _ => chunk.data.to_vec(),
    })
}

fn rewrite_all(bytes: &[u8]) -> Result<Vec<u8>> {
    let container = Container::parse(bytes)?;
    let chunks = container.chunks().map(|chunk| Ok((chunk.tag, rewrite(&container, chunk)?)));
    Ok(write_container(&chunks.collect::<Result<Vec<_>>>()?))
}

fn rdef_of(bytes: &[u8]) -> Rdef<'_> {
    Rdef::parse(Container::parse(bytes).unwrap().find(Tag::RDEF).unwrap()).unwrap()
}

#[test]
fn samples_come_back_byte_for_byte() {
    for sample in [BUFFERS_4_0, BUFFERS_5_1, CLASSES] {
        assert_eq!(rewrite_all(sample).unwrap(), sample);
    }
}

#[test]
fn the_corpus_comes_back_byte_for_byte() {
    for (name, bytes) in corpus("dxbc") {
        let container = Container::parse(&bytes).unwrap();
        assert_eq!(container.verify_checksum(), Ok(()), "{name}");
        for chunk in container.chunks() {
            let mut written = rewrite(&container, chunk).expect(&name);
            if chunk.tag == Tag::IFCE {
                // FXC 9 left whatever was in memory in the header's padding.
                written[28..36].copy_from_slice(&chunk.data[28..36]);
            }
            // An assembler made these, with a short STAT and stray bytes or none for padding.
            let assembled = name.starts_with("dxbc/dxilconv/") && ![Tag::RDEF, Tag::IFCE].contains(&chunk.tag);
            assert!(written == chunk.data || assembled, "{name}: {}", chunk.tag);
        }
    }
}

#[test]
fn a_checksum_is_usual_debug_absent_or_wrong() {
    let checksum = |bytes: &[u8]| Container::parse(bytes).unwrap().checksum();
    let mut bytes = CLASSES.to_vec();
    assert_eq!(checksum(&bytes), Checksum::Signed(ChecksumForm::Usual));
    sign(&mut bytes, ChecksumForm::Debug).unwrap();
    assert_eq!(checksum(&bytes), Checksum::Signed(ChecksumForm::Debug));
    *bytes.last_mut().unwrap() ^= 1;
    assert_eq!(Container::parse(&bytes).unwrap().verify_checksum().unwrap_err().place(), Some(&Place::Offset(4)));
    bytes[4..20].fill(0);
    assert_eq!(checksum(&bytes), Checksum::Unsigned);
}

#[test]
fn errors_name_the_cause_and_the_offset() {
    let patched = |offset: usize, word: u32| {
        let mut bytes = BUFFERS_4_0.to_vec();
        bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
        bytes
    };
    let cases = [
        (b"\x03\x02\x23\x07".to_vec(), "this is a SPIR-V module, not a DXBC container", 0),
        (b"float4 main()".to_vec(), "this is text, not a DXBC container", 0),
        (BUFFERS_4_0[..20].to_vec(), "header is cut short", 0),
        (BUFFERS_4_0[..100].to_vec(), "but has 100", 100),
        (patched(20, 2), "version 2.0", 20),
        (patched(28, u32::MAX), "table of chunks is cut short", 32),
        (patched(36, 8), "chunk 1 starts at byte 8", 36),
        (patched(36, 56), "chunks overlap", 36),
        (patched(60, u32::MAX), "the RDEF chunk is cut short", 60),
        (patched(96, 77), "there is no kind of binding 77", 92),
    ];
    for (bytes, cause, offset) in cases {
        let error = rewrite_all(&bytes).unwrap_err();
        assert!(error.message().contains(cause) && error.place() == Some(&Place::Offset(offset)), "{cause}: {error}");
    }
}

#[test]
fn fields_mean_what_the_source_says() {
    let container = Container::parse(BUFFERS_5_1).unwrap();
    let outputs = container.signature(Kind::Output).unwrap().elements().map(Result::unwrap);
    let outputs: Vec<_> = outputs.map(|element| (element.system_value, element.register)).collect();
    assert_eq!(outputs, [(SystemValue::Target, 1), (SystemValue::Depth, signature::NO_REGISTER)]);

    let rdef = rdef_of(BUFFERS_5_1);
    let ids = rdef.bindings().unwrap().into_iter().find(|binding| binding.name == "ids").unwrap();
    assert_eq!(
        (ids.kind, ids.dimension, ids.samples_or_stride, ids.components),
        (BindingKind::Texture, Dimension::Texture2dMs, 4, 2)
    );
    let buffers = rdef.constant_buffers().unwrap();
    let tint = &buffers[0].variables[0];
    let view = &buffers[1].variables[0];
    assert_eq!(tint.default, Some([1.0, 0.5, 0.25, 1.0].map(f32::to_bits).to_vec()));
    assert_eq!((view.offset, view.ty.class, view.ty.rows, view.ty.columns), (16, TypeClass::RowMajorMatrix, 3, 4));

    let linkage = Linkage::parse(Container::parse(CLASSES).unwrap().find(Tag::IFCE).unwrap()).unwrap();
    let lamps = linkage.instances[2];
    assert_eq!((lamps.name, lamps.elements, linkage.classes[usize::from(lamps.class)].name), ("lamps", 3, "Dimmed"));
}

/// Writes and reads a variable of `levels` nested structures, each with `width` members of the next.
fn nested(levels: usize, width: usize) -> Result<Vec<ConstantBuffer>> {
    let float = Arc::new(Type::numeric(TypeClass::Scalar, BaseType::Float, 1, 1));
    let ty = (0..levels).fold(float, |ty, _| {
        let members = vec![Member::new("m".into(), ty, 0); width];
        Arc::new(Type { class: TypeClass::Struct, members, ..Type::default() })
    });
    let buffer = ConstantBuffer { variables: vec![Variable { ty, ..Variable::default() }], ..Default::default() };
    let bytes = write_container(&[(Tag::RDEF, rdef::write(&rdef_of(CLASSES).header, &[], &[buffer]))]);
    rdef_of(&bytes).constant_buffers()
}

#[test]
fn a_small_file_cannot_stand_for_a_vast_type() {
    assert!(nested(63, 1).is_ok() && nested(10, 2).is_ok());
    assert_eq!(nested(64, 1).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(nested(60, 2).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn corruption_gives_an_error_with_a_place_or_a_result() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut errors = 0;
    for sample in [BUFFERS_4_0, BUFFERS_5_1, CLASSES] {
        for _ in 0..1000 {
            let mut bytes = sample.to_vec();
            let at = random.usize(..bytes.len() / 4) * 4;
            let word = [random.u32(..), random.u32(..1200) & !3, u32::MAX][random.usize(..3)];
            bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
            if let Err(error) = rewrite_all(&bytes) {
                assert!(error.place().is_some(), "{error}");
                errors += 1;
            }
        }
    }
    assert!(errors > 300, "only {errors} errors");
}
