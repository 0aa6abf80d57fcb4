//! What the builder and the passes make of small inputs, as text. `UPDATE_EXPECT=1` rewrites what is expected.

use dxshade_base::Mask;
use dxshade_base::d3d::ComponentType::{Float, Uint};
use dxshade_base::d3d::Stage;
use dxshade_ir::binding::Layout;
use dxshade_ir::passes::{Pipeline, prepare, reduce_exits};
use dxshade_ir::{Builder, Carried, Function, Hint, Io, Op, Scalar};
use expect_test::{Expect, expect};

use crate::{begin, element, finish, input, output};

#[track_caller]
fn assert_code(b: &Builder, expected: Expect) {
    let text = b.to_string();
    expected.assert_eq(&text[text.find("\n%").unwrap() + 1..]);
}

#[test]
fn a_mask_that_is_tested_is_its_comparison_again() {
    let mut b = begin(false);
    let number = input(&mut b, Uint, 1);
    let is_small = b.op_int(Op::ULt, number, 4);
    let mask = b.reinterpret(is_small, Scalar::I32);
    let is_clear = b.op_int(Op::IEq, mask, 0);
    b.discard(is_clear);
    finish(&mut b);
    assert_code(
        &b,
        expect![[r#"
        %2: function main
          %3: i32 = input e0
          %4: bool = uge %3, 4
          discard %4
          return
        end
    "#]],
    );
}

#[test]
fn only_exact_identities_are_used() {
    let mut b = begin(false);
    let number = input(&mut b, Uint, 1);
    let float = input(&mut b, Float, 1);
    let steps = [(Op::IAdd, 2), (Op::IMul, 1), (Op::IAdd, 3), (Op::And, !0)];
    let sum = steps.into_iter().fold(number, |value, (op, bits)| b.op_int(op, value, bits));
    // These three are not what they seem for a negative zero or a NaN.
    let plus_zero = b.op_float(Op::FAdd, float, 0.0);
    let times_zero = b.op_float(Op::FMul, float, 0.0);
    let is_less = b.op(Op::FLt, [plus_zero, times_zero]);
    let is_not_less = b.op(Op::Not, [is_less]);
    output(&mut b, sum);
    b.discard(is_not_less);
    finish(&mut b);
    assert_code(
        &b,
        expect![[r#"
        %3: function main
          %4: i32 = input e0
          %5: f32 = input e1
          %6: i32 = iadd %4, 5
          %7: f32 = fadd %5, 0.0
          %8: f32 = fmul %5, 0.0
          %9: bool = flt %7, %8
          %10: bool = not %9
          output e2 %6
          discard %10
          return
        end
    "#]],
    );
}

#[test]
fn compaction_drops_idle_regions_and_phis_that_only_feed_themselves() {
    let mut b = begin(false);
    let (limit, reg) = (input(&mut b, Uint, 1), b.new_registers(1));
    let lanes = [0, 1].map(|lane| Carried { reg, mask: Mask::lane(lane), scalar: Scalar::I32 });
    let each = b.begin_loop(&lanes, Hint::None, 0);
    let [count, unused] = lanes.map(|lane| b.read(reg, lane.mask, Scalar::I32));
    let is_done = b.op(Op::UGe, [count, limit]);
    b.when(is_done, |b| b.break_to(each));
    let is_odd = b.reinterpret(unused, Scalar::Bool);
    let next = b.op_int(Op::IAdd, count, 1);
    b.when(is_odd, |b| b.write(reg, lanes[1].mask, next));
    b.write(reg, Mask::X, next);
    b.end();
    let count = b.read(reg, Mask::X, Scalar::I32);
    output(&mut b, count);
    finish(&mut b);
    assert_code(
        &b,
        expect![[r#"
        %3: function main
          %4: i32 = input e0
          %5: loop (0)
            %6: i32 = phi
            %7: bool = uge %6, %4
            %8: if %7
              break %5 (%6)
            else
              break %8
            end
            %13: i32 = iadd %6, 1
            continue %5 (%13)
          continuing
            %16: i32 = phi
            repeat %5 (%16)
          end
          %19: i32 = phi
          output e1 %19
          return
        end
    "#]],
    );
}

#[test]
fn an_exit_from_two_regions_goes_one_at_a_time() {
    let mut b = begin(true);
    let number = input(&mut b, Uint, 1);
    let outer = b.begin_block();
    b.begin_switch(number, Hint::None);
    b.begin_case(&[7], false);
    b.break_to(outer);
    b.end();
    output(&mut b, number);
    b.end();
    finish(&mut b);
    reduce_exits(&mut b).unwrap();
    assert_code(
        &b,
        expect![[r#"
        %4: function main
          %5: i32 = input e0
          %6: block
            %7: switch %5
            case (7)
              break %7 (3)
            case default
              break %7 (0)
            end
            %13: i32 = phi
            %14: bool = ieq %13, 3
            %15: if %14
              break %6
            else
              break %15
            end
            output e1 %5
            break %6
          end
          return
        end
    "#]],
    );
}

#[test]
fn a_hull_shader_makes_its_point_then_waits_then_makes_the_patch_once() {
    let mut b = begin(true);
    let interface = b.interface_mut();
    interface.stage = Stage::Hull;
    interface.state.output_control_points = 3;
    let [point, patch] = [Io::Output, Io::Patch].map(|io| element(&mut b, io, Float, 1));
    let (one, last) = (b.f32(1.0), b.u32(2));
    b.output(point, one);
    b.end();
    b.begin_function(Function::Patch);
    let of_last = b.input(point, last);
    b.output(patch, of_last);
    b.end();
    let (bindings, linking, parameters, direct3d9, device) = &Default::default();
    let pipeline = Pipeline { bindings, linking, parameters, direct3d9, device, combine_samplers: false, verify: true };
    prepare(&mut b, &mut Layout::default(), &pipeline).unwrap();
    assert_code(
        &b,
        expect![[r#"
        %4: function main
          output e0 1.0
          barrier control_points
          %7: i32 = builtin control_point_id
          %8: bool = ieq %7, 0
          %9: if %8
            %10: f32 = input e0 2
            output e1 %10
            break %9
          else
            break %9
          end
          return
        end
    "#]],
    );
}
