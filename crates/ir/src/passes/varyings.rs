//! Moves outputs to where the next stage reads them, and gives colours a second, flat copy.

use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_base::{Mask, Result};

use super::{Pipeline, before_each_vertex, before_outputs};
use crate::options::{Parameter, Varying};
use crate::{Builder, Element, ElementId, Interface, Io, Op, Scalar, Value, errors};

/// More than any device has.
pub(super) const MAX_LOCATIONS: u32 = 256;

/// The lanes of each location that outputs have taken.
pub(super) struct Taken([Mask; MAX_LOCATIONS as usize]);

impl Taken {
    pub(super) fn by(interface: &Interface) -> Self {
        let mut taken = Self([Mask::NONE; _]);
        for (_, output) in interface.signature(Io::Output) {
            if !output.dropped && !interface.is_builtin(output) {
                taken.take(output.register, output.mask);
            }
        }
        taken
    }

    /// Whether those lanes were free.
    pub(super) fn take(&mut self, location: u32, mask: Mask) -> bool {
        let Some(taken) = self.0.get_mut(location as usize) else { return false };
        let was_free = (*taken & mask).is_empty();
        *taken |= mask;
        was_free
    }
}

pub(super) fn map_varyings(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(varyings) = pipeline.linking.varyings.as_ref().filter(|_| b.interface.feeds_rasterizer()) else {
        return Ok(());
    };
    let own = b.interface.elements.len() as u32;
    let stream = b.interface.state.rasterized_stream;
    for id in b.interface.elements.indices() {
        let element = &b.interface.elements[id];
        let is_varying = element.io == Io::Output && !b.interface.is_builtin(element);
        b.interface_mut().elements[id].dropped |= is_varying;
    }
    let mut taken = Taken::by(&b.interface);
    for (position, varying) in varyings.iter().enumerate() {
        let mask = check(varying, &mut taken)
            .map_err(|why| errors::bad_option(&format_args!("linking.varyings[{position}]"), why))?;
        let interface = b.interface_mut();
        let source = interface.find_output(&varying.semantic, varying.index, stream.into()).filter(|id| id.0 < own);
        let &Varying { index, location: register, component, .. } = varying;
        let semantic = interface.add_name(&varying.semantic);
        let output = Element { io: Io::Output, stream, mask, used: mask, ..Element::default() };
        let moved = interface.add_element(Element { semantic, index, register, component, ..output })?;
        match source {
            Some(source) => copy_output(b, source, moved),
            None => before_each_vertex(b, |b| {
                let zero = b.zero(b.interface.elements[moved].ty());
                b.output(moved, zero);
            }),
        }
    }
    Ok(())
}

/// The lanes of a varying, or what is wrong with it.
fn check(varying: &Varying, taken: &mut Taken) -> Result<Mask, &'static str> {
    let end = varying.first_lane.saturating_add(varying.lanes);
    if varying.lanes == 0 || end > 4 {
        return Err("must have one to four lanes, within one location");
    }
    if varying.component >= ComponentType::Uint64 {
        return Err("cannot have a type of 64 bits");
    }
    let mask = Mask::first(end) & !Mask::first(varying.first_lane);
    if taken.take(varying.location, mask) { Ok(mask) } else { Err("overlaps another, or is past location 255") }
}

fn copy_output(b: &mut Builder, source: ElementId, copy: ElementId) {
    before_outputs(b, |id, _| id == source, |b, _, value| b.output_fitted(copy, value));
}

/// Interpolation is fixed in a shader. Where flat shading is decided later, both forms of a colour are passed.
pub(super) fn shade_flat(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let is_flat = &pipeline.parameters.flat_shading;
    let stage = b.interface.stage;
    if *is_flat == Parameter::Value(false) || stage != Stage::Pixel && !b.interface.feeds_rasterizer() {
        return Ok(());
    }
    let io = if stage == Stage::Pixel { Io::Input } else { Io::Output };
    for id in b.interface.elements.indices() {
        let colour = b.interface.elements[id];
        let is_colour = colour.index < 2
            && b.interface.has_semantic(&colour, "COLOR", colour.index)
            && colour.ty().scalar == Scalar::F32;
        if !is_colour || colour.io != io || colour.dropped || colour.system_value != SystemValue::None {
            continue;
        }
        if *is_flat == Parameter::Value(true) {
            b.interface_mut().elements[id].interpolation = Interpolation::Constant;
            continue;
        }
        let register = pipeline.parameters.flat_colour_location.saturating_add(colour.index);
        if b.interface.signature(io).any(|(_, other)| other.register == register && !other.dropped)
            || register >= MAX_LOCATIONS
        {
            return Err(errors::bad_option(&"parameters.flat_colour_location", "is a location that the shader uses"));
        }
        let flat = Element { register, mask: Mask::ALL, interpolation: Interpolation::Constant, ..colour };
        let flat = b.interface_mut().add_element(flat)?;
        if io == Io::Output {
            copy_output(b, id, flat);
            continue;
        }
        for (input, inst) in b.find_all(|inst| inst.op == Op::Input && inst.element() == id) {
            b.replace_with(input, |b| {
                let smooth = b.append(inst);
                let constant = b.input(flat, Value::NONE);
                let is_flat = b.flag(is_flat);
                let constant = b.resize(constant, inst.ty.lanes);
                b.select(is_flat, constant, smooth)
            });
        }
    }
    Ok(())
}

pub(super) fn remove_dropped_outputs(b: &mut Builder, _: &Pipeline<'_>) -> Result<()> {
    if b.interface.elements.iter().any(|element| element.dropped) {
        for (store, _) in b.find_all(|inst| inst.op == Op::Output && b.interface.elements[inst.element()].dropped) {
            b.remove(store);
        }
    }
    Ok(())
}
