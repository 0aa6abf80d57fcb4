//! A sampler register of Direct3D 9 stands for a sampler and its texture together, so each pair that the code reads
//! becomes one new sampler.

use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_ir::options::Register;
use dxshade_ir::{Builder, Inst, Op, Resource, ResourceId, Value};

use super::registers::Claim;
use super::table;
use crate::diagnostics::{At, Result};
use crate::lower::bindings::component_name;
use crate::lower::resources::Origin;
use crate::lower::{Lowered, messages};
use crate::objects::Object;
use crate::program::Variable;

/// Far more samplers than any profile has.
const MOST_PAIRS: usize = 256;

/// The resources of a read.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pair {
    texture: ResourceId,
    sampler: ResourceId,
}

impl Pair {
    fn of(b: &Builder, read: &Inst) -> Self {
        Self { texture: b[read.operand(0)].resource(), sampler: b[read.operand(1)].resource() }
    }
}

/// Tells apart, and orders, the claims that one variable's samplers make together with textures.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pairing {
    sampler_component: u32,
    texture_at: At,
    texture_component: u32,
}

/// One object in a variable.
#[derive(Clone, Copy)]
struct Part<'a> {
    variable: &'a Variable<'a>,
    component: u32,
}

impl Part<'_> {
    fn is_in_structure(self) -> bool {
        self.variable.ty.innermost().object().is_none()
    }

    fn name(self) -> String {
        if self.component == 0 && !self.is_in_structure() {
            self.variable.name.into()
        } else {
            component_name(self.variable, self.component)
        }
    }
}

impl<'a> Lowered<'a> {
    /// Makes each read of a texture use the sampler that stands for its pair.
    pub(super) fn samplers(&self, b: &mut Builder) -> Result<Vec<Claim<'a>>> {
        let unused =
            |&variable: &&'a Variable<'a>| Claim::unused(variable, variable.ty.object_count(RegisterClass::Sampler));
        let mut claims: Vec<Claim> = self.uniforms.holders.iter().map(unused).collect();
        let pairs = pairs(b)?;
        let first = b.interface.resources.next_index();
        for pair in &pairs {
            let dimension = b.interface.resources[pair.texture].dimension;
            let resource = Resource { dimension, ..Resource::new(RegisterClass::Sampler, Register::default()) };
            let id = b.interface_mut().resources.add(resource);
            match (self.origins[pair.texture.0 as usize], self.origins[pair.sampler.0 as usize]) {
                (Origin::Unset(at, name), _) | (_, Origin::Unset(at, name)) => {
                    return Err(messages::never_written(at, name));
                }
                (Origin::Implied { variable, component }, _) => {
                    if let Some(claim) = claims.iter_mut().find(|claim| claim.variable.at == variable.at) {
                        claim.add_member(id, variable.ty.objects_before(RegisterClass::Sampler, component));
                        claim.describe(table::object(table::name(variable), dimension, None, claim.declared));
                    }
                }
                (
                    Origin::Object { variable: view, component: part, object },
                    Origin::Object { variable, component, .. },
                ) => {
                    let texture = Part { variable: view, component: part.unwrap_or(0) };
                    let sampler = Part { variable, component: component.unwrap_or(0) };
                    claim_pair(&mut claims, id, sampler, texture, object, dimension);
                }
                _ => {}
            }
        }
        read_through_pairs(b, &pairs, first);
        Ok(claims)
    }
}

/// Adds the sampler `id` to the claim that is named `sampler+texture`. An array of textures makes an array of pairs.
fn claim_pair<'a>(
    claims: &mut Vec<Claim<'a>>,
    id: ResourceId,
    sampler: Part<'a>,
    mut texture: Part<'a>,
    view: &Object,
    dimension: Dimension,
) {
    let (length, distance) = if texture.is_in_structure() {
        (1, 0)
    } else {
        (texture.variable.ty.components(), std::mem::take(&mut texture.component))
    };
    let pairing = Some(Pairing {
        sampler_component: sampler.component,
        texture_at: texture.variable.at,
        texture_component: texture.component,
    });
    if let Some(known) = claims.iter_mut().find(|it| it.variable.at == sampler.variable.at && it.pairing == pairing) {
        return known.add_member(id, distance);
    }
    let name = format!("{}+{}", sampler.name(), texture.name());
    let claim = claims.push_mut(Claim::unused(sampler.variable, length));
    claim.pairing = pairing;
    claim.describe(table::object(name, dimension, Some(view.element.components() as u16), length));
    claim.add_member(id, distance);
}

pub(super) fn is_read(inst: &Inst) -> bool {
    matches!(inst.op, Op::Sample | Op::SampleLevel | Op::SampleGradient)
}

/// In the order of their first reads.
fn pairs(b: &Builder) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    for pair in b.code().iter().filter(|inst| is_read(inst)).map(|inst| Pair::of(b, inst)) {
        if !pairs.contains(&pair) {
            pairs.push(pair);
        }
        if pairs.len() > MOST_PAIRS {
            return Err(messages::too_many_samplers(At::NOWHERE));
        }
    }
    Ok(pairs)
}

/// Gives each read the sampler of its pair. Those are the resources from `first` on.
fn read_through_pairs(b: &mut Builder, pairs: &[Pair], first: ResourceId) {
    let with_sampler =
        |sampler| (first.0..).zip(pairs).filter(move |(_, pair)| pair.sampler == sampler).map(|(id, _)| id);
    if pairs.iter().all(|pair| with_sampler(pair.sampler).count() == 1) {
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
        let number = pairs.iter().position(|&known| known == Pair::of(b, &inst)).unwrap_or(0);
        let old = inst.operand(1);
        let new = b.before(read, |b| b.handle(ResourceId(first.0 + number as u32), Value::NONE, false));
        inst.map_operands(|operand| if operand == old { new } else { operand });
        b.overwrite(read, inst);
    }
    b.compact();
}
