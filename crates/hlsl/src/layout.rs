//! Where a type's components lie in memory.

use dxshade_base::variables::TypeClass;

use crate::syntax::StructKind;
use crate::types::{Contents, Field, Majority, Numeric, Shape, Summary, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Packing {
    /// Constant buffers: rows of 16 bytes, which no vector straddles.
    #[default]
    Rows,
    /// Structured buffers and groupshared memory: no gaps, but for doubles on eight bytes.
    Tight,
    /// Registers: every vector starts a row of its own, and so does every object.
    Registers,
}

/// The bytes of a register, or of a row of a constant buffer.
pub(crate) const ROW: u32 = 16;

/// The lane of the word at `offset` in its row.
pub(crate) fn lane_in_row(offset: u32) -> u8 {
    (offset % ROW / 4) as u8
}

impl Numeric {
    pub(crate) fn is_column_major(self) -> bool {
        self.is_matrix() && self.majority != Majority::Row
    }

    /// How many vectors it is stored as.
    pub(crate) fn stored_vectors(self) -> u8 {
        if self.is_column_major() { self.columns } else { self.rows }
    }

    /// The lanes of each of those.
    pub(crate) fn stored_lanes(self) -> u8 {
        if self.is_column_major() { self.rows } else { self.columns }
    }

    pub(crate) fn reflected_class(self) -> TypeClass {
        match self.shape {
            Shape::Scalar => TypeClass::Scalar,
            Shape::Vector => TypeClass::Vector,
            Shape::Matrix if self.is_column_major() => TypeClass::ColumnMajorMatrix,
            Shape::Matrix => TypeClass::RowMajorMatrix,
        }
    }

    /// The component in lane `lane` of stored vector `vector`.
    pub(crate) fn stored_component(self, vector: u8, lane: u8) -> u8 {
        if self.is_column_major() { lane * self.columns + vector } else { vector * self.columns + lane }
    }
}

impl Packing {
    pub(crate) const COUNT: usize = 3;
    const ALL: [Self; Self::COUNT] = [Self::Rows, Self::Tight, Self::Registers];

    /// In bytes, without padding at the end.
    pub(crate) fn size(self, ty: Type) -> u32 {
        match ty {
            Type::Numeric(numeric) => {
                let vectors = numeric.stored_vectors();
                let lanes = numeric.stored_lanes();
                self.vector_stride(numeric) * u32::from(vectors - 1) + u32::from(lanes) * numeric.scalar.bytes()
            }
            Type::Array(array) => {
                let last = self.size(array.element);
                self.padded(last) * array.length.saturating_sub(1) + last
            }
            Type::Struct(structure) => structure.summary.sizes[self as usize],
            Type::Object(_) | Type::Null if self == Self::Registers => 4,
            _ => 0,
        }
    }

    fn padded(self, size: u32) -> u32 {
        if self == Self::Tight { size } else { size.next_multiple_of(ROW) }
    }

    /// From one element of an array to the next.
    pub(crate) fn stride(self, element: Type) -> u32 {
        self.padded(self.size(element))
    }

    /// From one stored vector of a matrix to the next.
    pub(crate) fn vector_stride(self, matrix: Numeric) -> u32 {
        self.padded(u32::from(matrix.stored_lanes()) * matrix.scalar.bytes())
    }

    /// From one row of a matrix to the next, and from one column to the next.
    pub(crate) fn steps(self, numeric: Numeric) -> (u32, u32) {
        let vector = self.vector_stride(numeric);
        let lane = numeric.scalar.bytes();
        if numeric.is_column_major() { (lane, vector) } else { (vector, lane) }
    }

    /// The same as [`place`](Self::place), but that in a constant buffer only numbers of one precision share a row.
    pub(crate) fn place_after(self, previous: Option<Type>, end: u32, ty: Type) -> u32 {
        let precisions = previous.and_then(last_precision).zip(last_precision(ty));
        let starts_row = self == Self::Rows && precisions.is_some_and(|(old, new)| old != new);
        self.place(if starts_row { end.next_multiple_of(ROW) } else { end }, ty)
    }

    /// Where `ty` goes if the space before `end` is taken.
    pub(crate) fn place(self, end: u32, ty: Type) -> u32 {
        let aligned = end.next_multiple_of(if ty.contents().contains(Contents::DOUBLES) { 8 } else { 4 });
        let shares_row =
            ty.numeric().is_some_and(|numeric| numeric.stored_vectors() == 1) && aligned % ROW + self.size(ty) <= ROW;
        match self {
            Self::Tight => aligned,
            Self::Rows if shares_row => aligned,
            Self::Rows if ty.object().is_some() => end,
            _ => end.next_multiple_of(ROW),
        }
    }
}

fn last_precision(ty: Type) -> Option<u32> {
    match ty.innermost() {
        Type::Numeric(numeric) => Some(numeric.scalar.bits().min(32)),
        Type::Struct(structure) => last_precision(structure.fields.last()?.ty),
        _ => None,
    }
}

/// Gives each field its offsets and its first component.
pub(crate) fn lay_out(kind: StructKind, fields: &mut [Field]) -> Summary {
    if kind == StructKind::Interface {
        // It takes the room of any other object.
        let sizes = Packing::ALL.map(|packing| packing.size(Type::Null));
        return Summary { components: 1, contents: Contents::INTERFACES, depth: 0, sizes };
    }
    let mut summary = Summary::default();
    let mut previous = None;
    for field in fields {
        field.component = summary.components;
        summary.components += field.ty.components();
        summary.contents |= field.ty.contents();
        summary.depth = summary.depth.max(field.ty.depth() + 1);
        for packing in Packing::ALL {
            let offset = &mut field.offsets[packing as usize];
            let end = &mut summary.sizes[packing as usize];
            *offset = packing.place_after(previous, *end, field.ty);
            *end = *offset + packing.size(field.ty);
        }
        previous = Some(field.ty);
    }
    if summary.contents.contains(Contents::DOUBLES) {
        let size = &mut summary.sizes[Packing::Tight as usize];
        *size = size.next_multiple_of(8);
    }
    summary
}
