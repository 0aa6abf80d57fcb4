//! The resources that the optimised code still uses. They get registers, names and layouts; the rest are dropped.

use dxshade_base::d3d::Dimension;
use dxshade_base::variables::ConstantBuffer;
use dxshade_base::{IndexVec, Order};
use dxshade_container::classes::Interfaces;
use dxshade_ir::{Builder, Op, ResourceFlags, ResourceId};

use super::resources::Origin;
use super::{Lowered, messages, reflect, registers};
use crate::Settings;
use crate::diagnostics::{At, Result};
use crate::objects::{Family, Object};
use crate::program::Variable;
use crate::syntax::Modifiers;
use crate::types::Type;

impl<'a> Lowered<'a> {
    /// Takes compacted code.
    pub(crate) fn bind(mut self, b: &mut Builder, settings: &Settings) -> Result<Option<Interfaces<'a>>> {
        self.check_allowed(b, settings.profile)?;
        if settings.profile.is_direct3d9() {
            return self.bind_direct3d9(b, settings).map(|()| None);
        }
        self.settle_linkage(b);
        self.drop_unused(b);
        let claims = self.claims(settings.profile);
        registers::assign(&claims, b, settings.profile)?;
        for id in b.interface.resources.indices() {
            let (name, layout) = match self.origins[id.0 as usize] {
                Origin::Buffer(number) => {
                    let buffer = &self.uniforms.buffers[number];
                    let slots = |variable: &Variable, class| registers::slots(&claims, b, variable, class);
                    (buffer.name.to_owned(), Some(reflect::buffer(buffer, settings, slots)?))
                }
                Origin::Pipeline => continue,
                Origin::Unset(at, name) => return Err(messages::never_written(at, name)),
                Origin::Implied { variable, component } => (component_name(variable, component), None),
                Origin::Object { variable, component, object } => {
                    describe_object(variable, component, object, settings)?
                }
            };
            let interface = b.interface_mut();
            interface.resources[id].name = interface.add_name(&name);
            interface.resources[id].layout = layout.map(Box::new);
        }
        Ok(self.interfaces(b))
    }

    /// Numbers anew the resources that are left.
    fn drop_unused(&mut self, b: &mut Builder) {
        self.origins.resize(b.interface.resources.len(), Origin::Pipeline);
        let used = self.used_resources(b);
        let mut new_ids: IndexVec<ResourceId, u32> = self.origins.iter().map(|_| 0).collect();
        for (new, &old) in (0..).zip(&used) {
            new_ids[old] = new;
        }
        for (handle, inst) in b.find_all(|inst| inst.op == Op::Handle) {
            b.overwrite(handle, inst.with_id(new_ids[inst.resource()]));
        }
        self.origins = used.iter().map(|id| self.origins[id.0 as usize]).collect();
        b.interface_mut().resources = used.iter().map(|&id| b.interface.resources[id].clone()).collect();
    }

    /// Those that have a handle or belong to a class instance, in the order of the source.
    fn used_resources(&self, b: &Builder) -> Vec<ResourceId> {
        let with_handles = b.code().iter().filter(|inst| inst.op == Op::Handle).map(|inst| inst.resource());
        let resources = &b.interface.resources;
        let in_instances =
            resources.indices().filter(|&id| resources[id].flags.contains(ResourceFlags::IN_CLASS_INSTANCE));
        let mut used: Vec<_> = with_handles.chain(in_instances).collect();
        used.order_by_key(|&id| match self.origins[id.0 as usize] {
            Origin::Buffer(number) => (self.uniforms.buffers[number].at, number as u32, id),
            Origin::Object { variable, component, .. } => (variable.at, component.unwrap_or(0), id),
            // These get their registers in the order of their first use.
            Origin::Implied { .. } | Origin::Unset(..) | Origin::Pipeline => (At::NOWHERE, 0, id),
        });
        used.dedup();
        used
    }
}

/// The name of a resource that is a component of a variable or its whole range, and the layout of its elements.
fn describe_object(
    variable: &Variable,
    component: Option<u32>,
    object: &Object,
    settings: &Settings,
) -> Result<(String, Option<ConstantBuffer>)> {
    let is_in_structure = variable.ty.innermost().object().is_none();
    let is_only_packed = variable.labels.pack_offset.is_some() && variable.labels.reservations.is_empty();
    if !is_in_structure && object.kind.family() == Family::Sampler && is_only_packed {
        return Err(messages::packed_sampler(variable.at, variable.name));
    }
    let layout = (object.kind.dimension() == Dimension::StructuredBuffer).then(|| {
        let name = component_name(variable, component.unwrap_or(0));
        reflect::structured_element(&name, object.element, variable.alias.filter(|_| !is_in_structure), settings)
    });
    let name = component.map_or_else(|| variable.name.to_owned(), |component| component_name(variable, component));
    Ok((name, layout))
}

/// The name of one component of a variable, such as `lights[1].shadow`.
pub(super) fn component_name(variable: &Variable, mut component: u32) -> String {
    let is_uniform_parameter = variable.storage.is_local() && variable.modifiers.contains(Modifiers::UNIFORM);
    let mut name = [if is_uniform_parameter { "$" } else { "" }, variable.name].concat();
    let mut ty = variable.ty;
    loop {
        match ty {
            Type::Array(array) => {
                let each = array.element.components();
                name += &format!("[{}]", component / each);
                (ty, component) = (array.element, component % each);
            }
            Type::Struct(structure)
                if let Some(field) = structure.fields.iter().rfind(|it| it.component <= component) =>
            {
                name += &format!(".{}", field.text);
                (ty, component) = (field.ty, component - field.component);
            }
            _ => return name,
        }
    }
}
