//! The operations, one row each. The builder, the verifier and the printer all read that row.
//!
//! An operation means what it means in Direct3D, at the edges too. Those marked `SpelledOut` mean something else, or
//! nothing, on other targets: for these the builder writes their edge cases as more instructions (`build/portable`).

use dxshade_base::named_enum;

/// What an operand must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Floats of any width.
    Float,
    /// Integers of any width.
    Int,
    /// Integers or booleans.
    Bits,
    /// Any value with lanes.
    Number,
    /// Of the type of the first operand.
    Same,
    /// Of the type of the result.
    Own,
    /// One boolean for each lane of the result; one, if there is no result.
    Condition,
    /// One `i32`.
    Index,
    Handle,
    /// The marker that opens a region, or that begins a part of one.
    Marker,
    /// Integers, or [`Value::NONE`](crate::Value::NONE).
    MaybeInt,
}

/// The type of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    Nothing,
    /// That of the first operand.
    First,
    /// That of the second operand.
    Second,
    /// A boolean for each lane of the first operand.
    Bools,
    /// One lane of the first operand.
    OneLane,
    /// An `i32` for each lane of the first operand.
    Counts,
    /// Whatever the instruction says.
    Given,
}

/// What may be done with an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Depends on its operands alone: merged with any equal instruction that is visible.
    Pure,
    /// Reads memory that can change: merged only within straight code that writes nothing.
    Reads,
    /// Depends on the neighbours that run with it: never merged or moved across a region or a `discard`.
    Convergent,
    /// Never merged, and kept even if its result is unused.
    Writes,
    /// Gives the code its structure.
    Structure,
}

/// What the `id` and `aux` of an instruction hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    None,
    /// `id`: an [`ElementId`](crate::ElementId).
    Element,
    /// `id`: a [`ResourceId`](crate::ResourceId).
    Resource,
    /// `id`: a [`VariableId`](crate::VariableId). `aux`: the lanes that a store writes.
    Variable,
    /// `id`: a [`ParameterId`](crate::ParameterId).
    Parameter,
    /// `aux`: a [`Builtin`].
    Builtin,
    /// `aux`: an [`AtomicOp`].
    Atomic,
    /// `aux`: a [`Barrier`].
    Barrier,
    /// `aux`: a [`Hint`]. `id`: a loop's trip count, if that is known and not 0.
    Hint,
    /// `aux`: a [`Function`].
    Function,
    /// `aux`: a small number, as the operation says.
    Number,
}

#[derive(Debug)]
pub struct OpInfo {
    pub name: &'static str,
    pub operands: &'static [Operand],
    pub yields: Yields,
    pub effect: Effect,
    pub immediate: Immediate,
    /// Whether a list of further operands follows, in the module's pool.
    pub has_list: bool,
    /// Whether other targets mean something else by it, or nothing.
    pub is_spelled_out: bool,
}

macro_rules! operations {
    ($(
        $(#[$doc:meta])*
        $op:ident $name:literal $(<$immediate:ident>)? ($($operand:ident),* $(; $list:tt)?) -> $yields:ident, $effect:ident
            $(, $spelled_out:ident)?;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $op,)*
        }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$op),*];
        }

        static TABLE: [OpInfo; Op::ALL.len()] = [$(OpInfo {
            name: $name,
            operands: &[$(Operand::$operand),*],
            yields: Yields::$yields,
            effect: Effect::$effect,
            immediate: [$(Immediate::$immediate,)? Immediate::None][0],
            has_list: !concat!($(stringify!($list))?).is_empty(),
            is_spelled_out: !concat!($(stringify!($spelled_out))?).is_empty(),

        },)*];
    };
}

impl Op {
    #[inline]
    pub const fn info(self) -> &'static OpInfo {
        &TABLE[self as usize]
    }

    /// Whether it opens a region.
    #[inline]
    pub const fn opens_region(self) -> bool {
        matches!(self, Self::Function | Self::Block | Self::If | Self::Loop | Self::Switch)
    }

    /// Whether it opens a region, begins another part of one, or ends one.
    #[inline]
    pub const fn is_marker(self) -> bool {
        self.opens_region() || matches!(self, Self::Else | Self::Continuing | Self::Case | Self::End)
    }

    /// Whether it is the last instruction of a part.
    #[inline]
    pub const fn is_exit(self) -> bool {
        matches!(self, Self::Break | Self::Continue | Self::Repeat | Self::Return | Self::Unreachable)
    }
}

operations! {
    /// Stands for a missing operand, or for an instruction that a pass removed.
    Nop "nop" () -> Nothing, Structure;
    /// Stands for its operand until the code is compacted.
    Copy "copy" (Own) -> Given, Structure;

    // Regions. Each has one or more parts, and each part ends in exactly one exit.
    Function "function" <Function> () -> Nothing, Structure;
    Block "block" () -> Nothing, Structure;
    /// Always has an `else`. Only its two parts themselves may `break` to it.
    If "if" <Hint> (Condition) -> Nothing, Structure;
    Else "else" (Marker) -> Nothing, Structure;
    /// The list gives the first values of the phis that follow. Always has a `continuing` part.
    Loop "loop" <Hint> (; ..) -> Nothing, Structure;
    /// Runs between iterations. It sees the loop's phis and its own, and is left only by its `repeat`.
    Continuing "continuing" (Marker) -> Nothing, Structure;
    /// Is followed by its first case at once. Exactly one case is the default.
    Switch "switch" <Hint> (Int) -> Nothing, Structure;
    /// The list holds constants. `aux` is 1 if other values come here too.
    Case "case" <Number> (Marker; ..) -> Nothing, Structure;
    End "end" (Marker) -> Nothing, Structure;
    /// The n-th phi after a `loop`, `continuing` or `end` gets the n-th value of each exit that leads there.
    Phi "phi" (Marker) -> Given, Structure;

    // Exits. The operand is the region; the list goes to the phis.
    /// To the `end` of any enclosing region.
    Break "break" (Marker; ..) -> Nothing, Structure;
    /// To the `continuing` of any enclosing loop.
    Continue "continue" (Marker; ..) -> Nothing, Structure;
    /// Back to the start of the loop.
    Repeat "repeat" (Marker; ..) -> Nothing, Structure;
    Return "return" () -> Nothing, Writes;
    /// Ends a part after a region that nothing leaves normally.
    Unreachable "unreachable" (Marker) -> Nothing, Structure;

    // Lanes and conversions.
    /// One lane, whose bits are in the place of operands.
    Const "const" () -> Given, Pure;
    /// Lane `n` is lane `aux.lane(n)` of operand `n`: swizzles, extraction, construction and vector constants alike.
    Compose "compose" () -> Given, Pure;
    Select "select" (Condition, Own, Own) -> Second, Pure;
    Bitcast "bitcast" (Number) -> Given, Pure;
    /// Truncates and clamps; NaN gives 0.
    FToS "ftos" (Float) -> Given, Pure, SpelledOut;
    /// Likewise.
    FToU "ftou" (Float) -> Given, Pure, SpelledOut;
    SToF "stof" (Int) -> Given, Pure;
    UToF "utof" (Int) -> Given, Pure;
    /// To another width, rounding to nearest even.
    FResize "fresize" (Float) -> Given, Pure;
    SResize "sresize" (Int) -> Given, Pure;
    UResize "uresize" (Int) -> Given, Pure;
    /// An `f32` as a half, rounded toward zero, in the low bits of an `i32`.
    FloatToHalf "float_to_half" (Float) -> Given, Pure, SpelledOut;
    /// The inverse; the high bits are ignored.
    HalfToFloat "half_to_float" (Int) -> Given, Pure, SpelledOut;
    /// Two `f32` as halves in one `i32`, rounded either way.
    PackHalves "pack_halves" (Float) -> Given, Pure;
    UnpackHalves "unpack_halves" (Index) -> Given, Pure;

    // Floats.
    FAdd "fadd" (Float, Same) -> First, Pure;
    FSub "fsub" (Float, Same) -> First, Pure;
    FMul "fmul" (Float, Same) -> First, Pure;
    FDiv "fdiv" (Float, Same) -> First, Pure;
    /// With the sign of the dividend.
    FRem "frem" (Float, Same) -> First, Pure;
    /// May be fused; a precise one may not be split.
    FMad "fmad" (Float, Same, Same) -> First, Pure;
    /// Gives the operand that is not NaN.
    FMin "fmin" (Float, Same) -> First, Pure;
    FMax "fmax" (Float, Same) -> First, Pure;
    FNeg "fneg" (Float) -> First, Pure;
    FAbs "fabs" (Float) -> First, Pure;
    /// NaN gives 0.
    Saturate "saturate" (Float) -> First, Pure;
    Rcp "rcp" (Float) -> First, Pure, SpelledOut;
    Sqrt "sqrt" (Float) -> First, Pure;
    Rsqrt "rsqrt" (Float) -> First, Pure;
    Exp2 "exp2" (Float) -> First, Pure;
    Log2 "log2" (Float) -> First, Pure;
    Sin "sin" (Float) -> First, Pure;
    Cos "cos" (Float) -> First, Pure;
    /// Only DXIL has this and the next six as operations.
    Tan "tan" (Float) -> First, Pure;
    Asin "asin" (Float) -> First, Pure;
    Acos "acos" (Float) -> First, Pure;
    Atan "atan" (Float) -> First, Pure;
    Sinh "sinh" (Float) -> First, Pure;
    Cosh "cosh" (Float) -> First, Pure;
    Tanh "tanh" (Float) -> First, Pure;
    /// Stays below 1.
    Fract "fract" (Float) -> First, Pure, SpelledOut;
    Floor "floor" (Float) -> First, Pure;
    Ceil "ceil" (Float) -> First, Pure;
    Trunc "trunc" (Float) -> First, Pure;
    RoundEven "round_even" (Float) -> First, Pure;
    /// Of two lanes or more.
    Dot "dot" (Float, Same) -> OneLane, Pure;
    /// Direct3D 9's: zero times anything is zero.
    LegacyMul "legacy_mul" (Float, Same) -> First, Pure, SpelledOut;
    LegacyMad "legacy_mad" (Float, Same, Same) -> First, Pure, SpelledOut;
    LegacyDot "legacy_dot" (Float, Same) -> OneLane, Pure, SpelledOut;
    FEq "feq" (Float, Same) -> Bools, Pure;
    /// True with a NaN, as no other comparison is.
    FNe "fne" (Float, Same) -> Bools, Pure;
    FLt "flt" (Float, Same) -> Bools, Pure;
    FGe "fge" (Float, Same) -> Bools, Pure;

    // Integers.
    IAdd "iadd" (Int, Same) -> First, Pure;
    ISub "isub" (Int, Same) -> First, Pure;
    IMul "imul" (Int, Same) -> First, Pure;
    INeg "ineg" (Int) -> First, Pure;
    /// The upper half of the product.
    SMulHigh "smul_high" (Int, Same) -> First, Pure;
    UMulHigh "umul_high" (Int, Same) -> First, Pure;
    /// Dividing by 0 gives all ones.
    UDiv "udiv" (Int, Same) -> First, Pure, SpelledOut;
    URem "urem" (Int, Same) -> First, Pure, SpelledOut;
    /// `udiv` of the magnitudes, negated if the signs differ.
    SDiv "sdiv" (Int, Same) -> First, Pure, SpelledOut;
    /// `urem` of the magnitudes, with the sign of the dividend.
    SRem "srem" (Int, Same) -> First, Pure, SpelledOut;
    SMin "smin" (Int, Same) -> First, Pure;
    SMax "smax" (Int, Same) -> First, Pure;
    UMin "umin" (Int, Same) -> First, Pure;
    UMax "umax" (Int, Same) -> First, Pure;
    And "and" (Bits, Same) -> First, Pure;
    Or "or" (Bits, Same) -> First, Pure;
    Xor "xor" (Bits, Same) -> First, Pure;
    Not "not" (Bits) -> First, Pure;
    /// The count is taken modulo the width.
    Shl "shl" (Int, Same) -> First, Pure, SpelledOut;
    SShr "sshr" (Int, Same) -> First, Pure, SpelledOut;
    UShr "ushr" (Int, Same) -> First, Pure, SpelledOut;
    /// Value, offset, width; the last two modulo 32. The field stops at bit 31.
    SBitField "sbit_field" (Int, Same, Same) -> First, Pure, SpelledOut;
    UBitField "ubit_field" (Int, Same, Same) -> First, Pure, SpelledOut;
    /// Base, inserted bits, offset, width.
    InsertBits "insert_bits" (Int, Same, Same, Same) -> First, Pure, SpelledOut;
    ReverseBits "reverse_bits" (Int) -> First, Pure;
    CountBits "count_bits" (Int) -> Counts, Pure;
    /// The position of the lowest set bit, counted from bit 0 as in the next two; all ones if there is none.
    LowestBit "lowest_bit" (Int) -> Counts, Pure;
    HighestBit "highest_bit" (Int) -> Counts, Pure;
    /// Of the highest bit that differs from the sign.
    HighestSignedBit "highest_signed_bit" (Int) -> Counts, Pure;
    /// Reference, source, sum: adds the differences of the bytes where the reference's is not 0.
    Msad "msad" (Int, Same, Same) -> First, Pure, SpelledOut;
    IEq "ieq" (Bits, Same) -> Bools, Pure;
    INe "ine" (Bits, Same) -> Bools, Pure;
    SLt "slt" (Int, Same) -> Bools, Pure;
    SGe "sge" (Int, Same) -> Bools, Pure;
    ULt "ult" (Int, Same) -> Bools, Pure;
    UGe "uge" (Int, Same) -> Bools, Pure;
    /// Whether any lane is true.
    Any "any" (Bits) -> OneLane, Pure;

    // The stage's inputs and outputs.
    /// A whole element, of the given vertex where there are several. A hull shader's patch function also reads the
    /// output control points with it.
    Input "input" <Element> (MaybeInt) -> Given, Pure;
    InputAtCentroid "input_at_centroid" <Element> () -> Given, Pure;
    InputAtSample "input_at_sample" <Element> (Index) -> Given, Pure;
    /// At an offset from the pixel's centre, in sixteenths: the low four bits of each lane, signed.
    InputAtOffset "input_at_offset" <Element> (Number) -> Given, Pure, SpelledOut;
    /// Writes a whole element. Front ends write each once, right before a `return` or an `emit`.
    Output "output" <Element> (Number) -> Nothing, Writes;
    Builtin "builtin" <Builtin> () -> Given, Pure;
    Parameter "parameter" <Parameter> () -> Given, Pure;
    /// What is bound to an interface slot, which is a constant first slot and an element. It gives the instance's
    /// constant buffer, row, texture and sampler; or with `aux` 1 the number of its function table.
    ClassInstance "class_instance" <Number> (Index, Index) -> Given, Pure, SpelledOut;
    /// `aux` is the stream, as in the next.
    Emit "emit" <Number> () -> Nothing, Writes;
    Cut "cut" <Number> () -> Nothing, Writes;
    /// If the condition holds, the pixel runs on as a helper.
    Discard "discard" (Condition) -> Nothing, Writes;
    Barrier "barrier" <Barrier> () -> Nothing, Writes;
    /// Begins the stretch that overlapping pixels run in order, or with `aux` 1 ends it. A pass adds these.
    Interlock "interlock" <Number> () -> Nothing, Writes;
    /// `aux` is a [`Fineness`], as in the next.
    DerivativeX "derivative_x" <Number> (Float) -> First, Convergent;
    DerivativeY "derivative_y" <Number> (Float) -> First, Convergent;

    // Waves. Every thread that runs one of these takes part, a pixel shader's helpers too.
    /// Whether the pixel is a helper by now.
    IsHelper "is_helper" () -> Given, Convergent;
    WaveIsFirst "wave_is_first" () -> Given, Convergent;
    /// One bit for each thread, in four words.
    Ballot "ballot" (Bits) -> Given, Convergent;
    /// How many bits of a ballot are set: all, or with `aux` 1 those of the threads before this one.
    BallotCount "ballot_count" <Number> (Int) -> Given, Pure;
    /// The lowest that is set.
    BallotFirst "ballot_first" (Int) -> Given, Pure;
    /// `aux` is a [`Reduction`], as in the next. Booleans have only `and` and `or`.
    WaveReduce "wave_reduce" <Number> (Number) -> First, Convergent;
    /// Of the threads before this one.
    WavePrefix "wave_prefix" <Number> (Number) -> First, Convergent;
    /// The value that the given thread has, or else the first.
    WaveRead "wave_read" (Number, MaybeInt) -> First, Convergent;
    /// Likewise within a quad, by a constant.
    QuadRead "quad_read" (Number, Index) -> First, Convergent;
    /// The value of the neighbour across `x`, `y` or the diagonal, by `aux`.
    QuadSwap "quad_swap" <Number> (Number) -> First, Convergent;

    // Memory.
    /// One element. Out of range, a table gives 0, and other memory harms nothing.
    Load "load" <Variable> (Index) -> Given, Reads, SpelledOut;
    /// The value has one lane for each that is written.
    Store "store" <Variable> (Index, Number) -> Nothing, Writes, SpelledOut;
    /// A groupshared variable as a raw or structured buffer.
    SharedHandle "shared_handle" <Variable> () -> Given, Pure;

    // Resources. Reads of anything but a UAV count as pure.
    /// The operand counts from the first register of the range; a range of one has none.
    Handle "handle" <Resource> (MaybeInt) -> Given, Pure;
    /// A row of a constant buffer, as `f32x4` whatever it holds.
    LoadConstant "load_constant" (Handle, Index) -> Given, Pure;
    /// Words from an address: a byte offset, or for a structured buffer an index and a byte offset. They are spelled
    /// out as single words, as in the next two.
    LoadWords "load_words" (Handle, Int) -> Given, Reads, SpelledOut;
    StoreWords "store_words" (Handle, Int, Int) -> Nothing, Writes, SpelledOut;
    /// Address or coordinates, value, and the comparand of an exchange. Gives the old value.
    Atomic "atomic" <Atomic> (Handle, Int, Int, MaybeInt) -> Given, Writes, SpelledOut;
    /// The n-th integer of its type in a raw or structured buffer, as in the next two. Most are words.
    LoadWord "load_word" (Handle, Index) -> Given, Reads;
    StoreWord "store_word" (Handle, Index, Int) -> Nothing, Writes;
    AtomicWord "atomic_word" <Atomic> (Handle, Index, Int, MaybeInt) -> Given, Writes;
    /// Gives the count before.
    IncrementCounter "increment_counter" (Handle) -> Given, Writes;
    /// Gives the count after.
    DecrementCounter "decrement_counter" (Handle) -> Given, Writes;
    /// Coordinates, the mip level or the sample where there is one, and a constant offset. Gives four lanes.
    LoadTexel "load_texel" (Handle, Int, MaybeInt, MaybeInt) -> Given, Reads;
    /// Coordinates, and four lanes.
    StoreTexel "store_texel" (Handle, Int, Number) -> Nothing, Writes;
    /// Texture and sampler; the list is a [`Sampling`](crate::Sampling), as in the next three. Gives four lanes, or
    /// one for a comparison.
    Sample "sample" (Handle, Handle; ..) -> Given, Convergent;
    SampleLevel "sample_level" (Handle, Handle; ..) -> Given, Pure;
    SampleGradient "sample_gradient" (Handle, Handle; ..) -> Given, Pure;
    /// `aux` is the channel.
    Gather "gather" <Number> (Handle, Handle; ..) -> Given, Pure;
    /// The mip level that `sample` would use: clamped, then unclamped.
    LevelOfDetail "level_of_detail" (Handle, Handle, Float) -> Given, Convergent;
    /// Whether all that a read with [`Flags::FEEDBACK`](crate::Flags::FEEDBACK) touched was mapped.
    Resident "resident" (Number) -> Given, Pure;
    /// The extents at a mip level, where there are levels; 0 if that level is missing. Buffers count elements, or
    /// bytes if they are raw. Once spelled out, a raw or structured buffer counts words, or with `aux` 1 halves.
    Size "size" (Handle, MaybeInt) -> Given, Pure, SpelledOut;
    LevelCount "level_count" (Handle) -> Given, Pure;
    SampleCount "sample_count" (Handle) -> Given, Pure;
    /// Count and index: the position in the standard pattern, from the pixel's centre; else 0.
    SamplePosition "sample_position" (Index, Index) -> Given, Pure, SpelledOut;
}

named_enum! {
    /// An input that has no signature element.
    pub enum Builtin {
        DispatchThreadId = 0 => "dispatch_thread_id",
        GroupId = 1 => "group_id",
        GroupThreadId = 2 => "group_thread_id",
        GroupIndex = 3 => "group_index",
        PrimitiveId = 4 => "primitive_id",
        GeometryInstanceId = 5 => "geometry_instance_id",
        ControlPointId = 6 => "control_point_id",
        DomainLocation = 7 => "domain_location",
        Coverage = 8 => "coverage",
        InnerCoverage = 9 => "inner_coverage",
        RasterizerSampleCount = 10 => "rasterizer_sample_count",
        PointCoord = 11 => "point_coord",
        BaseVertex = 12 => "base_vertex",
        BaseInstance = 13 => "base_instance",
        FrontFacing = 14 => "front_facing",
        ViewId = 15 => "view_id",
        LaneIndex = 16 => "lane_index",
        LaneCount = 17 => "lane_count",
    }
}

impl Builtin {
    pub const fn ty(self) -> crate::Type {
        use crate::{Scalar, Type};
        match self {
            Self::DispatchThreadId | Self::GroupId | Self::GroupThreadId => Scalar::I32.times(3),
            Self::DomainLocation => Scalar::F32.times(3),
            Self::PointCoord => Scalar::F32.times(2),
            Self::InnerCoverage | Self::FrontFacing => Type::BOOL,
            _ => Type::I32,
        }
    }
}

named_enum! {
    pub enum AtomicOp {
        Add = 0 => "add",
        And = 1 => "and",
        Or = 2 => "or",
        Xor = 3 => "xor",
        SMin = 4 => "smin",
        SMax = 5 => "smax",
        UMin = 6 => "umin",
        UMax = 7 => "umax",
        Exchange = 8 => "exchange",
        CompareExchange = 9 => "compare_exchange",
    }
}

named_enum! {
    /// How the values of a wave's threads are combined. `min` and `max` take floats and signed integers.
    pub enum Reduction {
        Sum = 0 => "sum",
        Product = 1 => "product",
        Min = 2 => "min",
        Max = 3 => "max",
        UMin = 4 => "umin",
        UMax = 5 => "umax",
        And = 6 => "and",
        Or = 7 => "or",
        Xor = 8 => "xor",
    }
}

named_enum! {
    /// The author's wish for a region.
    pub enum Hint {
        None = 0 => "",
        /// Flatten a branch, or unroll a loop.
        Flatten = 1 => "flatten",
        /// Keep it as control flow.
        Keep = 2 => "keep",
    }
}

named_enum! {
    pub enum Function {
        /// The entry point. In a hull shader it makes one control point; one without it passes its inputs through.
        Main = 0 => "main",
        /// Runs once for each patch, after all control points are made.
        Patch = 1 => "patch",
    }
}

named_enum! {
    /// Whether a derivative is taken once for a quad of pixels, or for each pair.
    pub enum Fineness {
        Any = 0 => "any",
        Coarse = 1 => "coarse",
        Fine = 2 => "fine",
    }
}

bitflags::bitflags! {
    /// What a barrier does. The first four are the bits of SM4's `sync`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Barrier: u8 {
        /// Waits for the group's other threads.
        const WAIT = 1;
        const GROUPSHARED = 2;
        const UAV_IN_GROUP = 4;
        const UAV_IN_DEVICE = 8;
        /// Makes a hull shader's output control points visible to the patch.
        const CONTROL_POINTS = 16;
    }
}

/// The results of a `const fn` for every operation, to be indexed by `op as usize`. A lookup is quicker than a `match`.
#[macro_export]
macro_rules! table_by_op {
    ($entry:path) => {{
        let mut table = [$entry($crate::Op::Nop); $crate::Op::ALL.len()];
        let mut index = 0;
        while index < table.len() {
            table[index] = $entry($crate::Op::ALL[index]);
            index += 1;
        }
        table
    }};
}
