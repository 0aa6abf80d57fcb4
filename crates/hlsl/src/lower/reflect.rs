//! Buffers and their types, described as FXC describes them for reflection.

use std::sync::Arc;

use dxshade_base::Order;
use dxshade_base::d3d::RegisterClass;
use dxshade_base::variables::{self as described, BaseType, BufferKind, ConstantBuffer, Inheritance, Slots, TypeClass};
use rustc_hash::FxHashMap;

use super::linkage::interface_type;
use super::uniforms::UniformBuffer;
use super::{constant_bits, messages};
use crate::Settings;
use crate::diagnostics::Result;
use crate::layout::{Packing, ROW};
use crate::program::Variable;
use crate::types::{Contents, Numeric, Scalar, Struct, Type};

/// The rows of the largest constant buffer.
const MOST_ROWS: u32 = 4096;

/// `slots` gives the registers of the objects in a member.
pub(super) fn buffer(
    buffer: &UniformBuffer,
    settings: &Settings,
    slots: impl Fn(&Variable, RegisterClass) -> Option<Slots>,
) -> Result<ConstantBuffer> {
    check_layout(buffer)?;
    let mut describer = Describer::new(Packing::Rows, settings);
    let mut members: Vec<_> = buffer.members.iter().collect();
    members.order_by_key(|member| !member.is_placed);
    let variables = members.into_iter().map(|member| {
        let variable = member.variable;
        let ty = variable.member_type();
        let has_objects = ty.has_objects() && !buffer.is_texture;
        let mut description = describer.describe(ty, variable.alias);
        if variable.ty != ty {
            Arc::make_mut(&mut description).elements = 1;
        }
        described::Variable {
            name: variable.name.into(),
            ty: description,
            offset: member.offset,
            size: member.size,
            used: member.is_indexed,
            user_packed: variable.labels.pack_offset.is_some(),
            default: default_words(variable, member.size, settings),
            textures: has_objects.then(|| slots(variable, RegisterClass::Srv)).flatten(),
            samplers: has_objects.then(|| slots(variable, RegisterClass::Sampler)).flatten(),
            ..Default::default()
        }
    });
    Ok(ConstantBuffer {
        name: [if buffer.is_texture && buffer.variable.is_some() { "$$" } else { "" }, buffer.name].concat(),
        kind: if buffer.is_texture { BufferKind::Texture } else { BufferKind::Constant },
        size: buffer.size(),
        user_packed: buffer.members.iter().any(|member| member.variable.labels.pack_offset.is_some()),
        variables: variables.collect(),
        ..Default::default()
    })
}

/// Refuses a buffer that is too large, or whose members the source places on top of each other.
fn check_layout(buffer: &UniformBuffer) -> Result<()> {
    if buffer.size() > MOST_ROWS * ROW && !buffer.is_texture {
        return Err(messages::buffer_too_large(buffer.at, buffer.name, buffer.size() / ROW));
    }
    let mut placed: Vec<_> = buffer.members.iter().filter(|member| member.is_placed).collect();
    placed.order_by_key(|member| member.offset);
    for [first, second] in placed.array_windows() {
        if first.offset + first.size > second.offset {
            return Err(messages::variables_overlap(second.variable.at, first.variable.name, second.variable.name));
        }
    }
    Ok(())
}

pub(super) fn structured_element(
    name: &str,
    element: Type,
    alias: Option<&str>,
    settings: &Settings,
) -> ConstantBuffer {
    let size = Packing::Tight.size(element);
    let ty = Describer::new(Packing::Tight, settings).describe(element, alias);
    let variables = vec![described::Variable { name: "$Element".into(), ty, size, used: true, ..Default::default() }];
    ConstantBuffer { name: name.into(), kind: BufferKind::ResourceElement, size, variables, ..Default::default() }
}

/// A type as the constant table of Direct3D 9 has it.
pub(super) fn direct3d9_type(ty: Type, settings: &Settings) -> Arc<described::Type> {
    Describer::new(Packing::Registers, settings).describe(ty, None)
}

fn default_words(variable: &Variable, size: u32, settings: &Settings) -> Option<Vec<u32>> {
    let bits = constant_bits(variable.initializer.get()?, settings)?;
    let mut words = vec![0; size as usize / 4];
    place_default(variable.ty, &bits, &mut words);
    Some(words)
}

fn place_default(ty: Type, bits: &[u64], words: &mut [u32]) {
    match ty {
        _ if !ty.contents().contains(Contents::NUMBERS) => {}
        Type::Array(array) => {
            let stride = Packing::Rows.stride(array.element) as usize / 4;
            let elements = bits.chunks(array.element.components() as usize).zip(words.chunks_mut(stride));
            elements.take(array.length as usize).for_each(|(bits, words)| place_default(array.element, bits, words));
        }
        Type::Struct(structure) => {
            for field in structure.fields {
                let offset = field.offsets[Packing::Rows as usize] as usize / 4;
                place_default(field.ty, &bits[field.component as usize..], &mut words[offset..]);
            }
        }
        Type::Numeric(numeric) => {
            let (row_step, column_step) = Packing::Rows.steps(numeric);
            for (component, &value) in (0..numeric.count()).zip(bits) {
                // FXC fills a default's matrices by columns, unlike all others.
                let row = u32::from(component % numeric.rows);
                let column = u32::from(component / numeric.rows);
                let word = (row * row_step + column * column_step) as usize / 4;
                words[word] = if numeric.scalar == Scalar::Bool { (value as u32).wrapping_neg() } else { value as u32 };
                if numeric.scalar == Scalar::Double {
                    words[word + 1] = (value >> 32) as u32;
                }
            }
        }
        _ => {}
    }
}

/// Describes types, each structure once.
struct Describer<'a> {
    packing: Packing,
    /// Types have names from Shader Model 5 on.
    has_names: bool,
    structures: FxHashMap<*const Struct<'a>, Arc<described::Type>>,
}

impl<'a> Describer<'a> {
    fn new(packing: Packing, settings: &Settings) -> Self {
        Self { packing, has_names: settings.profile.at_least(5, 0), structures: FxHashMap::default() }
    }

    fn describe(&mut self, ty: Type<'a>, alias: Option<&str>) -> Arc<described::Type> {
        let element = ty.innermost();
        let count = ty.element_count();
        let mut description = match element {
            Type::Struct(structure) => {
                self.structures.get(&std::ptr::from_ref(structure)).cloned().unwrap_or_else(|| {
                    let new = Arc::new(self.structure(structure));
                    self.structures.insert(structure, new.clone());
                    new
                })
            }
            other => Arc::new(self.numeric(other.as_numeric())),
        };
        if let Type::Array(_) = ty {
            Arc::make_mut(&mut description).elements = count;
        }
        if let Some(alias) = alias.filter(|_| self.has_names) {
            Arc::make_mut(&mut description).name = Some(alias.into());
        }
        description
    }

    fn numeric(&self, numeric: Numeric) -> described::Type {
        let class = numeric.reflected_class();
        let base = match BaseType::from_name(numeric.scalar.text()) {
            Some(BaseType::Uint) if self.packing == Packing::Registers => BaseType::Int,
            named => named.unwrap_or(BaseType::Float),
        };
        let name = self
            .has_names
            .then(|| if numeric == Numeric::scalar(Scalar::Uint) { "dword".into() } else { numeric.to_string() });
        described::Type { name, ..described::Type::numeric(class, base, numeric.rows.into(), numeric.columns.into()) }
    }

    fn structure(&mut self, structure: &'a Struct<'a>) -> described::Type {
        let own = structure.own_fields();
        let base = structure.base.map(|base| ("$super", Type::Struct(base), None, 0));
        let packing = self.packing;
        let fields = own.iter().map(|field| (field.text, field.ty, field.alias, field.offsets[packing as usize]));
        let members: Vec<_> = (base.into_iter().chain(fields))
            .filter(|(_, ty, ..)| ty.contents().contains(Contents::NUMBERS) || packing == Packing::Tight)
            .map(|(name, ty, alias, offset)| described::Member::new(name.into(), self.describe(ty, alias), offset))
            .collect();
        // Direct3D 9's table counts only numbers.
        let count = |ty: &described::Type| u32::from(ty.rows) * u32::from(ty.columns) * ty.elements.max(1);
        let columns = match self.packing {
            Packing::Registers => members.iter().map(|member| count(&member.ty)).sum(),
            _ => structure.summary.components,
        };
        let has_inheritance = structure.base.is_some() || !structure.interfaces.is_empty();
        let inheritance = (self.has_names && has_inheritance).then(|| Inheritance {
            base_class: structure.base.map(|base| self.describe(Type::Struct(base), None)),
            interfaces: structure.interfaces.iter().map(|interface| interface_type(interface)).collect(),
            ..Default::default()
        });
        described::Type {
            name: self.has_names.then(|| structure.name.into()),
            class: TypeClass::Struct,
            rows: 1,
            columns: columns as u16,
            members,
            inheritance: inheritance.map(Box::new),
            ..Default::default()
        }
    }
}
