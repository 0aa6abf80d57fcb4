//! Instructions that are not control flow: which kind each is, and the arithmetic ones themselves.

use dxshade_base::{Mask, Result};
use dxshade_ir::{Barrier, Fineness, Lane, Op, Scalar, Value};

use super::{Lift, errors};
use crate::{Flags, Instruction, Opcode, Operand, Type};

/// The opcodes that are one operation of the IR on their sources, lane by lane.
#[inline]
pub(super) const fn operation(opcode: Opcode) -> Option<Op> {
    use Opcode::*;
    Some(match opcode {
        Add | DAdd => Op::FAdd,
        Mul | DMul => Op::FMul,
        Div | DDiv => Op::FDiv,
        Mad | DFma => Op::FMad,
        Min | DMin => Op::FMin,
        Max | DMax => Op::FMax,
        Rcp | DRcp => Op::Rcp,
        Sqrt => Op::Sqrt,
        Rsq => Op::Rsqrt,
        Exp => Op::Exp2,
        Log => Op::Log2,
        Frc => Op::Fract,
        RoundNe => Op::RoundEven,
        RoundNi => Op::Floor,
        RoundPi => Op::Ceil,
        RoundZ => Op::Trunc,
        Eq | DEq => Op::FEq,
        Ne | DNe => Op::FNe,
        Lt | DLt => Op::FLt,
        Ge | DGe => Op::FGe,
        IAdd => Op::IAdd,
        INeg => Op::INeg,
        IMin => Op::SMin,
        IMax => Op::SMax,
        UMin => Op::UMin,
        UMax => Op::UMax,
        IShl => Op::Shl,
        IShr => Op::SShr,
        UShr => Op::UShr,
        BfRev => Op::ReverseBits,
        CountBits => Op::CountBits,
        FirstBitLo => Op::LowestBit,
        Msad => Op::Msad,
        IEq => Op::IEq,
        INe => Op::INe,
        ILt => Op::SLt,
        IGe => Op::SGe,
        ULt => Op::ULt,
        UGe => Op::UGe,
        _ => return None,
    })
}

fn conversion(opcode: Opcode) -> Option<Op> {
    use Opcode::*;
    Some(match opcode {
        FtoI | DtoI => Op::FToS,
        FtoU | DtoU => Op::FToU,
        ItoF | ItoD => Op::SToF,
        UtoF | UtoD => Op::UToF,
        FtoD | DtoF => Op::FResize,
        F32toF16 => Op::FloatToHalf,
        F16toF32 => Op::HalfToFloat,
        _ => return None,
    })
}

fn derivative(opcode: Opcode) -> Option<(Op, Fineness)> {
    Some(match opcode {
        Opcode::DerivRtx => (Op::DerivativeX, Fineness::Any),
        Opcode::DerivRty => (Op::DerivativeY, Fineness::Any),
        Opcode::DerivRtxCoarse => (Op::DerivativeX, Fineness::Coarse),
        Opcode::DerivRtyCoarse => (Op::DerivativeY, Fineness::Coarse),
        Opcode::DerivRtxFine => (Op::DerivativeX, Fineness::Fine),
        Opcode::DerivRtyFine => (Op::DerivativeY, Fineness::Fine),
        _ => return None,
    })
}

#[inline]
pub(super) const fn scalar_of(ty: Type) -> Scalar {
    match ty {
        Type::Float => Scalar::F32,
        Type::Double => Scalar::F64,
        Type::Bool => Scalar::Bool,
        Type::Int | Type::Uint | Type::Texel | Type::Bits => Scalar::I32,
    }
}

/// The positions of a source that feed the lanes of a destination. A double takes two lanes, so where only one side
/// has doubles, the source's are packed from the first; but each double of `dmovc` has its own condition.
fn positions(written: Mask, destination: Type, source: Type) -> Result<Mask> {
    match (destination == Type::Double, source == Type::Double, written.bits()) {
        (false, false, _) | (true, true, 0b0011 | 0b1100 | 0b1111) => Ok(written),
        (true, false, 0b1100) if source == Type::Bool => Ok(Mask::lane(1)),
        (true, false, 0b0011 | 0b1100 | 0b1111) => Ok(Mask::first(written.count() / 2)),
        (false, true, _) if written.count() <= 2 => Ok(Mask::first(written.count() * 2)),
        _ => Err(errors::bad_mask(written)),
    }
}

impl Lift<'_> {
    #[inline]
    pub(super) fn compute(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let opcode = instruction.opcode;
        if let Some(op) = operation(opcode) {
            return self.lanewise::<3>(instruction, |lift, sources| lift.b.compiled_op(op, sources));
        }
        match opcode.without_status() {
            Mov => self.copy(instruction),
            MovC | SwapC => self.conditional_move(instruction),
            Dp2 | Dp3 | Dp4 => self.dot(instruction, 2 + (opcode as u8 - Dp2 as u8)),
            And => self.bitwise(instruction, Op::And),
            Or => self.bitwise(instruction, Op::Or),
            Xor => self.bitwise(instruction, Op::Xor),
            Not => self.bitwise(instruction, Op::Not),
            IMad | UMad => self.lanewise(instruction, |lift, [a, b, c]| {
                let product = lift.b.op(Op::IMul, [a, b]);
                lift.b.op(Op::IAdd, [product, c])
            }),
            IBfe | UBfe => {
                let op = if opcode == IBfe { Op::SBitField } else { Op::UBitField };
                self.lanewise(instruction, |lift, [width, offset, value]| lift.b.op(op, [value, offset, width]))
            }
            Bfi => self.lanewise(instruction, |lift, [width, offset, bits, base]| {
                lift.b.op(Op::InsertBits, [base, bits, offset, width])
            }),
            FirstBitHi => self.lanewise(instruction, |lift, [value]| lift.count_from_top(Op::HighestBit, value)),
            FirstBitShi => self.lanewise(instruction, |lift, [value]| lift.count_from_top(Op::HighestSignedBit, value)),
            DMov => self.lanewise(instruction, |_, [value]| value),
            DMovC => self.lanewise::<3>(instruction, |lift, sources| lift.b.op(Op::Select, sources)),
            IMul => self.two_results::<2>(instruction, [Op::SMulHigh, Op::IMul]),
            UMul => self.two_results::<2>(instruction, [Op::UMulHigh, Op::IMul]),
            UDiv => self.two_results::<2>(instruction, [Op::UDiv, Op::URem]),
            SinCos => self.two_results::<1>(instruction, [Op::Sin, Op::Cos]),
            UAddC | USubB => self.with_carry(instruction),
            // A status is opaque, so the lifter makes it the answer itself.
            CheckAccessFullyMapped => {
                let is_mapped = self.scalar(instruction, &instruction[1], Scalar::Bool)?;
                self.write_lanes(instruction, &instruction[0], [is_mapped.lane(0); 4])
            }
            EvalCentroid | EvalSampleIndex | EvalSnapped => self.evaluate(instruction),
            Emit | Cut | EmitThenCut | EmitStream | CutStream | EmitThenCutStream => self.emit(instruction),
            Discard => self.condition(instruction).map(|condition| self.b.discard(condition)),
            Sync => {
                self.b.barrier(Barrier::from_bits_retain(instruction.sync_flags().bits() as u8));
                Ok(())
            }
            Sample | SampleB | SampleL | SampleD | SampleC | SampleCLz | Gather4 | Gather4C | Gather4Po
            | Gather4PoC => self.sample(instruction),
            Lod => self.level_of_detail(instruction),
            Ld | LdMs | LdUavTyped => self.load_texel(instruction),
            StoreUavTyped => self.store_texel(instruction),
            ResInfo => self.texture_size(instruction),
            SampleInfo | SamplePos => self.sample_query(instruction),
            LdRaw | LdStructured => self.load_words(instruction),
            StoreRaw | StoreStructured => self.store_words(instruction),
            BufInfo => self.buffer_size(instruction),
            _ if opcode.is(Flags::ATOMIC) => self.atomic(instruction),
            _ => match (conversion(opcode), derivative(opcode)) {
                (Some(op), _) => self.lanewise(instruction, |lift, [value]| {
                    lift.b.convert(op, value, scalar_of(opcode.row().operands[0].ty))
                }),
                (_, Some((op, fineness))) => {
                    self.lanewise(instruction, |lift, [value]| lift.b.derivative(op, value, fineness))
                }
                // What is left does nothing outside a debugger: `nop`, `abort` and `debug_break`.
                (None, None) => Ok(()),
            },
        }
    }

    /// The first `N` sources, in the types of the opcode's row, for the lanes that `written` has. Those that the
    /// opcode lacks are [`Value::NONE`].
    #[inline(always)]
    fn sources<const N: usize>(&mut self, instruction: &Instruction, written: Mask) -> Result<[Value; N]> {
        let mut values = [Value::NONE; N];
        self.read_sources(instruction, written, &mut values).map(|()| values)
    }

    #[inline(never)]
    fn read_sources(&mut self, instruction: &Instruction, written: Mask, values: &mut [Value]) -> Result<()> {
        let row = instruction.opcode.row();
        for (value, position) in values.iter_mut().zip(usize::from(row.destinations)..row.operands.len()) {
            let ty = row.operands[position].ty;
            let mask =
                if row.flags.contains(Flags::DOUBLES) { positions(written, row.operands[0].ty, ty)? } else { written };
            *value = self.source(instruction, &instruction[position], mask, scalar_of(ty))?;
        }
        Ok(())
    }

    #[inline]
    fn lanewise<const N: usize>(
        &mut self,
        instruction: &Instruction,
        compute: impl FnOnce(&mut Self, [Value; N]) -> Value,
    ) -> Result<()> {
        let written = instruction[0].mask();
        if written.is_empty() {
            return Ok(());
        }
        let sources = self.sources(instruction, written)?;
        let result = compute(self, sources);
        self.write(instruction, &instruction[0], result)
    }

    /// `compute` gets each destination's position and mask. Both results are computed before either is written.
    fn both_destinations(
        &mut self,
        instruction: &Instruction,
        mut compute: impl FnMut(&mut Self, usize, Mask) -> Result<Value>,
    ) -> Result<()> {
        let mut results = [Value::NONE; 2];
        for (position, destination) in instruction.destinations().iter().enumerate() {
            if !destination.mask().is_empty() {
                results[position] = compute(self, position, destination.mask())?;
            }
        }
        let mut written = instruction.destinations().iter().zip(results).filter(|(_, result)| result.is_some());
        written.try_for_each(|(destination, result)| self.write(instruction, destination, result))
    }

    fn two_results<const N: usize>(&mut self, instruction: &Instruction, ops: [Op; 2]) -> Result<()> {
        self.both_destinations(instruction, |lift, position, mask| {
            lift.sources::<N>(instruction, mask).map(|sources| lift.b.op(ops[position], sources))
        })
    }

    fn with_carry(&mut self, instruction: &Instruction) -> Result<()> {
        self.both_destinations(instruction, |lift, position, mask| {
            let [a, b] = lift.sources(instruction, mask)?;
            let adds = instruction.opcode == Opcode::UAddC;
            let result = lift.b.op(if adds { Op::IAdd } else { Op::ISub }, [a, b]);
            if position == 0 {
                return Ok(result);
            }
            let wrapped = lift.b.op(Op::ULt, if adds { [result, a] } else { [a, b] });
            let [one, zero] = [1, 0].map(|bits| lift.b.int(lift.b.ty(a), bits));
            Ok(lift.b.select(wrapped, one, zero))
        })
    }

    fn count_from_top(&mut self, op: Op, value: Value) -> Value {
        let from_bottom = self.b.op(op, [value]);
        let top = self.b.int(self.b.ty(value), 31);
        let is_none = self.b.op_int(Op::IEq, from_bottom, !0);
        let from_top = self.b.op(Op::ISub, [top, from_bottom]);
        self.b.select(is_none, from_bottom, from_top)
    }

    fn dot(&mut self, instruction: &Instruction, lanes: u8) -> Result<()> {
        let factors = self.sources::<2>(instruction, Mask::first(lanes))?;
        let mut product = self.b.compiled_op(Op::Dot, factors);
        if instruction.saturate() {
            product = self.b.op(Op::Saturate, [product]);
        }
        self.write_lanes(instruction, &instruction[0], [product.lane(0); 4])
    }

    /// The lanes of a source of a move. They keep their bits, unless a modifier or `_sat` makes them floats.
    fn moved_lanes(&mut self, instruction: &Instruction, source: &Operand, mask: Mask) -> Result<[Lane; 4]> {
        if source.has_modifier() || instruction.saturate() {
            return Ok(self.source(instruction, source, mask, Scalar::F32)?.spread(mask));
        }
        self.lanes(instruction, source, mask)
    }

    fn copy(&mut self, instruction: &Instruction) -> Result<()> {
        let (destination, source) = (&instruction[0], &instruction[1]);
        if !source.has_modifier() && !instruction.saturate() || destination.mask().is_empty() {
            let lanes = self.lanes(instruction, source, destination.mask())?;
            return self.write_lanes(instruction, destination, lanes);
        }
        let value = self.source(instruction, source, destination.mask(), Scalar::F32)?;
        self.write(instruction, destination, value)
    }

    /// `movc` gives its first choice where the condition holds. So does the second destination of `swapc`.
    fn conditional_move(&mut self, instruction: &Instruction) -> Result<()> {
        let sources = instruction.sources();
        self.both_destinations(instruction, |lift, position, mask| {
            let condition = lift.source(instruction, &sources[0], mask, Scalar::Bool)?;
            let mut choices =
                [lift.moved_lanes(instruction, &sources[1], mask)?, lift.moved_lanes(instruction, &sources[2], mask)?];
            if instruction.opcode == Opcode::SwapC && position == 0 {
                choices.reverse();
            }
            Ok(lift.choose(condition, mask, choices))
        })
    }

    /// Masks that comparisons made stay booleans, and `and` with one keeps or clears the other source as it is.
    fn bitwise(&mut self, instruction: &Instruction, op: Op) -> Result<()> {
        let (mask, sources) = (instruction[0].mask(), instruction.sources());
        if mask.is_empty() {
            return Ok(());
        }
        let lanes =
            [self.lanes(instruction, &sources[0], mask)?, self.lanes(instruction, &sources[sources.len() - 1], mask)?];
        let is_bool = |lane: Lane| self.b.ty(lane.value()).scalar == Scalar::Bool;
        let is_bool = lanes.map(|lanes| mask.lanes().all(|lane| is_bool(lanes[usize::from(lane)])));
        let result = if op == Op::And && is_bool[0] != is_bool[1] {
            let condition = self.b.gather_masked(lanes[usize::from(is_bool[1])], mask, Scalar::Bool);
            self.choose(condition, mask, [lanes[usize::from(is_bool[0])], [Lane::UNDEFINED; 4]])
        } else {
            let scalar = if is_bool == [true; 2] { Scalar::Bool } else { Scalar::I32 };
            let [a, b] = lanes.map(|lanes| self.b.gather_masked(lanes, mask, scalar));
            if op == Op::Not { self.b.op(op, [a]) } else { self.b.op(op, [a, b]) }
        };
        self.write(instruction, &instruction[0], result)
    }
}
