//! Objects as values. Which object an expression means must be known at compile time, so each is a constant number in
//! a lane, and flows through variables, structures and calls as any number does.

use dxshade_base::Mask;
use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_ir::{Flags, Lane, Op, Reg, ResourceId, Value};
use rustc_hash::FxHashMap;

use super::classes::Slot;
use super::place::{Place, Root};
use super::resources::{Origin, describe};
use super::{Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::layout::ROW;
use crate::objects::Object;
use crate::program::{Expr, Variable};
use crate::syntax::Modifiers;
use crate::types::{Struct, Type};

/// What an object's number refers to.
#[derive(Clone, Copy)]
enum Referent<'a> {
    /// `slot` is the index in a range of registers, which only Shader Model 5.1 has.
    Bound {
        variable: &'a Variable<'a>,
        component: u32,
        slot: Value,
        object: &'a Object<'a>,
    },
    Stream(u8),
    /// Read from the variable with this name before anything was written.
    Unset(At, &'a str),
    /// A class behind an interface.
    Instance(Place<'a>),
    /// An element of an interface variable, which the application fills.
    Slot(&'a Variable<'a>, Value),
    /// A component of the instance in a slot.
    Member {
        slot: Slot,
        class: &'a Struct<'a>,
        component: u32,
        object: &'a Object<'a>,
    },
}

/// What a method is called on.
pub(super) enum Receiver<'a> {
    Object(Place<'a>),
    Slot(&'a Variable<'a>, Value),
}

#[derive(Default)]
pub(super) struct Objects<'a> {
    /// By their numbers, less one: 0 is an object that was never set.
    referents: Vec<Referent<'a>>,
    /// The numbers of bound objects by variable, component and slot, so that equal objects join without a phi.
    numbers: FxHashMap<(u32, u32, Value), u32>,
    /// What `NonUniformResourceIndex` has been given.
    non_uniform: Vec<Value>,
}

impl<'a> Lowerer<'a, '_> {
    fn push_referent(&mut self, referent: Referent<'a>) {
        self.objects.referents.push(referent);
        let number = self.b.u32(self.objects.referents.len() as u32);
        self.push(number);
    }

    pub(super) fn push_stream(&mut self, stream: u8) {
        self.push_referent(Referent::Stream(stream));
    }

    pub(super) fn push_instance(&mut self, instance: &'a Expr<'a>) -> Result<()> {
        let place = self.place(instance)?;
        self.push_referent(Referent::Instance(place));
        Ok(())
    }

    /// Pushes an object that is part of a uniform, or of an entry point's input.
    pub(super) fn push_bound_object(&mut self, place: &Place<'a>) -> Result<()> {
        let (variable, mut slot) = match place.root {
            Root::Uniform { variable, slot, .. } if !place.index.is_some() => (variable, slot),
            Root::Ports { owner, .. } => (owner, Value::NONE),
            Root::Instance { slot, class } if let (Type::Object(object), Value::NONE) = (place.ty, place.index) => {
                self.push_referent(Referent::Member { slot, class, component: place.component, object });
                return Ok(());
            }
            _ => return Err(messages::object_index(self.at())),
        };
        let mut component = place.component;
        if let Some(object) = place.ty.object().filter(|_| slot.is_some() && !self.settings.profile.has_ranges()) {
            let fault = if object.kind.is_writable() { messages::not_addressable } else { messages::object_index };
            component = self.b.as_u32(slot).ok_or_else(|| fault(self.at()))?;
            slot = Value::NONE;
        }
        let referents = &mut self.objects.referents;
        let number = *self.objects.numbers.entry((variable.number, component, slot)).or_insert_with(|| {
            referents.push(match place.ty {
                Type::Object(object) => Referent::Bound { variable, component, slot, object },
                _ => Referent::Slot(variable, slot),
            });
            referents.len() as u32
        });
        let number = self.b.u32(number);
        self.push(number);
        Ok(())
    }

    pub(super) fn write_object(&mut self, place: &Place<'a>, position: usize) -> Result<()> {
        let Root::Registers { first, .. } = place.root else { return Err(messages::read_only(self.at())) };
        let register = Reg(first.0 + place.offset / ROW);
        let lane = self.stack[position];
        // No loop carries an object from one iteration to the next.
        let outlives_iteration = self.exits.first_in_loop.is_some_and(|first| register < first);
        let held = self.b.lanes_of(register)[0];
        if outlives_iteration && held != lane && held != Lane::UNDEFINED {
            return Err(messages::object_not_known(self.at()));
        }
        self.b.write_lanes(register, Mask::X, [lane; 4]);
        Ok(())
    }

    fn referent(&mut self, expression: &'a Expr<'a>) -> Result<Referent<'a>> {
        self.expression(expression)?;
        let lane = self.stack.pop().unwrap_or_default();
        if let Some((at, name)) = self.undefined_source(lane) {
            return Ok(Referent::Unset(at, name));
        }
        let number = self.b.lane_bits(lane).and_then(|number| (number as usize).checked_sub(1));
        match number.map(|number| self.objects.referents[number]) {
            Some(Referent::Bound { slot, .. } | Referent::Slot(_, slot)) if !self.is_visible(slot) => {
                Err(messages::object_not_known(expression.at))
            }
            referent => referent.ok_or_else(|| messages::object_not_known(expression.at)),
        }
    }

    /// Whether a value can be used at this point of the code.
    fn is_visible(&self, value: Value) -> bool {
        let Some(inst) = self.b.code().get(value.0 as usize) else { return false };
        let mut scope = inst.scope;
        while self.b[scope].op == Op::Copy {
            scope = self.b[scope].operand(0);
        }
        !value.is_some() || inst.is_constant() || self.b[scope].flags.contains(Flags::OPEN)
    }

    pub(super) fn stream(&mut self, expression: &'a Expr<'a>) -> Result<u8> {
        match self.referent(expression)? {
            Referent::Stream(stream) => self.use_stream(stream),
            _ => Err(messages::object_not_known(expression.at)),
        }
    }

    pub(super) fn receiver(&mut self, object: &'a Expr<'a>) -> Result<Receiver<'a>> {
        match object.ty.interface().map(|_| self.referent(object)).transpose()? {
            Some(Referent::Instance(place)) => Ok(Receiver::Object(place)),
            Some(Referent::Slot(variable, element)) => Ok(Receiver::Slot(variable, element)),
            Some(_) => Err(messages::object_not_known(object.at)),
            None => self.place(object).map(Receiver::Object),
        }
    }

    pub(super) fn handle(&mut self, expression: &'a Expr<'a>) -> Result<(Value, &'a Object<'a>)> {
        match (self.referent(expression)?, expression.ty) {
            (Referent::Bound { variable, component, slot, object }, _) => {
                let id = self.object_resource(variable, component, object)?;
                Ok((self.handle_in_range(id, slot), object))
            }
            (Referent::Member { slot, class, component, object }, _) => {
                Ok((self.member_handle(slot, class, component, object)?, object))
            }
            (Referent::Unset(at, name), Type::Object(object)) => self.unset_handle(at, name, object),
            _ => Err(messages::object_not_known(expression.at)),
        }
    }

    fn unset_handle(&mut self, at: At, name: &'a str, object: &'a Object<'a>) -> Result<(Value, &'a Object<'a>)> {
        let class = object.kind.class().filter(|&class| class != RegisterClass::Sampler);
        let class = class.ok_or_else(|| messages::sampler_not_known(at))?;
        let id = self.add_resource(describe(object, class, Modifiers::empty()), Origin::Unset(at, name))?;
        Ok((self.handle_in_range(id, Value::NONE), object))
    }

    /// A Direct3D 9 sampler, as a texture and a sampler.
    pub(super) fn combined_handles(&mut self, sampler: &'a Expr<'a>, dimension: Dimension) -> Result<[Value; 2]> {
        let Referent::Bound { variable, component, .. } = self.referent(sampler)? else {
            return Err(messages::sampler_not_known(sampler.at));
        };
        let id = self.implied_texture(sampler.at, variable, component, dimension)?;
        Ok([self.handle_in_range(id, Value::NONE), self.handle(sampler)?.0])
    }

    /// `NonUniformResourceIndex`, of the value from `start` on the stack.
    pub(super) fn mark_non_uniform(&mut self, start: usize) {
        for &lane in &self.stack[start..] {
            let value = self.b.compose(&[lane]);
            self.objects.non_uniform.extend([value, self.b.origin(lane).value()]);
        }
    }

    pub(super) fn handle_in_range(&mut self, id: ResourceId, slot: Value) -> Value {
        let marked = &self.objects.non_uniform;
        let varies = !marked.is_empty() && self.comes_from(slot, |value, _| marked.contains(&value));
        self.b.handle(id, slot, varies)
    }
}
