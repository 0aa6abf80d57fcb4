//! What can be wrong with DXIL, from its bits up to its meaning.

use std::fmt::Display;

dxshade_base::errors! {
    Invalid 9500 no_program() "the container has no DXIL chunk";
    Invalid 9501 bad_magic(what: &str) "the {what} does not start with its signature";
    Invalid 9502 cut_short() "the bitcode ends inside a block";
    Invalid 9503 count_too_large(what: &str, count: u64) "{what} is {count}, which is more than the bitcode has room for";
    Invalid 9504 malformed(what: &str) "the bitcode is corrupt: {what}";
    Invalid 9505 undefined(what: &str, number: u64) "the bitcode refers to {what} {number}, which it does not define";
    Invalid 9506 short_record() "a record of the bitcode has too few operands";
    Invalid 9507 unknown_record(what: &str, code: u32) "DXIL has no {what} with the code {code}";
    Limit 9508 too_deep(what: &str, limit: usize) "{what} are nested more than {limit} deep";
    Limit 9509 listing_too_long(limit: usize) "the listing would be longer than {limit} bytes, or a constant contains itself";
    Limit 9510 reflection_too_large(limit: usize) "the types of the buffers spell out to more than {limit} bytes";
    Limit 9511 too_many_numbers(limit: usize) "the records of the bitcode come to more than {limit} numbers";

    Invalid 9530 irreducible(from: u32, to: u32)
        "the control flow is irreducible: block {from} jumps back to block {to}, in a loop that can also be entered elsewhere";

    Invalid 9550 bad_metadata(what: &str) "the metadata does not give {what}";
    Invalid 9551 out_of_range(what: &str, found: u64, least: u64, most: u64) "{what} is {found}, but must be from {least} to {most}";
    Invalid 9552 wrong_operand(wanted: &dyn Display) "an operand is missing, or is not {wanted}";
    Invalid 9553 wrong_result() "its result has the wrong type";
    Invalid 9554 not_dominated() "it uses a value that is not defined on every path to it";
    Invalid 9555 wrong_stage(stage: &str) "it cannot be used in a `{stage}` program";
    Invalid 9556 undeclared(what: &str, number: u32) "{what} {number} is not declared";
    Invalid 9557 wrong_view(found: &dyn Display) "it cannot be used on a resource that is a {found}";
    Invalid 9558 overlapping_elements(semantic: &str, register: u32)
        "the signature element `{semantic}` overlaps another in register {register}";
    Invalid 9559 missing_edge(from: u32) "a phi has no value for block {from}, which branches to it";
    Invalid 9560 repeated_case(label: u64) "the switch has the case {label} twice";
    Invalid 9561 unknown_operation(number: u32) "there is no `dx.op` with the number {number}";
    Invalid 9562 other_pipeline_state(what: &str) "the PSV0 chunk and the code disagree on {what}";

    Unsupported 9600 unsupported(what: &str) "{what} are not supported";
}

/// `found` as a `u32`, if it is in the range.
#[inline]
pub(crate) fn in_range(what: &str, found: impl Into<u64>, least: u32, most: u32) -> dxshade_base::Result<u32> {
    let found = found.into();
    let least = least.into();
    let most = most.into();
    if (least..=most).contains(&found) { Ok(found as u32) } else { Err(out_of_range(what, found, least, most)) }
}
