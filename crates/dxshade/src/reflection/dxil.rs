//! The reflection of DXIL, whose details are in its own metadata and not in the chunks of earlier models.

use dxshade_container::{Container, Tag};
use dxshade_dxil::Lifter;

use super::{ReflectOptions, Reflection, interface};
use crate::Result;
use crate::root_signature::RootSignature;

pub(super) fn reflect(lifter: &mut Lifter, container: &Container<'_>, options: &ReflectOptions) -> Result<Reflection> {
    let mut found = lifter.scan(container)?;
    let creator = if options.details { dxshade_dxil::annotate(&mut found, container)? } else { None };
    let mut reflection = Reflection { features: container.features()?, creator, ..interface::describe(&found) };
    reflection.half_floats = lifter.has_halves();
    if !options.details {
        return Ok(reflection);
    }
    for (resource, found) in reflection.resources.iter_mut().zip(found.resources.drain(..)) {
        resource.channels = resource.return_type.map(|_| found.channels.into());
        resource.variables = found.layout.is_some().then_some(reflection.constant_buffers.len());
        reflection.constant_buffers.extend(found.layout.map(|layout| *layout));
    }
    reflection.root_signature = container.find(Tag::RTS0).map(RootSignature::from_chunk).transpose()?;
    Ok(reflection)
}
