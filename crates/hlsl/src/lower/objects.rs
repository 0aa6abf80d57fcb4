//! Objects as values. Which object an expression means must be known at compile time, so each is a constant number in
//! a lane, and flows through variables, structures and calls as any number does.

use dxshade_base::d3d::{Dimension, RegisterClass, ReturnType};
use dxshade_ir::options::{Register, UNBOUNDED};
use dxshade_ir::{Flags, Lane, Op, Resource, ResourceFlags, ResourceId, Value};
use rustc_hash::FxHashMap;

use super::classes::{Classes, Slot};
use super::place::{Place, Root, is_range};
use super::{Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::layout::{Packing, ROW};
use crate::objects::{Family, Object, ObjectKind};
use crate::program::{Expr, Variable};
use crate::syntax::Modifiers;
use crate::types::{Norm, Scalar, Struct, Type};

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
    Member((Slot, &'a Struct<'a>), u32, &'a Object<'a>),
}

/// What a method is called on.
pub(super) enum Receiver<'a> {
    Object(Place<'a>),
    Slot(&'a Variable<'a>, Value),
}

/// What one of the IR's resources is in the source.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// An object in a variable: one of its components, or the whole range if `component` is `None`.
    Object { variable: &'a Variable<'a>, component: Option<u32>, object: &'a Object<'a> },
    /// The texture that a Direct3D 9 sampler stands for.
    Implied { variable: &'a Variable<'a>, component: u32 },
    /// One of [`Uniforms::buffers`](super::uniforms::Uniforms).
    Buffer(usize),
    /// It is not the source's: a buffer of pipeline state, or the registers that class instances may be in.
    Pipeline,
    /// A view that was never set, which is an error if what is read from it is used.
    Unset(At, &'a str),
}

#[derive(Default)]
pub(super) struct Objects<'a> {
    /// By their numbers, less one: 0 is an object that was never set.
    referents: Vec<Referent<'a>>,
    /// The numbers of bound objects by variable, component and slot, so that equal objects join without a phi.
    numbers: FxHashMap<(u32, u32, Value), u32>,
    /// The resources by variable, component and class.
    resources: FxHashMap<(u32, u32, RegisterClass), ResourceId>,
    /// By resource.
    pub origins: Vec<Origin<'a>>,
    /// The one way in which each buffer's counter is moved.
    pub counters: FxHashMap<ResourceId, Op>,
    /// What `NonUniformResourceIndex` has been given.
    pub non_uniform: Vec<Value>,
    pub classes: Classes<'a>,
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
                self.push_referent(Referent::Member((slot, class), place.component, object));
                return Ok(());
            }
            _ => return Err(messages::object_index(self.at())),
        };
        let mut component = place.component;
        if let Some(object) = place.ty.object().filter(|_| slot.is_some() && !self.settings.profile.at_least(5, 1)) {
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
        let register = dxshade_ir::Reg(first.0 + place.offset / ROW);
        let lane = self.stack[position];
        // No loop carries an object from one iteration to the next.
        let outlives_iteration = self.exits.first_in_loop.is_some_and(|first| register < first);
        let held = self.b.lanes_of(register)[0];
        if outlives_iteration && held != lane && held != Lane::UNDEFINED {
            return Err(messages::object_not_known(self.at()));
        }
        self.b.write_lanes(register, dxshade_base::Mask::X, [lane; 4]);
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
            (Referent::Member(instance, component, object), _) => {
                Ok((self.member_handle(instance, component, object)?, object))
            }
            (Referent::Unset(at, name), Type::Object(object)) => self.unset_handle(at, name, object),
            _ => Err(messages::object_not_known(expression.at)),
        }
    }

    pub(super) fn object_resource(
        &mut self,
        variable: &'a Variable<'a>,
        component: u32,
        object: &'a Object<'a>,
    ) -> Result<ResourceId> {
        let is_range = is_range(variable) && self.settings.profile.at_least(5, 1);
        let origin = Origin::Object { variable, component: (!is_range).then_some(component), object };
        let class = object.kind.class().ok_or_else(|| messages::object_not_known(self.at()))?;
        self.resource((variable.number, component, class), origin, |this| {
            let count = if is_range { this.range_length(variable)? } else { 1 };
            Ok(Resource { count, ..describe(object, class, variable.modifiers) })
        })
    }

    fn unset_handle(&mut self, at: At, name: &'a str, object: &'a Object<'a>) -> Result<(Value, &'a Object<'a>)> {
        let class = object.kind.class().filter(|&class| class != RegisterClass::Sampler);
        let class = class.ok_or_else(|| messages::sampler_not_known(at))?;
        let key = (u32::MAX - 1, self.objects.origins.len() as u32, class);
        let id = self.resource(key, Origin::Unset(at, name), |_| Ok(describe(object, class, Modifiers::empty())))?;
        Ok((self.handle_in_range(id, Value::NONE), object))
    }

    /// A Direct3D 9 sampler, as a texture and a sampler.
    pub(super) fn combined_handles(&mut self, sampler: &'a Expr<'a>, dimension: Dimension) -> Result<[Value; 2]> {
        let Referent::Bound { variable, component, .. } = self.referent(sampler)? else {
            return Err(messages::sampler_not_known(sampler.at));
        };
        let key = (variable.number, component, RegisterClass::Srv);
        let texture = Resource { dimension, ..Resource::new(RegisterClass::Srv, Register::default()) };
        let id = self.resource(key, Origin::Implied { variable, component }, |_| Ok(texture))?;
        // In Direct3D 9 a row is a flat texture, and each sampler of an array has a shape of its own.
        let is_direct3d9 = self.settings.profile.is_direct3d9();
        let shape =
            |dimension: Dimension| if dimension == Dimension::Texture1d { Dimension::Texture2d } else { dimension };
        let is_other = |(other, &id): (&(u32, u32, RegisterClass), &ResourceId)| {
            (other.0, other.2) == (key.0, key.2)
                && (other.1 == component || !is_direct3d9)
                && shape(self.b.interface.resources[id].dimension) != shape(dimension)
        };
        if self.objects.resources.iter().any(is_other) {
            return Err(messages::sampler_dimensions(sampler.at, variable.name));
        }
        if dimension == Dimension::Texture2d {
            self.b.interface_mut().resources[id].dimension = dimension;
        }
        Ok([self.handle_in_range(id, Value::NONE), self.handle(sampler)?.0])
    }

    pub(super) fn resource(
        &mut self,
        key: (u32, u32, RegisterClass),
        origin: Origin<'a>,
        make: impl FnOnce(&mut Self) -> Result<Resource>,
    ) -> Result<ResourceId> {
        if let Some(&id) = self.objects.resources.get(&key) {
            return Ok(id);
        }
        let resource = make(self)?;
        let id = self.add_resource(resource, origin)?;
        self.objects.resources.insert(key, id);
        Ok(id)
    }

    pub(super) fn add_resource(&mut self, resource: Resource, origin: Origin<'a>) -> Result<ResourceId> {
        let id = self.b.interface_mut().add_resource(resource);
        let id = self.located(id)?;
        self.objects.origins.resize(id.0 as usize, Origin::Pipeline);
        self.objects.origins.push(origin);
        Ok(id)
    }

    pub(super) fn range_length(&self, variable: &Variable) -> Result<u32> {
        match variable.ty.innermost().1 {
            0 if self.settings.unbounded_tables => Ok(UNBOUNDED),
            0 => Err(messages::unbounded_table(variable.at, variable.name)),
            count => Ok(count),
        }
    }

    pub(super) fn handle_in_range(&mut self, id: ResourceId, slot: Value) -> Value {
        let marked = &self.objects.non_uniform;
        let varies = !marked.is_empty() && self.comes_from(slot, |value, _| marked.contains(&value));
        self.b.handle(id, slot, varies)
    }
}

pub(super) fn describe(object: &Object, class: RegisterClass, modifiers: Modifiers) -> Resource {
    let (kind, channel) = (object.kind, object.channel());
    let mut flags = match kind {
        ObjectKind::ComparisonSampler => ResourceFlags::COMPARISON_SAMPLER,
        ObjectKind::AppendStructuredBuffer => ResourceFlags::APPEND,
        ObjectKind::ConsumeStructuredBuffer => ResourceFlags::CONSUME,
        _ if kind.family() == Family::Ordered => ResourceFlags::RASTERIZER_ORDERED,
        _ => ResourceFlags::empty(),
    };
    flags.set(ResourceFlags::GLOBALLY_COHERENT, modifiers.contains(Modifiers::GLOBALLYCOHERENT));
    let resource = Resource { flags, samples: object.samples, ..Resource::new(class, Register::default()) };
    let size = Packing::Tight.size(object.element);
    let dimension = kind.dimension();
    if class == RegisterClass::Sampler {
        return resource;
    } else if !kind.is_typed() {
        return Resource { dimension, size, return_type: ReturnType::Mixed, channels: 1, ..resource };
    }
    let return_type = match (channel.norm, channel.scalar) {
        (Norm::Signed, _) => ReturnType::Snorm,
        (Norm::Unsigned, _) => ReturnType::Unorm,
        (_, Scalar::Double) => ReturnType::Double,
        (_, scalar) if scalar.is_float() => ReturnType::Float,
        (_, scalar) if scalar.is_unsigned() || scalar == Scalar::Bool => ReturnType::Uint,
        _ => ReturnType::Sint,
    };
    Resource { dimension, return_type, channels: (size / 4) as u8, ..resource }
}
