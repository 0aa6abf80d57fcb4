//! A combined descriptor has one sampler, so a texture cannot be combined with an array of them. But most code picks
//! from such an array by constants, and then each element that it picks can be a sampler of its own.

use std::collections::BTreeMap;

use dxshade_base::Result;
use dxshade_base::d3d::RegisterClass;

use super::Pipeline;
use crate::{Builder, Inst, Op, Resource, Type, Value};

pub(super) fn split_arrays(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let is_array = |resource: &Resource| resource.class == RegisterClass::Sampler && resource.count != 1;
    if !pipeline.combine_samplers || !builder.interface.resources.iter().any(is_array) {
        return Ok(());
    }
    let (mut elements, mut result) = (BTreeMap::new(), Ok(()));
    builder.for_each(
        |inst| inst.op == Op::Handle,
        |builder, handle, inst| {
            let array = &builder.interface.resources[inst.resource()];
            let Some(index) = builder.as_u32(inst.operand(0)).filter(|_| is_array(array)) else { return };
            let element = Resource { register: array.register.saturating_add(index), count: 1, ..array.clone() };
            let add = || builder.interface_mut().add_resource(element);
            match elements.entry((inst.resource(), index)).or_insert_with(add) {
                Ok(id) => builder.overwrite(handle, Inst::new(Op::Handle, Type::HANDLE, [Value::NONE]).with_id(id.0)),
                Err(error) => result = Err(error.clone()),
            }
        },
    );
    // Binding notes again the pairs that are left.
    let interface = builder.interface_mut();
    let resources = &interface.resources;
    interface.sampled_pairs.retain(|(_, sampler)| !sampler.is_some_and(|sampler| is_array(&resources[sampler])));
    result
}
