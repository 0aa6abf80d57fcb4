//! An operation that is spelled out for other targets gives what the builder folds it to, at the edges above all.

use dxshade_base::d3d::ComponentType;
use dxshade_ir::{Builder, Op, Operand, Scalar, Value, Yields};
use fastrand::Rng;

use crate::interpreter::run;
use crate::{begin, finish, input, output};

const INTEGERS: [u32; 14] = [0, 1, 2, 7, 16, 31, 32, 33, 0x7c00, 0xff00_80ff, 0x7fff_ffff, 0x8000_0000, !6, !0];
#[rustfmt::skip]
const FLOATS: [f32; 20] = [
    0.0, -0.0, 1.0, -0.5, -1.5, 1.000_9, -1e-10, 6e-8, 65504.0, 65530.0, 2147483520.0, 2147483648.0, -2147483648.0,
    4294967040.0, 4294967296.0, -1e10, 1e20, f32::INFINITY, f32::NEG_INFINITY, f32::NAN,
];

fn apply(b: &mut Builder, op: Op, operands: &[Value]) -> Value {
    match *operands {
        [value] if op == Op::HalfToFloat => b.convert(op, value, Scalar::F32),
        [value] if op.info().yields == Yields::Given => b.convert(op, value, Scalar::I32),
        _ => b.op::<4>(op, std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default())),
    }
}

/// The result when the operands in `known`, one bit each, are constants and the others are inputs.
fn result(op: Op, scalar: Scalar, operands: &[u32], known: u32) -> u32 {
    let mut b = begin(true);
    let component = if scalar == Scalar::F32 { ComponentType::Float } else { ComponentType::Uint };
    let operand = |(index, &bits): (usize, &u32)| {
        [input(&mut b, component, 1), b.scalar(scalar, bits.into())][(known >> index & 1) as usize]
    };
    let values: Vec<Value> = operands.iter().enumerate().map(operand).collect();
    let value = apply(&mut b, op, &values);
    assert!(known != !0 || b[value].is_constant(), "{op:?} of {operands:x?} does not fold");
    let is_float = b.ty(value).scalar.is_float();
    output(&mut b, value);
    finish(&mut b);
    let bits = run(&b, &operands.iter().map(|&bits| [bits; 4]).collect::<Vec<_>>())[0][0];
    // Neither the bits of a NaN nor the sign of Direct3D 9's zero product are defined.
    match f32::from_bits(bits) {
        float if is_float && float.is_nan() => !0,
        0.0 if matches!(op, Op::LegacyMul | Op::LegacyMad) => 0,
        _ => bits,
    }
}

#[test]
fn spelled_out_operations_give_their_folded_values() {
    use Op::*;
    let on_floats = [FToS, FToU, FloatToHalf, Rcp, Fract, LegacyMul, LegacyMad];
    let on_integers = [HalfToFloat, UDiv, URem, SDiv, SRem, Shl, SShr, UShr, SBitField, UBitField, InsertBits, Msad];
    let mut random = Rng::with_seed(0);
    for op in on_floats.into_iter().chain(on_integers) {
        let (scalar, edges) = match op.info().operands[0] {
            Operand::Float => (Scalar::F32, FLOATS.map(f32::to_bits).to_vec()),
            _ => (Scalar::I32, INTEGERS.to_vec()),
        };
        let count = op.info().operands.len();
        for _ in 0..150 * count {
            let operands: Vec<u32> = (0..count).map(|_| *random.choice(&edges).unwrap()).collect();
            let folded = result(op, scalar, &operands, !0);
            for known in [0, random.u32(..1 << count)] {
                assert_eq!(result(op, scalar, &operands, known), folded, "{op:?} of {operands:x?}, {known:b} known");
            }
        }
    }
}

/// The values are the functional specification's.
#[test]
fn folding_follows_direct3d() {
    let [nan, large, tiny] = [f32::NAN, 1e10, -1e-10].map(f32::to_bits);
    let on_floats: [(Op, &[u32], u32); 7] = [
        (Op::FToS, &[nan], 0),
        (Op::FToS, &[large], 0x7fff_ffff),
        (Op::FToU, &[large | 1 << 31], 0),
        (Op::FloatToHalf, &[large], 0x7bff),
        (Op::Fract, &[tiny], 0x3f7f_ffff),
        (Op::Saturate, &[nan], 0),
        (Op::FMin, &[nan, large], large),
    ];
    let on_integers: [(Op, &[u32], u32); 7] = [
        (Op::UDiv, &[5, 0], !0),
        (Op::URem, &[5, 0], !0),
        (Op::Shl, &[1, 33], 2),
        (Op::SBitField, &[0x8000_0000, 28, 8], !7),
        (Op::UBitField, &[!0, 4, 32], 0),
        (Op::InsertBits, &[0, 0xff, 28, 8], 0xf000_0000),
        (Op::Msad, &[0x0a00, 0x0307, 1], 8),
    ];
    for (scalar, rows) in [(Scalar::F32, on_floats), (Scalar::I32, on_integers)] {
        for (op, operands, expected) in rows {
            assert_eq!(result(op, scalar, operands, !0), expected, "{op:?} of {operands:x?}");
        }
    }
}
