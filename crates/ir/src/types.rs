//! The types of values. Integers have no sign: the operation says how it reads them.

use std::fmt;

dxshade_base::named_enum! {
    pub enum Scalar {
        Void = 0 => "void",
        Handle = 1 => "handle",
        Bool = 2 => "bool",
        I16 = 3 => "i16",
        I32 = 4 => "i32",
        I64 = 5 => "i64",
        F16 = 6 => "f16",
        F32 = 7 => "f32",
        F64 = 8 => "f64",
    }
}

impl Scalar {
    #[inline]
    pub const fn is_int(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64)
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::Void | Self::Handle => 0,
            Self::Bool => 1,
            Self::I16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    /// Every bit of the type set.
    #[inline]
    pub const fn ones(self) -> u64 {
        u64::MAX.unbounded_shr(64 - self.bits())
    }

    #[inline]
    pub const fn times(self, lanes: u8) -> Type {
        Type { scalar: self, lanes }
    }
}

/// One to four lanes of a scalar.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const VOID: Self = Scalar::Void.times(1);
    pub(crate) const HANDLE: Self = Scalar::Handle.times(1);
    pub const BOOL: Self = Scalar::Bool.times(1);
    pub const I32: Self = Scalar::I32.times(1);
    pub const F32: Self = Scalar::F32.times(1);

    /// More than any [`index`](Self::index).
    pub const COUNT: usize = Scalar::ALL.len() * 4;

    /// A small number for tables with an entry for each type.
    #[inline]
    pub const fn index(self) -> usize {
        self.scalar as usize * 4 + (self.lanes as usize & 3)
    }

    /// As many lanes of another scalar.
    #[inline]
    pub const fn of(self, scalar: Scalar) -> Self {
        scalar.times(self.lanes)
    }

    #[inline]
    pub const fn lane(self) -> Self {
        self.scalar.times(1)
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.scalar.bits() * self.lanes as u32
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            1 => write!(f, "{}", self.scalar),
            lanes => write!(f, "{}x{lanes}", self.scalar),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
