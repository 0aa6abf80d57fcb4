//! Pipeline state that changes what a pixel shader takes and gives.

use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_base::{Mask, Result};

use super::{Pipeline, before_outputs, change_outputs};
use crate::options::{Comparison, Parameter};
use crate::{Builder, Element, Io, Op, Scalar, Value, errors};

fn is_colour(element: &Element) -> bool {
    element.io == Io::Output && element.register != Element::NO_REGISTER
}

pub(super) fn clamp_depth(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    if pipeline.device.clamp_depth {
        let depths = [SystemValue::Depth, SystemValue::DepthGreaterEqual, SystemValue::DepthLessEqual];
        change_outputs(
            builder,
            |_, element| depths.contains(&element.system_value),
            |builder, _, depth| builder.op(Op::Saturate, [depth]),
        );
    }
    Ok(())
}

pub(super) fn force_sample_rate(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let interface = builder.interface_mut();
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

pub(super) fn test_alpha(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(test) = pipeline.parameters.alpha_test.as_ref().filter(|_| builder.interface.stage == Stage::Pixel) else {
        return Ok(());
    };
    let is_first_target =
        |_, element: &Element| is_colour(element) && element.register == 0 && element.ty().scalar.is_float();
    before_outputs(builder, is_first_target, |builder, _, colour| {
        let alpha = if builder.ty(colour).lanes == 4 { builder.extract(colour, 3) } else { builder.f32(1.0) };
        let alpha = builder.convert(Op::FResize, alpha, Scalar::F32);
        let (comparison, reference) = (builder.parameter(&test.comparison), builder.parameter(&test.reference));
        let [alpha, reference] = [alpha, reference].map(|value| round_to_bits(builder, value, &test.precision));
        let passes = compare(builder, comparison, alpha, reference);
        let fails = builder.op(Op::Not, [passes]);
        builder.discard(fails);
    });
    Ok(())
}

/// A fraction as the nearest of the whole numbers that so many bits hold; unchanged for no bits.
fn round_to_bits(builder: &mut Builder, fraction: Value, bits: &Parameter<u32>) -> Value {
    let (bits, one) = (builder.parameter(bits), builder.u32(1));
    let bits = builder.op_int(Op::UMin, bits, 16);
    let steps = builder.op(Op::Shl, [one, bits]);
    let largest = builder.op_int(Op::ISub, steps, 1);
    let factors = [builder.op(Op::Saturate, [fraction]), builder.convert(Op::UToF, largest, Scalar::F32)];
    let scaled = builder.op(Op::FMul, factors);
    let (is_exact, rounded) = (builder.op_int(Op::IEq, bits, 0), builder.op(Op::RoundEven, [scaled]));
    builder.select(is_exact, fraction, rounded)
}

/// Folds to the one comparison, if that is known.
fn compare(builder: &mut Builder, comparison: Value, a: Value, b: Value) -> Value {
    let tests = [
        (Comparison::Less, Op::FLt, [a, b]),
        (Comparison::Equal, Op::FEq, [a, b]),
        (Comparison::LessEqual, Op::FGe, [b, a]),
        (Comparison::Greater, Op::FLt, [b, a]),
        (Comparison::NotEqual, Op::FNe, [a, b]),
        (Comparison::GreaterEqual, Op::FGe, [a, b]),
    ];
    let otherwise = builder.op_int(Op::INe, comparison, Comparison::Never as u64);
    tests.into_iter().fold(otherwise, |others, (which, op, operands)| {
        let (is_this, holds) = (builder.op_int(Op::IEq, comparison, which as u64), builder.op(op, operands));
        builder.select(is_this, holds, others)
    })
}

pub(super) fn fit_render_targets(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    if builder.interface.stage != Stage::Pixel {
        return Ok(());
    }
    let linking = pipeline.linking;
    if linking.dual_source_blending {
        for colour in builder.interface_mut().elements.iter_mut().filter(|element| is_colour(element)) {
            (colour.second_source, colour.dropped) = (colour.register == 1, colour.dropped || colour.register > 1);
            colour.register -= u32::from(colour.second_source);
        }
    }
    for (register, target) in (0..).zip(&linking.render_targets) {
        if target.component > Some(ComponentType::Float) {
            return Err(errors::bad_option(
                format_args!("linking.render_targets[{register}].component"),
                "is not a type of 32 bits",
            ));
        }
        let is_this =
            |element: &Element| is_colour(element) && element.register == register && element.ty().scalar.bits() == 32;
        for colour in builder.interface_mut().elements.iter_mut().filter(|element| is_this(element)) {
            (colour.mask, colour.component) = (Mask::ALL, target.component.unwrap_or(colour.component));
        }
        change_outputs(
            builder,
            |_, element| is_this(element),
            |builder, id, colour| {
                let lanes = builder.padded_lanes(colour);
                builder.gather(
                    &target.swizzle.map(|channel| lanes[channel as usize]),
                    builder.interface.elements[id].ty().scalar,
                )
            },
        );
    }
    Ok(())
}
