//! The parameters that an expression reads. The IR reads each as a constant buffer of its own, whose rows are the
//! registers that a runtime loads it into.

use std::sync::Arc;

use dxshade_base::variables::{self, BaseType, TypeClass};
use dxshade_container::ctab::{Constant, RegisterSet};

use crate::model::Type;

pub struct Input<'a> {
    pub name: &'a str,
    pub ty: Type,
}

impl Input<'_> {
    /// Its entry in the constant table, if it fits from `register` on.
    pub(super) fn constant(&self, register: u32) -> Option<Constant> {
        let register = u16::try_from(register).ok()?;
        let count = u16::try_from(registers(&self.ty)).ok()?;
        let (name, ty) = (self.name.into(), constant_type(&self.ty));
        Some(Constant { name, set: RegisterSet::Float, register, count, reserved: 0, ty, default: None })
    }
}

/// The type as a constant table has it, which knows no `uint`.
fn constant_type(ty: &Type) -> Arc<variables::Type> {
    let base = if ty.base == BaseType::Uint { BaseType::Int } else { ty.base };
    let (rows, columns) =
        if ty.class == TypeClass::Struct { (1, ty.components() / ty.count()) } else { (ty.rows, ty.columns) };
    let members =
        ty.members.iter().map(|member| variables::Member::new(member.name.clone(), constant_type(&member.ty), 0));
    let shape = variables::Type::numeric(ty.class, base, rows as u16, columns as u16);
    Arc::new(variables::Type { elements: ty.elements, members: members.collect(), ..shape })
}

fn registers(ty: &Type) -> u32 {
    let each = match ty.class {
        TypeClass::Struct => ty.members.iter().map(|member| registers(&member.ty)).sum(),
        TypeClass::ColumnMajorMatrix => ty.columns,
        _ => ty.rows,
    };
    each * ty.count()
}
