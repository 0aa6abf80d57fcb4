//! Handles. One is only a range and an index until it is used, so that it can pass through a phi or leave a loop.

use dxshade_base::Result;
use dxshade_base::d3d::{Dimension, RegisterClass, ReturnType};
use dxshade_ir::options::Register;
use dxshade_ir::{Op, Resource, Scalar, Value};

use super::values::{Def, Form};
use super::{Call, Lift};
use crate::errors;
use crate::opcode::Opcode;

/// A handle of the IR, with what most operations need to know of its resource.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub(super) handle: Value,
    pub(super) dimension: Dimension,
    pub(super) texel: Scalar,
    pub(super) is_signed: bool,
    pub(super) has_levels: bool,
}

impl Lift<'_> {
    /// A member of an argument that is a constant structure.
    fn member(&self, call: &Call<'_>, argument: usize, index: usize) -> Result<u32> {
        let member = self.module.member(call.argument(argument)?, index);
        member.map(|number| number as u32).ok_or_else(|| errors::wrong_operand(&"a constant structure"))
    }

    pub(super) fn create_handle(&mut self, call: &Call<'_>) -> Result<Def> {
        let (resource, index) = match call.opcode {
            Opcode::CreateHandle => (self.resources.numbered(self.literal(call, 1)?, self.literal(call, 2)?)?, 3),
            Opcode::CreateHandleFromBinding => {
                let first = Register { register: self.member(call, 1, 0)?, space: self.member(call, 1, 2)? };
                (self.resources.starting_at(self.member(call, 1, 3)?, first)?, 2)
            }
            _ => return Ok(Def::new(Form::Heap { non_uniform: self.literal(call, 3)? != 0 }, self.word(call, 1)?)),
        };
        let register = self.word(call, index)?;
        let non_uniform = self.literal(call, index + 1)? != 0;
        let first = self.b.interface.resources[resource].register;
        // As a sum, it cancels the addition that DXC has made.
        let index = self.b.op_int(Op::IAdd, register, first.wrapping_neg().into());
        Ok(Def::new(Form::Handle { resource, non_uniform, in_heap: false }, index))
    }

    pub(super) fn annotate_handle(&mut self, call: &Call<'_>) -> Result<Def> {
        match self.def(call.argument(1)?)? {
            def @ Def { form: Form::Handle { .. }, .. } => Ok(def),
            Def { form: Form::Heap { non_uniform }, value, .. } => {
                let properties = [self.member(call, 2, 0)?, self.member(call, 2, 1)?];
                let resource = self.resources.heap(self.b.interface_mut(), properties)?;
                Ok(Def::new(Form::Handle { resource, non_uniform, in_heap: true }, value))
            }
            _ => Err(errors::wrong_operand(&"a handle")),
        }
    }

    /// The handle that is an argument, if the operation can use its resource.
    #[inline]
    pub(super) fn view(&mut self, call: &Call<'_>, index: usize, fits: impl Fn(&Resource) -> bool) -> Result<View> {
        let Def { form: Form::Handle { resource, non_uniform, .. }, value, .. } = self.def(call.argument(index)?)?
        else {
            return Err(errors::wrong_operand(&"a handle whose type is known"));
        };
        let handle = self.b.handle(resource, value, non_uniform);
        let resource = &self.b.interface.resources[resource];
        if !fits(resource) {
            return Err(match resource.class {
                RegisterClass::Cbv => errors::wrong_view(&"constant buffer"),
                RegisterClass::Sampler => errors::wrong_view(&"sampler"),
                class => {
                    errors::wrong_view(&format_args!("`{class}` {} of {}", resource.dimension, resource.return_type))
                }
            });
        }
        Ok(View {
            handle,
            dimension: resource.dimension,
            texel: resource.texel(),
            is_signed: resource.return_type == ReturnType::Sint,
            has_levels: resource.has_levels(),
        })
    }
}

pub(super) fn is_view(resource: &Resource) -> bool {
    resource.dimension != Dimension::Unknown
}

pub(super) fn is_uav(resource: &Resource) -> bool {
    resource.class == RegisterClass::Uav
}
