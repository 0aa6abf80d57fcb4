//! A combined descriptor has one sampler, so a texture cannot be combined with an array of them. But most code picks
//! from such an array by constants, and then each element that it picks can be a sampler of its own.

use dxshade_base::Result;
use dxshade_base::d3d::RegisterClass;
use rustc_hash::FxHashMap;

use super::Pipeline;
use crate::{Builder, Inst, Op, Resource, Type, Value};

pub(super) fn split_arrays(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let is_array = |resource: &Resource| resource.class == RegisterClass::Sampler && resource.count != 1;
    if !pipeline.combine_samplers || !b.interface.resources.iter().any(is_array) {
        return Ok(());
    }
    let mut elements = FxHashMap::default();
    for (handle, inst) in b.find_all(|inst| inst.op == Op::Handle) {
        let array = &b.interface.resources[inst.resource()];
        let Some(index) = b.as_u32(inst.operand(0)).filter(|_| is_array(array)) else { continue };
        let element = Resource { register: array.register.saturating_add(index), count: 1, ..array.clone() };
        let id = match elements.get(&(inst.resource(), index)) {
            Some(&id) => id,
            None => b.interface_mut().add_resource(element)?,
        };
        elements.insert((inst.resource(), index), id);
        b.overwrite(handle, Inst::new(Op::Handle, Type::HANDLE, [Value::NONE]).with_id(id.0));
    }
    // Binding notes again the pairs that are left.
    let interface = b.interface_mut();
    let resources = &interface.resources;
    interface.sampled_pairs.retain(|(_, sampler)| !sampler.is_some_and(|sampler| is_array(&resources[sampler])));
    Ok(())
}
