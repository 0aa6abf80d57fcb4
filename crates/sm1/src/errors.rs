//! The messages of this crate.

use std::fmt::Display;

use crate::instruction::Index;
use crate::register::Register;
use crate::version::Version;

dxshade_base::errors! {
    Invalid 3001 no_end() "the shader is cut short: it has no end token";
    Invalid 3002 unknown_version(token: u32) "the version token {token:#010x} names no profile of Shader Model 1 to 3";
    Invalid 3003 long_comment(stated: usize, left: usize) "the shader is cut short: a comment states {stated} tokens, but {left} are left";
    Invalid 3004 unknown_opcode(number: u16) "there is no opcode {number}";
    Invalid 3005 wrong_length(name: &str, stated: usize, found: usize) "{name} states {stated} operand tokens, but has {found}";
    Invalid 3006 bad_comparison(number: u32) "there is no comparison {number}";
    Invalid 3007 bad_modifier(number: u32) "there is no source modifier {number}";
    Invalid 3008 unknown_file(token: u32) "the operand {token:#010x} names no kind of register";
    Invalid 3009 missing_block(what: &str) "the preshader lacks {what}";
    Invalid 3010 bad_preshader(what: &str, number: u32) "{number:#x} is no {what} of a preshader";
    Limit 3011 oversized_comment(size: usize, limit: usize) "a comment block of {size} bytes is past the limit of {limit}";
    Internal 3012 formatting() "a listing could not be formatted";

    Invalid 3100 no_such_instruction(version: Version, name: &str) "{version} has no instruction `{name:.40}`";
    Invalid 3101 no_such_register(version: Version, name: &dyn Display) "{version} has no register `{name:.40}`";
    Invalid 3102 no_such_modifier(version: Version, prefix: &str, register: Register, suffix: &str) "{version} has no source of the form `{prefix}{register}{suffix:.40}`";
    Invalid 3103 not_in_profile(version: Version, what: &str) "{version} has no {what}";
    Invalid 3104 not_indexable(version: Version, name: &dyn Display) "{version} cannot index `{name}`";
    Invalid 3105 bad_index(version: Version, index: Index) "{version} cannot use `{index}` as an index here";
    Invalid 3106 wrong_register(register: Register, role: &str) "`{register}` cannot {role}";
    Invalid 3107 bad_usage(register: Register) "`{register}` cannot have that usage";
    Invalid 3108 declared_twice(what: &dyn Display) "`{what}` is declared twice";
    Invalid 3109 no_such_label(label: Register) "no subroutine has the label `{label}`";
    Invalid 3110 recursion(label: Register) "the call is recursive: `{label}` is already running";
    Invalid 3111 nothing_to_close() "it matches nothing that is open";
    Invalid 3112 never_closed() "it is not closed before its subroutine or the shader ends";
    Invalid 3113 outside_loop(what: &str) "{what} is outside any loop";
    Invalid 3114 missing_rows(stage: Register) "too few rows of the matrix come before `{stage}`";
    Limit 3115 too_many(what: &str, limit: usize) "the shader has more than {limit} {what}";
    Invalid 3116 bad_constant_count(count: u32, limit: u32) "direct3d9.float_constants is {count}, and must be from 1 to {limit}";

    Invalid 3200 expected(wanted: &str, found: &str) "expected {wanted}, found {found}";
    Invalid 3201 bad_lanes(letters: &str, what: &str) "`{letters:.40}` is no {what}";
    Invalid 3202 scalar_register(register: Register, what: &str) "`{register}` has one value, and takes no {what}";
    Invalid 3203 modified_destination(suffix: &str) "a destination takes no modifier `{suffix:.40}`";
}
