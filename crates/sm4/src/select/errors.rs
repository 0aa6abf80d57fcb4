//! Why intermediate code cannot become Shader Model 4 or 5 bytecode. The validator names the limits of each profile.

use dxshade_base::d3d::Model;

dxshade_base::errors! {
    Unsupported 2800 no_instruction(operation: &str, ty: &dyn std::fmt::Display)
        "Shader Model 4 and 5 have no `{operation}` of {ty}";
    Unsupported 2801 unknown_model(model: Model) "Shader Model {model} has no bytecode of this kind: it is for 4.0 to 5.1";
    Unsupported 2802 dynamic_resource_index(name: &str)
        "the resource array `{name}` is indexed at run time, which needs Shader Model 5.1";
    Unsupported 2803 dynamic_offset() "texel offsets must be constants from -8 to 7";
    Unsupported 2804 too_many_varyings(register: u32) "an input or output needs register {register}, and there are 32";
    Unsupported 2805 too_many_table_rows(limit: usize)
        "the constant tables need more than the {limit} rows of the immediate constant buffer";
}
