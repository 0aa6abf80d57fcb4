//! Listings in vkd3d's dialect, for each format. The expected text is what vkd3d 2.0 prints, unless a test says not.

use dxshade::container::{Container, Tag};
use dxshade::{ComponentType, Dialect, ErrorKind, ListingOptions};

const TINT: &[u8] = include_bytes!("../../../examples/tint.dxbc");
const FADE: &[u8] = include_bytes!("../../../examples/fade.fxo");
const DXIL: &[u8] = include_bytes!("dxil/sample.dxil");

fn list(input: &[u8], change: impl FnOnce(&mut ListingOptions)) -> dxshade::Result<String> {
    let mut options = ListingOptions::default();
    options.dialect = Dialect::Vkd3d;
    options.ignore_checksum = true;
    change(&mut options);
    dxshade::disassemble(input, &options)
}

fn direct3d9() -> Vec<u8> {
    let code = "ps_3_0; def c0, 0.5, 1, 0, -2; dcl_texcoord1 v0.xy; dcl_2d s0; texld r0, v0, s0; if_gt r0.x, c0.x;
                mul_sat_pp r0.xy, -r0_abs.yzww, c0.w; endif; mov oC0, r0";
    dxshade::assemble(&code.replace(';', "\n")).unwrap()
}

#[track_caller]
fn assert_has(listing: &str, parts: &[&str]) {
    for part in parts {
        assert!(listing.contains(part), "no `{part}` in\n{listing}");
    }
}

#[test]
fn shader_model_3() {
    let expected = "\
ps_3_0
def c0 = 5.00000000e-01, 1.00000000e+00, 0.00000000e+00, -2.00000000e+00
dcl_texcoord1 v0
dcl_2d s0
texld r0.xyzw, v0.xyzw, s0
if_gt r0.x, c0.x
    mul_sat_pp r0.xy, -|r0.yzww|, c0.w
endif
mov oC0.xyzw, r0.xyzw
";
    assert_eq!(list(&direct3d9(), |_| {}).unwrap(), expected);
    assert_eq!(list(&direct3d9(), |options| options.indent = false).unwrap(), expected.replace("    ", ""));
}

#[test]
fn shader_model_5() {
    let expected = "\
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantBuffer cb0[2], immediateIndexed
dcl_sampler s0
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v1.xy
dcl_output o0.xyzw
dcl_temps 2
sample_indexable(texture2d) r0.xyzw, v1.xyxx, t0.xyzw, s0
mad r1.x, r0.w, cb0[0].w, -cb0[1].x
mul r0.xyzw, r0.xyzw, cb0[0].xyzw
mov o0.xyzw, r0.xyzw
lt r0.x, r1.x, l(0.00000000e+00)
discard_nz r0.x
ret
";
    assert_eq!(list(TINT, |_| {}).unwrap(), expected);
    let with_signatures = list(TINT, |options| options.signatures = true).unwrap();
    assert_has(&with_signatures, &["ps_5_0\n.input\n", ".param TEXCOORD.xy, v1.xy, float\n.output\n", "\n.text\ndcl_"]);
}

/// vkd3d refuses this shader for its wave size. The forms are those that it prints for others.
#[test]
fn dxil() {
    let parts = [
        "cs_6_6\ndcl_immediateConstantBuffer {\n    0x3f800000, 0x40200000, 0x3dcccccd\n}\n",
        "dcl_resource_structured t0[2:2], 68, space=1\n",
        "label l1\n    mov sr1, vThreadIDInGroupFlattened.x\n    mov sr2, icb[0][sr1 + 0]\n",
    ];
    assert_has(&list(DXIL, |_| {}).unwrap(), &parts);
}

#[test]
fn a_stencil_reference_has_the_type_of_its_signature() {
    let mut shader = dxshade::assemble("ps_5_0 \n dcl_output oStencilRef \n mov oStencilRef, l(0) \n ret").unwrap();
    let container = Container::parse(&shader).unwrap();
    let signature = container.find(Tag::OSGN).or(container.find(Tag::OSG5)).unwrap();
    // The chunk's two words come first, then the element's stream if it has one, its name, index and system value.
    let component = signature.offset.unwrap() + if signature.tag == Tag::OSGN { 20 } else { 24 };
    for (ty, name) in [(ComponentType::Uint, "uint"), (ComponentType::Float, "float")] {
        shader[component] = ty as u8;
        assert_has(&list(&shader, |options| options.signatures = true).unwrap(), &[&format!("oStencilRef, {name},")]);
    }
}

#[test]
fn effect() {
    let parts = [
        "        float UIMax = 1.00000000e+00;\n    > = { 5.00000000e-01 };    // Offset: 0, size 4.\n",
        "SamplerState smooth = {\n    Filter = uint(MIN_MAG_MIP_LINEAR /* 21 */);\n",
        "            asm {\n                vs_4_0\n                dcl_input_sgv v0.x, vertex_id\n",
        "        AB_BlendFactor = eval(\n            mul expr.x, opacity.x, opacity.x\n",
    ];
    assert_has(&list(FADE, |_| {}).unwrap(), &parts);
}

/// `DXSHADE_MUTATIONS` asks for a longer run.
#[test]
fn damage_gives_a_listing_or_an_error() {
    let rounds = std::env::var("DXSHADE_MUTATIONS").map_or(500, |rounds| rounds.parse().unwrap());
    for input in [&direct3d9(), TINT, DXIL, FADE] {
        let mut refused = 0;
        for seed in 0..rounds {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut damaged = input.to_vec();
            for _ in 0..random.u8(1..3) {
                *random.choice(&mut damaged).unwrap() ^= 1 << random.u8(..8);
            }
            if let Err(error) = list(&damaged, |options| options.signatures = random.bool()) {
                assert_ne!(error.kind(), ErrorKind::Internal, "seed {seed}: {error}");
                refused += 1;
            }
        }
        assert!((1..rounds).contains(&refused));
    }
}
