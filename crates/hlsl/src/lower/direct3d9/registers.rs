//! Registers and the constant table for Shader Model 1 to 3, chosen as FXC chooses them.
//!
//! There each uniform is a buffer of its own, with a row for each vector. One that counts a loop or steers a branch
//! is also a buffer of `i` or `b` registers, with a row for each component. A sampler register stands for a sampler and
//! its texture together, so each pair that the code reads becomes one new sampler.

use std::ops::Range;
use std::sync::Arc;

use dxshade_base::Order;
use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_base::variables::{self as described, BaseType, ConstantBuffer, TypeClass};
use dxshade_container::ctab::RegisterSet;
use dxshade_ir::options::Register;
use dxshade_ir::{BOOLEAN_SPACE, Builder, INTEGER_SPACE, Inst, Op, Resource, ResourceId, Trips, Uniform, Value};

use smallvec::SmallVec;

use super::component_at;
use crate::Settings;
use crate::diagnostics::{At, Result};
use crate::layout::ROW;
use crate::lower::bindings::{component_name, objects_before};
use crate::lower::objects::Origin;
use crate::lower::uniforms::Member;
use crate::lower::{Lowered, messages, reflect};
use crate::program::{Storage, Variable};
use crate::types::Scalar;

/// The most registers that any profile has in one file.
const MOST_REGISTERS: u32 = 8192;

/// Far more samplers than any profile has.
const MOST_PAIRS: usize = 256;

/// A variable's run of registers.
struct Claim<'a> {
    variable: &'a Variable<'a>,
    /// How many registers it takes if the source places it, and how many, up to the last in use, if not.
    declared: u32,
    used: u32,
    /// Of a sampler that stands for a pair, where the texture is declared, and the components of both.
    texture: Option<(u32, At, u32)>,
    /// The resources in use, each with its distance from the first register.
    members: SmallVec<[(ResourceId, u32); 2]>,
    /// Its entry in the table, less its registers, if it is in use.
    entry: Option<Box<ConstantBuffer>>,
}

impl<'a> Claim<'a> {
    fn unused(variable: &'a Variable<'a>, declared: u32) -> Self {
        Self { variable, declared, used: 0, texture: None, members: SmallVec::new(), entry: None }
    }

    /// Notes that the code reads a register of a uniform with numbers, through resource `id`.
    fn add_use(&mut self, id: ResourceId, register: u32, set: RegisterSet, settings: &Settings) {
        if self.members.is_empty() {
            self.members.push((id, 0));
            self.describe(reflect::direct3d9_constant(self.variable, set, settings));
        }
        self.used = self.used.max(register + 1);
    }

    fn describe(&mut self, entry: described::Variable) {
        self.entry = Some(Box::new(ConstantBuffer { variables: vec![entry], ..Default::default() }));
    }

    fn add_member(&mut self, id: ResourceId, distance: u32) {
        self.members.push((id, distance));
        self.used = self.used.max(distance + 1);
    }

    /// Where the source places it in a set.
    fn reservations(&self, set: RegisterSet) -> impl Iterator<Item = u32> {
        let all = self.variable.labels.reservations;
        let letter = set.name().as_bytes()[0];
        all.iter()
            .filter(move |it| it.letter == letter && self.texture.is_none())
            .map(|it| it.index.min(MOST_REGISTERS))
    }

    fn reservation(&self, set: RegisterSet) -> Option<u32> {
        self.reservations(set).next()
    }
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

        // The buffer and the row that take the place of a uniform, if it can be in that set.
        let moved = |b: &mut Builder, claims: &mut [Claim], set, uniform: Uniform| {
            let claim = &mut claims[self.claim_of(uniform.buffer, claims)?];
            let (component, scalar) = component_at(claim.variable.ty, uniform.row, uniform.lane)?;
            let is_placed_as_float =
                claim.reservation(RegisterSet::Float).is_some() && claim.reservation(set).is_none();
            let space = match set {
                RegisterSet::Int if scalar.is_integer() => INTEGER_SPACE,
                RegisterSet::Bool if scalar == Scalar::Bool && !is_placed_as_float => BOOLEAN_SPACE,
                _ => return None,
            };
            let new =
                || b.interface_mut().resources.add(Resource::new(RegisterClass::Cbv, Register { space, register: 0 }));
            let id = claim.members.first().map_or_else(new, |member| member.0);
            claim.add_use(id, component, set, settings);
            Some((id, component))
        };
        b.reopen();
        for counted in loops {
            if let Trips::Uniform(uniform) = counted.trips
                && let Some((id, row)) = moved(b, &mut integers, RegisterSet::Int, uniform)
            {
                b.count_by(&counted, id, row);
            }
        }
        for (branch, (uniform, if_set)) in branches {
            if let Some((id, row)) = moved(b, &mut booleans, RegisterSet::Bool, uniform) {
                b.branch_on(branch, id, row, |b, word| b.op_int(if if_set { Op::INe } else { Op::IEq }, word, 0));
            }
        }
        b.compact();
        [integers, booleans]
    }

    /// Makes each read of a texture use the sampler that stands for its pair.
    fn samplers(&self, b: &mut Builder) -> Result<Vec<Claim<'a>>> {
        let count = |variable: &Variable, end| objects_before(variable.ty, RegisterClass::Sampler, end);
        let unused = |variable| Claim::unused(variable, count(variable, u32::MAX));
        let mut claims: Vec<Claim> = self.uniforms.holders.iter().map(|&variable| unused(variable)).collect();

        let mut pairs: Vec<[ResourceId; 2]> = Vec::new();
        for pair in b.code().iter().filter(|inst| is_read(inst)).map(|inst| pair(b, inst)) {
            if !pairs.contains(&pair) {
                pairs.push(pair);
            }
            if pairs.len() > MOST_PAIRS {
                return Err(messages::too_many_samplers(At::NOWHERE));
            }
        }
        let first = b.interface.resources.next_index();
        for &[texture, sampler] in &pairs {
            let dimension = b.interface.resources[texture].dimension;
            let id = b
                .interface_mut()
                .resources
                .add(Resource { dimension, ..Resource::new(RegisterClass::Sampler, Register::default()) });
            match (self.origins[texture.0 as usize], self.origins[sampler.0 as usize]) {
                (Origin::Unset(at, name), _) | (_, Origin::Unset(at, name)) => {
                    return Err(messages::never_written(at, name));
                }
                (Origin::Implied { variable, component }, _) => {
                    let Some(claim) = claims.iter_mut().find(|claim| claim.variable.at == variable.at) else {
                        continue;
                    };
                    claim.add_member(id, count(variable, component));
                    claim.describe(object(reflect::direct3d9_name(variable), dimension, None, claim.declared));
                }
                (
                    Origin::Object { variable: view, component: part, object: viewed },
                    Origin::Object { variable, component, .. },
                ) => {
                    // An array of textures makes an array of pairs.
                    let (component, part) = (component.unwrap_or(0), part.unwrap_or(0));
                    let (whole, distance) =
                        if view.ty.innermost().0.object().is_some() { (0, part) } else { (part, 0) };
                    let texture = Some((component, view.at, whole));
                    let known = claims.iter().position(|it| (it.variable.at, it.texture) == (variable.at, texture));
                    let position = known.unwrap_or_else(|| {
                        let name = |variable: &Variable<'a>, component| match variable.ty.innermost().0.object() {
                            Some(_) if component == 0 => variable.name.into(),
                            _ => component_name(variable, component),
                        };
                        let name = format!("{}+{}", name(variable, component), name(view, whole));
                        let declared = view.ty.innermost().0.object().map_or(1, |_| view.ty.components());
                        let pair = claims.push_mut(Claim { texture, ..Claim::unused(variable, declared) });
                        pair.describe(object(name, dimension, Some(viewed.element.components() as u16), declared));
                        claims.len() - 1
                    });
                    claims[position].add_member(id, distance);
                }
                _ => {}
            }
        }

        read_through_pairs(b, &pairs, first);
        Ok(claims)
    }
}

fn is_read(inst: &Inst) -> bool {
    matches!(inst.op, Op::Sample | Op::SampleLevel | Op::SampleGradient)
}

/// The texture and the sampler of a read.
fn pair(b: &Builder, read: &Inst) -> [ResourceId; 2] {
    [0, 1].map(|handle| b[read.operand(handle)].resource())
}

/// Gives each read the sampler of its pair. Those are the resources from `first` on.
fn read_through_pairs(b: &mut Builder, pairs: &[[ResourceId; 2]], first: ResourceId) {
    let with_sampler = |sampler| (first.0..).zip(pairs).filter(move |(_, pair)| pair[1] == sampler).map(|(id, _)| id);
    if pairs.iter().all(|pair| with_sampler(pair[1]).count() == 1) {
        // Renaming the handles is then enough, and the code stays compacted.
        for (handle, inst) in b.find_all(|inst| inst.op == Op::Handle) {
            if let Some(id) = with_sampler(inst.resource()).next() {
                b.overwrite(handle, inst.with_id(id));
            }
        }
        return;
    }
    b.reopen();
    for (read, mut inst) in b.find_all(is_read) {
        let number = pairs.iter().position(|&known| known == pair(b, &inst)).unwrap_or(0);
        let old = inst.operand(1);
        let new = b.before(read, |b| b.handle(ResourceId(first.0 + number as u32), Value::NONE, false));
        inst.map_operands(|operand| if operand == old { new } else { operand });
        b.overwrite(read, inst);
    }
    b.compact();
}

/// The entry of a sampler, or of a texture with so many channels that is read through one.
fn object(name: String, dimension: Dimension, channels: Option<u16>, count: u32) -> described::Variable {
    let [sampler, texture] = match dimension {
        Dimension::Texture1d => [BaseType::Sampler1d, BaseType::Texture1d],
        Dimension::Texture3d => [BaseType::Sampler3d, BaseType::Texture3d],
        Dimension::TextureCube => [BaseType::SamplerCube, BaseType::TextureCube],
        _ => [BaseType::Sampler2d, BaseType::Texture2d],
    };
    let (base, columns) = channels.map_or((sampler, 1), |channels| (texture, channels));
    let ty = described::Type {
        elements: if count > 1 { count } else { 0 },
        ..described::Type::numeric(TypeClass::Object, base, 1, columns)
    };
    described::Variable { name, ty: Arc::new(ty), ..Default::default() }
}

/// What the source places comes first, used or not. The rest takes the first gap that fits, the longest first, and
/// none of the registers that are `kept`.
fn assign(mut claims: Vec<Claim>, b: &mut Builder, set: RegisterSet, kept: &[u32], settings: &Settings) -> Result<()> {
    let class = if set == RegisterSet::Sampler { RegisterClass::Sampler } else { RegisterClass::Cbv };
    claims.retain(|claim| claim.used > 0 || claim.reservation(set).is_some());
    claims.order_by_key(|claim| {
        let is_parameter = matches!(claim.variable.storage, Storage::Local);
        let length = std::cmp::Reverse(claim.used);
        (
            claim.reservation(set).is_none(),
            length,
            claim.texture.is_none(),
            is_parameter,
            claim.variable.at,
            claim.texture,
        )
    });

    let mut taken: Vec<Range<u32>> = kept.iter().map(|&register| register..register + 1).collect();
    let mut in_use = Vec::<Range<u32>>::with_capacity(claims.len());
    taken.reserve(claims.len());
    let overlap = |ranges: &[Range<u32>], first: u32, count: u32| {
        ranges.iter().filter(|other| other.start < first + count && first < other.end).map(|other| other.end).max()
    };
    for mut claim in claims {
        let Claim { variable, used, .. } = claim;
        let chosen = claim.reservation(set);
        let is_required = match set {
            RegisterSet::Float => !variable.ty.has_objects(),
            _ => set == RegisterSet::Sampler && claim.texture.is_none() && variable.ty.innermost().0.object().is_some(),
        };
        if is_required && chosen.is_none() && !variable.labels.reservations.is_empty() {
            return Err(messages::wrong_register(variable.at, variable.name, set.name().as_bytes()[0].into()));
        }
        if used > 0 && claim.reservations(set).count() > 1 {
            return Err(messages::two_registers(variable.at));
        }
        let mut first = chosen.unwrap_or(0);
        while let Some(end) = overlap(&taken, first, used).filter(|_| chosen.is_none()) {
            first = end;
        }
        if used > 0 && overlap(&in_use, first, used).is_some() {
            return Err(messages::registers_overlap(variable.at, variable.name));
        } else if used > 0 && first + used > MOST_REGISTERS {
            return Err(messages::out_of_registers(
                variable.at,
                variable.name,
                class,
                settings.profile,
                MOST_REGISTERS.into(),
            ));
        }
        taken.push(first..first + if chosen.is_some() { claim.declared } else { used });
        in_use.extend((used > 0).then_some(first..first + used));

        for entry in claim.entry.iter_mut().flat_map(|layout| &mut layout.variables) {
            entry.offset = first * ROW;
            entry.size = used * ROW;
            entry.user_packed = chosen.is_some();
        }
        for (id, distance) in claim.members {
            let resource = &mut b.interface_mut().resources[id];
            resource.register = first + distance;
            resource.size = used * ROW;
            resource.layout = claim.entry.take();
        }
    }
    Ok(())
}
