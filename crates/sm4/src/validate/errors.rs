//! Why Direct3D would refuse a shader that decodes.

use dxshade_base::Mask;
use dxshade_base::d3d::{Dimension, Model, Stage};

use super::registers::Register;
use crate::{Opcode, SystemName};

dxshade_base::errors! {
    // The program as a whole.
    Invalid 2200 needs_model(what: &str, model: Model) "{what} needs Shader Model {model}";
    Invalid 2201 wrong_stage(what: &str, stage: Stage) "{what} is not for the stage {stage}";
    Invalid 2202 late_declaration() "a declaration follows an instruction";
    Invalid 2203 repeated(what: &dyn std::fmt::Display) "{what} is there twice";
    Invalid 2204 missing(opcode: Opcode) "the shader lacks {opcode}";
    Invalid 2205 misplaced(rule: &str) "it is out of place: {rule}";
    Invalid 2206 out_of_range(what: &str, value: u64, low: u32, high: u32) "{what} is {value}, not from {low} to {high}";
    Invalid 2207 extra_words(count: usize) "it has {count} words more than its operands take";
    Invalid 2208 needs_flag(what: &str, flag: &str) "{what} needs dcl_globalFlags {flag}";
    Invalid 2209 unaligned(what: &str, bytes: u32) "{what} is {bytes} bytes, which is no multiple of 4";
    Invalid 2210 broken_rule(rule: &str) "{rule}";

    // Operands.
    Invalid 2220 wrong_kind(register: Register, role: &str) "{register} cannot be {role}";
    Invalid 2221 index_count(register: Register, wanted: usize) "the number of indices of {register} must be {wanted} here";
    Invalid 2222 undeclared(register: Register) "{register} is not declared";
    Invalid 2223 undeclared_lanes(register: Register, lanes: Mask) "{register}.{lanes} is not declared";
    Invalid 2224 past_the_end(register: Register, index: u32) "the index {index} is outside {register}";
    Invalid 2225 not_indexable(register: Register) "{register} is not declared so that it may be indexed at run time";
    Invalid 2226 wrong_lanes(register: Register, wanted: &str) "{register} needs {wanted}";
    Invalid 2227 wrong_modifier(register: Register, modifier: &str) "{register} cannot have {modifier} here";
    Invalid 2228 overlap(register: Register) "{register} overlaps an earlier declaration";
    Invalid 2229 wrong_dimension(register: Register, dimension: Dimension) "it cannot use {register}, a {dimension}";
    Invalid 2230 wrong_control(control: &str) "it cannot have {control}";
    Invalid 2231 wrong_system_value(name: SystemName) "the system value {name} cannot be declared in this way here";
    Invalid 2232 never_written(register: u32, lane: Mask) "r{register}.{lane} is read, but nothing writes it";

    // Control flow.
    Invalid 2240 outside(wanted: &str) "it is not inside {wanted}";
    Invalid 2241 unclosed(opcode: Opcode) "this {opcode} is never closed";
    Invalid 2242 falls_through() "the case before it has instructions, and does not end in break, continue or ret";
    Invalid 2243 undefined_label(register: Register) "{register} is used, but no label defines it";
    Invalid 2244 recursion(register: Register) "{register} is part of a cycle of calls, or is called from one";
    Invalid 2245 unmatched(opcode: Opcode) "the innermost open region is no {opcode} that it could belong to";

    // Signatures.
    Invalid 2250 not_in_signature(register: Register, lanes: Mask, signature: &str)
        "{register}.{lanes} is not in the {signature} signature";
    Invalid 2251 other_system_value(register: Register, semantic: &str)
        "the signature has {semantic} in {register}, which is another system value";
    Invalid 2252 elements_overlap(semantic: &str, index: u32) "{semantic}{index} shares lanes with another element";
}
