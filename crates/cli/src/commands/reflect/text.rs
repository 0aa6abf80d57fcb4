//! A reflection as sections of aligned columns.

use std::fmt::Debug;

use dxshade::options::UNBOUNDED;
use dxshade::reflection::{
    BaseType, ClassLinkage, Constant, ConstantBuffer, Element, Interpolation, MinPrecision, Reflection, RegisterSet,
    Resource, SystemValue, Type, TypeClass,
};

/// A longer cell pushes only its own row out of line.
const WIDEST_COLUMN: usize = 48;

type Row = Vec<String>;

macro_rules! row {
    ($($cell:expr),*) => { vec![$($cell.to_string()),*] };
}

pub(super) fn describe(shader: &Reflection) -> String {
    let mut text = format!("{}_{}_{}\n", shader.stage, shader.model.major, shader.model.minor);
    let mut add = |title: &str, rows: Vec<Row>| section(&mut text, title, &rows);
    add("State", state(shader));
    add("Required features", shader.features.descriptions().map(|feature| row![feature]).collect());
    add("Inputs", signature(&shader.inputs));
    add("Outputs", signature(&shader.outputs));
    add("Patch constants", signature(&shader.patch_constants));
    add("Resources", shader.resources.iter().map(resource).collect());
    add("Sampled together", sampled_pairs(shader));
    for buffer in &shader.constant_buffers {
        add(&format!("{} {}, size {}", buffer.kind, buffer.name, buffer.size), variables(buffer));
    }
    add("Constants", shader.constants.iter().flat_map(constant).collect());
    add("Class linkage", shader.class_linkage.iter().flat_map(class_linkage).collect());
    let root_signature = shader.root_signature.as_ref().map(ToString::to_string).unwrap_or_default();
    add("Root signature", root_signature.lines().map(|line| row![line]).collect());
    let counts = shader.statistics.iter().flat_map(|statistics| statistics.fields()).filter(|&(_, count)| count != 0);
    add("Statistics", counts.map(|(name, count)| row![name.replace('_', " "), count]).collect());
    text
}

fn section(text: &mut String, title: &str, rows: &[Row]) {
    let Some(columns) = rows.iter().map(Vec::len).max() else { return };
    let widest_cell = |column| rows.iter().filter_map(|row| row.get(column)).map(String::len).fold(0, usize::max);
    let widths: Vec<usize> = (0..columns).map(|column| widest_cell(column).min(WIDEST_COLUMN)).collect();

    text.push('\n');
    add_line(text, title);
    for row in rows {
        let cells = row.iter().zip(&widths).filter(|&(_, &width)| width > 0);
        add_line(text, &cells.map(|(cell, &width)| format!("  {cell:width$}")).collect::<String>());
    }
}

fn add_line(text: &mut String, line: &str) {
    // Names come from the file, and must not steer the terminal.
    *text += &line.trim_end().replace(char::is_control, "\u{fffd}");
    text.push('\n');
}

fn state(shader: &Reflection) -> Vec<Row> {
    let mut rows = vec![setting("thread group", shader.thread_group), setting("wave size", shader.wave_size)];
    if let Some(state) = &shader.tessellation {
        rows.extend([
            setting("input control points", Some(state.input_control_points)),
            setting("output control points", state.output_control_points),
            setting("domain", state.domain),
            setting("partitioning", state.partitioning),
            setting("primitive", state.primitive),
            setting("max factor", state.max_factor),
        ]);
    }
    if let Some(state) = &shader.geometry {
        rows.extend([
            setting("input", state.input),
            setting("output", state.output),
            setting("max output vertices", Some(state.max_output_vertices)),
            setting("instances", Some(state.instances)),
        ]);
    }
    if let Some(state) = &shader.pixel {
        rows.push(setting("early depth and stencil", Some(state.early_depth_stencil)));
        rows.push(setting("per sample", Some(state.per_sample)));
    }
    rows.push(setting("creator", shader.creator.as_ref()));
    rows.into_iter().flatten().collect()
}

fn setting(name: &str, value: Option<impl Debug>) -> Option<Row> {
    value.map(|value| row![name, format!("{value:?}")])
}

fn sampled_pairs(shader: &Reflection) -> Vec<Row> {
    let name = |index: usize| registers(&shader.resources[index]);
    shader.sampled_pairs.iter().filter_map(|pair| Some(row![name(pair.texture), name(pair.sampler?)])).collect()
}

fn only_if(condition: bool, text: impl ToString) -> String {
    if condition { text.to_string() } else { String::new() }
}

/// A mask as letters, such as `xz`.
fn lanes(mask: u8) -> String {
    "xyzw".char_indices().filter(|(lane, _)| mask & (1 << lane) != 0).map(|(_, letter)| letter).collect()
}

fn signature(elements: &[Element]) -> Vec<Row> {
    let row = |element: &Element| {
        row![
            format!("{}{}", element.semantic, element.index),
            element.register.map_or("-".into(), |register| format!("{register}.{}", lanes(element.mask))),
            element.component,
            only_if(element.precision != MinPrecision::Full, element.precision),
            if element.used_mask == 0 { "unused".into() } else { format!("uses {}", lanes(element.used_mask)) },
            only_if(element.system_value != SystemValue::None, format_args!("{:?}", element.system_value)),
            only_if(element.interpolation != Interpolation::Undefined, element.interpolation),
            only_if(element.stream != 0, format_args!("stream {}", element.stream))
        ]
    };
    elements.iter().map(row).collect()
}

fn registers(resource: &Resource) -> String {
    let count = match resource.count {
        1 => String::new(),
        UNBOUNDED => "[]".into(),
        count => format!("[{count}]"),
    };
    let space = only_if(resource.space != 0, format_args!(", space{}", resource.space));
    format!("{}{}{count}{space}", resource.class, resource.register)
}

fn resource(resource: &Resource) -> Row {
    let shape = [
        resource.dimension.map(|dimension| dimension.to_string()),
        resource.return_type.map(|return_type| return_type.to_string()),
        resource.samples.map(|samples| format!("{samples} samples")),
        resource.size.map(|size| format!("{size} bytes")),
    ];
    let usage = [
        (resource.usage.read, "read"),
        (resource.usage.write, "write"),
        (resource.usage.atomic, "atomic"),
        (resource.usage.counter, "counter"),
        (resource.usage.comparison, "comparison"),
        (resource.usage.query, "query"),
        (resource.usage.dynamic_row, "dynamic row"),
        (resource.globally_coherent, "globally coherent"),
        (resource.rasterizer_ordered, "rasterizer ordered"),
    ];
    row![
        registers(resource),
        resource.name.as_deref().unwrap_or_default(),
        shape.into_iter().flatten().collect::<Vec<_>>().join(", "),
        usage.iter().filter_map(|&(holds, word)| holds.then_some(word)).collect::<Vec<_>>().join(", ")
    ]
}

fn variables(buffer: &ConstantBuffer) -> Vec<Row> {
    let mut rows = Vec::new();
    for variable in &buffer.variables {
        let offset = only_if(variable.offset != u32::MAX, variable.offset);
        let default = default(variable.default.as_deref(), variable.ty.base);
        rows.push(row![offset, declaration(&variable.name, &variable.ty), only_if(!variable.used, "unused"), default]);
        members(&mut rows, &variable.ty, variable.offset, 1);
    }
    rows
}

fn constant(constant: &Constant) -> Vec<Row> {
    let Constant { name, ty, register_set, register, count, .. } = constant;
    // A float register holds floats, whatever the variable's type.
    let held = if *register_set == RegisterSet::Float { BaseType::Float } else { BaseType::Int };
    let place = format!("{register_set}{register}{}", only_if(*count != 1, format_args!("[{count}]")));
    let mut rows = vec![row![place, declaration(name, ty), default(constant.default.as_deref(), held)]];
    members(&mut rows, ty, 0, 1);
    rows
}

fn members(rows: &mut Vec<Row>, ty: &Type, start: u32, depth: usize) {
    for member in &ty.members {
        let offset = start.wrapping_add(member.offset);
        rows.push(row![offset, "  ".repeat(depth) + &declaration(&member.name, &member.ty)]);
        members(rows, &member.ty, offset, depth + 1);
    }
}

fn declaration(name: &str, ty: &Type) -> String {
    let kind = match ty.class {
        TypeClass::Scalar | TypeClass::Object => ty.base.to_string(),
        TypeClass::Vector => format!("{}{}", ty.base, ty.columns),
        class if ty.is_matrix() => format!("{class} {}{}x{}", ty.base, ty.rows, ty.columns),
        class => ty.name.as_ref().map_or(class.to_string(), |name| format!("{class} {name}")),
    };
    format!("{kind} {name}{}", only_if(ty.elements != 0, format_args!("[{}]", ty.elements)))
}

/// The words as they lie in the buffer, padding included.
fn default(words: Option<&[u32]>, base: BaseType) -> String {
    let word = |&word: &u32| match base {
        BaseType::Float => format!("{:?}", f32::from_bits(word)),
        BaseType::Int => word.cast_signed().to_string(),
        BaseType::Uint => word.to_string(),
        _ => format!("{word:#x}"),
    };
    let words = words.map(|words| words.iter().map(word).collect::<Vec<_>>().join(", "));
    words.map(|words| format!("= {words}")).unwrap_or_default()
}

fn class_linkage(linkage: &ClassLinkage) -> Vec<Row> {
    let classes = linkage.classes.iter().enumerate().map(|(index, class)| row![format!("class {index}"), class.name]);
    let instances = linkage
        .instances
        .iter()
        .map(|instance| row!["instance", instance.name, format!("of class {}", instance.class)]);
    let slots = linkage.slots.iter().map(|slots| {
        let classes: Vec<_> = slots.tables.iter().map(|table| table.class).collect();
        row!["slots", slots.count, format!("for classes {classes:?}")]
    });
    classes.chain(instances).chain(slots).collect()
}
