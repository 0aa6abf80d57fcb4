//! Places: whatever can be read or written in part. A field, an element or a swizzle only moves the address.

use dxshade_base::d3d::Dimension;
use dxshade_ir::{Reg, Value, VariableId};

use super::classes::Slot;
use super::expression::numeric;
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::layout::{Packing, ROW};
use crate::program::{Expr, ExprKind, Storage, Variable};
use crate::syntax::Modifiers;
use crate::types::{Array, Field, Numeric, Scalar, Struct, Type};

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
        let (index, bytes) = (Value::NONE, Value::NONE);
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
            let (mut offsets, first_row) = ([0; 16], 0x0302_0100 * column_step);
            for row in 0..ty.rows {
                let bytes = (first_row + 0x0101_0101 * row_step * u32::from(row)).to_le_bytes();
                offsets[usize::from(row * ty.columns)..][..4].copy_from_slice(&bytes);
            }
            offsets
        })
    }

    /// The place of type `ty` whose component `n` is component `source(n)` of this one.
    fn pick(&self, ty: Type<'a>, source: impl Fn(u8) -> u8) -> Self {
        let offsets = self.offsets(numeric(self.ty));
        let mut picked = [0; 16];
        (0..numeric(ty).count())
            .for_each(|component| picked[usize::from(component)] = offsets[usize::from(source(component))]);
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
        self.find_place(expression, false)
    }

    /// The place of an expression that is to be written.
    pub(super) fn target(&mut self, expression: &'a Expr<'a>) -> Result<Place<'a>> {
        let place = self.find_place(expression, true)?;
        self.b.place = expression.at.0;
        Ok(place)
    }

    fn find_place(&mut self, expression: &'a Expr<'a>, is_written: bool) -> Result<Place<'a>> {
        // FXC evaluates an index before what it indexes.
        let index = if let ExprKind::Index(_, index) = expression.kind { self.value(index)? } else { Value::NONE };
        let mut base_of = |base: &'a Expr<'a>| self.nested(|this| this.find_place(base, is_written));
        match expression.kind {
            ExprKind::Variable(variable) => self.home(variable),
            ExprKind::Field(base, field) => Ok(base_of(base)?.field(field)),
            ExprKind::Swizzle(base, components) => {
                Ok(base_of(base)?.pick(expression.ty, |n| components[usize::from(n)]))
            }
            ExprKind::Index(base, _) => {
                let base = base_of(copied_uniform(base).unwrap_or(base))?;
                self.indexed(&base, index, expression, is_written)
            }
            ExprKind::Convert(base) if is_written => {
                let base = base_of(base)?;
                let converts = self.settings.profile.is_direct3d9();
                narrowed(&base, expression.ty, converts).ok_or_else(|| messages::cast_as_target(expression.at))
            }
            ExprKind::Assign(..) | ExprKind::Update { .. } if is_written => {
                self.discard_value(expression)?;
                let mut assigned = expression;
                while let ExprKind::Assign(target, _) | ExprKind::Update { target, .. } = assigned.kind {
                    assigned = target;
                }
                self.nested(|this| this.find_place(assigned, true))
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

    #[inline(never)]
    fn indexed(&mut self, base: &Place<'a>, index: Value, whole: &'a Expr<'a>, is_written: bool) -> Result<Place<'a>> {
        self.b.place = whole.at.0;
        let length = match base.ty {
            // A descriptor table may go on past the range that is declared.
            Type::Array(array)
                if array.element.object().is_some()
                    && self.settings.profile.at_least(5, 1)
                    && matches!(base.root, Root::Uniform { .. }) =>
            {
                0
            }
            Type::Array(array) => array.length,
            other => other.components() / whole.ty.components(),
        };
        if let Some(constant) = self.b.as_u32(index).filter(|&constant| constant >= length && length > 0) {
            return Err(messages::out_of_bounds(whole.at, constant as i32, length));
        }
        if length > 1 && !self.b[index].is_constant() && self.bounds(index).least >= length.into() {
            return Err(messages::never_in_bounds(whole.at, length));
        }
        let index = if length == 1 { self.b.u32(0) } else { index };
        let must_choose = !is_written && self.lacks_indexing() && !self.b[index].is_constant();
        if let Type::Array(array) = base.ty {
            let is_chosen = must_choose && !base.ty.has_objects();
            return if is_chosen { self.choose_element(base, array, index) } else { self.element(base, array, index) };
        }
        let lanes = numeric(whole.ty).count();
        if let Some(constant) = self.b.as_u32(index) {
            return Ok(base.pick(whole.ty, |lane| constant as u8 * lanes + lane));
        }
        if numeric(base.ty).scalar == Scalar::Double {
            return Err(messages::double_index(whole.at));
        }
        let offsets = base.offsets(numeric(base.ty));
        let step = u32::from(offsets[usize::from(lanes)].wrapping_sub(offsets[0]));
        let is_regular = (0..length)
            .all(|n| u32::from(offsets[n as usize * usize::from(lanes)]) == u32::from(offsets[0]) + n * step);
        let is_addressable = match base.root {
            Root::Words { .. } => true,
            Root::Uniform { .. } | Root::Instance { .. } | Root::Array(_) => step.is_multiple_of(ROW),
            Root::Registers { .. } => is_written && step.is_multiple_of(ROW),
            Root::Ports { .. } | Root::Texel { .. } | Root::Fetched(_) => false,
        };
        if is_regular && is_addressable && !must_choose {
            return Ok(self.stepped(base.pick(whole.ty, |lane| lane), index, step));
        } else if is_written {
            return Err(messages::not_addressable(whole.at));
        }
        let start = self.stack.len();
        self.read(base)?;
        self.choose_part(start, numeric(base.ty), numeric(whole.ty), index);
        self.temporary(whole.ty, start)
    }

    /// An element of an array.
    pub(super) fn element(&mut self, base: &Place<'a>, array: &Array<'a>, index: Value) -> Result<Place<'a>> {
        let mut place = Place { ty: array.element, ..*base };
        match &mut place.root {
            Root::Ports { vertex: Some(vertex @ Value::NONE), .. } => *vertex = index,
            Root::Uniform { variable, slot, .. }
                if is_range(variable) && base.ty.innermost().0 == variable.ty.innermost().0 =>
            {
                *slot = self.add_scaled(*slot, index, array.element.innermost().1);
            }
            _ => match self.b.as_u32(index) {
                Some(constant) => {
                    place.offset += constant * base.root.packing().stride(array.element);
                    place.component += constant * array.element.components();
                }
                None => place = self.stepped(place, index, base.root.packing().stride(array.element)),
            },
        }
        Ok(place)
    }

    /// Moves a place on by `index` times `step` bytes.
    fn stepped(&mut self, mut place: Place<'a>, index: Value, step: u32) -> Place<'a> {
        let stride = if let Root::Words { stride, .. } = place.root { stride } else { ROW };
        if stride != 0 && step.is_multiple_of(stride) {
            place.index = self.add_scaled(place.index, index, (step / stride).max(1));
        } else {
            place.bytes = self.add_scaled(place.bytes, index, step);
        }
        place
    }
}

pub(super) fn element_place(handle: Value, dimension: Dimension, address: Value, layer: Value, ty: Type) -> Place {
    let size = Packing::Tight.size(ty);
    match dimension {
        Dimension::StructuredBuffer => Place { index: address, ..Place::new(Root::Words { handle, stride: size }, ty) },
        _ => Place::new(Root::Texel { handle, address, layer, lanes: (size / 4) as u8 }, ty),
    }
}

/// Whether a uniform's arrays, if it has any, are of things that each take a register or a slot.
pub(super) fn is_range(variable: &Variable) -> bool {
    let element = variable.ty.innermost().0;
    matches!(variable.storage, Storage::Buffer { .. }) || element.object().is_some() || element.interface().is_some()
}

/// The part of a place that a cast leaves, if the cast changes no component or `converts`.
fn narrowed<'a>(place: &Place<'a>, to: Type<'a>, converts: bool) -> Option<Place<'a>> {
    let same_bits = |from: Scalar, to: Scalar| from == to || from.is_integer() && to.is_integer();
    match (place.ty, to) {
        (Type::Numeric(from), Type::Numeric(part))
            if same_bits(from.scalar, part.scalar) && part.count() <= from.count() =>
        {
            let are_matrices = from.is_matrix() && part.is_matrix();
            Some(place.pick(to, |n| if are_matrices { n / part.columns * from.columns + n % part.columns } else { n }))
        }
        (Type::Numeric(from), Type::Numeric(part))
            if converts && (part.count() <= from.count() || from.count() == 1) =>
        {
            let whole = Place { held: place.held.or(Some(from.scalar)), ..*place };
            let whole = whole.pick(from.of(part.scalar).into(), |n| n);
            if from.count() == 1 { Some(whole.pick(to, |_| 0)) } else { narrowed(&whole, to, false) }
        }
        (Type::Struct(derived), Type::Struct(base)) if derived.is_a(base) => Some(Place { ty: to, ..*place }),
        (Type::Array(_), Type::Array(_)) if place.ty.innermost().0 == to.innermost().0 => {
            Some(Place { ty: to, ..*place })
        }
        _ => None,
    }
}

/// The uniform array that an expression is an unchanged copy of. Engines gather their uniforms in a `static const`
/// structure, and to index that should not copy all of it to memory.
fn copied_uniform<'a>(array: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
    let mut whole = Some(array).filter(|it| matches!(it.ty, Type::Array(_)))?;
    let mut component = 0;
    while let ExprKind::Field(base, field) = whole.kind {
        (whole, component) = (base, component + field.component);
    }
    let ExprKind::Variable(copy) = whole.kind else { return None };
    let is_copy = matches!(copy.storage, Storage::Static) && !copy.is_written.get();
    let mut source = copy.initializer.get().filter(|_| is_copy)?;
    if let ExprKind::Compose(parts) = source.kind {
        let starts = parts.iter().scan(0, |next, part| Some(std::mem::replace(next, *next + part.ty.components())));
        source = starts.zip(parts).find(|&(start, _)| start == component)?.1;
    }
    let is_uniform = matches!(source.kind, ExprKind::Variable(it) if matches!(it.storage, Storage::Uniform(_)) && !it.is_written.get());
    (is_uniform && source.ty == array.ty).then_some(source)
}
