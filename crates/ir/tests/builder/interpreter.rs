//! Runs compacted code of 32-bit lanes. Operations mean what they do in SPIR-V, and where that is undefined it panics.

use dxshade_ir::{Inst, Io, Module, Op, Scalar, Value};
use half::f16;

pub(crate) type Lanes = [u32; 4];

/// Each input is that of the element with its number. Gives the outputs in the order of their signature.
pub(crate) fn run(module: &Module, inputs: &[Lanes]) -> Vec<Lanes> {
    let mut values = vec![[0; 4]; module.code().len()];
    let mut outputs = vec![[0; 4]; module.interface.signature(Io::Output).count()];
    let mut at = Value(1);
    for _ in 0..1_000_000 {
        let inst = &module[at];
        let get = |value: Value| values[value.0 as usize];
        let target = inst.operand(0);
        let landing = match inst.op {
            Op::Return => return outputs,
            Op::Function | Op::Block | Op::Phi => at,
            Op::If if get(target)[0] != 0 => at,
            Op::If => inst.next_marker(),
            Op::Switch => case_for(module, at, get(target)[0]),
            Op::Loop => at,
            Op::Repeat => target,
            Op::Continue => module[target].next_marker(),
            Op::Break => module.end_of(target),
            Op::Output => {
                outputs[module.interface.elements[inst.element()].register as usize] = get(target);
                at
            }
            Op::Input => {
                values[at.0 as usize] = inputs[usize::from(inst.id)];
                at
            }
            _ => {
                values[at.0 as usize] = compute(module, inst, get);
                at
            }
        };
        if matches!(inst.op, Op::Loop | Op::Repeat | Op::Continue | Op::Break) {
            let carried: Vec<Lanes> = module.list(inst).iter().map(|value| values[value.0 as usize]).collect();
            module.phis(landing).zip(carried).for_each(|(phi, lanes)| values[phi.0 as usize] = lanes);
        }
        at = Value(landing.0 + 1);
    }
    panic!("this does not end:\n{module}")
}

fn case_for(module: &Module, switch: Value, selector: u32) -> Value {
    let cases = || module.later_markers(switch).filter(|&marker| module[marker].op == Op::Case);
    let has_label =
        |&case: &Value| module.list(&module[case]).iter().any(|&label| module.as_u32(label) == Some(selector));
    cases().find(has_label).or_else(|| cases().find(|&case| module[case].aux != 0)).unwrap()
}

fn compute(module: &Module, inst: &Inst, get: impl Fn(Value) -> Lanes) -> Lanes {
    if inst.op == Op::Const {
        return [inst.bits() as u32, 0, 0, 0];
    }
    let operands = inst.padded_operands().map(&get);
    let [first, ..] = operands;
    let to_half = |lane: usize| u32::from(f16::from_f32(f32::from_bits(first[lane])).to_bits());
    let lane = |lane: usize| match inst.op {
        Op::Compose => operands[lane][usize::from(inst.source(lane as u8).position())],
        Op::PackHalves => to_half(0) | to_half(1) << 16,
        Op::UnpackHalves => f16::from_bits((first[0] >> (16 * lane)) as u16).to_f32().to_bits(),
        Op::Not if module.ty(inst.operand(0)).scalar == Scalar::Bool => first[lane] ^ 1,
        op => compute_lane(op, operands.map(|lanes| lanes[lane])),
    };
    std::array::from_fn(|index| if index < inst.ty.lanes.into() { lane(index) } else { 0 })
}

fn compute_lane(op: Op, [a, b, c, d]: Lanes) -> u32 {
    let [x, y, z] = [a, b, c].map(f32::from_bits);
    let [signed_a, signed_b] = [a, b].map(u32::cast_signed);
    let field = |offset: u32, width: u32| {
        assert!(offset + width <= 32, "a field must fit");
        u32::MAX.unbounded_shr(32 - width).unbounded_shl(offset)
    };
    match op {
        Op::Bitcast => a,
        Op::Select => [c, b][a as usize],
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::INeg => a.wrapping_neg(),
        Op::UDiv => a / b,
        Op::URem => a % b,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SMax => signed_a.max(signed_b).cast_unsigned(),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::Shl => a.checked_shl(b).unwrap(),
        Op::UShr => a.checked_shr(b).unwrap(),
        Op::SShr => signed_a.checked_shr(b).unwrap().cast_unsigned(),
        Op::UBitField => (a & field(b, c)) >> b,
        Op::SBitField => ((a & field(b, c)).unbounded_shl(32 - b - c) as i32).unbounded_shr(32 - c) as u32,
        Op::InsertBits => a & !field(c, d) | b << c & field(c, d),
        Op::IEq => (a == b).into(),
        Op::INe => (a != b).into(),
        Op::ULt => (a < b).into(),
        Op::UGe => (a >= b).into(),
        Op::SLt => (signed_a < signed_b).into(),
        Op::FEq => (x == y).into(),
        Op::FNe => (x != y).into(),
        Op::FLt => (x < y).into(),
        Op::FGe => (x >= y).into(),
        Op::FNeg => (-x).to_bits(),
        Op::FAbs => x.abs().to_bits(),
        Op::FMax => x.max(y).to_bits(),
        Op::FMul => (x * y).to_bits(),
        Op::FMad => (x * y + z).to_bits(),
        Op::FDiv => (x / y).to_bits(),
        Op::Fract => (x - x.floor()).to_bits(),
        // Out of range these give any value, and Rust's would happen to be the right one.
        Op::FToS if (-2147483648.0..2147483648.0).contains(&x) => x as i32 as u32,
        Op::FToU if x > -1.0 && x < 4294967296.0 => x as u32,
        Op::FToS | Op::FToU => 0xdead_beef,
        _ => panic!("`{}` is not interpreted", op.info().name),
    }
}
