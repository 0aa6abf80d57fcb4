//! Registers for the resources that the optimised code still uses, chosen as FXC chooses them.

use std::ops::Range;

use dxshade_base::d3d::{Dimension, RegisterClass, Stage, SystemValue};
use dxshade_base::variables::{ConstantBuffer, Slots};
use dxshade_base::{IndexVec, Order};
use dxshade_container::classes::Interfaces;
use dxshade_ir::options::UNBOUNDED;
use dxshade_ir::{Builder, Io, Op, ResourceFlags, ResourceId};

use super::objects::Origin;
use super::{Lowered, messages, reflect};
use crate::Settings;
use crate::diagnostics::{At, Result};
use crate::objects::{Family, Object};
use crate::program::{Reservation, Storage, Variable};
use crate::syntax::Modifiers;
use crate::types::Type;

/// A variable's or buffer's run of registers in one class.
struct Claim<'a> {
    name: &'a str,
    at: At,
    class: RegisterClass,
    reservations: &'a [Reservation],
    /// [`UNBOUNDED`] for all that follow.
    length: u32,
    /// The resources in use, each with its distance from the first register.
    members: Vec<(ResourceId, u32)>,
}

/// How many objects of a class are among the first `end` components of a type.
pub(super) fn objects_before(ty: Type, class: RegisterClass, end: u32) -> u32 {
    let end = end.min(ty.components());
    match ty {
        _ if end == 0 || !ty.has_objects() => 0,
        Type::Object(object) => (object.kind.class() == Some(class)).into(),
        Type::Array(array) => {
            let each = array.element.components();
            end / each * objects_before(array.element, class, each) + objects_before(array.element, class, end % each)
        }
        Type::Struct(structure) => structure
            .fields
            .iter()
            .map(|field| objects_before(field.ty, class, end.saturating_sub(field.component)))
            .sum(),
        _ => 0,
    }
}

/// The name of one component of a variable, such as `lights[1].shadow`.
pub(super) fn component_name(variable: &Variable, mut component: u32) -> String {
    let prefix = if matches!(variable.storage, Storage::Local) && variable.modifiers.contains(Modifiers::UNIFORM) {
        "$"
    } else {
        ""
    };
    let mut name = [prefix, variable.name].concat();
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

impl<'a> Lowered<'a> {
    /// Drops the resources that the compacted code does not use, and gives the others registers, names and layouts.
    pub(crate) fn bind(mut self, b: &mut Builder, settings: &Settings) -> Result<Option<Interfaces<'a>>> {
        self.check_allowed(b, settings.profile)?;
        if settings.profile.is_direct3d9() {
            return self.bind_direct3d9(b, settings).map(|()| None);
        }
        self.settle_linkage(b);
        self.keep_used(b);
        let claims = self.claims();
        assign(&claims, b, settings)?;
        for id in b.interface.resources.indices() {
            let (name, layout) = match self.origins[id.0 as usize] {
                Origin::Buffer(number) => {
                    let buffer = &self.uniforms.buffers[number];
                    let slots = |variable: &Variable, class| slots(&claims, b, variable, class);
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

    /// Leaves the resources that have a handle, in the order of the source.
    fn keep_used(&mut self, b: &mut Builder) {
        self.origins.resize(b.interface.resources.len(), Origin::Pipeline);
        let mut used: Vec<ResourceId> =
            b.code().iter().filter(|inst| inst.op == Op::Handle).map(|inst| inst.resource()).collect();
        let in_instances = b.interface.resources.enumerate();
        used.extend(
            in_instances.filter(|(_, it)| it.flags.contains(ResourceFlags::IN_CLASS_INSTANCE)).map(|(id, _)| id),
        );
        used.order_by_key(|&id| match self.origins[id.0 as usize] {
            Origin::Buffer(number) => (self.uniforms.buffers[number].at, number as u32, id),
            Origin::Object { variable, component, .. } => (variable.at, component.unwrap_or(0), id),
            // These get their registers in the order of their first use.
            Origin::Implied { .. } | Origin::Unset(..) | Origin::Pipeline => (At::NOWHERE, 0, id),
        });
        used.dedup();
        let mut renamed: IndexVec<ResourceId, u32> = self.origins.iter().map(|_| 0).collect();
        used.iter().zip(0..).for_each(|(&old, new)| renamed[old] = new);
        for (handle, inst) in b.find_all(|inst| inst.op == Op::Handle) {
            b.overwrite(handle, inst.with_id(renamed[inst.resource()]));
        }
        self.origins = used.iter().map(|id| self.origins[id.0 as usize]).collect();
        b.interface_mut().resources = used.iter().map(|&id| b.interface.resources[id].clone()).collect();
    }

    /// In the order in which free registers are handed out.
    fn claims(&self) -> Vec<Claim<'a>> {
        let mut buffers = Vec::new();
        let mut implied = Vec::<Claim>::new();
        let mut variables = Vec::new();
        let mut members = rustc_hash::FxHashMap::<(u32, RegisterClass), Vec<_>>::default();
        let mut buffer_ids = vec![None; self.uniforms.buffers.len()];
        for (origin, id) in self.origins.iter().zip((0..).map(ResourceId)) {
            match *origin {
                Origin::Buffer(number) => buffer_ids[number] = Some((id, 0)),
                Origin::Object { variable, component, object } => {
                    let class = object.kind.class().unwrap_or(RegisterClass::Srv);
                    let distance = objects_before(variable.ty, class, component.unwrap_or(0));
                    members.entry((variable.number, class)).or_default().push((id, distance));
                }
                Origin::Implied { variable, component } => {
                    let index = implied.iter().position(|claim| claim.at == variable.at).unwrap_or_else(|| {
                        implied.push(Claim {
                            reservations: &[],
                            ..Claim::new(variable, RegisterClass::Srv, 0, Vec::new())
                        });
                        implied.len() - 1
                    });
                    let claim = &mut implied[index];
                    let distance = objects_before(variable.ty, RegisterClass::Sampler, component);
                    claim.members.push((id, distance));
                    claim.length = claim.length.max(distance + 1);
                }
                Origin::Unset(..) | Origin::Pipeline => {}
            }
        }
        for (buffer, id) in
            self.uniforms.buffers.iter().zip(buffer_ids).filter(|(it, id)| id.is_some() || !it.reservations.is_empty())
        {
            let length = buffer.variable.map_or(1, range_length);
            let members = id.into_iter().collect();
            let list = if buffer.is_texture && buffer.variable.is_some() { &mut variables } else { &mut buffers };
            list.push(Claim {
                name: buffer.name,
                at: buffer.at,
                class: buffer.class(),
                reservations: buffer.reservations,
                length,
                members,
            });
        }
        buffers.order_by_key(|claim| claim.at);
        implied.order_by_key(|claim| std::cmp::Reverse(claim.length));

        for &variable in &self.uniforms.holders {
            for class in [RegisterClass::Srv, RegisterClass::Uav, RegisterClass::Sampler] {
                let members = members.remove(&(variable.number, class)).unwrap_or_default();
                if members.is_empty()
                    && !variable.labels.reservations.iter().any(|it| it.letter == Reservation::letter_of(class))
                {
                    continue;
                }
                let length = match variable.ty.innermost() {
                    (Type::Object(object), _) if object.kind.class() == Some(class) => range_length(variable),
                    _ => objects_before(variable.ty, class, u32::MAX),
                };
                variables.push(Claim::new(variable, class, length, members));
            }
        }
        variables.order_by_key(|claim| claim.at);
        buffers.into_iter().chain(implied).chain(variables).collect()
    }
}

/// The name of a resource that is a component of a variable or its whole range, and the layout of its elements.
fn describe_object(
    variable: &Variable,
    component: Option<u32>,
    object: &Object,
    settings: &Settings,
) -> Result<(String, Option<ConstantBuffer>)> {
    let is_alone = variable.ty.innermost().0.object().is_some();
    let is_only_packed = variable.labels.pack_offset.is_some() && variable.labels.reservations.is_empty();
    if is_alone && object.kind.family() == Family::Sampler && is_only_packed {
        return Err(messages::packed_sampler(variable.at, variable.name));
    }
    let layout = (object.kind.dimension() == Dimension::StructuredBuffer).then(|| {
        let name = component_name(variable, component.unwrap_or(0));
        reflect::structured_element(&name, object.element, variable.alias.filter(|_| is_alone), settings)
    });
    Ok((component.map_or_else(|| variable.name.to_owned(), |component| component_name(variable, component)), layout))
}

fn range_length(variable: &Variable) -> u32 {
    Some(variable.ty.innermost().1).filter(|&count| count > 0).unwrap_or(UNBOUNDED)
}

impl<'a> Claim<'a> {
    fn new(variable: &Variable<'a>, class: RegisterClass, length: u32, members: Vec<(ResourceId, u32)>) -> Self {
        Self {
            name: variable.name,
            at: variable.at,
            class,
            reservations: variable.labels.reservations,
            length,
            members,
        }
    }

    /// The reservation for its class. One that is in use must have it, if it has any.
    fn reservation(&self) -> Result<Option<Reservation>> {
        let letter = Reservation::letter_of(self.class);
        let own = self.reservations.iter().copied().find(|it| it.letter == letter);
        if own.is_none() && !self.members.is_empty() && !self.reservations.is_empty() {
            return Err(messages::wrong_register(self.at, self.name, letter.into()));
        }
        Ok(own)
    }

    /// Before Shader Model 5.1, samplers past the last one in use take no register.
    fn needed(&self, has_ranges: bool) -> u32 {
        let last = self.members.iter().map(|&(_, distance)| distance + 1).max();
        last.filter(|_| self.class == RegisterClass::Sampler && !has_ranges).unwrap_or(self.length)
    }
}

/// The registers of a class that a profile has.
pub(super) fn capacity(class: RegisterClass, settings: &Settings) -> u64 {
    match class {
        _ if settings.profile.at_least(5, 1) => 1 << 32,
        RegisterClass::Cbv => 14,
        RegisterClass::Sampler => 16,
        RegisterClass::Srv => 128,
        RegisterClass::Uav if settings.profile.at_least(5, 0) => 64,
        RegisterClass::Uav => 1,
    }
}

fn assign(claims: &[Claim], b: &mut Builder, settings: &Settings) -> Result<()> {
    let has_ranges = settings.profile.at_least(5, 1);
    // A pixel shader's UAVs follow its render targets.
    let targets = b.interface.signature(Io::Output).filter(|(_, it)| it.system_value == SystemValue::Target);
    let is_shared = b.interface.stage == Stage::Pixel && !has_ranges;
    let first_uav = targets.map(|(_, target)| u64::from(target.register) + 1).max().filter(|_| is_shared).unwrap_or(0);
    let span = |first: u64, length: u32| first..if length == UNBOUNDED { 1 << 32 } else { first + u64::from(length) };

    // Each with its class and space, and whether it is in use.
    let mut taken: Vec<(RegisterClass, u32, Range<u64>, bool)> = Vec::new();
    let mut ordered = claims.iter().map(|claim| Ok((claim.reservation()?, claim))).collect::<Result<Vec<_>>>()?;
    ordered.order_by_key(|(reservation, _)| reservation.is_none());
    for (reservation, claim) in ordered {
        let class = claim.class;
        let is_used = !claim.members.is_empty();
        let space = reservation.map_or(0, |it| it.space);
        let lowest = if class == RegisterClass::Uav { first_uav } else { 0 };
        let clash = |range: &Range<u64>, with_unused: bool| {
            let others = taken.iter().filter(|other| (other.0, other.1) == (class, space) && (with_unused || other.3));
            others.filter(|other| other.2.start < range.end && range.start < other.2.end).map(|other| other.2.end).max()
        };
        let mut range = span(reservation.map_or(lowest, |it| it.index.into()), claim.needed(has_ranges));
        while reservation.is_none()
            && let Some(end) = clash(&range, true).filter(|_| range.start < 1 << 32)
        {
            range = span(end, claim.needed(has_ranges));
        }
        let used_end =
            claim.members.iter().map(|&(_, distance)| range.start + u64::from(distance) + 1).max().unwrap_or(0);
        if is_used && (used_end > capacity(class, settings) || has_ranges && range.end > 1 << 32) {
            return Err(messages::out_of_registers(
                claim.at,
                claim.name,
                class,
                settings.profile,
                capacity(class, settings),
            ));
        } else if is_used && range.start < lowest {
            return Err(messages::uav_among_targets(claim.at, claim.name, lowest));
        } else if is_used
            && clash(&range, false).is_some()
            && (has_ranges
                || claim.members.iter().any(|&(_, distance)| is_register_used(b, class, range.start as u32 + distance)))
        {
            let overlap = if has_ranges { messages::ranges_overlap } else { messages::registers_overlap };
            return Err(overlap(claim.at, claim.name));
        }
        for &(id, distance) in &claim.members {
            let resource = &mut b.interface_mut().resources[id];
            resource.space = space;
            resource.register = range.start as u32 + distance;
            resource.flags.set(ResourceFlags::RESERVED, reservation.is_some());
        }
        if is_used || !has_ranges {
            taken.push((class, space, range, is_used));
        }
    }
    Ok(())
}

/// Whether a reserved resource has this register already.
fn is_register_used(b: &Builder, class: RegisterClass, register: u32) -> bool {
    b.interface
        .resources
        .iter()
        .any(|it| (it.class, it.register) == (class, register) && it.flags.contains(ResourceFlags::RESERVED))
}

/// The registers of the objects in a uniform structure, up to the last in use.
fn slots(claims: &[Claim], b: &Builder, variable: &Variable, class: RegisterClass) -> Option<Slots> {
    let claim = claims.iter().find(|claim| claim.at == variable.at && claim.class == class)?;
    let &(id, distance) = claim.members.iter().max_by_key(|&&(_, distance)| distance)?;
    Some(Slots { first: b.interface.resources[id].register - distance, count: distance + 1 })
}
