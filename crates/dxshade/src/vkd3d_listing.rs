//! Listings in vkd3d's dialect. Each format prints its own code; the signatures look the same in all, and go here.

use std::fmt::Write;

use dxshade_base::Mask;
use dxshade_container::Format;

use crate::reflection::{Element, MinPrecision, SystemValue};
use crate::{ComponentType, ListingOptions, ReflectOptions, Reflection, Result, Stage, effect};

pub(crate) fn disassemble(input: &[u8], options: &ListingOptions) -> Result<String> {
    if !effect::is_effect(input) {
        return list_shader(input, options);
    }
    let effect = effect::read(input, &effect::ReadOptions { ignore_checksum: options.ignore_checksum })?;
    dxshade_effect::vkd3d::listing(&effect, input, &|code| list_shader(code, options))
}

fn list_shader(input: &[u8], options: &ListingOptions) -> Result<String> {
    let mut out = String::with_capacity(1024 + 2 * input.len().min(1 << 20));
    match Format::of(input) {
        Format::Container => {
            let container = crate::container::open_shader(input, options.ignore_checksum)?;
            let is_dxil = dxshade_dxil::is_dxil(&container);
            if is_dxil {
                out = dxshade_dxil::disassemble_as_vkd3d(&container, options.indent)?;
            } else {
                dxshade_sm4::write_vkd3d_listing(&mut out, &container, options.indent)?;
            }
            if options.signatures {
                let mut shader = crate::reflect(input, &ReflectOptions { details: false, ignore_checksum: true })?;
                if is_dxil {
                    keep_first_rows(&mut shader, dxshade_dxil::signature_rows(&container)?);
                }
                let after_profile = out.find('\n').map_or(0, |end| end + 1);
                out.insert_str(after_profile, &signatures(&shader));
            }
        }
        Format::Sm1 => dxshade_sm1::write_vkd3d_listing(&mut out, input, options.indent)?,
        Format::TextureShader => dxshade_sm1::write_listing(&mut out, input, 0, Default::default())?,
        other => return Err(other.instead_of("Direct3D bytecode")),
    }
    Ok(out)
}

/// An element of DXIL may have several rows. vkd3d lists the first, and takes an isoline's factors for the last.
fn keep_first_rows(shader: &mut Reflection, rows: [Vec<usize>; 3]) {
    let signatures = [&mut shader.inputs, &mut shader.outputs, &mut shader.patch_constants];
    for (elements, rows) in signatures.into_iter().zip(rows) {
        let mut is_first = rows.into_iter().flat_map(|count| (0..count).map(|row| row == 0));
        elements.retain(|_| is_first.next().unwrap_or(true));
    }
    for element in &mut shader.patch_constants {
        if element.system_value == SystemValue::LineDensityTessFactor {
            element.system_value = SystemValue::LineDetailTessFactor;
        }
    }
}

fn signatures(shader: &Reflection) -> String {
    let is_domain = shader.stage == Stage::Domain;
    let sections = [
        (".input", &shader.inputs, if is_domain { "vicp" } else { "v" }),
        (".output", &shader.outputs, "o"),
        (".patch_constant", &shader.patch_constants, if is_domain { "vpc" } else { "o" }),
    ];
    let mut out = String::new();
    for (title, elements, file) in sections.into_iter().filter(|(_, elements, _)| !elements.is_empty()) {
        let _ = writeln!(out, "{title}");
        for element in elements {
            let is_unrecorded = element.used_mask == 0 && shader.model.major >= 6;
            let used = Mask::new(if is_unrecorded { element.mask } else { element.used_mask });
            let _ = writeln!(out, ".param {}", parameter(element, file, used).join(", "));
        }
    }
    out + ".text\n"
}

fn parameter(element: &Element, file: &str, used: Mask) -> Vec<String> {
    let lanes = |mask: Mask| if mask.is_empty() { String::new() } else { format!(".{mask}") };
    let index = if element.index == 0 { String::new() } else { element.index.to_string() };
    let semantic = element.semantic.replace(char::is_control, "\u{fffd}") + &index;
    let mut fields = match element.register {
        Some(register) => vec![semantic + &lanes(Mask::new(element.mask)), format!("{file}{register}{}", lanes(used))],
        None => vec![semantic, special_register(element.system_value).into()],
    };
    let component = if element.component == ComponentType::Float16 { "float16" } else { element.component.name() };
    let precision = match element.precision {
        MinPrecision::Float16 => "FLOAT_16",
        MinPrecision::Float10 => "FIXED_8_2",
        MinPrecision::Int16 => "INT_16",
        MinPrecision::Uint16 => "UINT_16",
        _ => "NONE",
    };
    fields.extend([component.into(), element.system_value.name().into(), precision.into()]);
    fields.extend((element.stream != 0).then(|| format!("m{}", element.stream)));
    // Fields at the end that have their default are left out.
    while fields.pop_if(|last| last == "NONE").is_some() {}
    fields
}

fn special_register(value: SystemValue) -> &'static str {
    match value {
        SystemValue::PrimitiveId => "primID",
        SystemValue::Depth => "oDepth",
        SystemValue::DepthGreaterEqual => "oDepthGE",
        SystemValue::DepthLessEqual => "oDepthLE",
        SystemValue::Coverage => "oMask",
        SystemValue::StencilRef => "oStencilRef",
        _ => "??",
    }
}
