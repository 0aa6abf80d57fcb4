//! What an instruction does, as far as the passes need to know: an opcode, and traits that say what they may do to it.

/// The operations that every format has, and that the passes know. All others are the target's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Moves a float through modifiers or saturation.
    Mov,
    /// Moves bits. Coalescing removes most.
    Copy(Purpose),
    Add,
    Mul,
    Mad,
    /// The dot product of as many lanes as its operands have.
    Dot,
    /// An opcode of the target.
    Other(u8),

    If,
    Else,
    EndIf,
    Loop,
    EndLoop,
    Switch,
    /// Its `control` is the label.
    Case,
    Default,
    EndSwitch,
    /// In allocated code it may have a condition, as may the next two.
    Break,
    Continue,
    Return,

    /// Defines the variables that the exits of a region copy into. Gone from allocated code.
    Phi,
    /// Reads what copies have just put in variables, so that it stays alive until control leaves the block. Gone from
    /// allocated code.
    Keep,
}

impl Op {
    pub(crate) const TABLE_SIZE: usize = 4 + 256;

    /// An index below [`TABLE_SIZE`](Self::TABLE_SIZE) that tells computations apart. All else shares 0.
    #[inline]
    pub(crate) fn table_index(self) -> usize {
        match self {
            Self::Add => 1,
            Self::Mul => 2,
            Self::Mad => 3,
            Self::Other(opcode) => 4 + usize::from(opcode),
            _ => 0,
        }
    }

    #[inline]
    pub fn is_flow(self) -> bool {
        use Op::*;
        self.is_exit() || matches!(self, If | Else | EndIf | Loop | EndLoop | Switch | Case | Default | EndSwitch)
    }

    #[inline]
    pub fn is_exit(self) -> bool {
        matches!(self, Self::Break | Self::Continue | Self::Return)
    }
}

/// Why a copy was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To bring an operand's lanes where its instruction needs them, or a loop's phi to its readers.
    Operand,
    /// Into a phi after a region.
    Join,
    /// Into a loop's phi, for the next iteration.
    Repeat,
    /// Into a loop's phi, for the first iteration.
    Enter,
    /// Into an output register.
    Output,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// Each lane of the result depends on the same lane of the operands alone. So it can be split, and unless it
        /// is `UNPACKED`, packed with its like.
        const LANEWISE = 1;
        /// Never gains lanes.
        const UNPACKED = 1 << 1;
        /// Its first two operands can change places.
        const COMMUTES = 1 << 2;
        /// Could be `SATURATED`.
        const CAN_SATURATE = 1 << 3;
        /// Depends on memory or on neighbouring pixels, so it stays on its side of whatever `WRITES`.
        const READS = 1 << 4;
        /// Is never dropped or moved.
        const WRITES = 1 << 5;
        /// Leaves all outputs undefined.
        const CLEARS_OUTPUTS = 1 << 6;
        /// Result `n` must be in lane `n` of a temporary register.
        const PINNED = 1 << 7;
        /// Clamps its result between 0 and 1.
        const SATURATED = 1 << 8;
        /// Must round as it is written, so it is not fused with another.
        const PRECISE = 1 << 9;
        /// Its condition holds when the operand is zero.
        const ON_ZERO = 1 << 10;
        /// Takes the second of the two things that the opcode computes, as the cosine of `sincos`.
        const SECOND = 1 << 11;
        /// Can do without a destination, if nothing reads its result.
        const OPTIONAL_RESULT = 1 << 12;
        /// Its result may be kept at minimum precision. In allocated code, it is.
        const RELAXED = 1 << 13;
        /// Can read any operand at minimum precision, as all of the machine's own arithmetic can.
        const CONVERTS = 1 << 14;
        /// Is best not written to the register of its first or its last operand.
        const APART = 1 << 15;
    }
}

/// What an instruction does, apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub op: Op,
    pub traits: Traits,
    /// Whatever else the target needs in order to encode it.
    pub control: u32,
}

impl Operation {
    const ARITHMETIC: Traits = Traits::LANEWISE.union(Traits::CAN_SATURATE);
    pub const MOV: Self = Self::new(Op::Mov, Self::ARITHMETIC);
    pub const ADD: Self = Self::new(Op::Add, Self::ARITHMETIC.union(Traits::COMMUTES));
    pub const MUL: Self = Self { op: Op::Mul, ..Self::ADD };
    pub const MAD: Self = Self { op: Op::Mad, ..Self::ADD };
    pub const DOT: Self = Self::new(Op::Dot, Traits::CAN_SATURATE);

    #[inline]
    pub const fn new(op: Op, traits: Traits) -> Self {
        Self { op, traits, control: 0 }
    }

    #[inline]
    pub const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    /// Whether it has any of these traits.
    #[inline]
    pub const fn is(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    pub(crate) const fn copy(purpose: Purpose) -> Self {
        Self::new(Op::Copy(purpose), Traits::LANEWISE.union(Traits::UNPACKED))
    }
}
