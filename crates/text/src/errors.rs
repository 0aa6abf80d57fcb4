//! What GLSL or Metal cannot express.

dxshade_base::errors! {
    Internal 5501 not_spelled_out(name: &str) "`{name}` reached the writer of text";
    Internal 5502 no_descriptor() "a resource that is used reached the writer of text without a descriptor";
    Limit 5503 too_long(limit: usize) "the text would take more than {limit} bytes to write";
    Unsupported 5504 lacks(language: &str, feature: &str) "{language} has no {feature}";
    Unsupported 5505 too_early(target: &str, feature: &str, lowest: &str)
        "{target} has no {feature}; the lowest version that has is {lowest}";
    Unsupported 5506 system_value(language: &str, name: &str) "{language} has no `{name}` of this type in this stage";
    Unsupported 5507 unbounded()
        "GLSL has no arrays of descriptors without a size; an entry of `bindings.map` can give the range one";
    Invalid 5508 no_such_glsl(version: u32)
        "`glsl.version` is {version}, but must be 330, 400, 410 and so on to 460, or for OpenGL ES 300, 310 or 320";
    Invalid 5509 no_such_msl(version: u32) "`msl.version` is {version}, but must be 210, for Metal 2.1, or more";
    Invalid 5510 bad_entry_point() "`msl.entry_point` must be a letter and then letters, digits or `_`, and not `main`";
    Unsupported 5511 too_many_slots(kind: &str, index: u32, limit: u32)
        "Metal has no {kind} index {index}, only {limit} of them; `msl.argument_buffers` has room for more";
    Unsupported 5512 beyond_us(language: &str, feature: &str) "dxshade cannot write {feature} in {language}";
}
