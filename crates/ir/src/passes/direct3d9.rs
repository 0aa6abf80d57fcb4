//! The fixed functions of Direct3D 9 that Vulkan and its kin lack: fog, point sprites and the half-pixel offset.
//!
//! Each is written for every value of its state. State that is known folds the other cases away.

use dxshade_base::d3d::{Interpolation, Stage, SystemValue};
use dxshade_base::{Mask, Result};

use super::change_outputs;
use crate::options::{Direct3d9, Fog, FogDistance, FogMode, Parameter};
use crate::{Builder, Builtin, Element, ElementId, Inst, Io, Op, Scalar, Value};

pub(super) fn apply(b: &mut Builder, state: &Direct3d9) -> Result<()> {
    if b.interface.stage == Stage::Pixel {
        if state.point_sprites != Parameter::Value(false) {
            point_sprites(b, &state.point_sprites);
        }
        if let Some(state) = state.fog.as_ref().filter(|fog| fog.mode != Parameter::Value(FogMode::Off)) {
            fog(b, state)?;
        }
    } else if let Some(offset) = state.half_pixel_offset.as_ref().filter(|_| b.interface.feeds_rasterizer()) {
        half_pixel_offset(b, offset);
    }
    Ok(())
}

fn find_input(b: &Builder, wanted: impl Fn(&Element) -> bool) -> Option<ElementId> {
    b.interface.signature(Io::Input).find(|(_, element)| wanted(element)).map(|(id, _)| id)
}

fn half_pixel_offset(b: &mut Builder, offset: &Parameter<[f32; 2]>) {
    let is_position =
        |_, output: &Element| output.system_value == SystemValue::Position && output.ty() == Scalar::F32.times(4);
    change_outputs(b, is_position, |b, _, position| {
        let [x, y, z, w] = position.lanes();
        let operands = [b.parameter(offset), b.compose(&[w, w]), b.compose(&[x, y])];
        let moved = b.op(Op::FMad, operands);
        b.compose(&[moved.lane(0), moved.lane(1), z, w])
    });
}

fn point_sprites(b: &mut Builder, enabled: &Parameter<bool>) {
    let is_texcoord = |element: &Element| b.interface.has_semantic(element, "TEXCOORD", element.index);
    let is_read = |inst: &Inst| inst.op == Op::Input && inst.ty.scalar == Scalar::F32;
    for (read, inst) in b.find_all(|inst| is_read(inst) && is_texcoord(&b.interface.elements[inst.element()])) {
        b.replace_with(read, |b| {
            let parts = [b.builtin(Builtin::PointCoord), b.f32(0.0), b.f32(1.0)];
            let whole = b.concat(&parts);
            let is_enabled = b.flag(enabled);
            let in_point = b.resize(whole, inst.ty.lanes);
            let given = b.append(inst);
            b.select(is_enabled, in_point, given)
        });
    }
}

fn fog(b: &mut Builder, fog: &Fog) -> Result<()> {
    let is_first_colour = |_, output: &Element| {
        (output.system_value, output.index, output.ty()) == (SystemValue::Target, 0, Scalar::F32.times(4))
    };
    let from_vertices = find_input(b, |element| b.interface.has_semantic(element, "FOG", 0));
    let has_table = fog.mode != Parameter::Value(FogMode::Vertex);
    let needs_position = has_table && fog.distance != Parameter::Value(FogDistance::Varying);
    let position = needs_position.then(|| pixel_position(b)).transpose()?;

    change_outputs(b, is_first_colour, |b, _, colour| {
        let mode = b.parameter(&fog.mode);
        let mut factor = match from_vertices {
            Some(input) => {
                let lanes = b.input(input, Value::NONE).lanes();
                b.gather(&lanes[..1], Scalar::F32)
            }
            None => b.f32(1.0),
        };
        let distance = position.map_or(factor, |position| pixel_distance(b, fog, position));
        for (table, of_table) in has_table.then(|| table_factors(b, fog, distance)).into_iter().flatten() {
            let applies = b.op_int(Op::IEq, mode, table as u64);
            factor = b.select(applies, of_table, factor);
        }
        let factor = b.op(Op::Saturate, [factor]);

        let haze = b.parameter(&fog.colour);
        let [clear, haze] = [colour, haze].map(|colour| b.resize(colour, 3));
        let operands = [b.splat(factor, 3), b.op(Op::FSub, [clear, haze]), haze];
        let mixed = b.op(Op::FMad, operands);
        let is_off = b.op_int(Op::IEq, mode, FogMode::Off as u64);
        let parts = [b.select(is_off, clear, mixed), b.extract(colour, 3)];
        b.concat(&parts)
    });
    Ok(())
}

fn pixel_distance(b: &mut Builder, fog: &Fog, position: ElementId) -> Value {
    let position = b.input(position, Value::NONE);
    let source = b.parameter(&fog.distance);
    let is_w = b.op_int(Op::IEq, source, FogDistance::W as u64);
    let z = b.extract(position, 2);
    let w = b.extract(position, 3);
    b.select(is_w, w, z)
}

fn table_factors(b: &mut Builder, fog: &Fog, distance: Value) -> [(FogMode, Value); 3] {
    let [start, end, density] =
        [fog.start, fog.end, fog.scale.unwrap_or(fog.density)].each_ref().map(|parameter| b.parameter(parameter));
    let lengths = [distance, start].map(|from| b.op(Op::FSub, [end, from]));
    let (linear, log2_base) = match fog.scale {
        Some(_) => (b.op(Op::FMul, [lengths[0], density]), 1.0),
        None => (b.op(Op::FDiv, lengths), std::f64::consts::LOG2_E),
    };
    let thickness = b.op(Op::FMul, [density, distance]);
    let [exp, exp2] = [thickness, b.op(Op::FMul, [thickness, thickness])].map(|exponent| {
        let exponent = b.op_float(Op::FMul, exponent, -log2_base);
        b.op(Op::Exp2, [exponent])
    });
    [(FogMode::Linear, linear), (FogMode::Exp, exp), (FogMode::Exp2, exp2)]
}

/// The input that holds the pixel's position, which is added if the shader has none.
fn pixel_position(b: &mut Builder) -> Result<ElementId> {
    let is_position = |element: &Element| element.system_value == SystemValue::Position && element.mask == Mask::ALL;
    if let Some(position) = find_input(b, is_position) {
        return Ok(position);
    }
    let interface = b.interface_mut();
    let semantic = interface.add_name("VPOS");
    interface.add_element(Element {
        semantic,
        register: Element::NO_REGISTER,
        mask: Mask::ALL,
        used: Mask::ALL,
        system_value: SystemValue::Position,
        interpolation: Interpolation::NoPerspective,
        ..Element::default()
    })
}
