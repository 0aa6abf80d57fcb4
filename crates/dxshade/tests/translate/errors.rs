//! Each refusal names its cause, and the instruction or the option at fault.

use dxshade::options::*;
use dxshade::{ComponentType, ErrorKind, Place, Primitive};
use dxshade_container::{Container, Tag, write_container};
use dxshade_sm4::Program;

use crate::{assemble, with};

/// A program; the number and the words of its error. `!` marks the instruction at which it is reported.
#[rustfmt::skip]
const PROGRAMS: &[(&str, u16, &str)] = &[
    ("vs_5_0; !discard_nz l(1)", 2501, "cannot be used in a `vs` program"),
    ("ps_5_0; !dcl_thread_group 1, 1, 1", 2501, "cannot be used in a `ps` program"),
    ("ps_5_0; dcl_temps 1; !mov r1.x, l(0)", 2502, "`r1` is not declared"),
    ("ps_5_0; !mov o0.x, cb3[0].x", 2502, "`cb3` is not declared"),
    ("ps_5_0; !call l2; ret", 2502, "`label2` is not declared"),
    ("ps_5_0; call l0; ret; label l0; !mov r0.x, l(0); ret", 2502, "`r0` is not declared"),
    ("ps_5_0; !mov v0.x, l(0)", 2503, "kind `v` cannot be written"),
    ("ps_5_0; !mov o0.x, vThreadID.x", 2503, "cannot be read"),
    ("ps_5_0; nop; !dcl_temps 1", 2504, "a declaration follows the first instruction"),
    ("ps_5_0; !mov o32.x, l(0)", 2505, "an output register is 32, but must be from 0 to 31"),
    ("cs_5_0; !dcl_thread_group 0, 1, 1", 2505, "the size of a group is 0"),
    ("ps_5_0; dcl_sampler s1, mode_default; !dcl_sampler s1, mode_default", 2506, "`s1` is declared twice"),
    ("ps_5_0; call l0; ret; label l0; ret; !label l0; ret", 2506, "`label0` is declared twice"),
    ("ps_5_0; dcl_immediateConstantBuffer { { 1, 2, 3, 4 } }; !dcl_immediateConstantBuffer { { 5, 6, 7, 8 } }", 2506, "`icb0` is declared twice"),
    ("cs_5_0; !ret", 2508, "has no `dcl_thread_group`"),
    ("ps_5_0; !mov o0.x, icb[0].x", 2508, "has no `dcl_immediateConstantBuffer`"),
    ("ps_5_0; dcl_resource_raw t0; !ld o0.x, l(0), t0.xyzw", 2509, "cannot be used on a view"),
    ("ps_5_0; dcl_temps 1; !dadd r0.xyz, r0.xyzw, r0.xyzw", 2510, "cannot write the lanes `xyz`"),
    ("ps_5_0; !dcl_resource_structured t0, 6", 2511, "a structure of 6 bytes"),
    ("ps_5_0; !break", 2520, "outside any `loop` or `switch`"),
    ("ps_5_0; loop; !endif; endloop", 2520, "outside any `if`"),
    ("ps_5_0; loop; call l0; endloop; ret; label l0; !continue; ret", 2520, "outside any `loop`"),
    ("ps_5_0; if_nz l(1); label l0; !ret", 2521, "ends inside an open `if`"),
    ("ps_5_0; !switch l(0); nop; endswitch", 2522, "must begin with `case` or `default`"),
    ("ps_5_0; switch l(0); case l(-1); break; case l(-1); break; !endswitch", 2523, "`case -1` twice"),
    ("ps_5_0; switch l(0); default; break; !default; break; endswitch", 2524, "`default` twice"),
    ("ps_5_0; call l0; ret; label l0; !call l0; ret", 2525, "calls are recursive"),
    ("hs_5_0; hs_decls; dcl_tessellator_domain domain_tri; hs_fork_phase; ret; !hs_control_point_phase", 2526, "in the order"),
];

#[test]
fn programs_without_meaning_are_refused_at_the_fault() {
    for &(text, number, words) in PROGRAMS {
        let bytecode = assemble(&text.replace('!', ""));
        let faulty = text.split(';').skip(1).position(|line| line.contains('!')).unwrap();
        let program = Program::of(&Container::parse(&bytecode).unwrap()).unwrap();
        let offset = program.instructions().nth(faulty).unwrap().unwrap().offset;
        let error = dxshade::compile(&bytecode, &Options::default()).expect_err(text);
        assert!(error.message().contains(words), "{text}\n{error}");
        let expected = (ErrorKind::Invalid, number, Some(&Place::Offset(offset)));
        assert_eq!((error.kind(), error.code().number(), error.place()), expected, "{text}\n{error}");
    }
}

#[test]
fn signatures_without_meaning_are_refused_at_the_element() {
    const SECOND_ELEMENT: usize = 8 + 24;
    let bytecode = assemble("vs_5_0; dcl_input v0.xy; dcl_input v1.xy; ret");
    for (field, value, number, words) in [
        (16, 0, 2507, "`TEXCOORD` overlaps another in register 0"),
        (16, 32, 2505, "a register of a signature is 32"),
        (12, ComponentType::Float64 as u8, 2513, "which only DXIL can have"),
    ] {
        let chunks = Container::parse(&bytecode).unwrap().chunks();
        let mut chunks: Vec<_> = chunks.map(|chunk| (chunk.tag, chunk.data.to_vec())).collect();
        chunks.iter_mut().find(|chunk| chunk.0 == Tag::ISGN).unwrap().1[SECOND_ELEMENT + field] = value;
        let damaged = write_container(&chunks);
        let offset = Container::parse(&damaged).unwrap().find(Tag::ISGN).unwrap().offset + SECOND_ELEMENT;
        let error = dxshade::compile(&damaged, &Options::default()).unwrap_err();
        assert!(error.message().contains(words), "{error}");
        assert_eq!((error.code().number(), error.place()), (number, Some(&Place::Offset(offset))), "{error}");
    }
}

fn varying(location: u32, first_lane: u8) -> Varying {
    with(|varying: &mut Varying| (varying.location, varying.first_lane) = (location, first_lane))
}

fn capture(options: &mut Options, change: fn(&mut StreamOutputEntry)) -> &mut StreamOutput {
    let good = with(|entry: &mut StreamOutputEntry| entry.semantic = Some("SV_Position".into()));
    let mut changed = good.clone();
    change(&mut changed);
    options.linking.stream_output.insert(with(|output: &mut StreamOutput| output.entries = vec![good, changed]))
}

#[test]
fn bad_options_are_refused_by_their_entry() {
    let bytecode = assemble(
        "vs_5_1; dcl_sampler S0[2:3], mode_default, space=1; dcl_input_sgv v0.x, vertex_id
         dcl_resource_texture2d (float,float,float,float) T0[4:4], space=2; dcl_output_siv o0.xyzw, position
         sample_l o0.xyzw, v0.xxxx, T0[4].xyzw, S0[v0.x + 2], l(0); ret",
    );
    type Change = fn(&mut Options);
    #[rustfmt::skip]
    let rows: &[(Change, u16, &str)] = &[
        (|it| it.bindings.map = Some(vec![]), 4100, "no binding is given for s2 to s3 in space 1"),
        (|it| it.bindings.combine_samplers = true, 4101, "s2 to s3 in space 1 is an array"),
        (|it| it.bindings.map = Some(vec![with(|entry: &mut Mapping| entry.count = 0)]), 4102, "`bindings.map[0]` has a count of 0"),
        (|it| it.bindings.push_constants = vec![PushConstants::new(Register::default(), 2, 4)], 4102, "`bindings.push_constants[0]`"),
        (|it| it.linking.varyings = Some(vec![varying(0, 1)]), 4102, "`linking.varyings[0]` must have one to four lanes"),
        (|it| it.linking.varyings = Some(vec![varying(3, 0); 2]), 4102, "`linking.varyings[1]` overlaps"),
        (|it| it.linking.pass_through_geometry = Some(Primitive::Patch(3)), 4102, "`linking.pass_through_geometry`"),
        (|it| _ = capture(it, |entry| entry.buffer = 4), 4102, "`linking.stream_output.entries[1]` has a buffer"),
        (|it| _ = capture(it, |entry| entry.first_lane = 1), 4102, "`linking.stream_output.entries[1]` names lanes"),
        (|it| capture(it, |_| {}).strides = vec![28], 4102, "`linking.stream_output.strides[0]`"),
        (|it| capture(it, |_| {}).rasterized_stream = Some(1), 4102, "`linking.stream_output.rasterized_stream`"),
        (|it| it.device.base_vertex = Some(Parameter::PushConstant { offset: 6 }), 4103, "has the offset 6"),
        (|it| _ = capture(it, |entry| entry.index = 5), 4104, "entries[1]` names `SV_Position5`"),
        (|it| it.spirv.entry_point = Some(String::new()), 5007, "`spirv.entry_point`"),
    ];
    dxshade::compile(&bytecode, &Options::default()).unwrap();
    for &(change, number, words) in rows {
        let error = dxshade::compile(&bytecode, &with(change)).expect_err(words);
        assert!(error.code().number() == number && error.message().contains(words), "{words}\n{error}");
    }
}

#[test]
fn source_in_utf16_is_named_as_such() {
    let source: Vec<u8> = "\u{feff}float4 k;".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let error = dxshade::preprocess(&source, &Default::default()).unwrap_err();
    assert!(error.message().contains("UTF-16"), "{error}");
}
