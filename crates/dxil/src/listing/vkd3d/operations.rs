//! Calls of `dx.op` functions, but for those on resources and varyings. Operand 0 is the function, and 1 the
//! operation's number.

use super::Printer;
use super::operands::lane;
use crate::bitcode::Type;
use crate::opcode::Opcode::{self, *};

/// The position of the first argument.
pub(super) const FIRST: usize = 2;

/// Operations that take their arguments as they are.
#[rustfmt::skip]
const PLAIN: &[(Opcode, &str)] = &[
    (FAbs, "abs"), (Saturate, "saturate"), (IsNan, "isnan"), (IsInf, "isinf"), (IsFinite, "isfinite"), (Cos, "cos"),
    (Sin, "sin"), (Tan, "tan"), (Acos, "acos"), (Asin, "asin"), (Atan, "atan"), (Hcos, "hcos"), (Hsin, "hsin"),
    (Htan, "htan"), (Exp, "exp"), (Frc, "frc"), (Log, "log"), (Sqrt, "sqrt"), (Rsqrt, "rsq"), (RoundNe, "round_ne"),
    (RoundNi, "round_ni"), (RoundPi, "round_pi"), (RoundZ, "round_z"), (Bfrev, "bfrev"), (Countbits, "countbits"),
    (FirstbitLo, "firstbit_lo"), (FirstbitHi, "firstbit_hi"), (FirstbitSHi, "firstbit_shi"), (FMax, "max"),
    (FMin, "min"), (IMax, "imax"), (IMin, "imin"), (UMax, "umax"), (UMin, "umin"), (FMad, "mad"), (Fma, "dfma"),
    (IMad, "imad"), (UMad, "imad"), (Ibfe, "ibfe"), (Ubfe, "ubfe"), (Discard, "discard_nz"),
    (DerivCoarseX, "deriv_rtx_coarse"), (DerivCoarseY, "deriv_rty_coarse"), (DerivFineX, "deriv_rtx_fine"),
    (DerivFineY, "deriv_rty_fine"), (LegacyF32ToF16, "f32tof16"), (LegacyF16ToF32, "f16tof32"),
    (WaveIsFirstLane, "wave_is_first_lane"), (WaveAnyTrue, "wave_any_true"), (WaveAllTrue, "wave_all_true"),
    (WaveActiveAllEqual, "wave_active_all_equal"), (WaveReadLaneAt, "wave_read_lane_at"),
    (WaveReadLaneFirst, "wave_read_lane_first"), (WaveAllBitCount, "wave_all_bit_count"),
    (WavePrefixBitCount, "wave_prefix_bit_count"), (QuadReadLaneAt, "quad_read_lane_at"),
];

/// Registers of the system, and whether an operand names a lane of them.
const INPUTS: [(Opcode, &str, bool); 11] = [
    (ThreadId, "vThreadID", true),
    (GroupId, "vThreadGroupID", true),
    (ThreadIdInGroup, "vThreadIDInGroup", true),
    (FlattenedThreadIdInGroup, "vThreadIDInGroupFlattened", true),
    (DomainLocation, "vDomainLocation", true),
    (Coverage, "vCoverage", true),
    (OutputControlPointId, "vOutputControlPointID", false),
    (PrimitiveId, "primID", false),
    (GsInstanceId, "vGSInstanceID", false),
    (WaveGetLaneIndex, "vWaveLaneIndex", false),
    (WaveGetLaneCount, "vWaveLaneCount", false),
];

/// By bit of a barrier's mode, in the order of the listing.
const BARRIERS: [(u64, &str); 4] = [(2, "_uglobal"), (4, "_ugroup"), (8, "_g"), (1, "_t")];

impl Printer<'_> {
    pub(super) fn call(&mut self) {
        let arguments = FIRST..self.module.words(self.instruction.operands).len();
        // What has no number only tells a debugger about values.
        let Some(number) = Opcode::number_of(self.module, &self.instruction) else { return };
        let Some(opcode) = Opcode::from_number(number) else {
            return self.plain(&format!("dx.op.{number}"), arguments);
        };
        if let Some(&(_, mnemonic)) = PLAIN.iter().find(|row| row.0 == opcode) {
            let is_double = matches!(opcode, FMax | FMin) && matches!(self.type_at(FIRST), Type::Float(64));
            return self.plain(&[if is_double { "d" } else { "" }, mnemonic].concat(), arguments);
        }
        if let Some(&(_, name, has_lanes)) = INPUTS.iter().find(|row| row.0 == opcode) {
            let lane = if has_lanes { lane(self.number(FIRST).unwrap_or(0)) } else { "" };
            let source = self.system_register("dcl_input", name) + lane;
            return self.define("mov", &[source]);
        }
        match opcode {
            LoadInput | LoadOutputControlPoint | LoadPatchConstant | EvalCentroid | EvalSampleIndex => {
                self.load_varying(opcode)
            }
            StoreOutput | StorePatchConstant => self.store_varying(opcode),
            SampleIndex => self.sample_index(),
            Dot2 | Dot3 | Dot4 => {
                let lanes = arguments.len().min(8) / 2;
                let sources = [FIRST, FIRST + lanes].map(|first| self.vector_of(first..first + lanes));
                self.define(&format!("dp{lanes}"), &sources);
            }
            MakeDouble => {
                let halves = self.vector_of(FIRST..FIRST + 2).replace(".xyzw", ".xyxx");
                self.define("mov", &[halves]);
            }
            SplitDouble => {
                let source = self.source(FIRST);
                self.define_lanes("mov", ".xy", &[source]);
            }
            WaveActiveBallot => {
                let source = self.source(FIRST);
                self.define_lanes("wave_active_ballot", ".xyzw", &[source]);
            }
            Barrier => self.barrier(),
            EmitStream => self.stream("emit_stream"),
            CutStream => self.stream("cut_stream"),
            EmitThenCutStream => {
                self.stream("emit_stream");
                self.stream("cut_stream");
            }
            WaveActiveOp => self.wave_arithmetic("active"),
            WavePrefixOp => self.wave_arithmetic("prefix"),
            WaveActiveBit => {
                self.plain(&format!("wave_active_bit_{}", self.choice(FIRST + 1, &["and", "or", "xor"])), [FIRST])
            }
            QuadOp => self.plain(&format!("quad_read_across_{}", self.choice(FIRST + 1, &["x", "y", "d"])), [FIRST]),
            _ if self.resource_operation(opcode) => {}
            _ => self.plain(opcode.name(), arguments),
        }
    }

    fn barrier(&mut self) {
        let mode = self.number(FIRST).unwrap_or(0);
        let suffixes: String = BARRIERS.iter().filter(|&(bit, _)| mode & bit != 0).map(|&(_, suffix)| suffix).collect();
        self.line(&format!("sync{suffixes}"), &[]);
    }

    fn stream(&mut self, mnemonic: &str) {
        self.line(mnemonic, &[format!("m{}", self.number(FIRST).unwrap_or(0))]);
    }

    fn wave_arithmetic(&mut self, scope: &str) {
        let operation = self.choice(FIRST + 1, &["add", "mul", "min", "max"]);
        let has_sign = !matches!(self.type_at(FIRST), Type::Float(_)) && !matches!(operation, "add" | "mul");
        let sign = if has_sign { self.choice(FIRST + 2, &["i", "u"]) } else { "" };
        self.plain(&format!("wave_op_{sign}{operation}_{scope}"), [FIRST]);
    }

    /// The name that a constant operand picks.
    pub(super) fn choice(&self, position: usize, names: &[&'static str]) -> &'static str {
        names.get(self.number(position).unwrap_or(0) as usize).copied().unwrap_or("unknown")
    }
}
