//! What SPIR-V cannot express.

dxshade_base::errors! {
    Internal 5001 not_spelled_out(name: &str) "`{name}` reached the SPIR-V writer";
    Internal 5002 no_descriptor() "a resource that is used reached the SPIR-V writer without a descriptor";
    Limit 5003 too_large(what: &str) "the shader has more {what} than SPIR-V allows";
    Unsupported 5004 patch_in_geometry_shader(points: u32)
        "a geometry shader takes patches of {points} control points, but Vulkan has no primitive of that size";
    Unsupported 5005 system_value(name: &str) "Vulkan has no `{name}` of this type in this stage";
    Invalid 5006 lower_left_in_vulkan() "`spirv.lower_left_origin` needs the OpenGL environment";
    Invalid 5007 bad_entry_point() "`spirv.entry_point` must have 1 to 1024 bytes, and no NUL";
    Unsupported 5020 waves_too_early() "wave operations need Vulkan 1.1 or later";
    Unsupported 5008 unbounded_in_opengl() "OpenGL has no arrays of descriptors without a size";
}
