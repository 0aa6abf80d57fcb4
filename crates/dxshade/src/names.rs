//! The names that a shader's reflection data gives its resources and constants, for output that people read.
//!
//! They are no part of what the shader means, so reflection data that is missing or damaged only leaves them out.

use dxshade_base::Order;
use dxshade_base::d3d::RegisterClass;
use dxshade_container::ctab::{self, RegisterSet};
use dxshade_container::rdef::Rdef;
use dxshade_container::{Container, Format, Tag};
use dxshade_ir::{Interface, Resource, ResourceId, Role};
use dxshade_sm1::Decoder;
use dxshade_text::Constant;

use crate::Result;
use crate::bind_points::BindPoints;

/// Longer names are cut short in the output anyway.
const LONGEST: usize = 64;
/// More variables than all of a stage's buffers have rows.
const MAX_CONSTANTS: usize = 1 << 16;
const REGISTER_BYTES: u32 = 16;

/// Names the resources of a shader that was read from `bytecode`, and gives the variables of its constant buffers.
pub(crate) fn from_bytecode<'a>(bytecode: &'a [u8], interface: &mut Interface) -> Vec<Constant<'a>> {
    let constants = match Format::of(bytecode) {
        Format::Container => from_rdef(bytecode, interface),
        Format::Sm1 => from_ctab(bytecode, interface),
        _ => Ok(Vec::new()),
    };
    constants.unwrap_or_default()
}

/// The variables of the constant buffers whose source was HLSL.
pub(crate) fn from_source(interface: &Interface) -> impl Iterator<Item = Constant<'_>> {
    let buffers = interface.resources.enumerate().filter(|(_, resource)| resource.class == RegisterClass::Cbv);
    buffers.flat_map(|(buffer, resource)| {
        let variables = resource.layout.iter().flat_map(|layout| &layout.variables);
        variables.map(move |it| Constant { buffer, offset: it.offset, size: it.size, name: &it.name })
    })
}

fn name_resource(interface: &mut Interface, id: ResourceId, name: &str) {
    interface.resources[id].name = interface.add_name(&name[..name.floor_char_boundary(LONGEST)]);
}

fn from_rdef<'a>(bytecode: &'a [u8], interface: &mut Interface) -> Result<Vec<Constant<'a>>> {
    let mut constants = Vec::new();
    let Some(chunk) = Container::parse(bytecode)?.find(Tag::RDEF) else { return Ok(constants) };
    let rdef = Rdef::parse(chunk)?;
    let bind_points = BindPoints::new(rdef.bindings()?);
    let mut lists = rdef.variable_lists()?;
    lists.order_by_key(|list| list.name);
    for id in interface.resources.indices() {
        let Resource { role: Role::Declared, class, space, register, count, .. } = interface.resources[id] else {
            continue;
        };
        let Some(binding) = bind_points.covering(class, space, register, count) else { continue };
        name_resource(interface, id, binding.name);
        if class == RegisterClass::Cbv
            && constants.len() < MAX_CONSTANTS
            && let Ok(list) = lists.binary_search_by_key(&binding.name, |list| list.name)
        {
            let add = |name, offset, size| constants.push(Constant { buffer: id, offset, size, name });
            rdef.for_each_used(&lists[list], add)?;
        }
    }
    Ok(constants)
}

fn from_ctab<'a>(bytecode: &'a [u8], interface: &mut Interface) -> Result<Vec<Constant<'a>>> {
    let mut constants = Vec::new();
    let Some(block) = Decoder::new(bytecode, 0)?.leading_comment(ctab::TAG)? else { return Ok(constants) };
    for (name, set, registers) in ctab::placed_names(block.bytes, block.origin)? {
        for id in interface.resources.indices() {
            let resource = &interface.resources[id];
            match (set, resource.class, resource.register) {
                _ if resource.role != Role::Declared => {}
                (RegisterSet::Float, RegisterClass::Cbv, 0) | (RegisterSet::Int, RegisterClass::Cbv, 1) => {
                    let offset = REGISTER_BYTES * registers.start;
                    let size = REGISTER_BYTES * registers.len() as u32;
                    constants.push(Constant { buffer: id, offset, size, name });
                }
                (RegisterSet::Sampler, RegisterClass::Srv | RegisterClass::Sampler, register)
                    if registers.contains(&register) =>
                {
                    name_resource(interface, id, name);
                }
                _ => {}
            }
        }
    }
    Ok(constants)
}
