//! Pipeline state that changes what a pixel shader takes and gives.

use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_base::{Mask, Result};

use super::{Pipeline, before_outputs, change_outputs};
use crate::options::{Comparison, Parameter};
use crate::{Builder, Element, ElementId, Io, Op, Scalar, Value, errors};

fn is_colour(element: &Element) -> bool {
    element.io == Io::Output && element.register != Element::NO_REGISTER
}

pub(super) fn clamp_depth(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    if pipeline.device.clamp_depth {
        let depths = [SystemValue::Depth, SystemValue::DepthGreaterEqual, SystemValue::DepthLessEqual];
        let is_depth = |_, element: &Element| depths.contains(&element.system_value);
        change_outputs(b, is_depth, |b, _, depth| b.op(Op::Saturate, [depth]));
    }
    Ok(())
}

pub(super) fn force_sample_rate(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let interface = b.interface_mut();
    if pipeline.device.sample_rate_shading && interface.stage == Stage::Pixel {
        interface.state.per_sample = true;
        for input in interface.elements.iter_mut().filter(|element| element.io == Io::Input) {
            input.interpolation = match input.interpolation {
                Interpolation::Undefined | Interpolation::Linear | Interpolation::LinearCentroid => {
                    Interpolation::LinearSample
                }
                Interpolation::NoPerspective | Interpolation::NoPerspectiveCentroid => {
                    Interpolation::NoPerspectiveSample
                }
                other => other,
            };
        }
    }
    Ok(())
}

pub(super) fn test_alpha(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(test) = pipeline.parameters.alpha_test.as_ref().filter(|_| b.interface.stage == Stage::Pixel) else {
        return Ok(());
    };
    let is_first_target =
        |_, element: &Element| is_colour(element) && element.register == 0 && element.ty().scalar.is_float();
    before_outputs(b, is_first_target, |b, _, colour| {
        let alpha = if b.ty(colour).lanes == 4 { b.extract(colour, 3) } else { b.f32(1.0) };
        let alpha = b.convert(Op::FResize, alpha, Scalar::F32);
        let comparison = b.parameter(&test.comparison);
        let reference = b.parameter(&test.reference);
        let [alpha, reference] = [alpha, reference].map(|value| round_to_bits(b, value, &test.precision));
        let passes = compare(b, comparison, alpha, reference);
        let fails = b.op(Op::Not, [passes]);
        b.discard(fails);
    });
    Ok(())
}

/// A fraction as the nearest of the whole numbers that so many bits hold; unchanged for no bits.
fn round_to_bits(b: &mut Builder, fraction: Value, bits: &Parameter<u32>) -> Value {
    let (bits, one) = (b.parameter(bits), b.u32(1));
    let bits = b.op_int(Op::UMin, bits, 16);
    let steps = b.op(Op::Shl, [one, bits]);
    let largest = b.op_int(Op::ISub, steps, 1);
    let factors = [b.op(Op::Saturate, [fraction]), b.convert(Op::UToF, largest, Scalar::F32)];
    let scaled = b.op(Op::FMul, factors);
    let is_exact = b.op_int(Op::IEq, bits, 0);
    let rounded = b.op(Op::RoundEven, [scaled]);
    b.select(is_exact, fraction, rounded)
}

/// Folds to the one comparison, if that is known.
fn compare(b: &mut Builder, comparison: Value, left: Value, right: Value) -> Value {
    let tests = [
        (Comparison::Less, Op::FLt, [left, right]),
        (Comparison::Equal, Op::FEq, [left, right]),
        (Comparison::LessEqual, Op::FGe, [right, left]),
        (Comparison::Greater, Op::FLt, [right, left]),
        (Comparison::NotEqual, Op::FNe, [left, right]),
        (Comparison::GreaterEqual, Op::FGe, [left, right]),
    ];
    let otherwise = b.op_int(Op::INe, comparison, Comparison::Never as u64);
    tests.into_iter().fold(otherwise, |others, (which, op, operands)| {
        let is_this = b.op_int(Op::IEq, comparison, which as u64);
        let holds = b.op(op, operands);
        b.select(is_this, holds, others)
    })
}

pub(super) fn fit_render_targets(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    if b.interface.stage != Stage::Pixel {
        return Ok(());
    }
    let linking = pipeline.linking;
    if linking.dual_source_blending {
        for colour in b.interface_mut().elements.iter_mut().filter(|element| is_colour(element)) {
            colour.second_source = colour.register == 1;
            colour.dropped = colour.dropped || colour.register > 1;
            colour.register -= u32::from(colour.second_source);
        }
    }
    for (register, target) in (0..).zip(&linking.render_targets) {
        if target.component > Some(ComponentType::Float) {
            return Err(errors::bad_option(
                &format_args!("linking.render_targets[{register}].component"),
                "is not a type of 32 bits",
            ));
        }
        let is_this =
            |element: &Element| is_colour(element) && element.register == register && element.ty().scalar.bits() == 32;
        for colour in b.interface_mut().elements.iter_mut().filter(|element| is_this(element)) {
            colour.mask = Mask::ALL;
            colour.component = target.component.unwrap_or(colour.component);
        }
        let swizzle = |b: &mut Builder, id: ElementId, colour| {
            let lanes = b.padded_lanes(colour);
            b.gather(&target.swizzle.map(|channel| lanes[channel as usize]), b.interface.elements[id].ty().scalar)
        };
        change_outputs(b, |_, element| is_this(element), swizzle);
    }
    Ok(())
}
