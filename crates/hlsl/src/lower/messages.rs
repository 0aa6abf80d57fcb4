//! The messages of lowering: faults that show only in what an entry point reaches, or only for its profile.

use dxshade_base::d3d::RegisterClass;

pub(super) use crate::check::messages::{object_in_structure, two_registers};
use crate::diagnostics::Fault;
use crate::limits::{INLINED_NESTING, WORK};
use crate::profile::Profile;
use crate::types::Type;

crate::diagnostics::messages! {
    Limit E 7030 too_much_work() "inlining, unrolling and working out constants take more than {WORK} steps";
    Limit E 7031 too_deep() "expressions, statements and calls nest more than {INLINED_NESTING} deep";
    Limit E 7032 too_many_slots(most: u32) "a shader has at most {most} interface slots";
    Invalid E 7033 object_as_output(name: &str) "`{name}` is an object, and cannot be a shader's output";

    Invalid E 7034 truncation_to_column(from: Type, to: Type) "`{from}` cannot be cut down to the column `{to}`: convert it to a vector first";
    Invalid E 7035 uniform_of_patch(name: &str) "`{name}` cannot be `uniform`: make it a global";
    Invalid E 7091 debug_call_dropped() "`printf`, `errorf` and `abort` are left out of the code";
    Invalid X 3084 attribute_missing(entry: &str, form: &str) "`{entry}` needs the attribute [{form}]";
    Invalid X 3084 attribute_argument(name: &str) "`{name}` cannot take these arguments";
    Invalid X 3084 unroll_count() "`unroll` takes a constant whole number that is not negative";
    Unsupported X 3500 recursion(name: &str) "`{name}` calls itself, which no shader can";
    Invalid X 3500 not_addressable() "this cannot be written through an index that is not known at compile time";
    Invalid X 3500 output_parameter(name: &str, profile: Profile) "`{name}` cannot be an output of this {profile} function";
    Invalid X 3501 no_entry_point(name: &str) "there is no function `{name}` to be the entry point";
    Invalid X 3501 no_patch_function(name: &str) "there is no function `{name}` to make the patch constants";
    Invalid X 3502 input_without_semantic(name: &str) "input `{name}` needs a semantic";
    Invalid X 3502 tess_factors(edges: u32, inside: u32) "this domain needs {edges} `SV_TessFactor` and {inside} `SV_InsideTessFactor`";
    Invalid X 3503 output_without_semantic(name: &str) "output `{name}` needs a semantic";
    Invalid X 3503 result_without_semantic(name: &str) "the result `{name}` needs a semantic";
    Invalid X 3503 planes_without_position() "`clipplanes` needs an `SV_Position` output";
    Invalid X 3504 out_of_bounds(index: i32, length: u32) "index {index} is outside the {length} element(s)";
    Invalid X 3504 never_in_bounds(length: u32) "this index is always outside the {length} element(s)";
    Invalid X 3507 missing_return(name: &str) "`{name}` can end without returning a value";
    Invalid X 3507 stage_returns_nothing(profile: Profile) "a {profile} entry point cannot return a value";
    Invalid X 3508 output_not_written(function: &str, name: &str) "`{function}` does not write all of its output `{name}`";
    Invalid X 3510 no_body(name: &str) "`{name}` is declared, but has no body";
    Invalid X 3511 endless_unrolling(most: u32) "this loop is not known to end within {most} iterations; [unroll(N)] sets a bound";
    Invalid X 3512 object_index() "an array of objects needs an index that is known at compile time";
    Invalid X 3512 double_index() "a vector or matrix of doubles needs an index that is known at compile time";
    Invalid X 3513 primitive_size(name: &str, vertices: u32) "`{name}` must be an array of {vertices} for its primitive";
    Invalid X 3514 misplaced_primitive(name: &str) "`{name}` cannot have a primitive type here";
    Invalid X 3514 no_primitive(name: &str) "`{name}` needs a primitive type, such as `triangle`";
    Invalid X 3514 two_primitives(name: &str) "`{name}` has another primitive type than the parameters before it";
    Invalid X 3514 no_input_primitive(entry: &str) "`{entry}` needs a parameter with a primitive type";
    Invalid X 3514 no_vertex_count(entry: &str) "`{entry}` needs [maxvertexcount(N)], with N from 1 to 1024";
    Invalid X 3514 misplaced_stream(name: &str) "`{name}` is a stream, which only a geometry shader has";
    Invalid X 3523 legacy_intrinsic() "Direct3D 9's texture functions need compatibility mode (/Gec)";
    Invalid X 3530 wrong_register(name: &str, letter: char) "`{name}` needs a `{letter}` register";
    Invalid X 3533 case_falls_through() "a case that has statements must end in `break` or `return`";
    Invalid X 3535 odd_words() "`AddUint64` takes `uint2` or `uint4`";
    Invalid X 3535 only_in_hull() "only a hull shader can process tessellation factors";
    Invalid E 7090 write_ignored(profile: Profile) "{profile} has no views to write, so this does nothing";
    Invalid X 3536 conflicting_inputs(name: &str, index: u32) "two inputs of different types have the semantic {name}{index}";
    Invalid X 3538 sampler_not_known() "this sampler is not known at compile time";
    Invalid X 3544 no_class_linkage(name: &str, profile: Profile) "`{name}` is bound at run time, which needs Shader Model 5.0, not {profile}";
    Invalid X 3545 not_implemented(method: &str) "no class implements `{method}`";
    Invalid X 3547 read_only() "a uniform or an input cannot be changed";
    Invalid X 3549 atomic_target() "only groupshared memory and UAVs can be changed atomically";
    Invalid X 3554 unknown_attribute(name: &str) "attribute `{name}` means nothing here";
    Invalid X 3578 incomplete_output(name: &str) "not all of output `{name}` is written";
    Invalid X 3596 unbounded_table(name: &str) "`{name}` has no bound, which needs unbounded descriptor tables to be enabled";
    Invalid X 3655 thread_group_size(most: u32, deepest: u32) "a group has 1 to {most} threads, and at most {deepest} in z";
    Invalid X 3657 topology_for_other_domain() "lines go with the isoline domain, and triangles with the others";
    Invalid X 3658 misplaced_patch(ty: Type) "this function cannot take `{ty}`";
    Invalid X 3658 second_patch(ty: Type) "`{ty}` is the second patch of its kind";
    Invalid X 3659 other_control_points(ty: Type) "this patch must match that of the control point function, `{ty}`";
    Invalid X 3660 no_atomics(profile: Profile) "{profile} has no atomic operations";
    Invalid X 3664 no_barriers(profile: Profile) "{profile} has no such barrier";
    Invalid X 3669 object_not_known() "which resource this is must be known at compile time";
    Invalid X 3673 evaluated_position() "the position cannot be evaluated elsewhere";
    Invalid X 3674 evaluated_non_input() "only an input itself can be evaluated";
    Invalid X 3680 nothing_to_pass(count: u32) "a hull shader that returns nothing needs an `InputPatch` of {count} to pass on";
    Invalid X 3681 atomic_type() "atomic operations work on one `int` or `uint`";
    Invalid X 3682 attribute_side_effects() "an attribute's arguments cannot have side effects";
    Invalid X 3684 double_remainder() "`%` does not work on doubles";
    Invalid X 3687 double_in_signature(name: &str) "`{name}` is a double, and cannot be a shader's input or output";
    Invalid X 3692 no_aborts(profile: Profile) "{profile} has no `abort`";
    Invalid X 3693 no_messages(profile: Profile) "{profile} has no `printf` or `errorf`";
    Invalid X 3694 resource_race() "all threads of the group write this address at once; let only one do it";
    Invalid X 3695 groupshared_race() "all threads of the group write this groupshared address at once; let only one do it";
    Invalid X 3706 minimum_precision_division() "signed minimum-precision integers cannot be divided: cast to `int`";
    Invalid X 3720 both_coverages() "`SV_Coverage` and `SV_InnerCoverage` exclude each other";
    Invalid X 4000 never_written(name: &str) "`{name}` is used before it is written";
    Invalid X 4010 division_by_zero() "this divides an integer by zero";
    Invalid X 4019 variables_overlap(first: &str, second: &str) "`{first}` and `{second}` are placed on top of each other";
    Invalid X 4028 precise_minimum_precision(name: &str) "`{name}` has minimum precision, and cannot be `precise`";
    Invalid X 4500 registers_overlap(name: &str) "the register of `{name}` is taken by another resource in use";
    Invalid X 4502 misplaced_semantic(name: &str, profile: Profile) "{profile} cannot have the semantic `{name}` here";
    Invalid X 4502 target_index(index: u32) "there is no render target {index}";
    Invalid X 4503 repeated_output(name: &str, index: u32) "two outputs have the semantic {name}{index}";
    Invalid X 4506 signature_too_large() "the inputs or outputs need more registers than the stage has";
    Invalid X 4509 uav_among_targets(name: &str, lowest: u64) "UAVs follow the render targets, so `{name}` needs u{lowest} or later";
    Invalid X 4509 packed_sampler(name: &str) "`{name}` is a sampler, so it needs a `register` beside its `packoffset`";
    Invalid X 4510 too_many_samplers() "the shader reads through more samplers than Direct3D 9 has";
    Unsupported X 4532 no_instruction(what: &str, profile: Profile) "{profile} has no instruction for {what}";
    Invalid X 4532 not_in_profile(what: &str, profile: Profile) "{profile} does not allow {what}";
    Invalid X 4539 sampler_dimensions(name: &str) "`{name}` is used for textures of different dimensions";
    Invalid X 4555 cast_as_target() "a cast that changes its components cannot be written";
    Invalid X 4566 offset_not_immediate() "a texel offset must be a constant from -8 to 7";
    Invalid X 4567 out_of_registers(name: &str, class: RegisterClass, profile: Profile, count: u64) "`{name}` does not fit the {count} `{class}` registers of {profile}";
    Invalid X 4568 buffer_too_large(name: &str, rows: u32) "`{name}` has {rows} rows, but a constant buffer holds 4096";
    Invalid X 4570 too_many_streams(most: u8) "this profile has {most} stream(s)";
    Invalid X 4574 repeated_system_value(name: &str, index: u32) "two outputs have the system value {name}{index}";
    Invalid X 4575 groupshared_never_written(name: &str) "`{name}` is read, but nothing writes it";
    Invalid X 4576 system_value_type(name: &str) "`{name}` cannot have this type";
    Invalid X 4576 interpolated_integer(name: &str) "`{name}` is an integer, and cannot be interpolated";
    Invalid X 4576 input_after_generated(name: &str) "`{name}` must come before the inputs that the pipeline generates";
    Invalid X 4580 system_value_unset(name: &str, semantic: &str) "`{name}` must write `{semantic}`";
    Invalid X 4582 sampled_integers() "only textures of floats can be sampled";
    Invalid X 4586 too_much_groupshared(bytes: u32) "{bytes} bytes of groupshared memory are declared, but a group has 32768";
    Unsupported X 4584 groupshared_of_others() "before cs_5_0, a thread may write only its own element of groupshared memory";
    Invalid X 4587 second_groupshared(name: &str) "before cs_5_0 there is one groupshared variable, and `{name}` is a second";
    Invalid X 4588 groupshared_not_per_thread(name: &str, threads: u32) "before cs_5_0, `{name}` must be an array of {threads}, one for each thread";
    Invalid X 4589 too_many_control_points(count: u32) "a patch has at most 32 control points, not {count}";
    Invalid X 4592 streams_need_points() "with several streams, all must be of points";
    Invalid X 4595 counter_both_ways() "a shader may increment or decrement a counter, but not both";
    Invalid X 4596 partial_texel() "a store to a typed UAV must write all its components";
    Invalid X 4603 varying_slot() "all threads must call through the same element of an array of interfaces";
    Invalid X 4610 ranges_overlap(name: &str) "the registers of `{name}` overlap those of another resource in use";
    Invalid X 8000 too_much_output() "`maxvertexcount` times the components of a vertex is more than 1024";
}

/// The faults after which lowering may try another way.
impl Fault {
    pub(super) fn is_out_of_bounds(&self) -> bool {
        self.error.code().number() == 3504
    }

    pub(super) fn is_endless_unrolling(&self) -> bool {
        self.error.code().number() == 3511
    }

    pub(super) fn is_misplaced_semantic(&self) -> bool {
        self.error.code().number() == 4502
    }

    /// Whether it says that a count, an index, an offset or a resource is not known at compile time.
    pub(super) fn needs_constant(&self) -> bool {
        matches!(self.error.code().number(), 3084 | 3500 | 3512 | 3669 | 4566)
    }
}
