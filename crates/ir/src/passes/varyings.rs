//! Moves outputs to where the next stage reads them, and gives colours a second, flat copy.

use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_base::{Mask, Result};

use super::{Pipeline, before_each_vertex, before_outputs};
use crate::options::{Parameter, Varying};
use crate::{Builder, Element, ElementId, Interface, Io, Op, Scalar, errors};

/// More than any device has.
pub(super) const MAX_LOCATIONS: u32 = 256;

/// The lanes of each location that outputs have taken.
pub(super) struct Taken([Mask; MAX_LOCATIONS as usize]);

impl Taken {
    pub(super) fn by(interface: &Interface) -> Self {
        let mut taken = Self([Mask::NONE; _]);
        for (_, output) in
            interface.signature(Io::Output).filter(|(_, output)| !output.dropped && !interface.is_builtin(output))
        {
            taken.take(output.register, output.mask);
        }
        taken
    }

    /// Whether those lanes were free.
    pub(super) fn take(&mut self, location: u32, mask: Mask) -> bool {
        self.0
            .get_mut(location as usize)
            .is_some_and(|taken| (std::mem::replace(taken, *taken | mask) & mask).is_empty())
    }
}

pub(super) fn map_varyings(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(varyings) = pipeline.linking.varyings.as_ref().filter(|_| builder.interface.feeds_rasterizer()) else {
        return Ok(());
    };
    let (own, stream) = (builder.interface.elements.len(), builder.interface.state.rasterized_stream);
    for id in builder.interface.elements.indices() {
        let element = &builder.interface.elements[id];
        let is_varying = element.io == Io::Output && !builder.interface.is_builtin(element);
        builder.interface_mut().elements[id].dropped |= is_varying;
    }
    let mut taken = Taken::by(&builder.interface);
    for (position, varying) in varyings.iter().enumerate() {
        let mask = check(varying, &mut taken)
            .map_err(|why| errors::bad_option(format_args!("linking.varyings[{position}]"), why))?;
        let interface = builder.interface_mut();
        let mut outputs = interface
            .elements
            .enumerate()
            .take(own)
            .filter(|(_, element)| (element.io, element.stream) == (Io::Output, stream));
        let source = outputs
            .find(|(_, output)| interface.has_semantic(output, &varying.semantic, varying.index))
            .map(|(id, _)| id);
        drop(outputs);
        let (semantic, &Varying { index, location: register, component, .. }) =
            (interface.add_name(&varying.semantic), varying);
        let moved = interface.add_element(Element {
            io: Io::Output,
            semantic,
            index,
            register,
            mask,
            used: mask,
            component,
            stream,
            ..Element::default()
        })?;
        match source {
            Some(source) => copy_output(builder, source, moved),
            None => before_each_vertex(builder, |builder| {
                let zero = builder.zero(builder.interface.elements[moved].ty());
                builder.output(moved, zero);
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

fn copy_output(builder: &mut Builder, source: ElementId, copy: ElementId) {
    before_outputs(builder, |id, _| id == source, |builder, _, value| builder.output_fitted(copy, value));
}

/// Interpolation is fixed in a shader. Where flat shading is decided later, both forms of a colour are passed.
pub(super) fn shade_flat(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let (is_flat, stage) = (&pipeline.parameters.flat_shading, builder.interface.stage);
    if *is_flat == Parameter::Value(false) || stage != Stage::Pixel && !builder.interface.feeds_rasterizer() {
        return Ok(());
    }
    let io = if stage == Stage::Pixel { Io::Input } else { Io::Output };
    for id in builder.interface.elements.indices() {
        let colour = builder.interface.elements[id];
        let is_colour = colour.index < 2
            && builder.interface.has_semantic(&colour, "COLOR", colour.index)
            && colour.ty().scalar == Scalar::F32;
        if !is_colour || colour.io != io || colour.dropped || colour.system_value != SystemValue::None {
            continue;
        }
        if *is_flat == Parameter::Value(true) {
            builder.interface_mut().elements[id].interpolation = Interpolation::Constant;
            continue;
        }
        let register = pipeline.parameters.flat_colour_location.saturating_add(colour.index);
        if builder.interface.signature(io).any(|(_, other)| other.register == register && !other.dropped)
            || register >= MAX_LOCATIONS
        {
            return Err(errors::bad_option(
                format_args!("parameters.flat_colour_location"),
                "is a location that the shader uses",
            ));
        }
        let flat = Element { register, mask: Mask::ALL, interpolation: Interpolation::Constant, ..colour };
        let flat = builder.interface_mut().add_element(flat)?;
        if io == Io::Output {
            copy_output(builder, id, flat);
            continue;
        }
        builder.for_each(
            |inst| inst.op == Op::Input && inst.element() == id,
            |builder, input, inst| {
                let chosen = builder.before(input, |builder| {
                    let (smooth, constant, is_flat) =
                        (builder.append(inst), builder.input(flat, crate::Value::NONE), builder.flag(is_flat));
                    let constant = builder.resize(constant, inst.ty.lanes);
                    builder.select(is_flat, constant, smooth)
                });
                builder.replace(input, chosen);
            },
        );
    }
    Ok(())
}

pub(super) fn remove_dropped_outputs(builder: &mut Builder, _: &Pipeline<'_>) -> Result<()> {
    if builder.interface.elements.iter().any(|element| element.dropped) {
        builder.for_each(
            |inst| inst.op == Op::Output,
            |builder, store, inst| {
                if builder.interface.elements[inst.element()].dropped {
                    builder.remove(store);
                }
            },
        );
    }
    Ok(())
}
