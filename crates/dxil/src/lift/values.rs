//! What each value of the module has become, and the verbs that read operands with their types checked.
//!
//! The IR has no structures or pointers, and its handles cannot pass through a join. So a value is a static [`Form`]
//! with at most two values of the IR. An integer of a width that the IR lacks, which includes a minimum-precision
//! `i16`, is kept zero-extended in the next wider one; a minimum-precision `half` is an `f32`.

use dxshade_base::{Mask, Result, limits};
use dxshade_ir::{Op, Reg, ResourceId, Scalar, Type as IrType, Value, VariableId};

use super::{Call, Lift};
use crate::bitcode::{Kind, Type, TypeId, ValueId};
use crate::errors;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// Not lifted yet.
    Missing,
    Number,
    /// A structure. Its members are the lanes, as a resource holds them, and the one after them is `extra`.
    Members,
    /// A row of a constant buffer, as a structure of as many members as fit.
    Row,
    /// The value is the index of an element.
    Pointer(VariableId),
    /// The value is the index in the range.
    Handle {
        resource: ResourceId,
        non_uniform: bool,
        in_heap: bool,
    },
    /// The value is the index in a heap. What is there is not known until the handle is annotated.
    Heap {
        non_uniform: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Def {
    pub(super) form: Form,
    pub(super) value: Value,
    pub(super) extra: Value,
    /// Where it is defined; the entry for a constant.
    pub(super) block: u32,
    /// If it is used after the loop that defines it, the registers that take `value` and `extra` there.
    pub(super) kept: Option<Reg>,
}

impl Def {
    pub(super) const MISSING: Self = Self::new(Form::Missing, Value::NONE);

    #[inline]
    pub(super) const fn new(form: Form, value: Value) -> Self {
        Self { form, value, extra: Value::NONE, block: 0, kept: None }
    }

    #[inline]
    pub(super) const fn number(value: Value) -> Self {
        Self::new(Form::Number, value)
    }

    pub(super) const fn members(value: Value, extra: Value) -> Self {
        Self { extra, ..Self::new(Form::Members, value) }
    }
}

impl Form {
    /// A handle that has been chosen at run time, or kept in memory. DXC annotates it again before each use.
    pub(super) const SOMEWHERE_IN_HEAP: Self = Self::Heap { non_uniform: true };

    pub(super) fn is_in_heap(self) -> bool {
        matches!(self, Self::Heap { .. } | Self::Handle { in_heap: true, .. })
    }

    /// The form of what may be either of two values. Which it is may differ between threads.
    ///
    /// DXC chooses only within one array, one range or the heap; it refuses a source that needs more.
    pub(super) fn join(self, other: Self) -> Result<Self> {
        Ok(match (self, other) {
            (Self::Number, Self::Number) => self,
            (Self::Pointer(a), Self::Pointer(b)) if a == b => self,
            (Self::Handle { resource, in_heap, .. }, Self::Handle { resource: other, .. }) if resource == other => {
                Self::Handle { resource, non_uniform: true, in_heap }
            }
            _ if self.is_in_heap() && other.is_in_heap() => Self::SOMEWHERE_IN_HEAP,
            _ => return Err(errors::unsupported("choices between structures, arrays or ranges of resources")),
        })
    }
}

/// The scalar of the same kind and another width.
pub(super) fn with_width(scalar: Scalar, bits: u32) -> Scalar {
    match (scalar.is_float(), bits) {
        (true, 16) => Scalar::F16,
        (true, 64) => Scalar::F64,
        (true, _) => Scalar::F32,
        (false, 16) => Scalar::I16,
        (false, 64) => Scalar::I64,
        (false, _) => Scalar::I32,
    }
}

/// The scalar that holds a type, if that is a number.
pub(super) fn holder(ty: &Type, has_16_bits: bool) -> Option<Scalar> {
    Some(match ty {
        Type::Int(1) => Scalar::Bool,
        Type::Int(16) if has_16_bits => Scalar::I16,
        Type::Int(..=32) => Scalar::I32,
        Type::Int(_) => Scalar::I64,
        Type::Float(16) if has_16_bits => Scalar::F16,
        Type::Float(64) => Scalar::F64,
        Type::Float(_) => Scalar::F32,
        _ => return None,
    })
}

impl Lift<'_> {
    #[inline]
    pub(super) fn holder(&self, ty: TypeId) -> Option<Scalar> {
        self.holders[ty]
    }

    /// A handle is the only structure with a pointer in it.
    pub(super) fn is_handle(&self, ty: TypeId) -> bool {
        let is_pointer = |member| matches!(self.module.types[member], Type::Pointer { .. });
        matches!(self.module.types[ty], Type::Structure { .. }) && self.module.part(ty, Some(0)).is_some_and(is_pointer)
    }

    #[inline]
    pub(super) fn result_scalar(&self, ty: TypeId) -> Result<Scalar> {
        self.holder(ty).ok_or_else(errors::wrong_result)
    }

    /// How many bits of an integer's holder are not its own.
    #[inline]
    fn spare_bits(&self, value: Value, ty: TypeId) -> u32 {
        match self.module.types[ty] {
            Type::Int(width) => self.b.ty(value).scalar.bits().saturating_sub(width.into()),
            _ => 0,
        }
    }

    /// Clears the bits that an integer of this type does not have.
    #[inline]
    pub(super) fn wrap(&mut self, value: Value, ty: TypeId) -> Value {
        match self.spare_bits(value, ty) {
            0 => value,
            spare => self.b.op_int(Op::And, value, self.b.ty(value).scalar.ones() >> spare),
        }
    }

    /// An operand that is read as signed, with its sign in all the bits that its type does not have.
    pub(super) fn signed(&mut self, id: ValueId) -> Result<Value> {
        let value = self.number(id)?;
        Ok(match self.spare_bits(value, self.module[id].ty) {
            0 => value,
            spare => [Op::Shl, Op::SShr].into_iter().fold(value, |value, op| self.b.op_int(op, value, spare.into())),
        })
    }

    /// Whether a value has become what its type says.
    #[inline(always)]
    fn fits(&self, id: ValueId, def: &Def) -> bool {
        match (def.form, self.holder(self.module[id].ty)) {
            (Form::Number, Some(scalar)) => self.b.ty(def.value) == scalar.times(1),
            (Form::Number | Form::Missing, _) | (_, Some(_)) => false,
            (_, None) => true,
        }
    }

    #[inline(always)]
    pub(super) fn define(&mut self, id: ValueId, def: Def) -> Result<()> {
        if !self.fits(id, &def) {
            return Err(errors::wrong_result());
        }
        let kept = self.defs[id].kept;
        self.defs[id] = Def { block: self.block, kept, ..def };
        if let Some(first) = kept {
            self.keep(first, [def.value, def.extra]);
        }
        Ok(())
    }

    #[cold]
    fn keep(&mut self, first: Reg, values: [Value; 2]) {
        for (reg, value) in (first.0..).zip(values) {
            self.b.write(Reg(reg), Mask::first(self.b.ty(value).lanes), value);
        }
    }

    #[inline]
    pub(super) fn def(&mut self, id: ValueId) -> Result<Def> {
        match self.defs[id] {
            def @ Def { kept: None, .. }
                if def.form != Form::Missing && (def.block == self.block || def.block == 0) =>
            {
                Ok(def)
            }
            def => self.distant_def(id, def),
        }
    }

    fn distant_def(&mut self, id: ValueId, mut def: Def) -> Result<Def> {
        if def.form == Form::Missing {
            self.defs[id] = self.constant(id)?;
            return Ok(self.defs[id]);
        }
        if !self.flow.graph.dominates(def.block, self.block) {
            return Err(errors::not_dominated());
        }
        if let Some(first) = def.kept {
            for (reg, value) in (first.0..).zip([&mut def.value, &mut def.extra]).filter(|(_, value)| value.is_some()) {
                let ty = self.b.ty(*value);
                *value = self.b.read(Reg(reg), Mask::first(ty.lanes), ty.scalar);
            }
        }
        Ok(def)
    }

    fn constant(&mut self, id: ValueId) -> Result<Def> {
        let module = self.module;
        match (module[id].kind, self.holder(module[id].ty)) {
            (Kind::Undefined | Kind::Null | Kind::Number(_), Some(scalar)) => {
                let bits = self.held_bits(module[id].ty, module.number(id).unwrap_or(0));
                Ok(Def::number(self.b.scalar(scalar, bits)))
            }
            (Kind::Global(index), _) => self.global(&module.globals[index as usize]),
            (Kind::Expression(index), _) if self.expression_depth < limits::TYPE_NESTING => {
                let flags = self.b.flags;
                self.expression_depth += 1;
                let def = self.compute(&module.expressions[index as usize])?;
                self.expression_depth -= 1;
                self.b.flags = flags;
                if self.fits(id, &def) && self.b[def.value].is_constant() {
                    Ok(def)
                } else {
                    Err(errors::wrong_operand(&"a constant of its type"))
                }
            }
            (Kind::Expression(_), _) => Err(errors::too_deep("constant expressions", limits::TYPE_NESTING)),
            (Kind::Computed, _) => Err(errors::not_dominated()),
            _ => Err(errors::wrong_operand(&"a value that DXIL can compute with")),
        }
    }

    /// The bits of a constant number, as its holder has them.
    pub(super) fn held_bits(&self, ty: TypeId, bits: u64) -> u64 {
        match self.module.types[ty] {
            Type::Float(16) if !self.has_16_bits => half::f16::from_bits(bits as u16).to_f32().to_bits().into(),
            Type::Int(width) | Type::Float(width) => bits & u64::MAX >> (64 - width),
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn number(&mut self, id: ValueId) -> Result<Value> {
        let def = self.def(id)?;
        if def.form == Form::Number { Ok(def.value) } else { Err(errors::wrong_operand(&"a number")) }
    }

    #[inline]
    pub(super) fn typed(&mut self, id: ValueId, scalar: Scalar) -> Result<Value> {
        let value = self.number(id)?;
        if self.b.ty(value).scalar == scalar {
            Ok(value)
        } else {
            Err(errors::wrong_operand(&format_args!("of type {scalar}")))
        }
    }

    #[inline]
    pub(super) fn word(&mut self, call: &Call<'_>, index: usize) -> Result<Value> {
        self.typed(call.argument(index)?, Scalar::I32)
    }

    #[inline]
    pub(super) fn float(&mut self, call: &Call<'_>, index: usize) -> Result<Value> {
        self.typed(call.argument(index)?, Scalar::F32)
    }

    pub(super) fn boolean(&mut self, call: &Call<'_>, index: usize) -> Result<Value> {
        self.typed(call.argument(index)?, Scalar::Bool)
    }

    /// `ty.lanes` arguments in a row.
    pub(super) fn vector(&mut self, call: &Call<'_>, first: usize, ty: IrType) -> Result<Value> {
        let mut lanes = [Value::NONE.lane(0); 4];
        for (index, lane) in lanes.iter_mut().enumerate().take(ty.lanes.into()) {
            *lane = self.typed(call.argument(first + index)?, ty.scalar)?.lane(0);
        }
        Ok(self.b.compose(&lanes[..ty.lanes.into()]))
    }

    /// An argument that must be constant.
    #[inline]
    pub(super) fn literal(&self, call: &Call<'_>, index: usize) -> Result<u32> {
        let number = self.module.number(call.argument(index)?);
        number.map(|number| number as u32).ok_or_else(|| errors::wrong_operand(&"constant"))
    }

    /// One lane of what a resource, a signature or memory holds, as a value of this type.
    #[inline]
    pub(super) fn fit(&mut self, stored: Value, lane: u8, ty: TypeId) -> Result<Value> {
        let (from, to) = (self.b.ty(stored).scalar, self.result_scalar(ty)?);
        let value = if from.bits() == to.bits() || to == Scalar::Bool {
            self.b.gather(&[stored.lane(lane)], to)
        } else {
            let value = self.b.gather(&[stored.lane(lane)], with_width(to, from.bits()));
            self.resize(value, to, false)
        };
        Ok(self.wrap(value, ty))
    }

    /// The inverse of [`fit`](Self::fit).
    #[inline]
    pub(super) fn stored(&mut self, id: ValueId, to: Scalar, is_signed: bool) -> Result<Value> {
        let value = if is_signed { self.signed(id) } else { self.number(id) }?;
        if self.b.ty(value).scalar == to {
            return Ok(value);
        }
        let value = self.resize(value, with_width(self.b.ty(value).scalar, to.bits()), is_signed);
        Ok(self.b.reinterpret(value, to))
    }

    /// To another width of the same kind. A `bool` counts as an integer of one bit.
    pub(super) fn resize(&mut self, value: Value, to: Scalar, is_signed: bool) -> Value {
        match self.b.ty(value).scalar {
            Scalar::Bool => {
                let one = self.b.int(to.times(1), if is_signed { !0 } else { 1 });
                let zero = self.b.zero(to.times(1));
                self.b.select(value, one, zero)
            }
            from if from.is_float() => self.b.convert(Op::FResize, value, to),
            _ => self.b.convert(if is_signed { Op::SResize } else { Op::UResize }, value, to),
        }
    }

    #[inline]
    pub(super) fn extract(&mut self, whole: ValueId, member: u32, ty: TypeId) -> Result<Def> {
        let Def { form, value, extra, .. } = self.def(whole)?;
        let lanes = self.b.ty(value).lanes.into();
        Ok(Def::number(match form {
            Form::Row => self.row_member(value, member, ty)?,
            // Direct3D rounds a texel to a half toward zero, so one that is too large stays finite.
            Form::Members
                if member < lanes && (self.b.ty(value).scalar, self.holder(ty)) == (Scalar::F32, Some(Scalar::F16)) =>
            {
                let float = self.b.extract(value, member as u8);
                let word = self.b.convert(Op::FloatToHalf, float, Scalar::I32);
                let bits = self.resize(word, Scalar::I16, false);
                self.b.reinterpret(bits, Scalar::F16)
            }
            Form::Members if member < lanes => self.fit(value, member as u8, ty)?,
            Form::Members if member == lanes && extra.is_some() => self.fit(extra, 0, ty)?,
            _ => return Err(errors::wrong_operand(&"a structure with that member")),
        }))
    }
}
