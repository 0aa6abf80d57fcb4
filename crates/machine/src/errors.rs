//! Why code does not fit a register machine.

dxshade_base::errors! {
    Unsupported 8001 too_many_registers(limit: u32)
        "the shader needs more than the {limit} temporary registers that its profile has";
    Limit 8002 too_long(limit: usize) "the bytecode would have more than {limit} instructions";
}
