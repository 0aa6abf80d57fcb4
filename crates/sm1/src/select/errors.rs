//! Why a shader does not fit a profile of Direct3D 9.

use std::fmt::Display;

dxshade_base::errors! {
    Unsupported 3300 unknown_profile(name: &str) "there is no profile `{name}` of Shader Model 1 to 3";
    Unsupported 3301 lacks(profile: &str, what: &dyn Display) "{profile} has no {what}";
    Unsupported 3302 past_limit(profile: &str, what: &str, needed: u32, limit: u32) "the shader needs {needed} {what}, and {profile} has {limit}";
    Unsupported 3303 bad_semantic(profile: &str, side: &str, name: &str, index: u32) "{profile} has no {side} with the semantic {name}{index}";
    Unsupported 3304 wrong_lanes(name: &str, lanes: &str) "the output {name} must have {lanes}";
    Unsupported 3305 missing_output(profile: &str, name: &str) "a shader for {profile} must write {name}";
    Unsupported 3306 store_in_loop() "an array that is indexed at run time cannot be written in a loop that is not unrolled";
    Unsupported 3307 gradient_in_flow() "a derivative, or a texture read that needs one, cannot be inside a branch or a loop that only some pixels run";
    Unsupported 3308 long_loop(most: u32) "a loop that is not unrolled can run at most {most} times";
    Unsupported 3309 no_instruction(profile: &str, what: &str) "{profile} has no {what}";
}
