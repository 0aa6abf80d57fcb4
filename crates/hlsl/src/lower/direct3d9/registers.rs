//! Registers and the constant table for Shader Model 1 to 3, chosen as FXC chooses them.
//!
//! There each uniform is a buffer of its own, with a row for each vector. One that counts a loop or steers a branch
//! is also a buffer of `i` or `b` registers, with a row for each component.

use std::cmp::Reverse;
use std::ops::Range;

use dxshade_base::Order;
use dxshade_base::d3d::RegisterClass;
use dxshade_base::variables::{self as described, ConstantBuffer};
use dxshade_container::ctab::RegisterSet;
use dxshade_ir::options::Register;
use dxshade_ir::{BOOLEAN_SPACE, Builder, INTEGER_SPACE, Op, Resource, ResourceId, Trips, Uniform};
use smallvec::SmallVec;

use super::samplers::Pairing;
use super::{component_at, table};
use crate::Settings;
use crate::diagnostics::Result;
use crate::layout::ROW;
use crate::lower::resources::Origin;
use crate::lower::uniforms::Member;
use crate::lower::{Lowered, messages};
use crate::program::Variable;
use crate::types::Scalar;

/// The most registers that any profile has in one file.
const MOST_REGISTERS: u32 = 8192;

/// A variable's run of registers.
pub(super) struct Claim<'a> {
    pub variable: &'a Variable<'a>,
    /// How many registers it takes if the source places it.
    pub declared: u32,
    /// How many it takes if not: those up to the last in use.
    used: u32,
    /// For a sampler together with a texture that is declared apart from it.
    pub pairing: Option<Pairing>,
    /// The resources in use, each with its distance from the first register.
    members: SmallVec<[(ResourceId, u32); 2]>,
    /// Its entry in the table, less its registers, if it is in use.
    entry: Option<Box<ConstantBuffer>>,
}

impl<'a> Claim<'a> {
    pub(super) fn unused(variable: &'a Variable<'a>, declared: u32) -> Self {
        Self { variable, declared, used: 0, pairing: None, members: SmallVec::new(), entry: None }
    }

    /// Notes that the code reads a register of a uniform with numbers, through resource `id`.
    fn add_use(&mut self, id: ResourceId, register: u32, set: RegisterSet, settings: &Settings) {
        if self.members.is_empty() {
            self.members.push((id, 0));
            self.describe(table::numbers(self.variable, set, settings));
        }
        self.used = self.used.max(register + 1);
    }

    pub(super) fn describe(&mut self, entry: described::Variable) {
        self.entry = Some(Box::new(ConstantBuffer { variables: vec![entry], ..Default::default() }));
    }

    pub(super) fn add_member(&mut self, id: ResourceId, distance: u32) {
        self.members.push((id, distance));
        self.used = self.used.max(distance + 1);
    }

    /// Where the source places it in a set.
    fn reservations(&self, set: RegisterSet) -> impl Iterator<Item = u32> {
        let own = if self.pairing.is_some() { &[] } else { self.variable.labels.reservations };
        own.iter().filter(move |it| it.letter == letter_of(set)).map(|it| it.index.min(MOST_REGISTERS))
    }

    fn reservation(&self, set: RegisterSet) -> Option<u32> {
        self.reservations(set).next()
    }

    /// A variable that has any reservation must have one, and no more, for the set that is natural to it.
    fn check_reservations(&self, set: RegisterSet) -> Result<()> {
        let Variable { at, name, ty, labels, .. } = *self.variable;
        let is_natural = match set {
            RegisterSet::Float => !ty.has_objects(),
            RegisterSet::Sampler => self.pairing.is_none() && ty.innermost().object().is_some(),
            _ => false,
        };
        match self.reservations(set).count() {
            0 if is_natural && !labels.reservations.is_empty() => {
                Err(messages::wrong_register(at, name, letter_of(set).into()))
            }
            2.. if self.used > 0 => Err(messages::two_registers(at)),
            _ => Ok(()),
        }
    }

    /// Gives its resources and its entry the registers from `first` on.
    fn grant(mut self, b: &mut Builder, first: u32, is_reserved: bool) {
        for entry in self.entry.iter_mut().flat_map(|layout| &mut layout.variables) {
            entry.offset = first * ROW;
            entry.size = self.used * ROW;
            entry.user_packed = is_reserved;
        }
        for (id, distance) in self.members {
            let resource = &mut b.interface_mut().resources[id];
            resource.register = first + distance;
            resource.size = self.used * ROW;
            resource.layout = self.entry.take();
        }
    }
}

fn letter_of(set: RegisterSet) -> u8 {
    set.name().as_bytes()[0]
}

impl<'a> Lowered<'a> {
    pub(in crate::lower) fn bind_direct3d9(self, b: &mut Builder, settings: &Settings) -> Result<()> {
        b.interface_mut().resources.iter_mut().for_each(|resource| resource.size = 0);
        let [integers, booleans] = self.steering(b, settings);
        let constants = self.constants(b, settings);
        let samplers = self.samplers(b)?;
        assign(booleans, b, RegisterSet::Bool, &[], settings)?;
        assign(integers, b, RegisterSet::Int, &[], settings)?;
        assign(constants, b, RegisterSet::Float, &self.uniforms.defined_constants, settings)?;
        assign(samplers, b, RegisterSet::Sampler, &[], settings)
    }

    /// A claim for each uniform with numbers, as if none were used.
    fn unused_numbers(&self, declared: fn(&Member) -> u32) -> Vec<Claim<'a>> {
        let members = self.uniforms.buffers.iter().filter_map(|buffer| buffer.members.first());
        members.map(|member| Claim::unused(member.variable, declared(member))).collect()
    }

    /// The position among those claims of the uniform that a resource is.
    fn claim_of(&self, id: ResourceId, claims: &[Claim]) -> Option<usize> {
        let &Origin::Buffer(number) = self.origins.get(id.0 as usize)? else { return None };
        // The buffers that the source declares come first, and are empty.
        (number + claims.len()).checked_sub(self.uniforms.buffers.len())
    }

    fn constants(&self, b: &Builder, settings: &Settings) -> Vec<Claim<'a>> {
        let mut claims = self.unused_numbers(|member| member.size.div_ceil(ROW));
        for inst in b.code().iter().filter(|inst| inst.op == Op::LoadConstant) {
            let id = b[inst.operand(0)].resource();
            if let Some(claim) = self.claim_of(id, &claims).map(|position| &mut claims[position]) {
                let last = b.bounds(inst.operand(1).lane(0)).most as u32;
                claim.add_use(id, last.min(claim.declared - 1), RegisterSet::Float, settings);
            }
        }
        claims
    }

    /// Makes the loops that a uniform counts read `i` registers, and the branches that one steers `b` registers.
    fn steering(&self, b: &mut Builder, settings: &Settings) -> [Vec<Claim<'a>>; 2] {
        let regions = || b.code().enumerate().filter(|(_, inst)| matches!(inst.op, Op::Loop | Op::If));
        let loops: Vec<_> = regions().filter_map(|(region, _)| b.counted_loop(region)).collect();
        let branches = regions().filter(|(_, inst)| inst.op == Op::If);
        let branches: Vec<_> =
            branches.filter_map(|(branch, inst)| Some((branch, b.tested_uniform(inst.operand(0).lane(0))?))).collect();
        if loops.is_empty() && branches.is_empty() {
            return Default::default();
        }
        let [mut integers, mut booleans] =
            [(); 2].map(|()| self.unused_numbers(|member| member.variable.ty.components()));

        b.reopen();
        for counted in loops {
            if let Trips::Uniform(uniform) = counted.trips
                && let Some((id, row)) = self.move_to(b, &mut integers, RegisterSet::Int, uniform, settings)
            {
                b.count_by(&counted, id, row);
            }
        }
        for (branch, (uniform, if_set)) in branches {
            if let Some((id, row)) = self.move_to(b, &mut booleans, RegisterSet::Bool, uniform, settings) {
                b.branch_on(branch, id, row, |b, word| b.op_int(if if_set { Op::INe } else { Op::IEq }, word, 0));
            }
        }
        b.compact();
        [integers, booleans]
    }

    /// The buffer and the row that take the place of a uniform, if it can be in that set.
    fn move_to(
        &self,
        b: &mut Builder,
        claims: &mut [Claim],
        set: RegisterSet,
        uniform: Uniform,
        settings: &Settings,
    ) -> Option<(ResourceId, u32)> {
        let claim = &mut claims[self.claim_of(uniform.buffer, claims)?];
        let (component, scalar) = component_at(claim.variable.ty, uniform.row, uniform.lane)?;
        let is_placed_as_float = claim.reservation(RegisterSet::Float).is_some() && claim.reservation(set).is_none();
        let space = match set {
            RegisterSet::Int if scalar.is_integer() => INTEGER_SPACE,
            RegisterSet::Bool if scalar == Scalar::Bool && !is_placed_as_float => BOOLEAN_SPACE,
            _ => return None,
        };
        let id = match claim.members.first() {
            Some(&(id, _)) => id,
            None => b.interface_mut().resources.add(Resource::new(RegisterClass::Cbv, Register { space, register: 0 })),
        };
        claim.add_use(id, component, set, settings);
        Some((id, component))
    }
}

/// What the source places comes first, used or not. The rest takes the first gap that fits, the longest first, and
/// none of the registers that are `kept`.
fn assign(mut claims: Vec<Claim>, b: &mut Builder, set: RegisterSet, kept: &[u32], settings: &Settings) -> Result<()> {
    let class = if set == RegisterSet::Sampler { RegisterClass::Sampler } else { RegisterClass::Cbv };
    claims.retain(|claim| claim.used > 0 || claim.reservation(set).is_some());
    claims.order_by_key(|claim| {
        let is_free = claim.reservation(set).is_none();
        let is_parameter = claim.variable.storage.is_local();
        (is_free, Reverse(claim.used), claim.pairing.is_none(), is_parameter, claim.variable.at, claim.pairing)
    });

    let mut taken: Vec<Range<u32>> = kept.iter().map(|&register| register..register + 1).collect();
    let mut in_use = Vec::with_capacity(claims.len());
    taken.reserve(claims.len());
    for claim in claims {
        claim.check_reservations(set)?;
        let Variable { at, name, .. } = *claim.variable;
        let reserved = claim.reservation(set);
        let first = reserved.unwrap_or_else(|| first_gap(&taken, claim.used));
        let used = first..first + claim.used;
        if !used.is_empty() {
            if end_of_overlap(&in_use, &used).is_some() {
                return Err(messages::registers_overlap(at, name));
            } else if used.end > MOST_REGISTERS {
                return Err(messages::out_of_registers(at, name, class, settings.profile, MOST_REGISTERS.into()));
            }
            in_use.push(used.clone());
        }
        taken.push(if reserved.is_some() { first..first + claim.declared } else { used });
        claim.grant(b, first, reserved.is_some());
    }
    Ok(())
}

/// The end of the last of `ranges` that overlaps `range`.
fn end_of_overlap(ranges: &[Range<u32>], range: &Range<u32>) -> Option<u32> {
    ranges.iter().filter(|other| other.start < range.end && range.start < other.end).map(|other| other.end).max()
}

/// The first of `count` registers in a row that are not taken.
fn first_gap(taken: &[Range<u32>], count: u32) -> u32 {
    let mut first = 0;
    while let Some(end) = end_of_overlap(taken, &(first..first + count)) {
        first = end;
    }
    first
}
