//! Registers for the resources in use, chosen as FXC chooses them. Each variable or buffer claims a run of registers.
//! Those that the source reserves are served first, and the others take the first gap that fits.

use std::cmp::Reverse;
use std::ops::Range;

use dxshade_base::Order;
use dxshade_base::d3d::{RegisterClass, Stage, SystemValue};
use dxshade_base::variables::Slots;
use dxshade_ir::options::UNBOUNDED;
use dxshade_ir::{Builder, Io, ResourceFlags, ResourceId};
use rustc_hash::FxHashMap;

use super::resources::Origin;
use super::{Lowered, messages};
use crate::diagnostics::{At, Result};
use crate::profile::Profile;
use crate::program::{Reservation, Variable};
use crate::types::Type;

/// The registers of a space in Shader Model 5.1.
const SPACE_SIZE: u64 = 1 << 32;

/// A variable's or buffer's run of registers in one class.
pub(super) struct Claim<'a> {
    name: &'a str,
    at: At,
    class: RegisterClass,
    reservations: &'a [Reservation],
    /// [`UNBOUNDED`] for all that follow.
    length: u32,
    /// The resources in use, each with its distance from the first register.
    members: Vec<(ResourceId, u32)>,
}

impl<'a> Claim<'a> {
    fn new(variable: &Variable<'a>, class: RegisterClass, length: u32, members: Vec<(ResourceId, u32)>) -> Self {
        let Variable { name, at, labels, .. } = *variable;
        Self { name, at, class, reservations: labels.reservations, length, members }
    }

    fn is_used(&self) -> bool {
        !self.members.is_empty()
    }

    /// How many registers it has up to the last in use.
    fn used_length(&self) -> u32 {
        self.members.iter().map(|&(_, distance)| distance + 1).max().unwrap_or(0)
    }

    /// The reservation for its class. One that is in use must have it, if it has any.
    fn reservation(&self) -> Result<Option<Reservation>> {
        let letter = Reservation::letter_of(self.class);
        let own = self.reservations.iter().copied().find(|it| it.letter == letter);
        if own.is_none() && self.is_used() && !self.reservations.is_empty() {
            return Err(messages::wrong_register(self.at, self.name, letter.into()));
        }
        Ok(own)
    }

    /// Its registers, if they start at `first`. Before Shader Model 5.1, samplers past the last in use take none.
    fn registers_from(&self, first: u64, profile: Profile) -> Range<u64> {
        let is_cut_short = self.class == RegisterClass::Sampler && self.is_used() && !profile.has_ranges();
        match self.length {
            _ if is_cut_short => first..first + u64::from(self.used_length()),
            UNBOUNDED => first..SPACE_SIZE,
            length => first..first + u64::from(length),
        }
    }
}

impl<'a> Lowered<'a> {
    /// In the order in which free registers are handed out.
    pub(super) fn claims(&self, profile: Profile) -> Vec<Claim<'a>> {
        let mut buffers = self.buffer_claims();
        buffers.order_by_key(|claim| claim.at);
        let mut variables = self.object_claims();
        let mut late = Vec::new();
        // In Shader Model 5.1 an array of texture buffers counts among the variables. Single ones follow those, but the
        // first of them comes last.
        for claim in buffers.extract_if(.., |claim| profile.has_ranges() && claim.class == RegisterClass::Srv) {
            let list = if claim.length == 1 && claim.is_used() { &mut late } else { &mut variables };
            list.push(claim);
        }
        if !late.is_empty() {
            late.rotate_left(1);
        }
        variables.order_by_key(|claim| claim.at);
        buffers.into_iter().chain(self.implied_textures()).chain(variables).chain(late).collect()
    }

    fn resources(&self) -> impl Iterator<Item = (ResourceId, Origin<'a>)> {
        (0..).map(ResourceId).zip(self.origins.iter().copied())
    }

    fn buffer_claims(&self) -> Vec<Claim<'a>> {
        let mut claims = Vec::new();
        let mut ids = vec![None; self.uniforms.buffers.len()];
        for (id, origin) in self.resources() {
            if let Origin::Buffer(number) = origin {
                ids[number] = Some(id);
            }
        }
        for (buffer, id) in self.uniforms.buffers.iter().zip(ids) {
            if id.is_none() && buffer.reservations.is_empty() {
                continue;
            }
            claims.push(Claim {
                name: buffer.name,
                at: buffer.at,
                class: buffer.class(),
                reservations: buffer.reservations,
                length: buffer.variable.map_or(1, range_length),
                members: id.map(|id| (id, 0)).into_iter().collect(),
            });
        }
        claims
    }

    /// A claim for each class in which a variable has objects in use, or a reservation.
    fn object_claims(&self) -> Vec<Claim<'a>> {
        let mut claims = Vec::new();
        let mut in_use = FxHashMap::<(u32, RegisterClass), Vec<_>>::default();
        for (id, origin) in self.resources() {
            if let Origin::Object { variable, component, object } = origin {
                let class = object.kind.class().unwrap_or(RegisterClass::Srv);
                let distance = variable.ty.objects_before(class, component.unwrap_or(0));
                in_use.entry((variable.number, class)).or_default().push((id, distance));
            }
        }
        for &variable in &self.uniforms.holders {
            for class in [RegisterClass::Srv, RegisterClass::Uav, RegisterClass::Sampler] {
                let members = in_use.remove(&(variable.number, class)).unwrap_or_default();
                if members.is_empty() && !variable.reserves(Reservation::letter_of(class)) {
                    continue;
                }
                let length = match variable.ty.innermost() {
                    Type::Object(object) if object.kind.class() == Some(class) => range_length(variable),
                    _ => variable.ty.object_count(class),
                };
                claims.push(Claim::new(variable, class, length, members));
            }
        }
        claims
    }

    /// The claims of the textures that Direct3D 9's samplers stand for, the longest first.
    fn implied_textures(&self) -> Vec<Claim<'a>> {
        let mut claims = Vec::<Claim>::new();
        for (id, origin) in self.resources() {
            let Origin::Implied { variable, component } = origin else { continue };
            let claim = match claims.iter().position(|claim| claim.at == variable.at) {
                Some(known) => &mut claims[known],
                None => claims
                    .push_mut(Claim { reservations: &[], ..Claim::new(variable, RegisterClass::Srv, 0, Vec::new()) }),
            };
            let distance = variable.ty.objects_before(RegisterClass::Sampler, component);
            claim.members.push((id, distance));
            claim.length = claim.length.max(distance + 1);
        }
        claims.order_by_key(|claim| Reverse(claim.length));
        claims
    }
}

fn range_length(variable: &Variable) -> u32 {
    if variable.ty.is_unbounded() { UNBOUNDED } else { variable.ty.element_count() }
}

/// The registers of a class that a profile has.
pub(super) fn capacity(class: RegisterClass, profile: Profile) -> u64 {
    match class {
        _ if profile.has_ranges() => SPACE_SIZE,
        RegisterClass::Cbv => 14,
        RegisterClass::Sampler => 16,
        RegisterClass::Srv => 128,
        RegisterClass::Uav if profile.at_least(5, 0) => 64,
        RegisterClass::Uav => 1,
    }
}

/// The registers that a claim has been given.
struct Grant {
    class: RegisterClass,
    space: u32,
    registers: Range<u64>,
    is_used: bool,
}

impl Grant {
    fn overlaps(&self, other: &Self) -> bool {
        (self.class, self.space) == (other.class, other.space)
            && self.registers.start < other.registers.end
            && other.registers.start < self.registers.end
    }
}

struct Allocator<'b> {
    b: &'b mut Builder,
    profile: Profile,
    first_uav: u64,
    granted: Vec<Grant>,
}

/// Gives the members of each claim their registers.
pub(super) fn assign(claims: &[Claim], b: &mut Builder, profile: Profile) -> Result<()> {
    let mut ordered = claims.iter().map(|claim| Ok((claim, claim.reservation()?))).collect::<Result<Vec<_>>>()?;
    ordered.order_by_key(|(_, reservation)| reservation.is_none());
    let mut allocator = Allocator { first_uav: first_uav(b, profile), b, profile, granted: Vec::new() };
    ordered.into_iter().try_for_each(|(claim, reservation)| allocator.serve(claim, reservation))
}

/// Before Shader Model 5.1, a pixel shader's UAVs follow its render targets.
fn first_uav(b: &Builder, profile: Profile) -> u64 {
    if profile.stage != Stage::Pixel || profile.has_ranges() {
        return 0;
    }
    let targets = b.interface.signature(Io::Output).filter(|(_, it)| it.system_value == SystemValue::Target);
    targets.map(|(_, target)| u64::from(target.register) + 1).max().unwrap_or(0)
}

impl Allocator<'_> {
    fn serve(&mut self, claim: &Claim, reservation: Option<Reservation>) -> Result<()> {
        let grant = match reservation {
            Some(Reservation { space, index, .. }) => self.grant_at(claim, space, index.into()),
            None => self.first_gap(claim),
        };
        if claim.is_used() {
            self.check(claim, &grant)?;
        }
        for &(id, distance) in &claim.members {
            let resource = &mut self.b.interface_mut().resources[id];
            resource.space = grant.space;
            resource.register = grant.registers.start as u32 + distance;
            resource.flags.set(ResourceFlags::RESERVED, reservation.is_some());
        }
        if claim.is_used() || !self.profile.has_ranges() {
            self.granted.push(grant);
        }
        Ok(())
    }

    fn lowest(&self, class: RegisterClass) -> u64 {
        if class == RegisterClass::Uav { self.first_uav } else { 0 }
    }

    fn grant_at(&self, claim: &Claim, space: u32, first: u64) -> Grant {
        let registers = claim.registers_from(first, self.profile);
        Grant { class: claim.class, space, registers, is_used: claim.is_used() }
    }

    fn first_gap(&self, claim: &Claim) -> Grant {
        let mut first = self.lowest(claim.class);
        loop {
            let grant = self.grant_at(claim, 0, first);
            let in_the_way = self.granted.iter().filter(|other| other.overlaps(&grant));
            match in_the_way.map(|other| other.registers.end).max() {
                Some(end) if first < SPACE_SIZE => first = end,
                _ => return grant,
            }
        }
    }

    /// For a claim that is in use.
    fn check(&self, claim: &Claim, grant: &Grant) -> Result<()> {
        let Claim { at, name, class, .. } = *claim;
        let Range { start, end } = grant.registers;
        let has_ranges = self.profile.has_ranges();
        let capacity = capacity(class, self.profile);
        if start + u64::from(claim.used_length()) > capacity || has_ranges && end > SPACE_SIZE {
            return Err(messages::out_of_registers(at, name, class, self.profile, capacity));
        }
        if start < self.lowest(class) {
            return Err(messages::uav_among_targets(at, name, self.lowest(class)));
        }
        if !self.granted.iter().any(|other| other.is_used && other.overlaps(grant)) {
            return Ok(());
        }
        if has_ranges {
            return Err(messages::ranges_overlap(at, name));
        }
        // Arrays may overlap where one of them is not used.
        if claim.members.iter().any(|&(_, distance)| self.is_reserved(class, start as u32 + distance)) {
            return Err(messages::registers_overlap(at, name));
        }
        Ok(())
    }

    fn is_reserved(&self, class: RegisterClass, register: u32) -> bool {
        let mut resources = self.b.interface.resources.iter();
        resources.any(|it| (it.class, it.register) == (class, register) && it.flags.contains(ResourceFlags::RESERVED))
    }
}

/// The registers of the objects in a uniform structure, up to the last in use.
pub(super) fn slots(claims: &[Claim], b: &Builder, variable: &Variable, class: RegisterClass) -> Option<Slots> {
    let claim = claims.iter().find(|claim| claim.at == variable.at && claim.class == class)?;
    let &(id, distance) = claim.members.iter().max_by_key(|&&(_, distance)| distance)?;
    Some(Slots { first: b.interface.resources[id].register - distance, count: distance + 1 })
}
