//! The reflection of Shader Model 1-3 bytecode, whose details are in its constant table.

use dxshade_base::Idx;
use dxshade_container::ctab::{self, ConstantTable};
use dxshade_ir::{Interface, Io};
use dxshade_sm1::{Decoder, Lifter};

use super::{Constant, ReflectOptions, Reflection, RegisterClass, RegisterSet, interface};
use crate::Result;

pub(super) fn reflect(
    lifter: &mut Lifter,
    scanned: &mut Interface,
    input: &[u8],
    options: &ReflectOptions,
) -> Result<Reflection> {
    scanned.clear();
    let named = lifter.scan(scanned, input, &Default::default())?;
    let mut reflection = interface::describe(scanned);
    for (io, elements) in [(Io::Input, &mut reflection.inputs), (Io::Output, &mut reflection.outputs)] {
        for (element, (id, _)) in elements.iter_mut().zip(scanned.signature(io)) {
            element.named_mask = Some(named[id.index()].bits());
        }
    }
    if options.details
        && let Some(block) = Decoder::new(input, 0)?.leading_comment(ctab::TAG)?
    {
        let table = ConstantTable::read(block.bytes, block.origin)?;
        reflection.creator = Some(table.creator);
        reflection.constants = table.constants.into_iter().map(constant).collect();
        for resource in reflection.resources.iter_mut().filter(|resource| resource.class != RegisterClass::Cbv) {
            resource.name = reflection.constants.iter().find_map(|constant| sampler_name(constant, resource.register));
        }
    }
    Ok(reflection)
}

fn constant(ctab::Constant { name, ty, set, register, count, default, .. }: ctab::Constant) -> Constant {
    Constant { name, ty, register_set: set, register: register.into(), count: count.into(), default }
}

/// What the source calls a sampler register, if it is one of this variable's.
fn sampler_name(constant: &Constant, register: u32) -> Option<String> {
    let Constant { name, ty, register_set, count, .. } = constant;
    let element = register.checked_sub(constant.register).filter(|element| element < count)?;
    (*register_set == RegisterSet::Sampler)
        .then(|| if ty.elements > 0 { format!("{name}[{element}]") } else { name.clone() })
}
