//! Constant buffers as structures with the source's names, types and offsets, for debuggers and for engines that
//! reflect on SPIR-V.
//!
//! The IR reads whole rows, so each is put together from the members that lie in it. Two things do not fit a
//! structure: a row that is chosen at run time, and a variable that Direct3D packs more tightly than Vulkan allows.
//! They are read through a second variable at the same binding, which is an array of rows.

use dxshade_base::variables::{self as described, BaseType, TypeClass};
use dxshade_base::{Order, Result};
use dxshade_ir::{Inst, Resource, Scalar, Type};
use spirv::{Decoration, Op, StorageClass};

use crate::Writer;
use crate::assembly::{Assembly, Id, V1_3};
use crate::descriptors::Selected;

const ROW: u32 = 16;

/// A type, and how it lies in a buffer.
#[derive(Clone)]
pub(crate) struct Shape {
    pub(crate) id: Id,
    /// Without padding at the end.
    size: u32,
    parts: Parts,
}

#[derive(Clone)]
enum Parts {
    Lanes(Type),
    /// An array, or the vectors of a matrix. Each element starts a row.
    Elements {
        element: Box<Shape>,
        is_matrix: bool,
    },
    /// Each with its offset and size, in rising order. A variable that does not fit is there with no shape.
    Members(Vec<(u32, u32, Option<Shape>)>),
}

/// What is at a byte of a buffer.
enum Found {
    Padding,
    /// The indices that lead to a scalar or vector, and its type.
    Lanes(Vec<u32>, Id, Type),
    Unfit,
}

impl Shape {
    /// `None` for what Vulkan cannot lay out as Direct3D does.
    fn of(out: &mut Assembly, ty: &described::Type) -> Option<Self> {
        let single = match ty.class {
            TypeClass::Struct => {
                let members = ty.members.iter().map(|member| (member.name.as_str(), member.offset, 0, &*member.ty));
                let shape = Self::structure(out, ty.name.as_deref().unwrap_or_default(), members);
                let Parts::Members(members) = &shape.parts else { return None };
                members.iter().all(|member| member.2.is_some()).then_some(())?;
                shape
            }
            _ => Self::numeric(out, ty)?,
        };
        Some(if ty.elements == 0 { single } else { single.repeated(out, ty.elements) })
    }

    /// A matrix has the vectors that are stored as its columns.
    fn numeric(out: &mut Assembly, ty: &described::Type) -> Option<Self> {
        use BaseType::*;
        let (scalar, signed) = match ty.base {
            Float | Min16Float | Min10Float => (Scalar::F32, false),
            Int | Min16Int | Min12Int => (Scalar::I32, true),
            Uint | Min16Uint | Bool => (Scalar::I32, false),
            _ => return None,
        };
        let (count, lanes) =
            if ty.class == TypeClass::ColumnMajorMatrix { (ty.columns, ty.rows) } else { (ty.rows, ty.columns) };
        let count = u32::from(count);
        let ty = scalar.times(u8::try_from(lanes).ok().filter(|it| (1..=4).contains(it))?);
        let vector = Self { id: out.type_with_sign(ty, signed), size: ty.bits() / 8, parts: Parts::Lanes(ty) };
        Some(match count {
            1 => vector,
            2..=4 if scalar == Scalar::F32 && lanes > 1 => {
                let id = out.shared_type(Op::TypeMatrix, &[vector.id, count]);
                let size = (count - 1) * ROW + vector.size;
                Self { id, size, parts: Parts::Elements { element: Box::new(vector), is_matrix: true } }
            }
            2..=4 => vector.repeated(out, count),
            _ => return None,
        })
    }

    fn has_matrices(&self) -> bool {
        matches!(&self.parts, Parts::Elements { element, is_matrix } if *is_matrix || element.has_matrices())
    }

    fn stride(&self) -> u32 {
        self.size.next_multiple_of(ROW).max(ROW)
    }

    fn repeated(self, out: &mut Assembly, count: u32) -> Self {
        let length = out.u32(count);
        let id = out.new_type(Op::TypeArray, &[self.id, length]);
        out.decorate(id, Decoration::ArrayStride, &[self.stride()]);
        Self {
            id,
            size: self.stride() * (count - 1) + self.size,
            parts: Parts::Elements { element: Box::new(self), is_matrix: false },
        }
    }

    /// Takes the name, offset, size and type of each member.
    fn structure<'a>(
        out: &mut Assembly,
        name: &str,
        members: impl Iterator<Item = (&'a str, u32, u32, &'a described::Type)>,
    ) -> Self {
        let mut members: Vec<_> = members.collect();
        members.order_by_key(|member| member.1);
        let mut parts = Vec::new();
        let mut declared = Vec::new();
        let mut free = 0;
        let mut size = 0;
        for (name, offset, bytes, ty) in members {
            let shape = Self::of(out, ty).filter(|shape| offset >= free && offset % shape.alignment(out) == 0);
            if let Some(shape) = &shape {
                size = offset + shape.size;
                // Nothing may lie in the rest of an aggregate's last row.
                free = if let Parts::Lanes(_) = shape.parts { size } else { size.next_multiple_of(ROW) };
                declared.push((name, offset, shape.id, shape.has_matrices()));
            }
            parts.push((offset, shape.as_ref().map_or(bytes, |shape| shape.size), shape));
        }
        let id = out.new_type(Op::TypeStruct, &declared.iter().map(|member| member.2).collect::<Vec<_>>());
        out.name(id, name);
        for (index, (name, offset, _, is_matrix)) in (0..).zip(declared) {
            out.describe_member(id, index, name, offset, is_matrix);
        }
        Self { id, size, parts: Parts::Members(parts) }
    }

    /// From Vulkan 1.1 on, a vector need only stay inside its row.
    fn alignment(&self, out: &Assembly) -> u32 {
        match self.parts {
            Parts::Lanes(_) if out.version >= V1_3 => 4,
            Parts::Lanes(_) => self.size.next_power_of_two(),
            _ => ROW,
        }
    }

    /// Also gives the byte's distance from the start of what it is in.
    fn find(&self, byte: u32, mut path: Vec<u32>) -> (Found, u32) {
        match &self.parts {
            Parts::Lanes(ty) if byte < self.size => (Found::Lanes(path, self.id, *ty), byte),
            Parts::Elements { element, .. } if byte < self.size => {
                path.push(byte / element.stride());
                element.find(byte % element.stride(), path)
            }
            Parts::Members(members) => {
                let index = members.partition_point(|member| member.0 <= byte).saturating_sub(1);
                match members.get(index).filter(|&&(offset, size, _)| (offset..offset + size).contains(&byte)) {
                    Some((offset, _, Some(shape))) => {
                        path.push(members[..index].iter().filter(|member| member.2.is_some()).count() as u32);
                        shape.find(byte - offset, path)
                    }
                    Some(_) => (Found::Unfit, 0),
                    None => (Found::Padding, 0),
                }
            }
            _ => (Found::Padding, 0),
        }
    }
}

impl Writer<'_> {
    /// The block of a constant buffer, if names are wanted and it has variables that fit.
    pub(crate) fn named_block(&mut self, resource: &Resource) -> Option<Shape> {
        let layout = resource.layout.as_deref().filter(|_| self.job.debug_names)?;
        let variables = layout.variables.iter().map(|it| (it.name.as_str(), it.offset, it.size, &*it.ty));
        let block = Some(Shape::structure(self.out, &layout.name, variables)).filter(|block| block.size > 0)?;
        self.out.decorate(block.id, Decoration::Block, &[]);
        Some(block)
    }

    /// A `load_constant` from a buffer that has a named block.
    #[cold]
    pub(crate) fn load_named_row(&mut self, buffer: &Selected, inst: &Inst) -> Result<Id> {
        let block = &self.descriptors.blocks[&buffer.descriptor];
        let row = self.module.as_u32(inst.operand(1));
        let words = row.map(|row| [0, 4, 8, 12].map(|byte| block.find(row * ROW + byte, Vec::new())));
        let Some(words) = words.filter(|words| !words.iter().any(|word| matches!(word.0, Found::Unfit))) else {
            let rows = self.select_as(inst.operand(0), Scalar::I32)?;
            let row = self.id(inst.operand(1));
            let pointer = self.point_into_block(&rows, row);
            return Ok(self.out.typed(Op::Load, inst.ty, &[pointer]));
        };
        let mut pieces = Vec::new();
        for word in words {
            match word {
                (Found::Lanes(path, id, ty), 0) => pieces.push(self.load_member(buffer, &path, id, ty)),
                (Found::Padding, _) => pieces.push(self.out.scalar(Scalar::F32, 0)),
                _ => {}
            }
        }
        Ok(if let [whole] = pieces[..] { whole } else { self.out.typed(Op::CompositeConstruct, inst.ty, &pieces) })
    }

    /// As floats, whatever it holds.
    fn load_member(&mut self, buffer: &Selected, path: &[u32], id: Id, ty: Type) -> Id {
        let mut indices: Vec<Id> = self.array_index(buffer).into_iter().collect();
        indices.extend(path.iter().map(|&index| self.out.u32(index)));
        let pointer = self.out.chain(StorageClass::Uniform, id, buffer.declared.variable, &indices);
        let pointer = self.mark_non_uniform(pointer, buffer.non_uniform);
        let value = self.out.op(Op::Load, id, &[pointer]);
        if ty.scalar == Scalar::F32 { value } else { self.out.typed(Op::Bitcast, ty.of(Scalar::F32), &[value]) }
    }
}
