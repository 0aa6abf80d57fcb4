//! DXC and FXC give one source different registers: they pack signatures differently, and skip other resources when
//! they number them. So between DXIL and earlier bytecode, elements are paired by semantic and resources by name.

use dxshade::options::{Binding, BindingKind};
use dxshade::reflection::{Reflection, RegisterClass, Resource};

/// Where a resource goes that the trusted shader has dropped, since its register may be another's there.
const SPARE_SPACE: u32 = 1000;

/// Otherwise registers are part of the interface, and must be the same.
pub(crate) fn by_name(a: &Reflection, b: &Reflection) -> bool {
    (a.model.major >= 6) != (b.model.major >= 6)
}

/// The variable, and which of its elements the resource starts at. FXC's `n::a[1].b[2]` is DXC's `a.1.b.2`.
fn variable(resource: &Resource) -> Option<(String, u32)> {
    let name = resource.name.as_deref()?.rsplit("::").next()?.replace('[', ".").replace(']', "");
    let element = name.rsplit_once('.').and_then(|(array, index)| Some((array.to_owned(), index.parse().ok()?)));
    Some(element.unwrap_or((name, 0)))
}

/// The space and first register that a resource of `shader` has in `trusted`.
pub(crate) fn place(resource: &Resource, shader: &Reflection, trusted: &Reflection) -> (u32, u32) {
    let Some((name, element)) = variable(resource).filter(|_| by_name(shader, trusted)) else {
        return (resource.space, resource.register);
    };
    let found = trusted.resources.iter().filter(|other| other.class == resource.class).find_map(|other| {
        let (_, first) = variable(other).filter(|(other, _)| *other == name)?;
        Some((other.space, (other.register + element).checked_sub(first)?))
    });
    found.unwrap_or((SPARE_SPACE + resource.space, resource.register))
}

/// Makes the bindings of `shader` name the registers of `trusted`.
pub(crate) fn rebind(bindings: &mut [Binding], shader: &Reflection, trusted: &Reflection) {
    for binding in bindings {
        let class = match binding.kind {
            BindingKind::ConstantBuffer => RegisterClass::Cbv,
            BindingKind::Sampler => RegisterClass::Sampler,
            BindingKind::Srv => RegisterClass::Srv,
            BindingKind::Uav | BindingKind::UavCounter => RegisterClass::Uav,
            _ => continue,
        };
        let is_it = |own: &&Resource| (own.class, own.space, own.register) == (class, binding.space, binding.register);
        if let Some(resource) = shader.resources.iter().find(is_it) {
            (binding.space, binding.register) = place(resource, shader, trusted);
        }
    }
}
