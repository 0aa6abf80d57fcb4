//! Places: whatever can be read or written in part. A field, an element or a swizzle only moves the address.

use dxshade_base::d3d::Dimension;
use dxshade_ir::{Reg, Value, VariableId};

use super::classes::Slot;
use super::indexing::copied_uniform;
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::layout::Packing;
use crate::program::{Expr, ExprKind, Variable};
use crate::syntax::Modifiers;
use crate::types::{Field, Numeric, Scalar, Struct, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

/// The storage that a place is a part of.
#[derive(Clone, Copy)]
pub(super) enum Root<'a> {
    /// One register of the builder for each row. A temporary has no owner.
    Registers { first: Reg, whole: Type<'a>, owner: Option<&'a Variable<'a>> },
    /// An indexable temporary or a table, one element for each row.
    Array(VariableId),
    /// `slot` counts through an array of resources or buffers.
    Uniform { variable: &'a Variable<'a>, slot: Value, packing: Packing },
    /// The class instance that the application has bound to a slot.
    Instance { slot: Slot, class: &'a Struct<'a> },
    /// A parameter of an entry point, one port for each row. An array of vertices has [`Value::NONE`] until it is
    /// indexed.
    Ports { first: u32, vertex: Option<Value>, owner: &'a Variable<'a> },
    /// A structured buffer or groupshared memory. A stride of 0 means that it is raw.
    Words { handle: Value, stride: u32 },
    /// An element of a texture or typed buffer, `lanes` words long.
    Texel { handle: Value, address: Value, layer: Value, lanes: u8 },
    /// A texel that has been read.
    Fetched(Value),
}

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub root: Root<'a>,
    pub ty: Type<'a>,
    /// In bytes from the root.
    pub offset: u32,
    /// Further rows, or structures of a buffer, that are known only at run time.
    pub index: Value,
    /// Likewise, further bytes.
    pub bytes: Value,
    /// The number of its first component in the variable.
    pub component: u32,
    /// Where each component lies from `offset`, if that is not as `ty` lays them out.
    pub picked: Option<[u8; 16]>,
    pub is_precise: bool,
    /// What its components are converted to when they are written, if a cast hides their type.
    pub held: Option<Scalar>,
}

impl Root<'_> {
    pub(super) fn packing(self) -> Packing {
        match self {
            Self::Registers { .. } | Self::Array(_) | Self::Ports { .. } => Packing::Registers,
            Self::Uniform { packing, .. } => packing,
            Self::Instance { .. } => Packing::Rows,
            Self::Words { .. } | Self::Texel { .. } | Self::Fetched(_) => Packing::Tight,
        }
    }
}

impl<'a> Place<'a> {
    pub(super) fn new(root: Root<'a>, ty: Type<'a>) -> Self {
        let index = Value::NONE;
        let bytes = Value::NONE;
        Self { root, ty, offset: 0, index, bytes, component: 0, picked: None, is_precise: false, held: None }
    }

    pub(super) fn field(&self, field: &Field<'a>) -> Self {
        Self {
            ty: field.ty,
            offset: self.offset + field.offsets[self.root.packing() as usize],
            component: self.component + field.component,
            is_precise: self.is_precise || field.modifiers.contains(Modifiers::PRECISE),
            ..*self
        }
    }

    /// Where each component of a numeric place lies from `offset`. Entries past the last mean nothing.
    #[inline]
    pub(super) fn offsets(&self, ty: Numeric) -> [u8; 16] {
        self.picked.unwrap_or_else(|| {
            let (row_step, column_step) =
                if ty.is_matrix() { self.root.packing().steps(ty) } else { (0, ty.scalar.bytes()) };
            // Each row is a word of four offsets, and the next overwrites what it has too many.
            let mut offsets = [0; 16];
            let first_row = 0x0302_0100 * column_step;
            for row in 0..ty.rows {
                let bytes = (first_row + 0x0101_0101 * row_step * u32::from(row)).to_le_bytes();
                offsets[usize::from(row * ty.columns)..][..4].copy_from_slice(&bytes);
            }
            offsets
        })
    }

    /// The place of type `ty` whose component `n` is component `source(n)` of this one.
    pub(super) fn pick(&self, ty: Type<'a>, source: impl Fn(u8) -> u8) -> Self {
        let offsets = self.offsets(self.ty.as_numeric());
        let mut picked = [0; 16];
        for component in 0..ty.as_numeric().count() {
            picked[usize::from(component)] = offsets[usize::from(source(component))];
        }
        Self { ty, picked: Some(picked), ..*self }
    }

    /// Whether nothing can change what it holds.
    pub(super) fn is_immutable(&self) -> bool {
        match self.root {
            Root::Registers { owner, .. } => owner.is_some_and(|owner| !owner.is_written.get()),
            Root::Uniform { .. } | Root::Instance { .. } | Root::Ports { .. } => true,
            _ => false,
        }
    }
}

impl<'a> Lowerer<'a, '_> {
    /// The place of an expression. One that has none is computed into a temporary.
    pub(super) fn place(&mut self, expression: &'a Expr<'a>) -> Result<Place<'a>> {
        self.find_place(expression, Access::Read)
    }

    /// The place of an expression that is to be written.
    pub(super) fn target(&mut self, expression: &'a Expr<'a>) -> Result<Place<'a>> {
        let place = self.find_place(expression, Access::Write)?;
        self.locate(expression.at);
        Ok(place)
    }

    fn find_place(&mut self, expression: &'a Expr<'a>, access: Access) -> Result<Place<'a>> {
        // FXC evaluates an index before what it indexes.
        let index = if let ExprKind::Index(_, index) = expression.kind { self.value(index)? } else { Value::NONE };
        let mut base_of = |base: &'a Expr<'a>| self.nested(|this| this.find_place(base, access));
        match expression.kind {
            ExprKind::Variable(variable) => self.home(variable),
            ExprKind::Field(base, field) => Ok(base_of(base)?.field(field)),
            ExprKind::Swizzle(base, components) => {
                Ok(base_of(base)?.pick(expression.ty, |n| components[usize::from(n)]))
            }
            ExprKind::Index(base, _) => {
                let base = base_of(copied_uniform(base).unwrap_or(base))?;
                self.indexed(&base, index, expression, access)
            }
            ExprKind::Convert(base) if access == Access::Write => {
                let base = base_of(base)?;
                let mut part = narrowed(&base, expression.ty);
                if part.is_none() && self.settings.profile.is_direct3d9() {
                    part = converting(&base, expression.ty);
                }
                part.ok_or_else(|| messages::cast_as_target(expression.at))
            }
            ExprKind::Assign(..) | ExprKind::Update { .. } if access == Access::Write => {
                self.discard_value(expression)?;
                let mut assigned = expression;
                while let ExprKind::Assign(target, _) | ExprKind::Update { target, .. } = assigned.kind {
                    assigned = target;
                }
                self.nested(|this| this.find_place(assigned, Access::Write))
            }
            ExprKind::Element { view, address, layer } => self.view_element(view, address, layer, expression.ty),
            _ => {
                let start = self.stack.len();
                self.expression(expression)?;
                self.temporary(expression.ty, start)
            }
        }
    }

    #[inline(never)]
    fn view_element(
        &mut self,
        view: &'a Expr<'a>,
        address: &'a Expr<'a>,
        layer: Option<&'a Expr<'a>>,
        ty: Type<'a>,
    ) -> Result<Place<'a>> {
        let (handle, object) = self.handle(view)?;
        let layer = match layer {
            Some(layer) => self.value(layer)?,
            None if object.kind.has_mips() || object.kind.dimension().is_multisampled() => self.b.u32(0),
            None => Value::NONE,
        };
        let address = self.value(address)?;
        Ok(element_place(handle, object.kind.dimension(), address, layer, ty))
    }
}

/// An element of a texture or buffer.
pub(super) fn element_place(handle: Value, dimension: Dimension, address: Value, layer: Value, ty: Type) -> Place {
    let size = Packing::Tight.size(ty);
    match dimension {
        Dimension::StructuredBuffer => Place { index: address, ..Place::new(Root::Words { handle, stride: size }, ty) },
        _ => Place::new(Root::Texel { handle, address, layer, lanes: (size / 4) as u8 }, ty),
    }
}

/// The part of a place that a cast leaves, if the cast changes no component.
fn narrowed<'a>(place: &Place<'a>, to: Type<'a>) -> Option<Place<'a>> {
    let same_bits = |from: Scalar, to: Scalar| from == to || from.is_integer() && to.is_integer();
    match (place.ty, to) {
        (Type::Numeric(from), Type::Numeric(part))
            if same_bits(from.scalar, part.scalar) && part.count() <= from.count() =>
        {
            let are_matrices = from.is_matrix() && part.is_matrix();
            Some(place.pick(to, |n| if are_matrices { n / part.columns * from.columns + n % part.columns } else { n }))
        }
        (Type::Struct(derived), Type::Struct(base)) if derived.is_a(base) => Some(Place { ty: to, ..*place }),
        (Type::Array(_), Type::Array(_)) if place.ty.innermost() == to.innermost() => Some(Place { ty: to, ..*place }),
        _ => None,
    }
}

/// Before Shader Model 4, a cast that does change them can be written too: each is converted back.
fn converting<'a>(place: &Place<'a>, to: Type<'a>) -> Option<Place<'a>> {
    let from = place.ty.numeric()?;
    let whole = Place { held: place.held.or(Some(from.scalar)), ..*place };
    let whole = whole.pick(from.of(to.numeric()?.scalar).into(), |n| n);
    if from.count() == 1 { Some(whole.pick(to, |_| 0)) } else { narrowed(&whole, to) }
}
