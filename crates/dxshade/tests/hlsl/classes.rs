//! Interfaces that the application binds at run time. `tests/interfaces` runs them.

use crate::{assert_lists, listing, options, pixel_shader};

const CLASSES: &str = "interface I { float f(); }; interface J { float g(I other); };
    class A : I { float4 pad; float a; Texture2D t; float f() { return a + t.Load(0).x; } };
    class B : I, J { float f() { return 2; } float g(I other) { return other.f() * 3; } };
    float first; A one, more[2]; I unused, each[3]; J j; uint n;";

#[test]
fn slots_classes_and_instances_are_described_as_by_fxc() {
    let lines = [
        "interface I unused; // Offset: N/A Size: N/A [unused]",
        "interface I each[3]; // Offset: 0 Size: 3",
        "// more[1].t texture float4 2d t2 1",
        "// B 0 0 0 0\n// A 1 2 1 0",
        "// one 1 0 1 0 -\n// more[2] 1 0 3 1 -",
        "dcl_interface_dynamicindexed fp0[3][1] = {ft0, ft1}",
    ];
    assert_lists(&listing(&pixel_shader(CLASSES, "a = each[n].f()"), "ps_5_0"), &lines);
}

#[test]
fn a_call_needs_no_table_where_only_one_class_fits() {
    let listing = listing(&pixel_shader(CLASSES, "a = j.g(each[1])"), "ps_5_0");
    assert_lists(&listing, &["dcl_interface fp0[1][0] = {ft0}", "fcall fp1[1][0]"]);
}

#[test]
fn known_instances_need_no_slots() {
    let classes = "interface I { float f(); }; class A : I { float a; float f() { return a; } }; A one, more[2];";
    let listing =
        listing(&pixel_shader(classes, "I both[2] = { one, more[1] }; a = both[0].f() + both[1].f()"), "ps_4_0");
    assert!(!listing.contains("interface"), "{listing}");
}

#[test]
fn what_cannot_be_linked_is_refused() {
    let cases = [
        ("ps_5_1", "", "a = each[0].f()", "X3544"),
        ("ps_5_0", "interface K { float h(); }; K k;", "a = k.h()", "X3545"),
        ("ps_5_0", "", "a = each[i.x].f()", "X4603"),
        ("ps_5_0", "I many[254];", "a = many[0].f()", "E7032"),
        ("ps_5_0", "class C : I { float4 f() { return 1; } };", "", "X3108"),
        ("ps_5_0", "struct S { I field; };", "", "X3110"),
    ];
    for (profile, globals, body, code) in cases {
        let source = pixel_shader(&[CLASSES, globals].concat(), body);
        assert_eq!(dxshade::compile(source.as_bytes(), &options(profile)).unwrap_err().code().to_string(), code);
    }
}
