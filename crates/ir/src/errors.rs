//! The errors of the IR, its passes and the options that they take.

use std::fmt::Display;

dxshade_base::errors! {
    Limit 4001 too_many(what: &str, limit: usize) "the shader has more than {limit} {what}";
    Internal 4002 broken_invariant(step: &str, instruction: &str, rule: &str)
        "after {step}, `{instruction}` breaks a rule of the intermediate code: {rule}";

    Invalid 4100 no_binding(resource: &dyn Display) "no binding is given for {resource}";
    Invalid 4102 bad_option(entry: &dyn Display, why: &str) "`{entry}` {why}";
    Invalid 4104 no_such_output(position: usize, semantic: &str, index: u32, stream: u32)
        "`linking.stream_output.entries[{position}]` names `{semantic}{index}`, which is no output of stream {stream}";
    Invalid 4103 misplaced_parameter(offset: u32)
        "a parameter has the offset {offset}, but must be at a multiple of 4 within the first 65536 bytes";
    Unsupported 4101 combined_sampler_array(sampler: &dyn Display)
        "{sampler} is an array with a computed index, and so cannot be combined with a texture";
}
