//! What is wrong with an effect. FXC gives these faults no numbers.

use dxshade_effect::model::Version;

use crate::types::Type;

crate::diagnostics::messages! {
    Invalid X 3003 redefined(name: &str) "`{name}` is already defined";
    Unsupported X 3539 obsolete_profile(name: &str) "{name} is no longer compiled to; compatibility mode (/Gec) compiles for ps_2_0 instead";
    Invalid E 9100 no_technique() "an fx_2_0 effect needs a `technique`";
    Invalid E 9101 later_syntax(word: &str, version: Version) "`{word}` is not part of {version}";
    Invalid E 9102 empty_group() "an `fxgroup` needs a name and a technique";
    Invalid E 9103 parameter_type(name: &str, ty: Type, version: Version) "`{name}` cannot be part of an {version} effect, which has no `{ty}`";
    Invalid E 9104 object_in_buffer(name: &str) "`{name}` is an object, and a buffer of an effect holds only numbers";
    Invalid E 9105 shared_number(name: &str) "`{name}` cannot be shared by itself: put it in a `shared cbuffer`";
    Invalid E 9106 not_constant(name: &str) "the value of `{name}` must be constant";
    Invalid E 9107 wrong_initializer(name: &str, what: &str) "each element of `{name}` needs {what}";
    Invalid E 9108 string_encoding(name: &str) "`{name}` has bytes that are not UTF-8, which are stored as U+FFFD: convert the source";
    Invalid E 9110 unknown_state(name: &str, place: &str) "there is no state `{name}` in {place}";
    Invalid E 9111 legacy_state(name: &str) "`{name}` is a state of Direct3D 9, which only compatibility mode (/Gec) ignores";
    Invalid E 9112 not_indexed(name: &str) "state `{name}` takes no index";
    Invalid E 9113 index_needed(name: &str) "state `{name}` needs an index";
    Invalid E 9114 index_range(name: &str, count: u32) "the index of `{name}` must be below {count}";
    Invalid E 9115 wrong_value(name: &str, wanted: &str, given: Type) "state `{name}` takes {wanted}, not `{given}`";
    Invalid E 9116 unknown_enumerant(word: &str, name: &str, known: &str) "`{word}` is no variable, and no value of state `{name}`{known}";
    Invalid E 9117 slow_state(name: &str) "state `{name}` of a state block must be constant, unless slow operations are allowed (/Gdp)";
    Invalid E 9118 not_a_parameter(name: &str) "state `{name}` needs a parameter, or an element of one";
    Invalid E 9120 wrong_profile(profile: &str, version: Version) "an {version} effect cannot use a {profile} shader";
    Invalid E 9121 wrong_stage(wanted: &str) "this is no {wanted}";
    Invalid E 9122 not_a_shader() "a shader is needed here: `compile`, `CompileShader`, `asm`, or a variable that is no array";
    Invalid E 9123 stream_output() "`ConstructGSWithSO` takes a shader and a string, or in fx_5_0 four strings and a stream's number";
    Invalid E 9124 not_an_instance() "a class instance or interface is needed here, or a constant element of an array of them";
}
