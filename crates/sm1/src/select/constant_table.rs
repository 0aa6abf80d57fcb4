//! The constant table, which tells an application the register of each uniform.

use dxshade_base::Order;
use dxshade_base::d3d::RegisterClass;
use dxshade_container::ctab::{Constant, ConstantTable, RegisterSet};
use dxshade_ir::{BOOLEAN_SPACE, INTEGER_SPACE, Interface, Resource};

use super::profile::Profile;

pub(super) fn constant_table(interface: &Interface, profile: &Profile, flags: u32) -> ConstantTable {
    let constant = |resource: &Resource| {
        let variable = resource.layout.as_ref()?.variables.first()?;
        let set = match (resource.class, resource.space) {
            (RegisterClass::Sampler, _) => RegisterSet::Sampler,
            (_, INTEGER_SPACE) => RegisterSet::Int,
            (_, BOOLEAN_SPACE) => RegisterSet::Bool,
            _ => RegisterSet::Float,
        };
        let register = (variable.offset / 16) as u16;
        let count = (variable.size / 16) as u16;
        // As FXC marks a variable that the source placed.
        let reserved = if variable.user_packed { register << 2 | 2 } else { 0 };
        Some(Constant {
            name: variable.name.clone(),
            set,
            register,
            count,
            reserved,
            ty: variable.ty.clone(),
            default: variable.default.clone(),
        })
    };
    let mut constants: Vec<Constant> = interface.resources.iter().filter_map(constant).collect();
    constants.order_by(|one, other| one.name.cmp(&other.name));
    ConstantTable {
        creator: "dxshade".into(),
        version: profile.version.token(),
        flags,
        target: profile.name.into(),
        constants,
    }
}
