//! The operations of DXIL. Each is a call of some `dx.op` function, whose first argument is the number here.

use dxshade_base::d3d::Stage;
use dxshade_base::{Error, named_enum};

use crate::bitcode::{Instruction, Kind, Module, Operation, ValueId};
use crate::errors;

named_enum! {
    pub(crate) enum Opcode {
        LoadInput = 4 => "LoadInput",
        StoreOutput = 5 => "StoreOutput",
        FAbs = 6 => "FAbs",
        Saturate = 7 => "Saturate",
        IsNan = 8 => "IsNaN",
        IsInf = 9 => "IsInf",
        IsFinite = 10 => "IsFinite",
        IsNormal = 11 => "IsNormal",
        Cos = 12 => "Cos",
        Sin = 13 => "Sin",
        Tan = 14 => "Tan",
        Acos = 15 => "Acos",
        Asin = 16 => "Asin",
        Atan = 17 => "Atan",
        Hcos = 18 => "Hcos",
        Hsin = 19 => "Hsin",
        Htan = 20 => "Htan",
        Exp = 21 => "Exp",
        Frc = 22 => "Frc",
        Log = 23 => "Log",
        Sqrt = 24 => "Sqrt",
        Rsqrt = 25 => "Rsqrt",
        RoundNe = 26 => "Round_ne",
        RoundNi = 27 => "Round_ni",
        RoundPi = 28 => "Round_pi",
        RoundZ = 29 => "Round_z",
        Bfrev = 30 => "Bfrev",
        Countbits = 31 => "Countbits",
        FirstbitLo = 32 => "FirstbitLo",
        FirstbitHi = 33 => "FirstbitHi",
        FirstbitSHi = 34 => "FirstbitSHi",
        FMax = 35 => "FMax",
        FMin = 36 => "FMin",
        IMax = 37 => "IMax",
        IMin = 38 => "IMin",
        UMax = 39 => "UMax",
        UMin = 40 => "UMin",
        IMul = 41 => "IMul",
        UMul = 42 => "UMul",
        UDiv = 43 => "UDiv",
        UAddc = 44 => "UAddc",
        USubb = 45 => "USubb",
        FMad = 46 => "FMad",
        Fma = 47 => "Fma",
        IMad = 48 => "IMad",
        UMad = 49 => "UMad",
        Msad = 50 => "Msad",
        Ibfe = 51 => "Ibfe",
        Ubfe = 52 => "Ubfe",
        Bfi = 53 => "Bfi",
        Dot2 = 54 => "Dot2",
        Dot3 = 55 => "Dot3",
        Dot4 = 56 => "Dot4",
        CreateHandle = 57 => "CreateHandle",
        CBufferLoad = 58 => "CBufferLoad",
        CBufferLoadLegacy = 59 => "CBufferLoadLegacy",
        Sample = 60 => "Sample",
        SampleBias = 61 => "SampleBias",
        SampleLevel = 62 => "SampleLevel",
        SampleGrad = 63 => "SampleGrad",
        SampleCmp = 64 => "SampleCmp",
        SampleCmpLevelZero = 65 => "SampleCmpLevelZero",
        TextureLoad = 66 => "TextureLoad",
        TextureStore = 67 => "TextureStore",
        BufferLoad = 68 => "BufferLoad",
        BufferStore = 69 => "BufferStore",
        BufferUpdateCounter = 70 => "BufferUpdateCounter",
        CheckAccessFullyMapped = 71 => "CheckAccessFullyMapped",
        GetDimensions = 72 => "GetDimensions",
        TextureGather = 73 => "TextureGather",
        TextureGatherCmp = 74 => "TextureGatherCmp",
        Texture2dMsGetSamplePosition = 75 => "Texture2DMSGetSamplePosition",
        RenderTargetGetSamplePosition = 76 => "RenderTargetGetSamplePosition",
        RenderTargetGetSampleCount = 77 => "RenderTargetGetSampleCount",
        AtomicBinOp = 78 => "AtomicBinOp",
        AtomicCompareExchange = 79 => "AtomicCompareExchange",
        Barrier = 80 => "Barrier",
        CalculateLod = 81 => "CalculateLOD",
        Discard = 82 => "Discard",
        DerivCoarseX = 83 => "DerivCoarseX",
        DerivCoarseY = 84 => "DerivCoarseY",
        DerivFineX = 85 => "DerivFineX",
        DerivFineY = 86 => "DerivFineY",
        EvalSnapped = 87 => "EvalSnapped",
        EvalSampleIndex = 88 => "EvalSampleIndex",
        EvalCentroid = 89 => "EvalCentroid",
        SampleIndex = 90 => "SampleIndex",
        Coverage = 91 => "Coverage",
        InnerCoverage = 92 => "InnerCoverage",
        ThreadId = 93 => "ThreadId",
        GroupId = 94 => "GroupId",
        ThreadIdInGroup = 95 => "ThreadIdInGroup",
        FlattenedThreadIdInGroup = 96 => "FlattenedThreadIdInGroup",
        EmitStream = 97 => "EmitStream",
        CutStream = 98 => "CutStream",
        EmitThenCutStream = 99 => "EmitThenCutStream",
        GsInstanceId = 100 => "GSInstanceID",
        MakeDouble = 101 => "MakeDouble",
        SplitDouble = 102 => "SplitDouble",
        LoadOutputControlPoint = 103 => "LoadOutputControlPoint",
        LoadPatchConstant = 104 => "LoadPatchConstant",
        DomainLocation = 105 => "DomainLocation",
        StorePatchConstant = 106 => "StorePatchConstant",
        OutputControlPointId = 107 => "OutputControlPointID",
        PrimitiveId = 108 => "PrimitiveID",
        CycleCounterLegacy = 109 => "CycleCounterLegacy",
        WaveIsFirstLane = 110 => "WaveIsFirstLane",
        WaveGetLaneIndex = 111 => "WaveGetLaneIndex",
        WaveGetLaneCount = 112 => "WaveGetLaneCount",
        WaveAnyTrue = 113 => "WaveAnyTrue",
        WaveAllTrue = 114 => "WaveAllTrue",
        WaveActiveAllEqual = 115 => "WaveActiveAllEqual",
        WaveActiveBallot = 116 => "WaveActiveBallot",
        WaveReadLaneAt = 117 => "WaveReadLaneAt",
        WaveReadLaneFirst = 118 => "WaveReadLaneFirst",
        WaveActiveOp = 119 => "WaveActiveOp",
        WaveActiveBit = 120 => "WaveActiveBit",
        WavePrefixOp = 121 => "WavePrefixOp",
        QuadReadLaneAt = 122 => "QuadReadLaneAt",
        QuadOp = 123 => "QuadOp",
        BitcastI16toF16 = 124 => "BitcastI16toF16",
        BitcastF16toI16 = 125 => "BitcastF16toI16",
        BitcastI32toF32 = 126 => "BitcastI32toF32",
        BitcastF32toI32 = 127 => "BitcastF32toI32",
        BitcastI64toF64 = 128 => "BitcastI64toF64",
        BitcastF64toI64 = 129 => "BitcastF64toI64",
        LegacyF32ToF16 = 130 => "LegacyF32ToF16",
        LegacyF16ToF32 = 131 => "LegacyF16ToF32",
        LegacyDoubleToFloat = 132 => "LegacyDoubleToFloat",
        LegacyDoubleToSInt32 = 133 => "LegacyDoubleToSInt32",
        LegacyDoubleToUInt32 = 134 => "LegacyDoubleToUInt32",
        WaveAllBitCount = 135 => "WaveAllBitCount",
        WavePrefixBitCount = 136 => "WavePrefixBitCount",
        AttributeAtVertex = 137 => "AttributeAtVertex",
        ViewId = 138 => "ViewID",
        RawBufferLoad = 139 => "RawBufferLoad",
        RawBufferStore = 140 => "RawBufferStore",
        Dot2AddHalf = 162 => "Dot2AddHalf",
        Dot4AddI8Packed = 163 => "Dot4AddI8Packed",
        Dot4AddU8Packed = 164 => "Dot4AddU8Packed",
        WaveMatch = 165 => "WaveMatch",
        WaveMultiPrefixOp = 166 => "WaveMultiPrefixOp",
        WaveMultiPrefixBitCount = 167 => "WaveMultiPrefixBitCount",
        AnnotateHandle = 216 => "AnnotateHandle",
        CreateHandleFromBinding = 217 => "CreateHandleFromBinding",
        CreateHandleFromHeap = 218 => "CreateHandleFromHeap",
        Unpack4x8 = 219 => "Unpack4x8",
        Pack4x8 = 220 => "Pack4x8",
        IsHelperLane = 221 => "IsHelperLane",
        QuadVote = 222 => "QuadVote",
        SampleCmpLevel = 224 => "SampleCmpLevel",
        SampleCmpGrad = 254 => "SampleCmpGrad",
        SampleCmpBias = 255 => "SampleCmpBias",
        StartVertexLocation = 256 => "StartVertexLocation",
        StartInstanceLocation = 257 => "StartInstanceLocation",
    }
}

impl Opcode {
    /// The number of the operation, if the instruction calls a `dx.op` function.
    #[inline]
    pub(crate) fn number_of(module: &Module, instruction: &Instruction) -> Option<u32> {
        let (Operation::Call, &[callee, first, ..]) = (instruction.operation, module.words(instruction.operands))
        else {
            return None;
        };
        let Kind::Function(index) = module[ValueId(callee)].kind else { return None };
        if !module.functions[index as usize].is_operation {
            return None;
        }
        module.number(ValueId(first)).map(|number| number as u32)
    }

    #[inline]
    pub(crate) fn of(module: &Module, instruction: &Instruction) -> Option<Self> {
        Self::number_of(module, instruction).and_then(Self::from_number)
    }

    /// The error for a number that is not in the table.
    #[cold]
    pub(crate) fn refuse(number: u32) -> Error {
        errors::unsupported(match number {
            0..=3 => "the temporary registers of unfinished conversions from Shader Model 5",
            141..=161 | 213 | 262..=289 => "ray tracing operations",
            168..=173 => "operations of mesh and amplification shaders",
            174..=177 => "sampler feedback operations",
            178..=215 | 258 => "ray queries",
            223 => "raw gathers, of Shader Model 6.7,",
            225 => "stores to multisampled textures, of Shader Model 6.7,",
            238..=253 => "work graph operations and the barriers of Shader Model 6.8",
            303..=311 => "the long vectors of Shader Model 6.9",
            _ => return errors::unknown_operation(number),
        })
    }

    #[inline]
    pub(crate) fn runs_in(self, stage: Stage) -> bool {
        use Opcode::*;
        match self {
            Discard | EvalSnapped | EvalSampleIndex | EvalCentroid | SampleIndex | Coverage | InnerCoverage
            | AttributeAtVertex => stage == Stage::Pixel,
            ThreadId | GroupId | ThreadIdInGroup | FlattenedThreadIdInGroup => stage == Stage::Compute,
            EmitStream | CutStream | EmitThenCutStream | GsInstanceId => stage == Stage::Geometry,
            LoadOutputControlPoint | StorePatchConstant | OutputControlPointId => stage == Stage::Hull,
            LoadPatchConstant => matches!(stage, Stage::Hull | Stage::Domain),
            DomainLocation => stage == Stage::Domain,
            PrimitiveId => !matches!(stage, Stage::Vertex | Stage::Compute),
            ViewId => stage != Stage::Compute,
            StartVertexLocation | StartInstanceLocation => stage == Stage::Vertex,
            _ if self.needs_quads() => matches!(stage, Stage::Pixel | Stage::Compute),
            _ => true,
        }
    }

    /// Whether it reads the other threads of a quad.
    #[inline]
    fn needs_quads(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Sample | SampleBias | SampleCmp | SampleCmpBias | CalculateLod | QuadReadLaneAt | QuadOp | QuadVote
        ) || (DerivCoarseX..=DerivFineY).contains(&self)
    }

    pub(crate) fn is_wave(self) -> bool {
        use Opcode::*;
        (WaveIsFirstLane..=QuadOp).contains(&self)
            || (WaveMatch..=WaveMultiPrefixBitCount).contains(&self)
            || matches!(self, WaveAllBitCount | WavePrefixBitCount | QuadVote)
    }

    /// Whether it matters which threads run it together.
    pub(crate) fn is_convergent(self) -> bool {
        self == Self::Barrier || self.needs_quads() || self.is_wave()
    }
}
