//! The IR's resources. Each is made when the code first needs it, and remembers what it is in the source, so that it
//! can be named and given a register once the optimiser has shown it to be used.

use dxshade_base::d3d::{Dimension, RegisterClass, ReturnType};
use dxshade_ir::options::{Register, UNBOUNDED};
use dxshade_ir::{Op, Resource, ResourceFlags, ResourceId};
use rustc_hash::FxHashMap;

use super::{Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::layout::Packing;
use crate::objects::{Family, Object, ObjectKind};
use crate::program::{Storage, Variable};
use crate::syntax::Modifiers;
use crate::types::{Norm, Scalar};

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

/// What tells resources apart. A variable goes by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Object { variable: u32, component: u32 },
    Implied { variable: u32, component: u32 },
    Buffer(usize),
}

#[derive(Default)]
pub(super) struct Resources<'a> {
    ids: FxHashMap<Key, ResourceId>,
    /// By resource.
    pub origins: Vec<Origin<'a>>,
    /// The one way in which each buffer's counter is moved.
    pub counters: FxHashMap<ResourceId, Op>,
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn object_resource(
        &mut self,
        variable: &'a Variable<'a>,
        component: u32,
        object: &'a Object<'a>,
    ) -> Result<ResourceId> {
        let is_range = is_range(variable) && self.settings.profile.has_ranges();
        let origin = Origin::Object { variable, component: (!is_range).then_some(component), object };
        let class = object.kind.class().ok_or_else(|| messages::object_not_known(self.at()))?;
        self.resource(Key::Object { variable: variable.number, component }, origin, |this| {
            let count = if is_range { this.range_length(variable)? } else { 1 };
            Ok(Resource { count, ..describe(object, class, variable.modifiers) })
        })
    }

    pub(super) fn buffer_resource(&mut self, number: usize) -> Result<ResourceId> {
        self.resource(Key::Buffer(number), Origin::Buffer(number), |this| {
            let buffer = &this.uniforms.buffers[number];
            let mut resource = Resource::new(buffer.class(), Register::default());
            resource.count = buffer.variable.map_or(Ok(1), |variable| this.range_length(variable))?;
            resource.size = buffer.size();
            if buffer.is_texture {
                resource.dimension = Dimension::Buffer;
                resource.return_type = ReturnType::Mixed;
                resource.flags = ResourceFlags::TEXTURE_BUFFER;
            }
            Ok(resource)
        })
    }

    /// The texture that a Direct3D 9 sampler stands for, where `at` reads it as one of this dimension.
    pub(super) fn implied_texture(
        &mut self,
        at: At,
        variable: &'a Variable<'a>,
        component: u32,
        dimension: Dimension,
    ) -> Result<ResourceId> {
        let key = Key::Implied { variable: variable.number, component };
        let texture = Resource { dimension, ..Resource::new(RegisterClass::Srv, Register::default()) };
        let id = self.resource(key, Origin::Implied { variable, component }, |_| Ok(texture))?;
        // In Direct3D 9 a row is a flat texture, and each sampler of an array has a shape of its own.
        let shape = |dimension| if dimension == Dimension::Texture1d { Dimension::Texture2d } else { dimension };
        let must_agree = |other: Key| match other {
            _ if self.settings.profile.is_direct3d9() => other == key,
            Key::Implied { variable: number, .. } => number == variable.number,
            _ => false,
        };
        let differs = |id| shape(self.b.interface.resources[id].dimension) != shape(dimension);
        if self.resources.ids.iter().any(|(&other, &id)| must_agree(other) && differs(id)) {
            return Err(messages::sampler_dimensions(at, variable.name));
        }
        if dimension == Dimension::Texture2d {
            self.b.interface_mut().resources[id].dimension = dimension;
        }
        Ok(id)
    }

    /// The resource with this key, which is made if there is none yet.
    fn resource(
        &mut self,
        key: Key,
        origin: Origin<'a>,
        make: impl FnOnce(&mut Self) -> Result<Resource>,
    ) -> Result<ResourceId> {
        if let Some(&id) = self.resources.ids.get(&key) {
            return Ok(id);
        }
        let resource = make(self)?;
        let id = self.add_resource(resource, origin)?;
        self.resources.ids.insert(key, id);
        Ok(id)
    }

    pub(super) fn add_resource(&mut self, resource: Resource, origin: Origin<'a>) -> Result<ResourceId> {
        let id = self.b.interface_mut().add_resource(resource);
        let id = self.located(id)?;
        self.resources.origins.resize(id.0 as usize, Origin::Pipeline);
        self.resources.origins.push(origin);
        Ok(id)
    }

    fn range_length(&self, variable: &Variable) -> Result<u32> {
        match variable.ty.element_count() {
            0 if self.settings.unbounded_tables => Ok(UNBOUNDED),
            0 => Err(messages::unbounded_table(variable.at, variable.name)),
            count => Ok(count),
        }
    }
}

/// Whether a uniform's arrays, if it has any, are of things that each take a register or a slot.
pub(super) fn is_range(variable: &Variable) -> bool {
    let element = variable.ty.innermost();
    matches!(variable.storage, Storage::Buffer { .. }) || element.object().is_some() || element.interface().is_some()
}

/// An object as a resource that has no register yet.
pub(super) fn describe(object: &Object, class: RegisterClass, modifiers: Modifiers) -> Resource {
    let kind = object.kind;
    let channel = object.channel();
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
