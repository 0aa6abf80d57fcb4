//! HLSL's types, described as an effect describes them.

use dxshade_base::variables::{BaseType, TypeClass};
use dxshade_effect::model::{self, Version};

use crate::layout::Packing;
use crate::objects::{Family, ObjectKind};
use crate::program::Semantic;
use crate::types::{Scalar, Struct, Type};

pub(super) const INTERFACE: BaseType = BaseType::InterfacePointer;

/// The bytes that an interface counts for.
const INTERFACE_SIZE: u32 = 16;

/// What an object is to an effect of this version. One that it does not know is left out of it.
pub(super) fn object_type(kind: ObjectKind, version: Version) -> Option<BaseType> {
    use BaseType::*;
    let base = match kind {
        ObjectKind::Sampler | ObjectKind::ComparisonSampler => Sampler,
        _ if kind.family() == Family::Sampler && version != Version::Fx2_0 => Sampler,
        _ => BaseType::from_name(kind.text())?,
    };
    let is_known = match version {
        Version::Fx2_0 => base <= VertexShader,
        Version::Fx4_0 | Version::Fx4_1 => base <= TextureCubeArray,
        _ => true,
    };
    is_known.then_some(base)
}

pub(super) fn scalar_type(scalar: Scalar) -> Option<BaseType> {
    match scalar.concrete() {
        Scalar::Bool => Some(BaseType::Bool),
        Scalar::Int => Some(BaseType::Int),
        Scalar::Uint => Some(BaseType::Uint),
        Scalar::Half | Scalar::Float => Some(BaseType::Float),
        _ => None,
    }
}

/// The type with its layout in a buffer, or the part of it that the version cannot hold.
pub(super) fn describe(ty: Type<'_>, version: Version) -> Result<model::Type, Type<'_>> {
    let element = ty.innermost();
    let count = ty.element_count();
    let mut described = model::Type::default();
    described.size = Packing::Rows.size(ty);
    described.stride = Packing::Rows.stride(element);
    described.elements = ty.reflected_elements();
    match element {
        Type::Numeric(numeric) => {
            described.base = scalar_type(numeric.scalar).ok_or(element)?;
            described.class = numeric.reflected_class();
            described.rows = numeric.rows.into();
            described.columns = numeric.columns.into();
            let scalar = if numeric.scalar == Scalar::Half { Scalar::Float } else { numeric.scalar };
            described.name = numeric.of(scalar).to_string();
        }
        Type::Object(object) => {
            described.class = TypeClass::Object;
            described.base = object_type(object.kind, version).ok_or(element)?;
            described.name.push_str(match object.kind {
                ObjectKind::String => "String",
                kind if kind.is_plain_sampler() => "SamplerState",
                kind => kind.text(),
            });
        }
        _ if let Some(interface) = element.interface() => {
            described.class = TypeClass::InterfacePointer;
            described.base = INTERFACE;
            described.name = interface.name.into();
            described.size = INTERFACE_SIZE * count;
            described.stride = INTERFACE_SIZE;
        }
        Type::Struct(structure) if !element.has_objects() => add_members(&mut described, structure, version)?,
        _ => return Err(element),
    }
    Ok(described)
}

fn add_members<'a>(described: &mut model::Type, structure: &'a Struct<'a>, version: Version) -> Result<(), Type<'a>> {
    described.class = TypeClass::Struct;
    described.name.push_str(structure.name);
    let base = structure.base.map(|base| ("$super", None, 0, Type::Struct(base)));
    let own = structure.own_fields().iter();
    let own = own.map(|field| (field.text, field.semantic, field.offsets[Packing::Rows as usize], field.ty));
    // Empty structures would count against no limit, however many there were.
    for (name, label, offset, ty) in base.into_iter().chain(own).filter(|(.., ty)| ty.components() > 0) {
        let mut member = model::Member::default();
        member.name = name.into();
        member.semantic = semantic(label);
        member.offset = offset;
        member.ty = describe(ty, version)?;
        described.members.push(member);
    }
    if version == Version::Fx5_0 {
        // Here an interface is only a name, stored as a structure with nothing in it.
        described.interfaces.extend(structure.interfaces.iter().map(|interface| {
            let mut named = model::Type::default();
            named.name = interface.name.into();
            named.class = TypeClass::Struct;
            named
        }));
    }
    Ok(())
}

pub(super) fn semantic(semantic: Option<Semantic>) -> String {
    semantic.map_or("", |semantic| semantic.text).into()
}

/// Takes from a type what `fx_2_0` does not store.
pub(super) fn make_legacy(ty: &mut model::Type) {
    (ty.name, ty.size, ty.stride) = Default::default();
    if ty.base == BaseType::Uint {
        ty.base = BaseType::Int;
    }
    if ty.class == TypeClass::ColumnMajorMatrix {
        ty.class = TypeClass::RowMajorMatrix;
    }
    for member in &mut ty.members {
        member.offset = 0;
        make_legacy(&mut member.ty);
    }
}
