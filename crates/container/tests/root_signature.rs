//! Root signatures against FXC's: its bytes for our sample and for the corpus, and its verdicts.

mod common;

use common::{CORPUS, corpus};
use dxshade_base::ErrorKind;
use dxshade_base::d3d::{RegisterClass, Stage};
use dxshade_container::root_signature::{DescriptorRange, RootSignature, Version};
use dxshade_container::{ChecksumForm, Container, Tag, sign};

const TEXT: &str = include_str!("data/everything.rootsig");
const BYTES: &[u8] = include_bytes!("data/everything.rootsig_1_1.dxbc");

fn parse(text: &str) -> RootSignature {
    RootSignature::from_text(text, Version::V1_1).unwrap()
}

#[test]
fn text_and_bytes_give_each_other() {
    assert_eq!(parse(TEXT).to_bytes().unwrap(), BYTES);
    assert_eq!(RootSignature::from_bytes(BYTES).unwrap().to_string(), TEXT.trim_end());
}

#[test]
fn the_corpus_comes_back_through_bytes_and_text() {
    for (name, bytes) in corpus("rootsig") {
        let signature = RootSignature::from_bytes(&bytes).expect(&name);
        assert_eq!(signature.to_bytes().expect(&name), bytes, "{name}");
        let source = std::fs::read_to_string(format!("{CORPUS}/{}", name.replace(".bin", ".txt")));
        for text in source.into_iter().chain([signature.to_string()]) {
            assert_eq!(RootSignature::from_text(&text, signature.version).expect(&name), signature, "{name}");
        }
    }
    for (name, bytes) in corpus("dxbc").into_iter().chain(corpus("dxil")) {
        if let Some(chunk) = Container::parse(&bytes).unwrap().find(Tag::RTS0) {
            assert_eq!(RootSignature::from_chunk(chunk).unwrap().to_chunk().expect(&name), chunk.data, "{name}");
        }
    }
}

#[test]
fn spelling_is_as_free_as_in_fxc() {
    assert_eq!(parse("cbv( SPACE=+010,b1 ),\r\n"), parse("CBV(b1, space = 10, flags = 0)"));
    assert_eq!(parse("StaticSampler(s0, minLOD = .5f)"), parse("StaticSampler(s0, minLOD = 5e-1)"));
    assert_eq!(parse(""), RootSignature::default());
}

#[test]
fn what_fxc_refuses_is_refused_with_its_cause() {
    let cases = [
        ("CBV(b0),\n  SRV(b0)", "expected a register such as t0, but found `b0` (at line 2, column 7)"),
        ("CBV(b0) CBV(b1)", "expected `,`, but found `CBV`"),
        ("CBV(b0", "expected `)`, but found the end"),
        ("CBV(b0, b1)", "CBV does not take `b1`"),
        ("CBV(b0, numDescriptors = 2)", "CBV does not take `numDescriptors`"),
        ("CBV(b0, space = 1, space = 2)", "space is given twice"),
        ("CBV(b0, space = 0x10)", "expected a decimal number"),
        ("CBV(b0, space = 4294967280)", "root parameter 0: spaces from 4294967280 on are reserved"),
        ("CBV(b0, flags = DATA_STATIC | DATA_VOLATILE)", "more than one DATA_ flag"),
        ("CBV(b0, flags = DESCRIPTORS_VOLATILE)", "takes only DATA_ flags"),
        ("RootFlags(1)", "expected a flag"),
        ("RootFlags(0), RootFlags(0)", "RootFlags is given twice"),
        ("RootConstants(b0)", "RootConstants needs num32BitConstants"),
        ("Sampler(s0)", "but found `Sampler`"),
        ("DescriptorTable(DescriptorTable(SRV(t0)))", "expected CBV, SRV, UAV"),
        ("DescriptorTable(SRV(t0), Sampler(s0))", "range 1 of root parameter 0: samplers and views"),
        ("DescriptorTable(SRV(t0, numDescriptors = 0))", "numDescriptors is 0"),
        ("DescriptorTable(SRV(t0, numDescriptors = unbounded), UAV(u0))", "needs an offset"),
        ("DescriptorTable(SRV(t4294967295, numDescriptors = 2))", "past the last register"),
        ("DescriptorTable(SRV(t0, numDescriptors = 3, offset = 4294967294))", "past the largest offset"),
        ("DescriptorTable(SRV(t0, flags = DESCRIPTORS_VOLATILE | DATA_STATIC))", "cannot go with"),
        ("DescriptorTable(Sampler(s0, flags = DATA_VOLATILE))", "the only flag for samplers"),
        ("StaticSampler(s0, mipLODBias = 15.995)", "static sampler 0: mipLODBias is outside"),
        ("StaticSampler(s0, maxAnisotropy = 17)", "maxAnisotropy is above 16"),
        ("StaticSampler(s0, flags = UINT_BORDER_COLOR)", "needs root signature version 1.2"),
        (
            "DescriptorTable(SRV(t0, numDescriptors = 9)), SRV(t8, visibility = SHADER_VISIBILITY_PIXEL)",
            "range 0 of root parameter 0: register t8 of space 0 is also bound by root parameter 1",
        ),
    ];
    for (text, cause) in cases {
        let error = RootSignature::from_text(text, Version::V1_1).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    parse("CBV(b0, visibility = SHADER_VISIBILITY_PIXEL), CBV(b0, visibility = SHADER_VISIBILITY_VERTEX)");
}

#[test]
fn text_is_read_up_to_its_limit() {
    let text = |count: u32| (0..count).map(|register| format!("CBV(b{register}),")).collect::<String>();
    assert_eq!(parse(&text(10_000)).parameters.len(), 10_000);
    assert_eq!(RootSignature::from_text(&text(400_000), Version::V1_1).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn conversion_promises_no_more_than_the_original() {
    let old = "CBV(b0), DescriptorTable(SRV(t0)), DescriptorTable(Sampler(s0))";
    let old = RootSignature::from_text(old, Version::V1_0).unwrap();
    let new = parse(
        "CBV(b0, flags = DATA_VOLATILE), DescriptorTable(SRV(t0, flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE)),
         DescriptorTable(Sampler(s0, flags = DESCRIPTORS_VOLATILE))",
    );
    assert_eq!(old.clone().convert(Version::V1_1).unwrap(), new);
    assert_eq!(new.convert(Version::V1_0).unwrap(), old);
    assert_eq!(parse(TEXT).convert(Version::V1_2).unwrap().parameters, parse(TEXT).parameters);

    let texels = "StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_POINT, addressU = TEXTURE_ADDRESS_CLAMP,
        addressV = TEXTURE_ADDRESS_BORDER, maxLOD = 0, flags = NON_NORMALIZED_COORDINATES)";
    let texels = RootSignature::from_text(texels, Version::V1_2).unwrap();
    assert_eq!(RootSignature::from_bytes(&texels.to_bytes().unwrap()).unwrap(), texels);
    assert!(texels.convert(Version::V1_1).unwrap_err().message().starts_with("static sampler 0"));
}

#[test]
fn a_stage_gets_only_what_it_may_see() {
    let signature = parse(TEXT);
    assert!(signature.binds(Stage::Compute, RegisterClass::Srv, 0, 5, 7));
    assert!(!signature.binds(Stage::Compute, RegisterClass::Srv, 0, 5, 8));
    assert!(!signature.binds(Stage::Hull, RegisterClass::Srv, 0, 5, 7));
    assert!(signature.binds(Stage::Pixel, RegisterClass::Srv, 2, 9, DescriptorRange::UNBOUNDED));
    assert!(signature.binds(Stage::Pixel, RegisterClass::Uav, 0, 2, 1));
    assert!(!signature.binds(Stage::Vertex, RegisterClass::Uav, 0, 2, 1));
}

#[test]
fn whatever_survives_corruption_and_validation_survives_printing() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut survivors = 0;
    for _ in 0..2000 {
        let mut bytes = BYTES.to_vec();
        let at = random.usize(11..bytes.len() / 4) * 4;
        bytes[at..at + 4].copy_from_slice(&(random.u32(..) >> random.u32(..32)).to_le_bytes());
        sign(&mut bytes, ChecksumForm::Usual).unwrap();
        if let Some(signature) = RootSignature::from_bytes(&bytes).ok().filter(|signature| signature.validate().is_ok())
        {
            assert_eq!(RootSignature::from_text(&signature.to_string(), signature.version).unwrap(), signature);
            survivors += 1;
        }
    }
    assert!(survivors > 200, "only {survivors} survivors");
}
