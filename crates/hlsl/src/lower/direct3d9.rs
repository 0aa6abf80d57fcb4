//! Registers and the constant table for Shader Model 1 to 3, chosen as FXC chooses them.
//!
//! There each uniform is a buffer of its own, with a row for each vector. A sampler register stands for a sampler and
//! its texture together, so each pair that the code reads becomes one new sampler.

use std::ops::Range;
use std::sync::Arc;

use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_base::variables::{self as described, BaseType, ConstantBuffer, TypeClass};
use dxshade_ir::options::Register;
use dxshade_ir::{Builder, Inst, Op, Resource, ResourceId, Value};

use super::bindings::{component_name, objects_before};
use super::objects::Origin;
use super::{Lowered, messages, reflect};
use crate::Settings;
use crate::diagnostics::Result;
use crate::layout::{Packing, ROW};
use crate::program::{Storage, Variable};

/// The most registers that any profile has in one file.
const MOST_REGISTERS: u32 = 8192;

/// A variable's run of registers.
struct Claim<'a> {
    variable: &'a Variable<'a>,
    /// How many registers it takes if the source places it, and how many, up to the last in use, if not.
    declared: u32,
    used: u32,
    is_combined: bool,
    /// The resources in use, each with its distance from the first register.
    members: Vec<(ResourceId, u32)>,
    /// Its entry in the table, less its registers.
    entry: described::Variable,
}

impl<'a> Lowered<'a> {
    pub(super) fn bind_direct3d9(self, b: &mut Builder, settings: &Settings) -> Result<()> {
        let constants = self.constants(b, settings);
        let samplers = self.samplers(b)?;
        assign(constants, b, RegisterClass::Cbv, settings)?;
        assign(samplers, b, RegisterClass::Sampler, settings)
    }

    fn constants(&self, b: &mut Builder, settings: &Settings) -> Vec<Claim<'a>> {
        let mut used = vec![(ResourceId(0), 0); self.uniforms.buffers.len()];
        for inst in b.code().iter().filter(|inst| inst.op == Op::LoadConstant) {
            let id = b[inst.operand(0)].resource();
            if let Origin::Buffer(number) = self.origins[id.0 as usize] {
                let rows = self.uniforms.buffers[number].size() / ROW;
                used[number] = (id, b.as_u32(inst.operand(1)).map_or(rows, |row| row + 1).max(used[number].1));
            }
        }
        b.interface_mut().resources.iter_mut().for_each(|resource| resource.size = 0);
        let claims = self.uniforms.buffers.iter().zip(used).filter_map(|(buffer, (id, used))| {
            let variable = buffer.members.first()?.variable;
            let entry = if used > 0 { reflect::direct3d9_constant(variable, settings) } else { Default::default() };
            let members = if used > 0 { vec![(id, 0)] } else { Vec::new() };
            Some(Claim { variable, declared: buffer.size() / ROW, used, is_combined: false, members, entry })
        });
        claims.collect()
    }

    /// Makes each read of a texture use the sampler that stands for its pair.
    fn samplers(&self, b: &mut Builder) -> Result<Vec<Claim<'a>>> {
        let count = |variable: &Variable, end| objects_before(variable.ty, RegisterClass::Sampler, end);
        let unused = |variable| Claim {
            variable,
            declared: count(variable, u32::MAX),
            used: 0,
            is_combined: false,
            members: Vec::new(),
            entry: Default::default(),
        };
        let mut claims: Vec<Claim> = self.uniforms.holders.iter().map(|&variable| unused(variable)).collect();

        let is_read = |inst: &Inst| matches!(inst.op, Op::Sample | Op::SampleLevel | Op::SampleGradient);
        let pair = |b: &Builder, inst: &Inst| [0, 1].map(|handle| b[inst.operand(handle)].resource());
        let mut pairs: Vec<[ResourceId; 2]> = Vec::new();
        for pair in b.code().iter().filter(|inst| is_read(inst)).map(|inst| pair(b, inst)) {
            if !pairs.contains(&pair) {
                pairs.push(pair);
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
                    let distance = count(variable, component);
                    claim.members.push((id, distance));
                    claim.used = claim.used.max(distance + 1);
                    claim.entry = object(reflect::direct3d9_name(variable), dimension, false, claim.declared);
                }
                (
                    Origin::Object { variable: view, component: part, .. },
                    Origin::Object { variable, component, .. },
                ) => {
                    let name = format!(
                        "{}+{}",
                        component_name(variable, component.unwrap_or(0)),
                        component_name(view, part.unwrap_or(0))
                    );
                    let entry = object(name, dimension, true, 1);
                    claims.push(Claim {
                        declared: 1,
                        used: 1,
                        is_combined: true,
                        members: vec![(id, 0)],
                        entry,
                        ..unused(variable)
                    });
                }
                _ => {}
            }
        }

        b.reopen();
        b.for_each(is_read, |b, read, mut inst| {
            let number = pairs.iter().position(|&known| known == pair(b, &inst)).unwrap_or(0);
            let (old, new) = (
                inst.operand(1),
                b.before(read, |b| b.handle(ResourceId(first.0 + number as u32), Value::NONE, false)),
            );
            inst.map_operands(|operand| if operand == old { new } else { operand });
            b.overwrite(read, inst);
        });
        b.compact();
        Ok(claims)
    }
}

/// The entry of a sampler, or of a texture that is read through one.
fn object(name: String, dimension: Dimension, is_texture: bool, count: u32) -> described::Variable {
    let [sampler, texture] = match dimension {
        Dimension::Texture1d => [BaseType::Sampler1d, BaseType::Texture1d],
        Dimension::Texture3d => [BaseType::Sampler3d, BaseType::Texture3d],
        Dimension::TextureCube => [BaseType::SamplerCube, BaseType::TextureCube],
        _ => [BaseType::Sampler2d, BaseType::Texture2d],
    };
    let (base, columns) = if is_texture { (texture, 4) } else { (sampler, 1) };
    let ty = described::Type {
        elements: if count > 1 { count } else { 0 },
        ..described::Type::numeric(TypeClass::Object, base, 1, columns)
    };
    described::Variable { name, ty: Arc::new(ty), ..Default::default() }
}

/// What the source places comes first, used or not. The rest takes the first gap that fits, the longest first.
fn assign(mut claims: Vec<Claim>, b: &mut Builder, class: RegisterClass, settings: &Settings) -> Result<()> {
    let letter = if class == RegisterClass::Cbv { b'c' } else { b's' };
    let reservation = |claim: &Claim| {
        let own = claim.variable.labels.reservations.iter().find(|reservation| reservation.letter == letter);
        own.map(|reservation| reservation.index.min(MOST_REGISTERS))
    };
    let is_parameter = |claim: &Claim| matches!(claim.variable.storage, Storage::Local);
    claims.sort_by_key(|claim| {
        (
            reservation(claim).is_none(),
            !claim.is_combined,
            std::cmp::Reverse(claim.used),
            is_parameter(claim),
            claim.variable.at,
        )
    });

    let (mut taken, mut in_use) = (Vec::<Range<u32>>::new(), Vec::<Range<u32>>::new());
    let overlap = |ranges: &[Range<u32>], first: u32, count: u32| {
        ranges.iter().filter(|other| other.start < first + count && first < other.end).map(|other| other.end).max()
    };
    for claim in claims {
        let Claim { variable, used, .. } = claim;
        let chosen = reservation(&claim).filter(|&first| !claim.is_combined || overlap(&in_use, first, used).is_none());
        if used > 0
            && chosen.is_none()
            && variable.labels.reservations.iter().any(|other| b"cs".contains(&other.letter) && other.letter != letter)
            && !variable.ty.has_objects()
        {
            return Err(messages::wrong_register(variable.at, variable.name, letter.into()));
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

        let mut entry = Some(described::Variable {
            offset: first * ROW,
            size: used * ROW,
            user_packed: chosen.is_some(),
            ..claim.entry
        });
        for (id, distance) in claim.members {
            let resource = &mut b.interface_mut().resources[id];
            (resource.register, resource.size) = (first + distance, used * ROW);
            resource.layout =
                entry.take().map(|entry| Box::new(ConstantBuffer { variables: vec![entry], ..Default::default() }));
        }
    }
    Ok(())
}

/// How uniforms are laid out for a profile.
pub(super) fn uniform_packing(settings: &Settings) -> Packing {
    if settings.profile.is_direct3d9() { Packing::Registers } else { Packing::Rows }
}
