use serde_json::{Value, json};

use crate::{Folder, TINT};

const BUFFERS: [&[u8]; 2] = [
    include_bytes!("../../../container/tests/data/buffers.ps_4_0.dxbc"),
    include_bytes!("../../../container/tests/data/buffers.ps_5_1.dxbc"),
];
const CLASSES: &[u8] = include_bytes!("../../../container/tests/data/classes.ps_5_0.dxbc");

fn reflect(shader: &[u8]) -> Value {
    serde_json::from_slice(&Folder::new().pipe("reflect - --json", shader)).unwrap()
}

fn reflect_listing(listing: &str) -> Value {
    reflect(&dxshade::assemble(listing).unwrap())
}

/// The item of a list whose name starts with `name`.
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"].as_str().unwrap().starts_with(name)).expect(name)
}

fn at<'a>(list: &'a Value, index: &Value) -> &'a Value {
    &list[index.as_u64().unwrap() as usize]
}

#[test]
fn the_text_is_for_people() {
    expect_test::expect![[r#"
        ps_5_0

        State
          early depth and stencil  false
          per sample               false
          creator                  "Microsoft (R) HLSL Shader Compiler 10.1"

        Inputs
          SV_Position0  0.xyzw  float  unused   Position
          TEXCOORD0     1.xy    float  uses xy            linear

        Outputs
          SV_Target0  0.xyzw  float  uses xyzw  Target

        Resources
          cb0  Material  32 bytes          read
          s0   smooth                      read
          t0   albedo    texture2d, float  read

        Sampled together
          t0  s0

        cbuffer Material, size 32
          0   float4 tint   = 1.0, 0.5, 0.25, 1.0
          16  float cutoff

        Statistics
          instructions         7
          temp registers       2
          declarations         2
          float instructions   3
          static flow control  1
          texture samples      1
          mov instructions     1
    "#]]
    .assert_eq(&Folder::new().prints("reflect tint.dxbc"));
}

#[test]
fn resources_find_their_names_samplers_and_variables() {
    for (shader, shadows) in BUFFERS.into_iter().zip(["shadows[1]", "shadows"]) {
        let shader = reflect(shader);
        let resources = &shader["resources"];
        let buffers = &shader["constant_buffers"];
        let name = |index: &Value| index.as_u64().map_or("-", |_| at(resources, index)["name"].as_str().unwrap());
        let pairs = shader["sampled_pairs"].as_array().unwrap().iter();
        let mut pairs: Vec<_> = pairs.map(|pair| (name(&pair["texture"]), name(&pair["sampler"]))).collect();
        pairs.sort_unstable();
        assert_eq!(pairs, [("albedo", "smooth"), ("ids", "-"), (shadows, "nearer")]);
        assert_eq!(named(resources, "shadows")["usage"]["comparison"], true);
        assert_eq!(named(resources, "ids")["samples"], 4);

        let variables = |name| &at(buffers, &named(resources, name)["variables"])["variables"];
        assert_eq!(variables("Camera")[0]["type"]["class"], "row_major_matrix");
        assert_eq!(variables("Bones")[0]["name"], "weights");
        assert_eq!(variables("layers")[0]["type"]["members"][1]["offset"], 12);
        assert_eq!(variables("$Globals")[0]["default"][1], 0.5f32.to_bits());
        assert_eq!(
            (&shader["outputs"][1]["system_value"], &shader["outputs"][1]["register"]),
            (&json!("depth"), &json!(null))
        );
    }
}

#[test]
fn a_stripped_shader_loses_only_the_details() {
    let stripped = Folder::new().succeeds("container strip tint.dxbc");
    let mut options = dxshade::ReflectOptions::default();
    options.details = false;
    assert_eq!(serde_json::to_value(dxshade::reflect(TINT, &options).unwrap()).unwrap(), reflect(&stripped));
    assert_eq!(reflect(&stripped)["resources"].as_array().unwrap().len(), 3);
}

#[test]
fn used_masks_are_those_of_the_listing() {
    let shader = reflect(include_bytes!("../data/pass-through.hs_5_0.dxbc"));
    let used = |list: &str| {
        shader[list].as_array().unwrap().iter().map(|element| element["used_mask"].clone()).collect::<Value>()
    };
    assert_eq!(
        [used("inputs"), used("outputs"), used("patch_constants")],
        [json!([7, 3]), json!([7, 3]), json!([1, 6, 1])]
    );
}

#[test]
fn a_corrupt_shader_is_described_or_refused_with_a_place() {
    let mut options = dxshade::ReflectOptions::default();
    options.ignore_checksum = true;
    let mut random = fastrand::Rng::with_seed(3);
    for sample in [BUFFERS[0], BUFFERS[1], CLASSES].repeat(500) {
        let mut bytes = sample.to_vec();
        let at = random.usize(..bytes.len() / 4) * 4;
        bytes[at..at + 4].copy_from_slice(&(random.u32(..) >> random.u32(..32)).to_le_bytes());
        match dxshade::reflect(&bytes, &options) {
            Ok(shader) => assert!(shader.sampled_pairs.iter().all(|pair| pair.texture < shader.resources.len())),
            Err(error) => assert!(error.place().is_some() || error.message().contains("code"), "{error}"),
        }
    }
}

#[test]
fn classes_select_their_tables() {
    let linkage = &reflect(CLASSES)["class_linkage"];
    let lamps = named(&linkage["instances"], "lamps");
    assert_eq!((&at(&linkage["classes"], &lamps["class"])["name"], &lamps["row"]), (&json!("Dimmed"), &json!(1)));
    let tables = [0, 1, 2, 3].map(|class| json!({"class": class, "number": class + 4}));
    assert_eq!(linkage["slots"][1], json!({ "count": 1, "tables": tables }));
}

#[test]
fn each_use_of_a_view_is_told_apart() {
    let shader = reflect_listing(
        "cs_5_0
        dcl_globalFlags enableDoublePrecisionFloatOps
        dcl_uav_raw_glc u0
        dcl_uav_raw u1
        dcl_uav_raw u2
        dcl_uav_structured u3, 12
        dcl_uav_raw u4
        dcl_temps 1
        dcl_thread_group 8, 4, 2
        ld_raw r0.xy, l(0), u0.xyxx
        dadd r0.xy, r0.xyxy, r0.xyxy
        store_raw u1.x, l(0), r0.x
        atomic_iadd u2, l(0), l(1)
        imm_atomic_alloc r0.x, u3",
    );
    let uses = shader["resources"].as_array().unwrap().iter().map(|resource| {
        ["read", "write", "atomic", "counter"]
            .into_iter()
            .filter(|word| resource["usage"][word] == true)
            .collect::<Vec<_>>()
            .join(" ")
    });
    assert_eq!(uses.collect::<Vec<_>>(), ["read", "write", "read write atomic", "counter", ""]);
    assert_eq!((&shader["thread_group"], &shader["features"]), (&json!([8, 4, 2]), &json!(["doubles"])));
    assert_eq!(
        (&shader["resources"][0]["globally_coherent"], &shader["resources"][3]["size"]),
        (&json!(true), &json!(12))
    );
}

#[test]
fn stages_give_their_state() {
    let hull = reflect_listing(
        "hs_5_0
        hs_decls
        dcl_input_control_point_count 4
        dcl_output_control_point_count 4
        dcl_tessellator_domain domain_quad
        dcl_tessellator_partitioning partitioning_pow2
        dcl_tessellator_output_primitive output_triangle_ccw
        dcl_hs_max_tessfactor l(16.0)",
    );
    let expected = json!({
        "input_control_points": 4, "output_control_points": 4,
        "domain": "quad", "partitioning": "pow2", "primitive": "triangle_ccw", "max_factor": 16.0,
    });
    assert_eq!(hull["tessellation"], expected);

    let geometry =
        reflect_listing("gs_4_0 \n dcl_inputprimitive lineadj \n dcl_outputtopology pointlist \n dcl_maxout 3 \n ret");
    let expected =
        json!({ "input": "line_adjacency", "output": "point_list", "max_output_vertices": 3, "instances": 1 });
    assert_eq!(geometry["geometry"], expected);
}
