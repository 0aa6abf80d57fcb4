//! What the application needs in order to bind class instances to a shader's interfaces, described as FXC does.

use std::sync::Arc;

use dxshade_base::d3d::RegisterClass;
use dxshade_base::variables::{self as described, BaseType, BufferKind, ConstantBuffer, Inheritance, TypeClass};
use dxshade_container::classes::{Choice, Class, Instance, Interfaces, Linkage, SlotRange};
use dxshade_ir::{Builder, Op, ResourceFlags, Role};

use super::Lowered;
use super::classes::Classes;
use super::resources::Origin;
use super::uniforms::Uniforms;
use crate::layout::{Packing, ROW};
use crate::program::Variable;
use crate::types::{Contents, Struct, Type};

/// The uniforms that can be bound to some slot, with their classes: those that hold only objects, then all others.
pub(super) fn instances<'a>(uniforms: &Uniforms<'a>, classes: &Classes<'a>) -> Vec<(&'a Variable<'a>, &'a Struct<'a>)> {
    let only_objects = uniforms.holders.iter().copied().filter(|it| !it.ty.contents().contains(Contents::NUMBERS));
    let members = uniforms.buffers.iter().filter(|buffer| !buffer.is_texture).flat_map(|buffer| &buffer.members);
    let with_class = |variable: &'a Variable<'a>| match variable.ty.innermost() {
        Type::Struct(class) if classes.is_linked(class) => Some((variable, class)),
        _ => None,
    };
    only_objects.chain(members.map(|member| member.variable)).filter_map(with_class).collect()
}

/// An interface apart from any variable, as the classes that implement it name it.
pub(super) fn interface_type(interface: &Struct) -> Arc<described::Type> {
    let name = Some(interface.name.into());
    Arc::new(described::Type { name, class: TypeClass::InterfaceClass, rows: 1, ..Default::default() })
}

impl<'a> Lowered<'a> {
    /// Forgets the slots if the optimised code asks none of them what it holds. Otherwise all instances are in use.
    pub(super) fn settle_linkage(&mut self, b: &mut Builder) {
        if self.classes.slots.is_empty() {
            return;
        }
        let is_asked = b.code().iter().any(|inst| match inst.op {
            Op::Handle => b.interface.resources[inst.resource()].role == Role::ClassInstances,
            op => op == Op::ClassInstance,
        });
        if !is_asked {
            self.classes.slots.clear();
            b.interface_mut().resources.iter_mut().for_each(|it| it.flags.remove(ResourceFlags::IN_CLASS_INSTANCE));
        }
        for (variable, _) in instances(&self.uniforms, &self.classes) {
            if let Some(position) = self.uniforms.position(variable) {
                self.uniforms.member_mut(position).is_indexed = true;
            }
        }
    }

    /// The resources have their registers.
    pub(super) fn interfaces(&self, b: &Builder) -> Option<Interfaces<'a>> {
        if self.classes.slots.is_empty() {
            return None;
        }
        let mut classes = Vec::new();
        for &(class, _) in self.classes.slots.iter().flat_map(|slots| &slots.tables) {
            if !classes.contains(&class) {
                classes.push(class);
            }
        }
        let id_of = |class| classes.iter().position(|&other| other == class).unwrap_or(0) as u16;
        let slots = self.classes.slots.iter().map(|slots| SlotRange {
            count: slots.variable.ty.element_count(),
            choices: slots.tables.iter().map(|&(class, table)| Choice { class: id_of(class), table }).collect(),
        });
        let instances = instances(&self.uniforms, &self.classes).into_iter();
        let linkage = Linkage {
            classes: classes.iter().map(|class| describe_class(class)).collect(),
            instances: instances.map(|(variable, class)| self.instance(b, variable, id_of(class))).collect(),
            slots: slots.collect(),
        };
        let variables = self.classes.pointers.iter().map(|variable| self.pointer(variable)).collect();
        let name = "$ThisPointer".into();
        let kind = BufferKind::InterfacePointers;
        let size = linkage.slot_count().next_multiple_of(ROW);
        Some(Interfaces { linkage, pointers: ConstantBuffer { name, kind, size, variables, ..Default::default() } })
    }

    fn instance(&self, b: &Builder, variable: &'a Variable<'a>, class: u16) -> Instance<'a> {
        let position = self.uniforms.position(variable);
        let first_register = |wanted| {
            let is_own = |origin: &Origin| match *origin {
                Origin::Object { variable: holder, .. } => holder.number == variable.number,
                Origin::Buffer(number) => position.is_some_and(|it| it.buffer == number),
                _ => false,
            };
            let resources = b.interface.resources.iter().zip(&self.origins);
            resources
                .filter(|(it, origin)| it.class == wanted && is_own(origin))
                .map(|(it, _)| it.register as u16)
                .min()
        };
        Instance {
            name: variable.name,
            class,
            elements: variable.ty.element_count() as u16,
            constant_buffer: first_register(RegisterClass::Cbv),
            constant_offset: position.map(|it| (self.uniforms.member(it).offset / ROW) as u16),
            texture: first_register(RegisterClass::Srv),
            sampler: first_register(RegisterClass::Sampler),
        }
    }

    fn pointer(&self, variable: &Variable) -> described::Variable {
        let slots = self.classes.slots.iter().find(|slots| slots.variable.number == variable.number);
        let interface = variable.ty.innermost();
        let count = variable.ty.element_count();
        let subtype = interface.interface().map(interface_type);
        let ty = described::Type {
            name: Some(interface.to_string()),
            elements: variable.ty.reflected_elements(),
            inheritance: Some(Box::new(Inheritance { subtype, ..Default::default() })),
            ..described::Type::numeric(TypeClass::InterfacePointer, BaseType::InterfacePointer, 1, 4)
        };
        described::Variable {
            name: variable.name.into(),
            ty: Arc::new(ty),
            offset: slots.map_or(u32::MAX, |slots| slots.first),
            size: slots.map_or(0, |_| count),
            used: slots.is_some(),
            interface_pointer: true,
            interface_parameter: variable.storage.is_local(),
            ..Default::default()
        }
    }
}

fn describe_class<'a>(class: &'a Struct<'a>) -> Class<'a> {
    let ty = Type::Struct(class);
    let [textures, samplers] = [RegisterClass::Srv, RegisterClass::Sampler].map(|kind| ty.object_count(kind) as u16);
    Class { name: class.name, constant_registers: Packing::Rows.size(ty).div_ceil(ROW) as u16, textures, samplers }
}
