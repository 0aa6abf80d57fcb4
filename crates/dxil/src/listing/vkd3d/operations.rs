//! Calls of `dx.op` functions, but for those on resources. Operand 0 is the function and 1 the operation's number.

use dxshade_base::d3d::Stage;

use super::{Literals, Printer, lane};
use crate::bitcode::Type;
use crate::opcode::Opcode::{self, *};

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

/// By DXIL's `SemanticKind`.
const OUTPUTS: [(u64, &str); 5] =
    [(14, "oMask"), (17, "oDepth"), (18, "oDepthLE"), (19, "oDepthGE"), (20, "oStencilRef")];
const SAMPLE_INDEX: u64 = 12;
/// Tessellation factors, which have a row even if there is only one.
const FACTORS: [u64; 2] = [25, 26];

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
            return self.define("mov", "", &[source]);
        }
        let [first, second, third] = [0, 1, 2].map(|argument| self.number(FIRST + argument).unwrap_or(0) as usize);
        let choose = |names: &[&'static str], choice: usize| names.get(choice).copied().unwrap_or("unknown");
        match opcode {
            LoadInput | LoadOutputControlPoint | LoadPatchConstant | EvalCentroid | EvalSampleIndex => {
                self.load_varying(opcode)
            }
            StoreOutput | StorePatchConstant => self.store_varying(opcode),
            SampleIndex => {
                let mut elements = self.record.item(2).item(0).items();
                let element = elements.position(|element| element.item(3).number() == Some(SAMPLE_INDEX));
                self.define("mov", "", &[format!("v{}.x", element.unwrap_or(0))]);
            }
            Dot2 | Dot3 | Dot4 => {
                let lanes = arguments.len().min(8) / 2;
                let sources = [FIRST, FIRST + lanes].map(|first| self.vector_of(first..first + lanes));
                self.define(&format!("dp{lanes}"), "", &sources);
            }
            MakeDouble => {
                let halves = self.vector_of(FIRST..FIRST + 2).replace(".xyzw", ".xyxx");
                self.define("mov", "", &[halves]);
            }
            SplitDouble | WaveActiveBallot => {
                let (source, is_split) = (self.source(FIRST), opcode == SplitDouble);
                self.define(
                    if is_split { "mov" } else { "wave_active_ballot" },
                    if is_split { ".xy" } else { ".xyzw" },
                    &[source],
                );
            }
            Barrier => {
                let suffixes = BARRIERS.iter().filter(|row| first as u64 & row.0 != 0).map(|row| row.1);
                self.line(&["sync"].into_iter().chain(suffixes).collect::<String>(), &[]);
            }
            EmitStream | CutStream | EmitThenCutStream => {
                for (mnemonic, other) in [("emit_stream", CutStream), ("cut_stream", EmitStream)] {
                    if opcode != other {
                        self.line(mnemonic, &[format!("m{first}")]);
                    }
                }
            }
            WaveActiveOp | WavePrefixOp => {
                let sign = if matches!(self.type_at(FIRST), Type::Float(_)) || second < 2 {
                    ""
                } else {
                    choose(&["i", "u"], third)
                };
                let scope = if opcode == WaveActiveOp { "active" } else { "prefix" };
                self.plain(
                    &format!("wave_op_{sign}{}_{scope}", choose(&["add", "mul", "min", "max"], second)),
                    [FIRST],
                );
            }
            WaveActiveBit => self.plain(&format!("wave_active_bit_{}", choose(&["and", "or", "xor"], second)), [FIRST]),
            QuadOp => self.plain(&format!("quad_read_across_{}", choose(&["x", "y", "d"], second)), [FIRST]),
            _ if self.resource_operation(opcode) => {}
            _ => self.plain(opcode.name(), arguments),
        }
    }

    /// The register of the element that the arguments name: its row, its vertex, and last its number.
    fn varying(&mut self, signature: usize, file: &str, vertex: Option<String>) -> String {
        let number = self.number(FIRST).unwrap_or(0) as usize;
        let element = self.record.item(2).item(signature).item(number);
        let [kind, rows, first_lane] = [3, 6, 9].map(|field| element.item(field).number().unwrap_or(0));
        if let Some(&(_, name)) = OUTPUTS.iter().find(|row| row.0 == kind && file == "o") {
            return self.system_register("dcl_output", name);
        }
        let row = (rows > 1 || FACTORS.contains(&kind)).then(|| self.index(self.operand(FIRST + 1)));
        // An output's control point is the running one, whose register the dialect omits after a row.
        let vertex =
            vertex.map(|vertex| if row.is_some() && !self.instruction.has_result() { "[0]".into() } else { vertex });
        let shows_brackets = vertex.is_some() && file == "v" && self.stage != Stage::Domain;
        let mut indices: String = row.into_iter().chain(vertex).chain([format!("[{number}]")]).collect();
        if !shows_brackets && indices[1..].starts_with(|it: char| it.is_ascii_digit()) {
            indices = indices[1..].replacen(']', "", 1);
        }
        let first_lane = if first_lane < 4 && !self.instruction.has_result() { first_lane } else { 0 };
        format!("{file}{indices}{}", lane(first_lane.wrapping_add(self.number(FIRST + 2).unwrap_or(0))))
    }

    fn load_varying(&mut self, opcode: Opcode) {
        let has_vertex = matches!(opcode, LoadInput | LoadOutputControlPoint) && !self.is_undefined(FIRST + 3);
        let vertex = has_vertex.then(|| self.index(self.operand(FIRST + 3)));
        let source = match opcode {
            LoadOutputControlPoint => self.varying(1, "o", vertex),
            LoadPatchConstant => self.varying(2, "vpc", None),
            _ => self.varying(0, "v", vertex),
        };
        match opcode {
            EvalCentroid => self.define("eval_centroid", "", &[source]),
            EvalSampleIndex => {
                let sample = self.source(FIRST + 3);
                self.define("eval_sample_index", "", &[source, sample]);
            }
            _ => self.define("mov", "", &[source]),
        }
    }

    fn store_varying(&mut self, opcode: Opcode) {
        let destination = if opcode == StorePatchConstant {
            self.varying(2, "vpc", None)
        } else {
            self.varying(1, "o", (self.stage == Stage::Hull).then(|| "[vOutputControlPointID + 0]".into()))
        };
        self.literals = Literals::Moved;
        let value = self.source(FIRST + 3);
        self.line("mov", &[destination, value]);
    }
}
