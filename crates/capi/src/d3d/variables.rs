//! The interfaces of constant buffers, variables and types, which live as long as their reflection.
//!
//! A look-up that finds nothing gives an object all the same, on which every call fails. That is one that holds `None`.

use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use dxshade::reflection::{self as source, Slots};

use super::com::*;
use crate::ffi::{Out, Text};

pub(super) type Buffer = Object<Option<BufferData>>;
pub(super) type Variable = Object<Option<VariableData>>;
type Type = Object<Option<TypeData>>;

const BUFFER: &[Method] = methods![GetBufferDesc, GetVariableByIndex, GetVariableByName];
const VARIABLE: &[Method] = methods![GetVariableDesc, GetType, GetBuffer, GetInterfaceSlot];
const TYPE: &[Method] = methods![
    GetTypeDesc,
    GetMemberTypeByIndex,
    GetMemberTypeByName,
    GetMemberTypeName,
    IsEqual,
    GetSubType,
    GetBaseClass,
    GetNumInterfaces,
    GetInterfaceByIndex,
    IsOfType,
    ImplementsInterface,
];

pub(super) static NO_BUFFER: Buffer = Object::new(BUFFER, None);
pub(super) static NO_VARIABLE: Variable = Object::new(VARIABLE, None);
static NO_TYPE: Type = Object::new(TYPE, None);

/// A string that C may keep a pointer to.
pub(super) struct Name(CString);

impl Name {
    pub(super) fn new(name: &str) -> Self {
        Self(CString::new(name).unwrap_or_default())
    }

    pub(super) fn text(&self) -> Text {
        // SAFETY: names live as long as their reflection, which is all that the interface promises.
        unsafe { Text::new(self.0.as_ptr()) }
    }

    pub(super) fn is(&self, name: Text) -> bool {
        name.bytes() == Some(self.0.as_bytes())
    }
}

pub(super) struct BufferData {
    pub(super) name: Name,
    kind: u32,
    size: u32,
    flags: u32,
    variables: Vec<Variable>,
}

pub(super) struct VariableData {
    name: Name,
    source: source::Variable,
    ty: Type,
    buffer: *const Buffer,
}

struct TypeData {
    source: Arc<source::Type>,
    name: Option<Name>,
    /// Of a member, within its structure.
    offset: u32,
    members: Vec<(Name, Type)>,
    subtype: Option<Box<Type>>,
    base_class: Option<Box<Type>>,
    interfaces: Vec<Type>,
}

/// Variables point back to their buffers, so the result must never be resized.
pub(super) fn buffers(all: Vec<source::ConstantBuffer>) -> Vec<Buffer> {
    let mut buffers = Vec::<Buffer>::with_capacity(all.len());
    for source::ConstantBuffer { name, kind, size, user_packed, variables, .. } in all {
        let buffer = buffers.as_ptr().wrapping_add(buffers.len());
        let variable = |source: source::Variable| {
            let data = VariableData { name: Name::new(&source.name), ty: ty(&source.ty, 0), source, buffer };
            Object::new(VARIABLE, Some(data))
        };
        let variables = variables.into_iter().map(variable).collect();
        let data = BufferData { name: Name::new(&name), kind: kind as u32, size, flags: user_packed.into(), variables };
        buffers.push(Object::new(BUFFER, Some(data)));
    }
    buffers
}

fn ty(source: &Arc<source::Type>, offset: u32) -> Type {
    let inheritance = source.inheritance.as_deref();
    let related = |other| Box::new(ty(other, 0));
    let data = TypeData {
        source: source.clone(),
        name: source.name.as_deref().map(Name::new),
        offset,
        members: source.members.iter().map(|member| (Name::new(&member.name), ty(&member.ty, member.offset))).collect(),
        subtype: inheritance.and_then(|it| it.subtype.as_ref()).map(related),
        base_class: inheritance.and_then(|it| it.base_class.as_ref()).map(related),
        interfaces: inheritance.iter().flat_map(|it| &it.interfaces).map(|interface| ty(interface, 0)).collect(),
    };
    Object::new(TYPE, Some(data))
}

pub(super) fn find_variable(buffer: &Buffer, name: Text) -> Option<&Variable> {
    buffer.as_ref()?.variables.iter().find(|variable| variable.as_ref().is_some_and(|it| it.name.is(name)))
}

/// Fills a description, if there is something to describe and somewhere to put it.
pub(super) fn describe<T, D>(data: Option<T>, out: Out<'_, D>, describe: impl FnOnce(T) -> D) -> Option<HResult> {
    out?.write(describe(data?));
    Some(S_OK)
}

#[repr(C)]
struct BufferDesc {
    name: Text,
    kind: u32,
    variables: u32,
    size: u32,
    flags: u32,
}

#[repr(C)]
struct VariableDesc {
    name: Text,
    offset: u32,
    size: u32,
    flags: u32,
    default: *const u32,
    textures: [u32; 2],
    samplers: [u32; 2],
}

#[repr(C)]
struct TypeDesc {
    class: u32,
    base: u32,
    rows: u32,
    columns: u32,
    elements: u32,
    members: u32,
    offset: u32,
    name: Text,
}

fn variable_desc(VariableData { name, source, .. }: &VariableData) -> VariableDesc {
    // `D3D_SHADER_VARIABLE_FLAGS`, from the lowest bit.
    let flags = [source.user_packed, source.used, source.interface_pointer, source.interface_parameter];
    let [textures, samplers] = [source.textures, source.samplers]
        .map(|slots| slots.map_or([u32::MAX, 0], |Slots { first, count }| [first, count]));
    VariableDesc {
        name: name.text(),
        offset: source.offset,
        size: source.size,
        flags: (0..).zip(flags).map(|(bit, is_set)| u32::from(is_set) << bit).sum(),
        default: source.default.as_ref().map_or(ptr::null(), Vec::as_ptr),
        textures,
        samplers,
    }
}

fn type_desc(TypeData { source, name, offset, members, .. }: &TypeData) -> TypeDesc {
    TypeDesc {
        class: source.class as u32,
        base: source.base as u32,
        rows: source.rows.into(),
        columns: source.columns.into(),
        elements: source.elements,
        members: members.len() as u32,
        offset: *offset,
        name: name.as_ref().map_or(Text::NULL, Name::text),
    }
}

/// `S_OK` or `S_FALSE`, by a relation between two types.
fn relate(this: &Type, other: Option<&Type>, holds: fn(&source::Type, &source::Type) -> bool) -> HResult {
    match (this.as_ref(), other.and_then(|other| other.as_ref())) {
        (Some(this), Some(other)) if holds(&this.source, &other.source) => S_OK,
        (Some(_), _) => S_FALSE,
        (None, _) => E_FAIL,
    }
}

/// The class or interface that a type is an instance of, then its bases.
fn lineage(ty: &source::Type) -> impl Iterator<Item = &source::Type> {
    let class = ty.inheritance.as_ref().and_then(|it| it.subtype.as_deref()).unwrap_or(ty);
    std::iter::successors(Some(class), |class| class.inheritance.as_ref()?.base_class.as_deref())
}

fn is_of_type(ty: &source::Type, other: &source::Type) -> bool {
    lineage(other).next().is_some_and(|other| lineage(ty).any(|class| class == other))
}

fn implements(ty: &source::Type, interface: &source::Type) -> bool {
    let mut own =
        [ty].into_iter().chain(lineage(ty)).flat_map(|class| &class.inheritance).flat_map(|it| &it.interfaces);
    own.any(|own| is_of_type(own, interface))
}

fn member(this: &Type, index: u32) -> Option<&(Name, Type)> {
    this.as_ref()?.members.get(index as usize)
}

winapi! {
    fn GetBufferDesc(this: &Buffer, out: Out<BufferDesc>) -> HResult {
        let desc = |&BufferData { ref name, kind, size, flags, ref variables }| {
            BufferDesc { name: name.text(), kind, variables: variables.len() as u32, size, flags }
        };
        describe(this.as_ref(), out, desc).unwrap_or(E_FAIL)
    }

    fn GetVariableByIndex(this: &Buffer, index: u32) -> &Variable {
        this.as_ref().and_then(|buffer| buffer.variables.get(index as usize)).unwrap_or(&NO_VARIABLE)
    }

    fn GetVariableByName(this: &Buffer, name: Text) -> &Variable {
        find_variable(this, name).unwrap_or(&NO_VARIABLE)
    }

    fn GetVariableDesc(this: &Variable, out: Out<VariableDesc>) -> HResult {
        describe(this.as_ref(), out, variable_desc).unwrap_or(E_FAIL)
    }

    fn GetType(this: &Variable) -> &Type {
        this.as_ref().map_or(&NO_TYPE, |variable| &variable.ty)
    }

    fn GetBuffer(this: &Variable) -> *const Buffer {
        this.as_ref().map_or(&NO_BUFFER, |variable| variable.buffer)
    }

    fn GetInterfaceSlot(this: &Variable, element: u32) -> u32 {
        let pointer = this.as_ref().map(|it| &it.source).filter(|it| it.interface_pointer && element < it.size);
        pointer.map_or(u32::MAX, |pointer| pointer.offset.wrapping_add(element))
    }

    fn GetTypeDesc(this: &Type, out: Out<TypeDesc>) -> HResult {
        describe(this.as_ref(), out, type_desc).unwrap_or(E_FAIL)
    }

    fn GetMemberTypeByIndex(this: &Type, index: u32) -> &Type {
        member(this, index).map_or(&NO_TYPE, |(_, ty)| ty)
    }

    fn GetMemberTypeByName(this: &Type, name: Text) -> &Type {
        this.iter().flat_map(|ty| &ty.members).find(|(own, _)| own.is(name)).map_or(&NO_TYPE, |(_, ty)| ty)
    }

    fn GetMemberTypeName(this: &Type, index: u32) -> Text {
        member(this, index).map_or(Text::NULL, |(name, _)| name.text())
    }

    fn IsEqual(this: &Type, other: Option<&Type>) -> HResult {
        relate(this, other, |this, other| this == other)
    }

    fn GetSubType(this: &Type) -> Option<&Type> {
        this.as_ref()?.subtype.as_deref()
    }

    fn GetBaseClass(this: &Type) -> Option<&Type> {
        this.as_ref()?.base_class.as_deref()
    }

    fn GetNumInterfaces(this: &Type) -> u32 {
        this.as_ref().map_or(0, |ty| ty.interfaces.len() as u32)
    }

    fn GetInterfaceByIndex(this: &Type, index: u32) -> &Type {
        this.as_ref().and_then(|ty| ty.interfaces.get(index as usize)).unwrap_or(&NO_TYPE)
    }

    fn IsOfType(this: &Type, other: Option<&Type>) -> HResult {
        relate(this, other, is_of_type)
    }

    fn ImplementsInterface(this: &Type, interface: Option<&Type>) -> HResult {
        relate(this, interface, implements)
    }
}
