//! Programs that decode, but have no meaning.

use crate::Kind;

dxshade_base::errors! {
    Invalid 2501 wrong_stage(stage: &str) "it cannot be used in a `{stage}` program";
    Invalid 2502 undeclared(kind: Kind, number: u32) "`{kind}{number}` is not declared";
    Invalid 2503 wrong_operand(kind: Kind, purpose: &str) "an operand of kind `{kind}` cannot be {purpose} here";
    Invalid 2504 late_declaration() "a declaration follows the first instruction";
    Invalid 2505 out_of_range(what: &str, found: u32, least: u32, most: u32) "{what} is {found}, but must be from {least} to {most}";
    Invalid 2506 declared_twice(kind: Kind, number: u32) "`{kind}{number}` is declared twice";
    Invalid 2507 overlapping_elements(semantic: &str, register: u32)
        "the signature element `{semantic}` overlaps another in register {register}";
    Invalid 2508 missing_declaration(name: &str) "the program has no `{name}`";
    Invalid 2509 wrong_view(found: &dyn std::fmt::Display) "it cannot be used on a view that is a {found}";
    Invalid 2510 bad_mask(mask: dxshade_base::Mask) "it cannot write the lanes `{mask}`";
    Invalid 2511 bad_stride(stride: u32) "a structure of {stride} bytes is not a whole number of words";
    Unsupported 2513 element_type(semantic: &str, found: &str)
        "the signature element `{semantic}` has the type `{found}`, which only DXIL can have";

    Invalid 2520 outside(what: &str) "it stands outside any {what}";
    Invalid 2521 unclosed(name: &str) "the code ends inside an open `{name}`";
    Invalid 2522 expected_case() "a `switch` must begin with `case` or `default`";
    Invalid 2523 repeated_case(label: i32) "the switch has `case {label}` twice";
    Invalid 2524 repeated_default() "the switch has `default` twice";
    Invalid 2525 calls_too_deep(limit: usize) "calls are recursive, or nested more than {limit} deep";
    Invalid 2526 misplaced_phase() "the phases of a hull shader run in the order control point, fork, join";
    Limit 2527 too_much_inlining(limit: usize) "the shader has more than {limit} instructions after inlining";
}
