//! The register that each semantic has.

use dxshade_base::d3d::{Interpolation, SystemValue};
use dxshade_base::{IndexVec, Mask, Result};
use dxshade_ir::{Element, ElementId, Interface, Io, Module, Op};

use super::errors;
use super::profile::Profile;
use crate::instruction::{Declaration, Instruction, ResultModifiers, Usage};
use crate::opcode::Opcode;
use crate::register::{File, Register};

/// Other names that FXC knows for a usage.
const ALIASES: [(&str, Usage, u8); 3] =
    [("diffuse", Usage::Color, 0), ("specular", Usage::Color, 1), ("sv_position", Usage::Position, 0)];

/// Where registers are declared with their meaning, only those in use get a number.
const UNNUMBERED: u16 = u16::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Port {
    pub register: Register,
    declaration: Option<Declaration>,
    is_centroid: bool,
    /// It has one value, and takes no mask.
    pub is_scalar: bool,
    /// The lanes that the code reads or writes.
    pub used: Mask,
}

pub(super) type Ports = IndexVec<ElementId, Port>;

pub(super) fn find_ports(module: &Module, profile: &Profile) -> Result<Ports> {
    let interface = &module.interface;
    let mut is_read: IndexVec<ElementId, bool> = interface.elements.iter().map(|_| false).collect();
    module.code().iter().filter(|inst| inst.op == Op::Input).for_each(|inst| is_read[inst.element()] = true);
    let ports: Ports = interface
        .elements
        .enumerate()
        .map(|(id, element)| port(interface, element, is_read[id], profile))
        .collect::<Result<_>>()?;
    let (name, is_required): (_, fn(&Element) -> bool) = match profile.is_pixel() {
        true => ("COLOR0", |element| (element.system_value, element.index) == (SystemValue::Target, 0)),
        false => ("POSITION0", |element| (element.system_value, element.index) == (SystemValue::Position, 0)),
    };
    if !interface.signature(Io::Output).any(|(_, output)| is_required(output)) {
        return Err(errors::missing_output(profile.name, name));
    }
    let targets = ports.iter().filter(|port| port.register.file == File::Target);
    let targets = targets.fold(0u32, |targets, port| targets | 1 << port.register.number);
    if !(targets + 1).is_power_of_two() {
        return Err(errors::missing_output(
            profile.name,
            &format!("COLOR{} if it writes a later one", targets.trailing_ones()),
        ));
    }
    Ok(ports)
}

fn port(interface: &Interface, element: &Element, is_read: bool, profile: &Profile) -> Result<Port> {
    use Usage::*;
    let name = interface.name(element.semantic);
    let is_input = element.io == Io::Input;
    let alias = ALIASES.iter().find(|alias| alias.0.eq_ignore_ascii_case(name));
    let usage =
        alias.map(|alias| (alias.1, alias.2)).or_else(|| Some((Usage::from_name(&name.to_ascii_lowercase())?, 0)));
    let semantic =
        usage.map(|(usage, first)| (usage, element.index.saturating_add(first.into()))).filter(|it| it.1 < 16);

    let fixed =
        |file, number: u32| Some((Register::new(file, number.min(99) as u16), is_input.then_some(Declaration::PLAIN)));
    let declared = |file, (usage, index): (Usage, u32)| {
        Some((Register::new(file, UNNUMBERED), Some(Declaration::semantic(usage, index as u8))))
    };
    let found = match (profile.is_pixel(), is_input, element.system_value, semantic) {
        (true, false, SystemValue::Target, _) => fixed(File::Target, element.index),
        (true, false, SystemValue::Depth, _) => fixed(File::Depth, element.index),
        (true, true, SystemValue::Position, _) => fixed(File::Misc, 0),
        (true, true, SystemValue::IsFrontFace, _) => fixed(File::Misc, 1),
        (true, false, ..) | (true, _, _, Some((Position, 0))) | (_, _, _, None) => None,
        (_, true, _, Some(semantic)) if profile.is_model_3() || !profile.is_pixel() => declared(File::Input, semantic),
        (true, _, _, Some((Color, index))) => fixed(File::Input, index),
        (true, _, _, Some((Texcoord, index))) => fixed(File::Texture, index),
        (true, ..) => None,
        (_, _, _, Some(semantic)) if profile.is_model_3() => declared(File::Output, semantic),
        (_, _, _, Some((Color, index))) => fixed(File::ColorVarying, index),
        (_, _, _, Some((Texcoord, index))) => fixed(File::TexcoordVarying, index),
        (_, _, _, Some(semantic)) => [Position, Fog, PointSize]
            .iter()
            .position(|&usage| (usage, 0) == semantic)
            .and_then(|number| fixed(File::Rasterizer, number as u32)),
    };
    let exists = |(register, _): &(Register, _)| {
        register.number == UNNUMBERED || register.number < register.file.size(profile.version)
    };
    let side = if is_input { "input" } else { "output" };
    let Some((register, declaration)) = found.filter(exists) else {
        // A pixel shader often takes the vertex shader's whole structure, position and all.
        let unusable = Port {
            register: Register::ADDRESS,
            declaration: None,
            is_centroid: false,
            is_scalar: false,
            used: Mask::NONE,
        };
        return if is_input && !is_read {
            Ok(unusable)
        } else {
            Err(errors::bad_semantic(profile.name, side, name, element.index))
        };
    };

    let is_scalar = register.is_scalar() || (!is_input && semantic == Some((PointSize, 0)));
    if !is_input && is_scalar && element.mask.count() != 1 {
        return Err(errors::wrong_lanes(name, "one component"));
    }
    if register.file == File::Target && element.mask.count() != 4 {
        return Err(errors::wrong_lanes(name, "four components"));
    }
    let is_centroid = profile.is_pixel() && element.interpolation == Interpolation::LinearCentroid;
    Ok(Port { register, declaration, is_centroid, is_scalar, used: Mask::NONE })
}

/// Numbers the registers that are in use, and gives their declarations.
pub(super) fn declare(ports: &mut Ports, profile: &Profile) -> Result<Vec<Instruction>> {
    let mut inputs = 0;
    let mut outputs = 0;
    let mut declarations = Vec::with_capacity(ports.len());
    // Inputs may repeat a semantic, and are then one register.
    let meaning = |port: &Port| (port.register, port.declaration.map(|declaration| declaration.0));
    let twins: Vec<_> =
        ports.iter().map(|port| ports.indices().find(|&id| meaning(&ports[id]) == meaning(port))).collect();
    for (id, &first) in ports.indices().zip(twins.iter().flatten()) {
        let used = ports[id].used;
        ports[first].used |= used;
    }
    for (id, &first) in ports.indices().zip(twins.iter().flatten()) {
        if id != first || ports[id].used.is_empty() {
            ports[id].register = ports[first].register;
            continue;
        }
        let port = &mut ports[id];
        let file = port.register.file;
        if port.register == Register::PIXEL_POSITION && port.used.end() > 2 {
            return Err(errors::lacks(profile.name, &"`z` or `w` in a pixel's position"));
        }
        if port.register.number == UNNUMBERED {
            let (count, what) =
                if file == File::Input { (&mut inputs, "input registers") } else { (&mut outputs, "output registers") };
            port.register.number = *count;
            *count += 1;
            profile.check(what, (*count).into(), file.size(profile.version).into())?;
        }
        let Some(declaration) = port.declaration else { continue };
        let mut dcl = Instruction::new(Opcode::Dcl);
        dcl.literals[0] = declaration.0;
        dcl.destination.register = port.register;
        let is_whole = port.is_scalar || (file == File::Input && !profile.is_pixel());
        if file == File::Input && profile.is_pixel() && profile.is_model_3() {
            dcl.destination.mask = port.used;
        } else if !is_whole {
            dcl.destination.mask = Mask::first(port.used.end());
        }
        dcl.destination.modifiers.set(ResultModifiers::CENTROID, port.is_centroid);
        declarations.push(dcl);
    }
    Ok(declarations)
}
