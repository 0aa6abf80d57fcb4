//! A row of the table of resource bindings.

use std::collections::HashMap;

use dxshade_base::Result;
use dxshade_base::d3d::{Dimension, ReturnType};
use dxshade_base::variables::{BufferKind, ConstantBuffer};
use dxshade_container::rdef::{Binding, BindingKind};

use crate::assemble::errors;
use crate::assemble::scanner::Scanner;
use crate::syntax::{self, range_prefix, value_of};

pub(super) fn row<'a>(text: &mut Scanner<'a>) -> Result<Binding<'a>> {
    let name = text.field("a name")?;
    let kind = text.field("a type")?;
    let format = text.field("a format")?;
    let dimension = text.field("a dimension")?;
    let comparison_sampler = kind == "sampler_c";
    let columns = [if comparison_sampler { "sampler" } else { kind }, format, dimension];
    let mut binding = match syntax::UNTYPED_BINDINGS.iter().find(|row| row.1 == columns) {
        Some(&(kind, [_, "NA", _])) => Binding { kind, components: 1, ..Binding::default() },
        Some(&(kind, _)) => {
            let return_type = Some(ReturnType::Mixed);
            let dimension = Dimension::Buffer;
            Binding { kind, return_type, dimension, components: 1, ..Binding::default() }
        }
        None => typed(columns).ok_or_else(|| errors::unknown("kind of binding", &columns.join(" ")))?,
    };

    // The identifier of a range comes first, in capitals. Old listings give a bare slot and no identifier.
    let class = binding.kind.class();
    text.peek();
    let id = text.rest().starts_with(range_prefix(class)).then(|| text.numbered(range_prefix(class))).transpose()?;
    text.accept(class.name());
    binding.register = text.number()?;
    binding.space = if text.accept(",") { text.numbered("space")? } else { 0 };
    binding.count = if text.accept("unbounded") { 0 } else { text.number()? };
    Ok(Binding { name, comparison_sampler, id: id.unwrap_or(binding.register), ..binding })
}

/// A typed view, from columns such as `texture`, `float4` and `2dMS8`.
fn typed([kind, format, dimension]: [&str; 3]) -> Option<Binding<'static>> {
    let type_name = format.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let return_type = ReturnType::from_name(type_name)?;
    let lanes: u8 = if type_name == format { 1 } else { format[type_name.len()..].parse().ok()? };
    let components =
        lanes.checked_mul(syntax::components_per_lane(return_type)).filter(|count| (1..=4).contains(count))?;
    let shape = dimension.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '-');
    let samples = if shape == dimension { 0 } else { dimension[shape.len()..].parse::<i32>().ok()?.cast_unsigned() };
    let dimension = value_of(&syntax::BINDING_DIMENSIONS, shape)?;
    Some(Binding {
        kind: value_of(&syntax::TYPED_BINDINGS, kind)?,
        return_type: Some(return_type),
        dimension,
        samples_or_stride: if dimension.is_multisampled() { samples } else { u32::MAX },
        components,
        ..Binding::default()
    })
}

/// The table has no strides, but each structured buffer's element is among the buffers, under the same name.
pub(super) fn add_strides(bindings: &mut [Binding<'_>], buffers: &[ConstantBuffer]) {
    let elements = buffers.iter().filter(|buffer| buffer.kind == BufferKind::ResourceElement);
    let sizes: HashMap<_, _> = elements.map(|buffer| (buffer.name.trim_end_matches("[0]"), buffer.size)).collect();
    for binding in bindings.iter_mut().filter(|binding| binding.kind != BindingKind::ConstantBuffer) {
        if let Some(&size) = sizes.get(binding.name.trim_end_matches("[0]")) {
            binding.samples_or_stride = size;
        }
    }
}
