//! The instruction set of Shader Models 4.0 to 5.1. One row states all that is fixed about an opcode, and the
//! decoder, listing, assembler, validator, lifter and selector read it there.

use std::fmt;

use dxshade_base::d3d::{Model, Stage};

/// What an instruction does with one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A register that is written through a mask, or `null`. Destinations come first.
    Destination,
    /// A value with one lane for each lane written.
    Source,
    /// A value of one lane: the first of its swizzle.
    Scalar,
    /// The leading lanes of a value, as many as the opcode or the resource's dimension asks for.
    Vector,
    /// A view, groupshared memory or the rasterizer, which is read. Its swizzle orders the result.
    Resource,
    /// A UAV or groupshared memory, which is written.
    Memory,
    Sampler,
    /// A subroutine or a function body.
    Label,
    Stream,
    Interface,
}

/// How an instruction reads or writes the lanes of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Float,
    Int,
    Uint,
    /// Two lanes for each value.
    Double,
    /// Written as all ones or zero, and read as true if any bit is set.
    Bool,
    /// The type that the view declares.
    Texel,
    /// No type: bits that are moved or combined, and operands that are no values.
    Bits,
}

/// One operand of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub role: Role,
    pub ty: Type,
}

/// A set of stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stages(u8);

impl Stages {
    pub const PS: Self = Self::of(&[Stage::Pixel]);
    pub const GS: Self = Self::of(&[Stage::Geometry]);
    pub const HS: Self = Self::of(&[Stage::Hull]);
    pub const DS: Self = Self::of(&[Stage::Domain]);
    pub const CS: Self = Self::of(&[Stage::Compute]);
    pub(crate) const HS_DS: Self = Self::of(&[Stage::Hull, Stage::Domain]);
    pub const GRAPHICS: Self = Self(Self::ALL.0 & !Self::CS.0);
    pub const ALL: Self = Self::of(Stage::ALL);

    pub const fn of(stages: &[Stage]) -> Self {
        match stages {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub const fn contains(self, stage: Stage) -> bool {
        self.0 >> stage as u8 & 1 != 0
    }
}

bitflags::bitflags! {
    /// What else a row says of its opcode.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// Has a layout of its own, and decodes to a [`Declaration`](crate::Declaration).
        const DECLARATION = 1 << 0;
        /// Starts a part of a hull shader.
        const PHASE = 1 << 1;
        /// Opens, divides, closes or leaves a region, or calls.
        const FLOW = 1 << 2;
        /// Tests its first operand, as `_z` or `_nz`.
        const TEST = 1 << 3;
        /// May saturate its result.
        const SAT = 1 << 4;
        /// May carry immediate texel offsets.
        const OFFSETS = 1 << 5;
        /// Needs the neighbouring pixels.
        const DERIVATIVES = 1 << 6;
        /// Takes a comparison sampler.
        const COMPARES = 1 << 7;
        /// Its second destination is the status of a tiled resource.
        const STATUS = 1 << 8;
        /// Its last operand is the lowest level of detail.
        const CLAMP = 1 << 9;
        const ATOMIC = 1 << 10;
        const DOUBLES = 1 << 11;
        /// An optional instruction of Direct3D 11.1.
        const EXTENSION = 1 << 12;
    }
}

/// All that is fixed about an opcode.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// The name in listings, without suffixes.
    pub name: &'static str,
    /// Empty for a declaration.
    pub operands: &'static [Slot],
    /// How many of the first operands are destinations.
    pub destinations: u8,
    /// The position of the operand that is a resource, or memory to write.
    pub accessed: Option<u8>,
    /// The lowest model that has it, in any stage.
    pub model: Model,
    pub stages: Stages,
    pub flags: Flags,
}

impl Row {
    const fn new(name: &'static str, operands: &'static [Slot], model: Model, stages: Stages, flags: u16) -> Self {
        let mut destinations = 0;
        while destinations < operands.len() && matches!(operands[destinations].role, Role::Destination) {
            destinations += 1;
        }
        let mut accessed = 0;
        while accessed < operands.len() && !matches!(operands[accessed].role, Role::Resource | Role::Memory) {
            accessed += 1;
        }
        let accessed = if accessed < operands.len() { Some(accessed as u8) } else { None };
        let flags = Flags::from_bits_retain(flags);
        Self { name, operands, destinations: destinations as u8, accessed, model, stages, flags }
    }

    /// The position of the first operand that has this role.
    pub fn position(&self, role: Role) -> Option<usize> {
        self.operands.iter().position(|slot| slot.role == role)
    }
}

impl Opcode {
    #[inline]
    pub const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    #[inline]
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Whether the row has any of these flags.
    #[inline]
    pub fn is(self, flags: Flags) -> bool {
        self.row().flags.intersects(flags)
    }

    /// The same access without a status and a clamp: `sample` for `sample_cl_s`. Any other opcode is its own.
    #[inline]
    pub fn without_status(self) -> Self {
        match self {
            Self::Gather4S => Self::Gather4,
            Self::Gather4CS => Self::Gather4C,
            Self::Gather4PoS => Self::Gather4Po,
            Self::Gather4PoCS => Self::Gather4PoC,
            Self::LdS => Self::Ld,
            Self::LdMsS => Self::LdMs,
            Self::LdUavTypedS => Self::LdUavTyped,
            Self::LdRawS => Self::LdRaw,
            Self::LdStructuredS => Self::LdStructured,
            Self::SampleLS => Self::SampleL,
            Self::SampleCLzS => Self::SampleCLz,
            Self::SampleClS => Self::Sample,
            Self::SampleBClS => Self::SampleB,
            Self::SampleDClS => Self::SampleD,
            Self::SampleCClS => Self::SampleC,
            other => other,
        }
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

// The words of the table.

pub(crate) const V4_0: Model = Model::new(4, 0);
pub(crate) const V4_1: Model = Model::new(4, 1);
pub(crate) const V5_0: Model = Model::new(5, 0);
pub(crate) const V5_1: Model = Model::new(5, 1);

use Type::{Bits as X, Bool as B, Double as D, Float as F, Int as I, Texel as T, Uint as U};

const RESOURCE: Slot = Slot { role: Role::Resource, ty: X };
const MEMORY: Slot = Slot { role: Role::Memory, ty: X };
const SAMPLER: Slot = Slot { role: Role::Sampler, ty: X };
const LABEL: Slot = Slot { role: Role::Label, ty: X };
const STREAM: Slot = Slot { role: Role::Stream, ty: X };
const INTERFACE: Slot = Slot { role: Role::Interface, ty: X };

const fn dst(ty: Type) -> Slot {
    Slot { role: Role::Destination, ty }
}

const fn src(ty: Type) -> Slot {
    Slot { role: Role::Source, ty }
}

const fn one(ty: Type) -> Slot {
    Slot { role: Role::Scalar, ty }
}

const fn vec(ty: Type) -> Slot {
    Slot { role: Role::Vector, ty }
}

macro_rules! opcodes {
    ($($number:literal $variant:ident $name:literal $model:ident $stages:ident [$($slot:expr),*] $($flag:ident)*;)*) => {
        /// An instruction's or a declaration's number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = concat!("`", $name, "`")] $variant = $number,)*
        }

        impl Opcode {
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The opcode that a token stores as `number`.
            pub const fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        static ROWS: [Row; 256] = {
            let mut rows = [Row::new("", &[], V4_0, Stages::ALL, 0); 256];
            $(rows[$number] =
                Row::new($name, const { &[$($slot),*] }, $model, Stages::$stages, 0 $(| Flags::$flag.bits())*);)*
            rows
        };
    };
}

opcodes! {
    0 Add "add" V4_0 ALL [dst(F), src(F), src(F)] SAT;
    1 And "and" V4_0 ALL [dst(X), src(X), src(X)];
    2 Break "break" V4_0 ALL [] FLOW;
    3 BreakC "breakc" V4_0 ALL [one(B)] FLOW TEST;
    4 Call "call" V4_0 ALL [LABEL] FLOW;
    5 CallC "callc" V4_0 ALL [one(B), LABEL] FLOW TEST;
    6 Case "case" V4_0 ALL [one(I)] FLOW;
    7 Continue "continue" V4_0 ALL [] FLOW;
    8 ContinueC "continuec" V4_0 ALL [one(B)] FLOW TEST;
    9 Cut "cut" V4_0 GS [];
    10 Default "default" V4_0 ALL [] FLOW;
    11 DerivRtx "deriv_rtx" V4_0 PS [dst(F), src(F)] SAT DERIVATIVES;
    12 DerivRty "deriv_rty" V4_0 PS [dst(F), src(F)] SAT DERIVATIVES;
    13 Discard "discard" V4_0 PS [one(B)] TEST;
    14 Div "div" V4_0 ALL [dst(F), src(F), src(F)] SAT;
    15 Dp2 "dp2" V4_0 ALL [dst(F), vec(F), vec(F)] SAT;
    16 Dp3 "dp3" V4_0 ALL [dst(F), vec(F), vec(F)] SAT;
    17 Dp4 "dp4" V4_0 ALL [dst(F), vec(F), vec(F)] SAT;
    18 Else "else" V4_0 ALL [] FLOW;
    19 Emit "emit" V4_0 GS [];
    20 EmitThenCut "emit_then_cut" V4_0 GS [];
    21 EndIf "endif" V4_0 ALL [] FLOW;
    22 EndLoop "endloop" V4_0 ALL [] FLOW;
    23 EndSwitch "endswitch" V4_0 ALL [] FLOW;
    24 Eq "eq" V4_0 ALL [dst(B), src(F), src(F)];
    25 Exp "exp" V4_0 ALL [dst(F), src(F)] SAT;
    26 Frc "frc" V4_0 ALL [dst(F), src(F)] SAT;
    27 FtoI "ftoi" V4_0 ALL [dst(I), src(F)];
    28 FtoU "ftou" V4_0 ALL [dst(U), src(F)];
    29 Ge "ge" V4_0 ALL [dst(B), src(F), src(F)];
    30 IAdd "iadd" V4_0 ALL [dst(I), src(I), src(I)];
    31 If "if" V4_0 ALL [one(B)] FLOW TEST;
    32 IEq "ieq" V4_0 ALL [dst(B), src(I), src(I)];
    33 IGe "ige" V4_0 ALL [dst(B), src(I), src(I)];
    34 ILt "ilt" V4_0 ALL [dst(B), src(I), src(I)];
    35 IMad "imad" V4_0 ALL [dst(I), src(I), src(I), src(I)];
    36 IMax "imax" V4_0 ALL [dst(I), src(I), src(I)];
    37 IMin "imin" V4_0 ALL [dst(I), src(I), src(I)];
    38 IMul "imul" V4_0 ALL [dst(I), dst(I), src(I), src(I)];
    39 INe "ine" V4_0 ALL [dst(B), src(I), src(I)];
    40 INeg "ineg" V4_0 ALL [dst(I), src(I)];
    41 IShl "ishl" V4_0 ALL [dst(I), src(I), src(U)];
    42 IShr "ishr" V4_0 ALL [dst(I), src(I), src(U)];
    43 ItoF "itof" V4_0 ALL [dst(F), src(I)];
    44 Label "label" V4_0 ALL [LABEL] FLOW;
    45 Ld "ld" V4_0 ALL [dst(T), vec(I), RESOURCE] OFFSETS;
    46 LdMs "ldms" V4_0 ALL [dst(T), vec(I), RESOURCE, one(I)] OFFSETS;
    47 Log "log" V4_0 ALL [dst(F), src(F)] SAT;
    48 Loop "loop" V4_0 ALL [] FLOW;
    49 Lt "lt" V4_0 ALL [dst(B), src(F), src(F)];
    50 Mad "mad" V4_0 ALL [dst(F), src(F), src(F), src(F)] SAT;
    51 Min "min" V4_0 ALL [dst(F), src(F), src(F)] SAT;
    52 Max "max" V4_0 ALL [dst(F), src(F), src(F)] SAT;
    53 CustomData "customdata" V4_0 ALL [] DECLARATION;
    54 Mov "mov" V4_0 ALL [dst(X), src(X)] SAT;
    55 MovC "movc" V4_0 ALL [dst(X), src(B), src(X), src(X)] SAT;
    56 Mul "mul" V4_0 ALL [dst(F), src(F), src(F)] SAT;
    57 Ne "ne" V4_0 ALL [dst(B), src(F), src(F)];
    58 Nop "nop" V4_0 ALL [];
    59 Not "not" V4_0 ALL [dst(X), src(X)];
    60 Or "or" V4_0 ALL [dst(X), src(X), src(X)];
    61 ResInfo "resinfo" V4_0 ALL [dst(X), one(U), RESOURCE] SAT;
    62 Ret "ret" V4_0 ALL [] FLOW;
    63 RetC "retc" V4_0 ALL [one(B)] FLOW TEST;
    64 RoundNe "round_ne" V4_0 ALL [dst(F), src(F)] SAT;
    65 RoundNi "round_ni" V4_0 ALL [dst(F), src(F)] SAT;
    66 RoundPi "round_pi" V4_0 ALL [dst(F), src(F)] SAT;
    67 RoundZ "round_z" V4_0 ALL [dst(F), src(F)] SAT;
    68 Rsq "rsq" V4_0 ALL [dst(F), src(F)] SAT;
    69 Sample "sample" V4_0 PS [dst(T), vec(F), RESOURCE, SAMPLER] SAT OFFSETS DERIVATIVES;
    70 SampleC "sample_c" V4_0 PS [dst(F), vec(F), RESOURCE, SAMPLER, one(F)] SAT OFFSETS DERIVATIVES COMPARES;
    71 SampleCLz "sample_c_lz" V4_0 ALL [dst(F), vec(F), RESOURCE, SAMPLER, one(F)] SAT OFFSETS COMPARES;
    72 SampleL "sample_l" V4_0 ALL [dst(T), vec(F), RESOURCE, SAMPLER, one(F)] SAT OFFSETS;
    73 SampleD "sample_d" V4_0 ALL [dst(T), vec(F), RESOURCE, SAMPLER, vec(F), vec(F)] SAT OFFSETS;
    74 SampleB "sample_b" V4_0 PS [dst(T), vec(F), RESOURCE, SAMPLER, one(F)] SAT OFFSETS DERIVATIVES;
    75 Sqrt "sqrt" V4_0 ALL [dst(F), src(F)] SAT;
    76 Switch "switch" V4_0 ALL [one(I)] FLOW;
    77 SinCos "sincos" V4_0 ALL [dst(F), dst(F), src(F)] SAT;
    78 UDiv "udiv" V4_0 ALL [dst(U), dst(U), src(U), src(U)];
    79 ULt "ult" V4_0 ALL [dst(B), src(U), src(U)];
    80 UGe "uge" V4_0 ALL [dst(B), src(U), src(U)];
    81 UMul "umul" V4_0 ALL [dst(U), dst(U), src(U), src(U)];
    82 UMad "umad" V4_0 ALL [dst(U), src(U), src(U), src(U)];
    83 UMax "umax" V4_0 ALL [dst(U), src(U), src(U)];
    84 UMin "umin" V4_0 ALL [dst(U), src(U), src(U)];
    85 UShr "ushr" V4_0 ALL [dst(U), src(U), src(U)];
    86 UtoF "utof" V4_0 ALL [dst(F), src(U)];
    87 Xor "xor" V4_0 ALL [dst(X), src(X), src(X)];
    88 DclResource "dcl_resource" V4_0 ALL [] DECLARATION;
    89 DclConstantBuffer "dcl_constantbuffer" V4_0 ALL [] DECLARATION;
    90 DclSampler "dcl_sampler" V4_0 ALL [] DECLARATION;
    91 DclIndexRange "dcl_indexrange" V4_0 GRAPHICS [] DECLARATION;
    92 DclOutputTopology "dcl_outputtopology" V4_0 GS [] DECLARATION;
    93 DclInputPrimitive "dcl_inputprimitive" V4_0 GS [] DECLARATION;
    94 DclMaxOut "dcl_maxout" V4_0 GS [] DECLARATION;
    95 DclInput "dcl_input" V4_0 ALL [] DECLARATION;
    96 DclInputSgv "dcl_input_sgv" V4_0 GRAPHICS [] DECLARATION;
    97 DclInputSiv "dcl_input_siv" V4_0 GRAPHICS [] DECLARATION;
    98 DclInputPs "dcl_input_ps" V4_0 PS [] DECLARATION;
    99 DclInputPsSgv "dcl_input_ps_sgv" V4_0 PS [] DECLARATION;
    100 DclInputPsSiv "dcl_input_ps_siv" V4_0 PS [] DECLARATION;
    101 DclOutput "dcl_output" V4_0 GRAPHICS [] DECLARATION;
    102 DclOutputSgv "dcl_output_sgv" V4_0 GRAPHICS [] DECLARATION;
    103 DclOutputSiv "dcl_output_siv" V4_0 GRAPHICS [] DECLARATION;
    104 DclTemps "dcl_temps" V4_0 ALL [] DECLARATION;
    105 DclIndexableTemp "dcl_indexableTemp" V4_0 ALL [] DECLARATION;
    106 DclGlobalFlags "dcl_globalFlags" V4_0 ALL [] DECLARATION;

    108 Lod "lod" V4_1 PS [dst(F), vec(F), RESOURCE, SAMPLER] SAT DERIVATIVES;
    109 Gather4 "gather4" V4_1 ALL [dst(T), vec(F), RESOURCE, SAMPLER] SAT OFFSETS;
    110 SamplePos "samplepos" V4_1 ALL [dst(F), RESOURCE, one(U)] SAT;
    111 SampleInfo "sampleinfo" V4_1 ALL [dst(X), RESOURCE] SAT;

    113 HsDecls "hs_decls" V5_0 HS [] PHASE;
    114 HsControlPointPhase "hs_control_point_phase" V5_0 HS [] PHASE;
    115 HsForkPhase "hs_fork_phase" V5_0 HS [] PHASE;
    116 HsJoinPhase "hs_join_phase" V5_0 HS [] PHASE;
    117 EmitStream "emit_stream" V5_0 GS [STREAM];
    118 CutStream "cut_stream" V5_0 GS [STREAM];
    119 EmitThenCutStream "emit_then_cut_stream" V5_0 GS [STREAM];
    120 FCall "fcall" V5_0 ALL [INTERFACE] FLOW;
    121 BufInfo "bufinfo" V5_0 ALL [dst(U), RESOURCE];
    122 DerivRtxCoarse "deriv_rtx_coarse" V5_0 PS [dst(F), src(F)] SAT DERIVATIVES;
    123 DerivRtxFine "deriv_rtx_fine" V5_0 PS [dst(F), src(F)] SAT DERIVATIVES;
    124 DerivRtyCoarse "deriv_rty_coarse" V5_0 PS [dst(F), src(F)] SAT DERIVATIVES;
    125 DerivRtyFine "deriv_rty_fine" V5_0 PS [dst(F), src(F)] SAT DERIVATIVES;
    126 Gather4C "gather4_c" V5_0 ALL [dst(F), vec(F), RESOURCE, SAMPLER, one(F)] SAT OFFSETS COMPARES;
    127 Gather4Po "gather4_po" V5_0 ALL [dst(T), vec(F), vec(I), RESOURCE, SAMPLER] SAT;
    128 Gather4PoC "gather4_po_c" V5_0 ALL [dst(F), vec(F), vec(I), RESOURCE, SAMPLER, one(F)] SAT COMPARES;
    129 Rcp "rcp" V5_0 ALL [dst(F), src(F)] SAT;
    130 F32toF16 "f32tof16" V5_0 ALL [dst(U), src(F)];
    131 F16toF32 "f16tof32" V5_0 ALL [dst(F), src(U)];
    132 UAddC "uaddc" V5_0 ALL [dst(U), dst(U), src(U), src(U)];
    133 USubB "usubb" V5_0 ALL [dst(U), dst(U), src(U), src(U)];
    134 CountBits "countbits" V5_0 ALL [dst(U), src(U)];
    135 FirstBitHi "firstbit_hi" V5_0 ALL [dst(U), src(U)];
    136 FirstBitLo "firstbit_lo" V5_0 ALL [dst(U), src(U)];
    137 FirstBitShi "firstbit_shi" V5_0 ALL [dst(U), src(I)];
    138 UBfe "ubfe" V5_0 ALL [dst(U), src(U), src(U), src(U)];
    139 IBfe "ibfe" V5_0 ALL [dst(I), src(U), src(U), src(I)];
    140 Bfi "bfi" V5_0 ALL [dst(U), src(U), src(U), src(U), src(U)];
    141 BfRev "bfrev" V5_0 ALL [dst(U), src(U)];
    142 SwapC "swapc" V5_0 ALL [dst(X), dst(X), src(B), src(X), src(X)];
    143 DclStream "dcl_stream" V5_0 GS [] DECLARATION;
    144 DclFunctionBody "dcl_function_body" V5_0 ALL [] DECLARATION;
    145 DclFunctionTable "dcl_function_table" V5_0 ALL [] DECLARATION;
    146 DclInterface "dcl_interface" V5_0 ALL [] DECLARATION;
    147 DclInputControlPointCount "dcl_input_control_point_count" V5_0 HS_DS [] DECLARATION;
    148 DclOutputControlPointCount "dcl_output_control_point_count" V5_0 HS [] DECLARATION;
    149 DclTessDomain "dcl_tessellator_domain" V5_0 HS_DS [] DECLARATION;
    150 DclTessPartitioning "dcl_tessellator_partitioning" V5_0 HS [] DECLARATION;
    151 DclTessOutputPrimitive "dcl_tessellator_output_primitive" V5_0 HS [] DECLARATION;
    152 DclHsMaxTessFactor "dcl_hs_max_tessfactor" V5_0 HS [] DECLARATION;
    153 DclHsForkPhaseInstanceCount "dcl_hs_fork_phase_instance_count" V5_0 HS [] DECLARATION;
    154 DclHsJoinPhaseInstanceCount "dcl_hs_join_phase_instance_count" V5_0 HS [] DECLARATION;
    155 DclThreadGroup "dcl_thread_group" V4_0 CS [] DECLARATION;
    156 DclUavTyped "dcl_uav_typed" V5_0 ALL [] DECLARATION;
    157 DclUavRaw "dcl_uav_raw" V4_0 ALL [] DECLARATION;
    158 DclUavStructured "dcl_uav_structured" V4_0 ALL [] DECLARATION;
    159 DclTgsmRaw "dcl_tgsm_raw" V5_0 CS [] DECLARATION;
    160 DclTgsmStructured "dcl_tgsm_structured" V4_0 CS [] DECLARATION;
    161 DclResourceRaw "dcl_resource_raw" V4_0 ALL [] DECLARATION;
    162 DclResourceStructured "dcl_resource_structured" V4_0 ALL [] DECLARATION;
    163 LdUavTyped "ld_uav_typed" V5_0 ALL [dst(T), vec(U), RESOURCE];
    164 StoreUavTyped "store_uav_typed" V5_0 ALL [MEMORY, vec(U), src(T)];
    165 LdRaw "ld_raw" V4_0 ALL [dst(X), one(U), RESOURCE];
    166 StoreRaw "store_raw" V4_0 ALL [MEMORY, one(U), src(X)];
    167 LdStructured "ld_structured" V4_0 ALL [dst(X), one(U), one(U), RESOURCE];
    168 StoreStructured "store_structured" V4_0 ALL [MEMORY, one(U), one(U), src(X)];
    169 AtomicAnd "atomic_and" V5_0 ALL [MEMORY, vec(U), one(U)] ATOMIC;
    170 AtomicOr "atomic_or" V5_0 ALL [MEMORY, vec(U), one(U)] ATOMIC;
    171 AtomicXor "atomic_xor" V5_0 ALL [MEMORY, vec(U), one(U)] ATOMIC;
    172 AtomicCmpStore "atomic_cmp_store" V5_0 ALL [MEMORY, vec(U), one(U), one(U)] ATOMIC;
    173 AtomicIAdd "atomic_iadd" V5_0 ALL [MEMORY, vec(U), one(I)] ATOMIC;
    174 AtomicIMax "atomic_imax" V5_0 ALL [MEMORY, vec(U), one(I)] ATOMIC;
    175 AtomicIMin "atomic_imin" V5_0 ALL [MEMORY, vec(U), one(I)] ATOMIC;
    176 AtomicUMax "atomic_umax" V5_0 ALL [MEMORY, vec(U), one(U)] ATOMIC;
    177 AtomicUMin "atomic_umin" V5_0 ALL [MEMORY, vec(U), one(U)] ATOMIC;
    178 ImmAtomicAlloc "imm_atomic_alloc" V5_0 ALL [dst(U), MEMORY] ATOMIC;
    179 ImmAtomicConsume "imm_atomic_consume" V5_0 ALL [dst(U), MEMORY] ATOMIC;
    180 ImmAtomicIAdd "imm_atomic_iadd" V5_0 ALL [dst(I), MEMORY, vec(U), one(I)] ATOMIC;
    181 ImmAtomicAnd "imm_atomic_and" V5_0 ALL [dst(U), MEMORY, vec(U), one(U)] ATOMIC;
    182 ImmAtomicOr "imm_atomic_or" V5_0 ALL [dst(U), MEMORY, vec(U), one(U)] ATOMIC;
    183 ImmAtomicXor "imm_atomic_xor" V5_0 ALL [dst(U), MEMORY, vec(U), one(U)] ATOMIC;
    184 ImmAtomicExch "imm_atomic_exch" V5_0 ALL [dst(U), MEMORY, vec(U), one(U)] ATOMIC;
    185 ImmAtomicCmpExch "imm_atomic_cmp_exch" V5_0 ALL [dst(U), MEMORY, vec(U), one(U), one(U)] ATOMIC;
    186 ImmAtomicIMax "imm_atomic_imax" V5_0 ALL [dst(I), MEMORY, vec(U), one(I)] ATOMIC;
    187 ImmAtomicIMin "imm_atomic_imin" V5_0 ALL [dst(I), MEMORY, vec(U), one(I)] ATOMIC;
    188 ImmAtomicUMax "imm_atomic_umax" V5_0 ALL [dst(U), MEMORY, vec(U), one(U)] ATOMIC;
    189 ImmAtomicUMin "imm_atomic_umin" V5_0 ALL [dst(U), MEMORY, vec(U), one(U)] ATOMIC;
    190 Sync "sync" V4_0 ALL [];
    191 DAdd "dadd" V5_0 ALL [dst(D), src(D), src(D)] SAT DOUBLES;
    192 DMax "dmax" V5_0 ALL [dst(D), src(D), src(D)] SAT DOUBLES;
    193 DMin "dmin" V5_0 ALL [dst(D), src(D), src(D)] SAT DOUBLES;
    194 DMul "dmul" V5_0 ALL [dst(D), src(D), src(D)] SAT DOUBLES;
    195 DEq "deq" V5_0 ALL [dst(B), src(D), src(D)] DOUBLES;
    196 DGe "dge" V5_0 ALL [dst(B), src(D), src(D)] DOUBLES;
    197 DLt "dlt" V5_0 ALL [dst(B), src(D), src(D)] DOUBLES;
    198 DNe "dne" V5_0 ALL [dst(B), src(D), src(D)] DOUBLES;
    199 DMov "dmov" V5_0 ALL [dst(D), src(D)] SAT DOUBLES;
    200 DMovC "dmovc" V5_0 ALL [dst(D), src(B), src(D), src(D)] SAT DOUBLES;
    201 DtoF "dtof" V5_0 ALL [dst(F), src(D)] SAT DOUBLES;
    202 FtoD "ftod" V5_0 ALL [dst(D), src(F)] SAT DOUBLES;
    203 EvalSnapped "eval_snapped" V5_0 PS [dst(F), src(F), vec(I)] SAT;
    204 EvalSampleIndex "eval_sample_index" V5_0 PS [dst(F), src(F), one(U)] SAT;
    205 EvalCentroid "eval_centroid" V5_0 PS [dst(F), src(F)] SAT;
    206 DclGsInstances "dcl_gsinstances" V5_0 GS [] DECLARATION;
    207 Abort "abort" V4_0 ALL [];
    208 DebugBreak "debug_break" V4_0 ALL [];

    210 DDiv "ddiv" V5_0 ALL [dst(D), src(D), src(D)] SAT DOUBLES EXTENSION;
    211 DFma "dfma" V5_0 ALL [dst(D), src(D), src(D), src(D)] SAT DOUBLES EXTENSION;
    212 DRcp "drcp" V5_0 ALL [dst(D), src(D)] SAT DOUBLES EXTENSION;
    213 Msad "msad" V5_0 ALL [dst(U), src(U), src(U), src(U)] EXTENSION;
    214 DtoI "dtoi" V5_0 ALL [dst(I), src(D)] DOUBLES EXTENSION;
    215 DtoU "dtou" V5_0 ALL [dst(U), src(D)] DOUBLES EXTENSION;
    216 ItoD "itod" V5_0 ALL [dst(D), src(I)] DOUBLES EXTENSION;
    217 UtoD "utod" V5_0 ALL [dst(D), src(U)] DOUBLES EXTENSION;

    219 Gather4S "gather4_s" V5_0 ALL [dst(T), dst(U), vec(F), RESOURCE, SAMPLER] SAT OFFSETS STATUS;
    220 Gather4CS "gather4_c_s" V5_0 ALL [dst(F), dst(U), vec(F), RESOURCE, SAMPLER, one(F)]
        SAT OFFSETS COMPARES STATUS;
    221 Gather4PoS "gather4_po_s" V5_0 ALL [dst(T), dst(U), vec(F), vec(I), RESOURCE, SAMPLER] SAT STATUS;
    222 Gather4PoCS "gather4_po_c_s" V5_0 ALL [dst(F), dst(U), vec(F), vec(I), RESOURCE, SAMPLER, one(F)]
        SAT COMPARES STATUS;
    223 LdS "ld_s" V5_0 ALL [dst(T), dst(U), vec(I), RESOURCE] OFFSETS STATUS;
    224 LdMsS "ldms_s" V5_0 ALL [dst(T), dst(U), vec(I), RESOURCE, one(I)] OFFSETS STATUS;
    225 LdUavTypedS "ld_uav_typed_s" V5_0 ALL [dst(T), dst(U), vec(U), RESOURCE] STATUS;
    226 LdRawS "ld_raw_s" V5_0 ALL [dst(X), dst(U), one(U), RESOURCE] STATUS;
    227 LdStructuredS "ld_structured_s" V5_0 ALL [dst(X), dst(U), one(U), one(U), RESOURCE] STATUS;
    228 SampleLS "sample_l_s" V5_0 ALL [dst(T), dst(U), vec(F), RESOURCE, SAMPLER, one(F)] SAT OFFSETS STATUS;
    229 SampleCLzS "sample_c_lz_s" V5_0 ALL [dst(F), dst(U), vec(F), RESOURCE, SAMPLER, one(F)]
        SAT OFFSETS COMPARES STATUS;
    230 SampleClS "sample_cl_s" V5_0 PS [dst(T), dst(U), vec(F), RESOURCE, SAMPLER, one(F)]
        SAT OFFSETS DERIVATIVES STATUS CLAMP;
    231 SampleBClS "sample_b_cl_s" V5_0 PS [dst(T), dst(U), vec(F), RESOURCE, SAMPLER, one(F), one(F)]
        SAT OFFSETS DERIVATIVES STATUS CLAMP;
    232 SampleDClS "sample_d_cl_s" V5_0 ALL [dst(T), dst(U), vec(F), RESOURCE, SAMPLER, vec(F), vec(F), one(F)]
        SAT OFFSETS STATUS CLAMP;
    233 SampleCClS "sample_c_cl_s" V5_0 PS [dst(F), dst(U), vec(F), RESOURCE, SAMPLER, one(F), one(F)]
        SAT OFFSETS DERIVATIVES COMPARES STATUS CLAMP;
    234 CheckAccessFullyMapped "check_access_fully_mapped" V5_0 ALL [dst(B), one(U)];
}
