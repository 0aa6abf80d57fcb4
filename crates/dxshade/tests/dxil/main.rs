//! DXIL through the public API: its listing and reflection, what is refused, and damaged or very large input.

use dxshade::container::{Container, Tag};
use dxshade::reflection::{ReflectOptions, TypeClass};
use dxshade::{ErrorKind, ListingOptions, Options, Place};
use dxshade_dxil::generate;

const SAMPLE: &[u8] = include_bytes!("sample.dxil");
const DEBUG: &[u8] = include_bytes!("debug.dxil");
const MESH: &[u8] = include_bytes!("mesh.dxil");

fn compile(shader: &[u8]) -> dxshade::Result<dxshade::Output> {
    let mut options = Options::default();
    (options.ignore_checksum, options.verify) = (true, true);
    dxshade::compile(shader, &options)
}

#[test]
fn a_listing_is_llvm_text() {
    let listing = dxshade::disassemble(SAMPLE, &ListingOptions::default()).unwrap();
    for line in [
        "%dx.types.Handle = type { i8* }",
        "constant [3 x float] [float 1.000000e+00, float 2.500000e+00, float 0x3FB99999A0000000]",
        "call void @dx.op.barrier(i32 80, i32 9)  ; Barrier",
        "declare void @dx.op.barrier(i32, i32) #",
        " = !{!\"cs\", i32 6, i32 6}",
    ] {
        assert!(listing.contains(line), "no `{line}` in\n{listing}");
    }
}

#[test]
fn reflection_has_names_and_layouts() {
    let shader = dxshade::reflect(SAMPLE, &ReflectOptions::default()).unwrap();
    assert_eq!((shader.thread_group, shader.wave_size), (Some([4, 1, 1]), Some(32)));
    let resource = |name| shader.resources.iter().find(|resource| resource.name.as_deref() == Some(name)).unwrap();
    let (more, results) = (resource("more"), resource("results"));
    assert_eq!((more.space, more.register, more.size, results.channels), (1, 2, Some(68), Some(2)));
    assert!(results.usage.write && !results.usage.read);

    let scene = &shader.constant_buffers[resource("Scene").variables.unwrap()];
    let variables: Vec<_> =
        scene.variables.iter().map(|each| (&*each.name, each.offset, each.size, each.used)).collect();
    assert_eq!(variables, [("tint", 0, 16, true), ("lights", 16, 180, true), ("unused", 208, 64, false)]);
    let light = &shader.constant_buffers[more.variables.unwrap()].variables[0].ty;
    let members: Vec<_> = light.members.iter().map(|each| (each.offset, each.ty.class, each.ty.elements)).collect();
    assert_eq!(members, [(0, TypeClass::Vector, 0), (12, TypeClass::RowMajorMatrix, 0), (60, TypeClass::Scalar, 2)]);
}

#[test]
fn an_unoptimised_module_with_debug_information_translates() {
    assert_eq!(compile(DEBUG).unwrap().bindings, compile(SAMPLE).unwrap().bindings);
    assert!(dxshade::disassemble(DEBUG, &ListingOptions::default()).unwrap().contains("!DICompileUnit"));
}

#[test]
fn validation_holds_the_pipeline_state_against_the_code() {
    dxshade::validate(SAMPLE).unwrap();
    let state = Container::parse(SAMPLE).unwrap().find(Tag::PSV0).unwrap();
    // The first word gives the size of the first record. The count and the size of ranges follow that.
    let first_range = 4 + usize::from(state.data[0]) + 8;
    for (offset, what) in [(4 + 24, "the stage"), (4 + 36, "thread group"), (first_range + 4, "ranges of registers")] {
        let mut shader = SAMPLE.to_vec();
        shader[state.offset.unwrap() + offset] ^= 1;
        dxshade::container::sign(&mut shader).unwrap();
        let error = dxshade::validate(&shader).unwrap_err();
        assert!(error.message().contains(what) && error.place().is_some(), "{error}");
    }
}

#[test]
fn a_mesh_shader_is_listed_but_refused_by_name() {
    let error = compile(MESH).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Unsupported, "mesh shaders are not supported"));
    assert!(dxshade::disassemble(MESH, &ListingOptions::default()).unwrap().starts_with("; ms_6_5"));
}

#[test]
fn an_irreducible_graph_is_refused_at_its_branch() {
    let error = compile(&generate::with_graph(&[vec![1, 2], vec![2], vec![1, 3], vec![]])).unwrap_err();
    assert!(error.message().contains("irreducible: block 1 jumps back to block 2"), "{error}");
    assert!(matches!(error.place(), Some(Place::Offset(100..))));
}

#[test]
fn a_count_larger_than_the_file_is_refused_at_its_place() {
    let mut shader = generate::with_graph(&[vec![]]);
    let bitcode = shader.windows(4).position(|bytes| bytes == b"BC\xc0\xde").unwrap();
    shader[bitcode + 8..][..4].fill(0xff);
    let error = compile(&shader).unwrap_err();
    assert_eq!((error.code().number(), error.place()), (9503, Some(&Place::Offset(bitcode + 4))));
}

#[test]
fn thousands_of_blocks_fit_a_small_stack() {
    let translate = || {
        for (name, graph) in generate::shapes(10_000) {
            let output = compile(&generate::with_graph(&graph)).unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(output.code.len() > 10 * graph.len(), "{name}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(translate).unwrap().join().unwrap();
}

/// The verifier checks that each value is visible where it is used, and that each phi has its inputs.
#[test]
fn random_graphs_translate_unless_they_are_irreducible() {
    let mut translated = 0;
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.u32(2..24);
        let mut target = |block: u32| {
            if random.u8(..8) == 0 { random.u32(1..=block + 1) } else { random.u32(block + 1..count.min(block + 4)) }
        };
        let graph: Vec<Vec<u32>> = (0..count - 1)
            .map(|block| (0..=(block + seed as u32) % 3).map(|_| target(block)).collect())
            .chain([vec![]])
            .collect();
        match compile(&generate::with_graph(&graph)) {
            Ok(_) => translated += 1,
            Err(error) => assert_eq!(error.code().number(), 9530, "seed {seed}: {error}"),
        }
    }
    assert!(translated > 200, "only {translated} were reducible");
}

#[test]
fn damage_gives_a_result_or_an_error_with_a_place() {
    let mut listing = ListingOptions::default();
    let mut reflecting = ReflectOptions::default();
    listing.ignore_checksum = true;
    reflecting.ignore_checksum = true;
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut shader = if seed % 5 == 0 { DEBUG } else { SAMPLE }.to_vec();
        for _ in 0..random.u8(1..3) {
            let position = random.usize(32..shader.len());
            shader[position] ^= 1 << random.u8(..8);
        }
        let errors = [
            compile(&shader).err(),
            dxshade::disassemble(&shader, &listing).err(),
            dxshade::reflect(&shader, &reflecting).err(),
        ];
        for error in errors.into_iter().flatten() {
            let lost_its_chunk = error.message().starts_with("the container has no");
            assert!(
                error.kind() != ErrorKind::Internal && (error.place().is_some() || lost_its_chunk),
                "seed {seed}: {error}"
            );
        }
    }
}
