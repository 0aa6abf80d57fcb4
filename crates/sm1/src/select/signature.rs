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

/// The register of an input or an output.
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

impl Port {
    /// That of an input that has no register, and is never read.
    const UNUSABLE: Self =
        Self { register: Register::ADDRESS, declaration: None, is_centroid: false, is_scalar: false, used: Mask::NONE };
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
    check_outputs(interface, &ports, profile)?;
    Ok(ports)
}

/// A shader must write its position or its first colour, and colours without a gap.
fn check_outputs(interface: &Interface, ports: &Ports, profile: &Profile) -> Result<()> {
    let (name, required) =
        if profile.is_pixel() { ("COLOR0", SystemValue::Target) } else { ("POSITION0", SystemValue::Position) };
    if !interface.signature(Io::Output).any(|(_, output)| (output.system_value, output.index) == (required, 0)) {
        return Err(errors::missing_output(profile.name, name));
    }
    let targets = ports.iter().filter(|port| port.register.file == File::Target);
    let targets = targets.fold(0u32, |targets, port| targets | 1 << port.register.number);
    if !(targets + 1).is_power_of_two() {
        let missing = format!("COLOR{} if it writes a later one", targets.trailing_ones());
        return Err(errors::missing_output(profile.name, &missing));
    }
    Ok(())
}

/// The usage and index that a semantic stands for, if a declaration can hold them.
fn usage_of(name: &str, index: u32) -> Option<(Usage, u32)> {
    let (usage, first) = match ALIASES.iter().find(|(alias, ..)| alias.eq_ignore_ascii_case(name)) {
        Some(&(_, usage, first)) => (usage, first),
        None => (Usage::from_name(&name.to_ascii_lowercase())?, 0),
    };
    let index = index.saturating_add(first.into());
    (index < 16).then_some((usage, index))
}

/// The register of an element, and its declaration if it needs one. `None` if the profile has none for it.
fn register_of(
    element: &Element,
    semantic: Option<(Usage, u32)>,
    profile: &Profile,
) -> Option<(Register, Option<Declaration>)> {
    use Usage::{Color, Fog, PointSize, Position, Texcoord};
    let is_input = element.io == Io::Input;
    let numbered = |file: File, number: u32| {
        let exists = number < file.size(profile.version).into();
        exists.then(|| (Register::new(file, number as u16), is_input.then_some(Declaration::PLAIN)))
    };
    let declared = |file, (usage, index): (Usage, u32)| {
        Some((Register::new(file, UNNUMBERED), Some(Declaration::semantic(usage, index as u8))))
    };
    match (profile.is_pixel(), element.io) {
        (true, Io::Input) => match (element.system_value, semantic) {
            (SystemValue::Position, _) => numbered(File::Misc, 0),
            (SystemValue::IsFrontFace, _) => numbered(File::Misc, 1),
            (_, Some((Position, 0))) => None,
            (_, Some(semantic)) if profile.is_model_3() => declared(File::Input, semantic),
            (_, Some((Color, index))) => numbered(File::Input, index),
            (_, Some((Texcoord, index))) => numbered(File::Texture, index),
            _ => None,
        },
        (true, _) => match element.system_value {
            SystemValue::Target => numbered(File::Target, element.index),
            SystemValue::Depth => numbered(File::Depth, element.index),
            _ => None,
        },
        (false, Io::Input) => declared(File::Input, semantic?),
        (false, _) => match semantic? {
            semantic if profile.is_model_3() => declared(File::Output, semantic),
            (Color, index) => numbered(File::ColorVarying, index),
            (Texcoord, index) => numbered(File::TexcoordVarying, index),
            (Position, 0) => numbered(File::Rasterizer, 0),
            (Fog, 0) => numbered(File::Rasterizer, 1),
            (PointSize, 0) => numbered(File::Rasterizer, 2),
            _ => None,
        },
    }
}

fn port(interface: &Interface, element: &Element, is_read: bool, profile: &Profile) -> Result<Port> {
    let name = interface.name(element.semantic);
    let is_input = element.io == Io::Input;
    let semantic = usage_of(name, element.index);
    let Some((register, declaration)) = register_of(element, semantic, profile) else {
        // A pixel shader often takes the vertex shader's whole structure, position and all.
        if is_input && !is_read {
            return Ok(Port::UNUSABLE);
        }
        return Err(errors::bad_semantic(profile.name, if is_input { "input" } else { "output" }, name, element.index));
    };

    let is_scalar = register.is_scalar() || (!is_input && semantic == Some((Usage::PointSize, 0)));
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
    let firsts: Vec<_> =
        ports.iter().map(|port| ports.indices().find(|&id| meaning(&ports[id]) == meaning(port))).collect();
    for (id, &first) in ports.indices().zip(firsts.iter().flatten()) {
        let used = ports[id].used;
        ports[first].used |= used;
    }
    for (id, &first) in ports.indices().zip(firsts.iter().flatten()) {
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
        declarations.extend(dcl(port, profile));
    }
    Ok(declarations)
}

fn dcl(port: &Port, profile: &Profile) -> Option<Instruction> {
    let mut dcl = Instruction::new(Opcode::Dcl);
    dcl.literals[0] = port.declaration?.0;
    dcl.destination.register = port.register;
    let is_input = port.register.file == File::Input;
    let is_whole = port.is_scalar || is_input && !profile.is_pixel();
    if is_input && profile.is_pixel() && profile.is_model_3() {
        dcl.destination.mask = port.used;
    } else if !is_whole {
        dcl.destination.mask = Mask::first(port.used.end());
    }
    dcl.destination.modifiers.set(ResultModifiers::CENTROID, port.is_centroid);
    Some(dcl)
}
