//! Signatures, made from a shader's declarations or from the registers whose meaning is fixed.

use dxshade_base::d3d::{ComponentType, Interpolation, SystemValue};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Element, Interface, Io};

use super::program::{Located, Program};
use crate::errors;
use crate::instruction::{ResultModifiers, Usage};
use crate::register::{File, Register};
use crate::version::Version;
use crate::version::profiles::{ONLY_PS_1, PS, PS_3, VS_2, VS_3};

pub(super) type Semantic = (Usage, u8);

/// The name of each [`Usage`] in a signature.
const SEMANTIC_NAMES: [&str; 14] = [
    "POSITION",
    "BLENDWEIGHT",
    "BLENDINDICES",
    "NORMAL",
    "PSIZE",
    "TEXCOORD",
    "TANGENT",
    "BINORMAL",
    "TESSFACTOR",
    "POSITIONT",
    "COLOR",
    "FOG",
    "DEPTH",
    "SAMPLE",
];

/// One element of a signature.
#[derive(Clone, Copy, Debug)]
pub(super) struct Port {
    pub register: Register,
    pub semantic: Semantic,
    /// The lanes of the register that it has.
    pub mask: Mask,
    pub is_centroid: bool,
}

impl Port {
    pub(super) fn new(register: Register, semantic: Semantic) -> Self {
        Self { register, semantic, mask: if register.is_scalar() { Mask::X } else { Mask::ALL }, is_centroid: false }
    }

    pub(super) fn io(&self) -> Io {
        if matches!(self.register.file, File::Input | File::Texture | File::Misc) { Io::Input } else { Io::Output }
    }

    pub(super) fn system_value(&self) -> SystemValue {
        match (self.register, self.register.file) {
            (Register::FACE, _) => SystemValue::IsFrontFace,
            (Register::PIXEL_POSITION, _) => SystemValue::Position,
            (_, File::Target) => SystemValue::Target,
            (_, File::Depth) => SystemValue::Depth,
            _ if self.io() == Io::Output && self.semantic == (Usage::Position, 0) => SystemValue::Position,
            _ if self.io() == Io::Output && self.semantic == (Usage::PointSize, 0) => SystemValue::PointSize,
            _ => SystemValue::None,
        }
    }

    /// The element as Direct3D has it: in its own register, with its own lanes.
    pub(super) fn element(&self, interface: &mut Interface, version: Version, used: Mask) -> Element {
        let (usage, index) = self.semantic;
        let (name, component) = match self.register {
            Register::FACE => ("VFACE", ComponentType::Uint),
            Register::PIXEL_POSITION => ("VPOS", ComponentType::Float),
            _ => (SEMANTIC_NAMES[usage as usize], ComponentType::Float),
        };
        let interpolation = match self.register {
            _ if !version.is(PS) || self.io() == Io::Output => Interpolation::Undefined,
            Register::FACE => Interpolation::Constant,
            Register::PIXEL_POSITION => Interpolation::NoPerspective,
            // Direct3D 9 never extrapolates a colour.
            _ if self.is_centroid || usage == Usage::Color => Interpolation::LinearCentroid,
            _ => Interpolation::Linear,
        };
        Element {
            io: self.io(),
            semantic: interface.add_name(name),
            index: index.into(),
            register: if self.register.file == File::Depth {
                Element::NO_REGISTER
            } else {
                self.register.number.into()
            },
            mask: self.mask,
            used: used & self.mask,
            component,
            system_value: self.system_value(),
            interpolation,
            ..Element::default()
        }
    }
}

/// The meaning of a register that needs no declaration, or whose declaration gives none.
fn fixed_semantic(version: Version, register: Register) -> Option<Semantic> {
    use Usage::*;
    let number = register.number as u8;
    Some(match register.file {
        File::Input if version.is(VS_2 | PS_3) => return None,
        File::Input if version.is(PS) => (Color, number),
        // The registers of Direct3D 8's fixed-function vertex declarations, `D3DVSDE_*`.
        File::Input => match number {
            0..5 => ([Position, BlendWeight, BlendIndices, Normal, PointSize][usize::from(number)], 0),
            5..7 => (Color, number - 5),
            7..15 => (Texcoord, number - 7),
            _ => (Position, 1),
        },
        File::Texture | File::TexcoordVarying => (Texcoord, number),
        File::ColorVarying | File::Target => (Color, number),
        File::Rasterizer => ([Position, Fog, PointSize][usize::from(number)], 0),
        File::Depth => (Depth, 0),
        File::Misc => (Position, 0),
        _ => return None,
    })
}

/// Replaces `ports` by those of a shader: first the declared ones, then the others that it uses.
pub(super) fn find_ports(ports: &mut Vec<Port>, version: Version, program: &Program) -> Result<()> {
    ports.clear();
    for located in &program.declarations {
        let port = declared_port(ports, version, located).map_err(|error| located.blame(error))?;
        ports.push(port);
    }
    let declared = ports.len();
    let files: &[File] = if version.is(PS) {
        &[File::Input, File::Texture, File::Misc, File::Target, File::Depth]
    } else if version.is(VS_3) {
        &[]
    } else {
        &[File::Input, File::Rasterizer, File::ColorVarying, File::TexcoordVarying]
    };
    for (register, _) in files.iter().flat_map(|&file| program.used(file)) {
        if ports[..declared].iter().all(|port| port.register != register) {
            ports.extend(fixed_semantic(version, register).map(|semantic| Port::new(register, semantic)));
        }
    }
    Ok(())
}

fn declared_port(earlier: &[Port], version: Version, located: &Located) -> Result<Port> {
    let declaration = located.instruction.declaration();
    let to = located.instruction.destination;
    let semantic = if version.is(PS) && (!version.is(PS_3) || to.register.file == File::Misc) {
        fixed_semantic(version, to.register)
    } else {
        declaration.usage().map(|usage| (usage, declaration.usage_index()))
    };
    let is_possible =
        |&semantic: &Semantic| !(version.is(PS) && to.register.file == File::Input && semantic == (Usage::Position, 0));
    let semantic = semantic.filter(is_possible).ok_or_else(|| errors::bad_usage(to.register))?;

    let mut port =
        Port { is_centroid: to.modifiers.contains(ResultModifiers::CENTROID), ..Port::new(to.register, semantic) };
    // Only varyings of Shader Model 3 may share a register.
    if to.register.file == File::Output || (version.is(PS_3) && to.register.file == File::Input) {
        port.mask = to.mask;
    }
    let is_varying = version.is(PS & !ONLY_PS_1) || port.io() == Io::Output;
    for other in earlier {
        if other.register == port.register && !(other.mask & port.mask).is_empty() {
            return Err(errors::declared_twice(&port.register));
        }
        if is_varying
            && other.register.file == port.register.file
            && other.semantic == semantic
            && to.register.file != File::Misc
        {
            return Err(errors::declared_twice(&format_args!("{}{}", semantic.0, semantic.1)));
        }
    }
    Ok(port)
}
