//! The instructions of LLVM that DXIL uses. Numbers are those of the bitcode, and names those of LLVM's text.

use dxshade_base::{Result, named_enum};

use super::{Module, Span, TypeId, ValueId};
use crate::errors;

#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    pub(crate) operation: Operation,
    /// The fast-math or wrapping flags of arithmetic, 1 for an address in bounds, or one more than the logarithm of an
    /// alignment.
    pub(crate) flags: u8,
    /// It has `dx.precise` attached.
    pub(crate) is_precise: bool,
    /// The type of the result, and which value that is. Both mean nothing if there is none.
    pub(crate) ty: TypeId,
    pub(crate) result: ValueId,
    /// In `words`.
    pub(crate) operands: Span,
    /// Where it is in the whole input.
    pub(crate) offset: u32,
}

/// Operands are values, in the order of LLVM's text, unless it says otherwise here. Blocks count within the function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Binary(Binary),
    Cast(Cast),
    Compare(Predicate),
    Select,
    /// `getelementptr`.
    Address,
    /// The structure, and then plain numbers.
    Extract,
    /// The structure, the member's value, and then plain numbers.
    Insert,
    ExtractLane,
    InsertLane,
    Shuffle,
    /// Pairs of a block and a value.
    Phi,
    Allocate,
    Load,
    Store,
    Modify(Modify),
    CompareExchange,
    Fence,
    /// The function, and then the arguments. One of the type `metadata` is a plain number.
    Call,
    /// A block.
    Jump,
    /// The condition, and then two blocks.
    Branch,
    /// Pairs of a block and a value: the default with the selector, and then the cases.
    Switch,
    Return,
    Unreachable,
}

impl Instruction {
    pub(super) const NO_RESULT: ValueId = ValueId(u32::MAX);

    #[inline]
    pub(crate) fn new(operation: Operation) -> Self {
        let (ty, operands) = (TypeId(0), Span::default());
        Self { operation, flags: 0, is_precise: false, ty, result: Self::NO_RESULT, operands, offset: 0 }
    }

    #[inline]
    pub(crate) fn has_result(&self) -> bool {
        self.result != Self::NO_RESULT
    }
}

impl Module {
    /// The blocks and values of a phi or a switch.
    #[inline]
    pub(crate) fn pairs(&self, instruction: &Instruction) -> &[[u32; 2]] {
        self.words(instruction.operands).as_chunks().0
    }
}

impl Operation {
    #[inline]
    pub(super) fn binary(number: u64) -> Result<Self> {
        known("arithmetic operation", number, Binary::from_number).map(Self::Binary)
    }

    #[inline]
    pub(super) fn cast(number: u64) -> Result<Self> {
        known("cast", number, Cast::from_number).map(Self::Cast)
    }

    #[inline]
    pub(super) fn compare(number: u64) -> Result<Self> {
        known("comparison", number, Predicate::from_number).map(Self::Compare)
    }

    pub(super) fn modify(number: u64) -> Result<Self> {
        known("atomic operation", number, Modify::from_number).map(Self::Modify)
    }

    #[inline]
    pub(crate) fn ends_block(self) -> bool {
        matches!(self, Self::Jump | Self::Branch | Self::Switch | Self::Return | Self::Unreachable)
    }

    /// Arithmetic has the name that it has on integers.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Binary(binary) => binary.name(),
            Self::Cast(cast) => cast.name(),
            Self::Compare(predicate) if predicate < Predicate::Eq => "fcmp",
            Self::Compare(_) => "icmp",
            Self::Select => "select",
            Self::Address => "getelementptr",
            Self::Extract => "extractvalue",
            Self::Insert => "insertvalue",
            Self::ExtractLane => "extractelement",
            Self::InsertLane => "insertelement",
            Self::Shuffle => "shufflevector",
            Self::Phi => "phi",
            Self::Allocate => "alloca",
            Self::Load => "load",
            Self::Store => "store",
            Self::Modify(_) => "atomicrmw",
            Self::CompareExchange => "cmpxchg",
            Self::Fence => "fence",
            Self::Call => "call",
            Self::Jump | Self::Branch => "br",
            Self::Switch => "switch",
            Self::Return => "ret",
            Self::Unreachable => "unreachable",
        }
    }
}

#[inline]
fn known<T>(what: &str, number: u64, from_number: impl Fn(u32) -> Option<T>) -> Result<T> {
    from_number(number as u32).ok_or_else(|| errors::unknown_record(what, number as u32))
}

named_enum! {
    /// Floats use the first three and the signed divisions.
    pub(crate) enum Binary {
        Add = 0 => "add",
        Sub = 1 => "sub",
        Mul = 2 => "mul",
        UDiv = 3 => "udiv",
        SDiv = 4 => "sdiv",
        URem = 5 => "urem",
        SRem = 6 => "srem",
        Shl = 7 => "shl",
        LShr = 8 => "lshr",
        AShr = 9 => "ashr",
        And = 10 => "and",
        Or = 11 => "or",
        Xor = 12 => "xor",
    }
}

named_enum! {
    pub(crate) enum Cast {
        Trunc = 0 => "trunc",
        ZExt = 1 => "zext",
        SExt = 2 => "sext",
        FpToUi = 3 => "fptoui",
        FpToSi = 4 => "fptosi",
        UiToFp = 5 => "uitofp",
        SiToFp = 6 => "sitofp",
        FpTrunc = 7 => "fptrunc",
        FpExt = 8 => "fpext",
        PtrToInt = 9 => "ptrtoint",
        IntToPtr = 10 => "inttoptr",
        Bits = 11 => "bitcast",
        AddressSpace = 12 => "addrspacecast",
    }
}

named_enum! {
    /// For floats, the bits say which outcomes hold: equal, greater, less, unordered.
    pub(crate) enum Predicate {
        False = 0 => "false",
        OrderedEq = 1 => "oeq",
        OrderedGt = 2 => "ogt",
        OrderedGe = 3 => "oge",
        OrderedLt = 4 => "olt",
        OrderedLe = 5 => "ole",
        OrderedNe = 6 => "one",
        Ordered = 7 => "ord",
        Unordered = 8 => "uno",
        UnorderedEq = 9 => "ueq",
        UnorderedGt = 10 => "ugt",
        UnorderedGe = 11 => "uge",
        UnorderedLt = 12 => "ult",
        UnorderedLe = 13 => "ule",
        UnorderedNe = 14 => "une",
        True = 15 => "true",
        Eq = 32 => "eq",
        Ne = 33 => "ne",
        UGt = 34 => "ugt",
        UGe = 35 => "uge",
        ULt = 36 => "ult",
        ULe = 37 => "ule",
        SGt = 38 => "sgt",
        SGe = 39 => "sge",
        SLt = 40 => "slt",
        SLe = 41 => "sle",
    }
}

named_enum! {
    pub(crate) enum Modify {
        Exchange = 0 => "xchg",
        Add = 1 => "add",
        Sub = 2 => "sub",
        And = 3 => "and",
        Nand = 4 => "nand",
        Or = 5 => "or",
        Xor = 6 => "xor",
        Max = 7 => "max",
        Min = 8 => "min",
        UMax = 9 => "umax",
        UMin = 10 => "umin",
    }
}
