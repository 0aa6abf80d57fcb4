//! Inputs and outputs, and how they link.
//!
//! Direct3D 9 matches varyings by semantic when it draws, and Vulkan by location when shaders are compiled apart. So
//! each semantic has a location of its own, four lanes wide, whatever register carries it; and a vertex shader writes
//! all the varyings that a pixel shader before Shader Model 3 can read.

use dxshade_base::d3d::SystemValue;
use dxshade_base::{Mask, Result};
use dxshade_ir::options::FogOutput;
use dxshade_ir::{Element, ElementId, Io, Lane, Op, Scalar, Value};

use super::Lifting;
use super::operands::slot;
use super::signature::{Port, Semantic};
use crate::errors;
use crate::instruction::Usage;
use crate::register::{File, Register};
use crate::version::profiles::{ONLY_PS_1, PS};

/// The semantic at each location. The last two that Vulkan devices usually have are left for flat shading.
#[rustfmt::skip]
const LOCATIONS: [Semantic; 30] = {
    use Usage::*;
    [
        (Texcoord, 0), (Texcoord, 1), (Texcoord, 2), (Texcoord, 3), (Texcoord, 4), (Texcoord, 5), (Texcoord, 6),
        (Texcoord, 7), (Color, 0), (Color, 1), (Fog, 0),
        (Normal, 0), (Tangent, 0), (Binormal, 0), (Texcoord, 8), (Texcoord, 9), (Texcoord, 10), (Texcoord, 11),
        (Texcoord, 12), (Texcoord, 13), (Texcoord, 14), (Texcoord, 15), (Color, 2), (Color, 3), (Position, 1),
        (Depth, 0), (BlendWeight, 0), (BlendIndices, 0), (Normal, 1), (Position, 2),
    ]
};

/// How many of the first locations every vertex shader writes.
const ALWAYS_WRITTEN: usize = 11;

/// Where fog is before Shader Model 3, if varyings are placed by register.
const FOG_REGISTER: u32 = 11;

const DIFFUSE: Semantic = (Usage::Color, 0);
const SPECULAR: Semantic = (Usage::Color, 1);
const FOG: Semantic = (Usage::Fog, 0);

impl Lifting<'_> {
    /// Declares the inputs, and reads each into its register.
    pub(super) fn load_inputs(&mut self) -> Result<()> {
        let ports = self.ports;
        self.taken_locations = ports
            .iter()
            .filter(|port| self.is_varying(port))
            .filter_map(|port| own_location(port.semantic))
            .fold(0, |taken, location| taken | 1 << location);
        for port in ports.iter().filter(|port| port.io() == Io::Input) {
            let element = self.declare(port)?;
            let value = self.b.input(element, Value::NONE);
            let (lanes, mask) = match port.register {
                Register::FACE => {
                    let is_front = self.b.reinterpret(value, Scalar::Bool);
                    let front = self.b.f32(1.0);
                    let back = self.b.f32(-1.0);
                    ([self.b.select(is_front, front, back).lane(0); 4], Mask::ALL)
                }
                Register::PIXEL_POSITION => {
                    let centre = self.b.resize(value, 2);
                    let corner = self.b.op(Op::Floor, [centre]);
                    ([corner.lane(0), corner.lane(1), value.lane(2), value.lane(3)], Mask::ALL)
                }
                _ => (value.spread(self.b.interface.elements[element].mask), port.mask),
            };
            let held = self.input_mut(port.register);
            mask.lanes().map(usize::from).for_each(|lane| held[lane] = lanes[lane]);
        }
        // The fog pass reads this, wherever the shader itself does not.
        if self.version.is(PS) && self.options.fog.is_some() && ports.iter().all(|port| port.semantic != FOG) {
            self.declare(&self.added_port(File::Input, FOG))?;
        }
        Ok(())
    }

    /// Declares the outputs, and writes each from its register.
    pub(super) fn store_outputs(&mut self) -> Result<()> {
        let ports = self.ports;
        let mut specular_alpha = Lane::UNDEFINED;
        let mut position = [Lane::UNDEFINED; 4];
        let is_replaced = |port: &Port| port.semantic == FOG && self.options.fog_output != FogOutput::Own;
        let replaced = ports.iter().find(|port| port.io() == Io::Output && is_replaced(port));
        for port in ports.iter().filter(|port| port.io() == Io::Output) {
            let lanes = self.final_lanes(port);
            if port.semantic == SPECULAR {
                specular_alpha = lanes[3];
            } else if port.system_value() == SystemValue::Position {
                position = lanes;
            }
            if port.semantic != FOG || replaced.is_none() {
                self.store(port, lanes)?;
            }
        }
        if self.version.is(PS) {
            return Ok(());
        }
        let fog = match self.options.fog_output {
            FogOutput::Z => position[2],
            FogOutput::W => position[3],
            _ => specular_alpha,
        };
        for (location, &semantic) in LOCATIONS[..ALWAYS_WRITTEN].iter().enumerate() {
            if self.taken_locations >> location & 1 == 0 && (semantic == FOG || !self.keeps_registers()) {
                let lanes = if semantic == FOG { [fog; 4] } else { self.unwritten(semantic) };
                self.store(&self.added_port(File::Output, semantic), lanes)?;
            }
        }
        replaced.map_or(Ok(()), |port| self.store(port, [fog; 4]))
    }

    /// Whether the location of a varying is its register.
    fn keeps_registers(&self) -> bool {
        self.options.varyings_by_register && self.version.major() >= 3
    }

    /// A varying that the shader does not have, in the register after its last.
    fn added_port(&self, file: File, semantic: Semantic) -> Port {
        let registers = self.ports.iter().map(|port| port.register).filter(|register| register.file == file);
        Port::new(Register::new(file, registers.map(|register| register.number + 1).max().unwrap_or(0)), semantic)
    }

    fn store(&mut self, port: &Port, lanes: [Lane; 4]) -> Result<()> {
        let element = self.declare(port)?;
        let mask = self.b.interface.elements[element].mask;
        let value = self.b.gather(&lanes[mask.lowest().into()..][..mask.count().into()], Scalar::F32);
        self.b.output(element, value);
        Ok(())
    }

    fn final_lanes(&mut self, port: &Port) -> [Lane; 4] {
        let is_ps1_colour = self.version.is(ONLY_PS_1) && port.register.file == File::Target;
        let register = if is_ps1_colour { Register::new(File::Temp, 0) } else { port.register };
        let mut lanes = slot(register).map_or([Lane::UNDEFINED; 4], |slot| self.b.lanes_of(self.reg(slot)));
        if port.system_value() == SystemValue::PointSize || port.register == Register::FOG {
            lanes = [lanes[usize::from(port.mask.lowest())]; 4];
        } else if self.is_varying(port) {
            let defaults = self.unwritten(port.semantic);
            let is_written = |lane: usize| port.mask.has(lane as u8) && lanes[lane] != Lane::UNDEFINED;
            lanes = std::array::from_fn(|lane| if is_written(lane) { lanes[lane] } else { defaults[lane] });
        }
        if is_ps1_colour || port.register.file == File::ColorVarying || port.register == Register::FOG {
            let value = self.b.gather(&lanes, Scalar::F32);
            lanes = self.b.op(Op::Saturate, [value]).lanes();
        }
        lanes
    }

    /// What a pixel shader reads where the vertex shader wrote nothing.
    fn unwritten(&mut self, semantic: Semantic) -> [Lane; 4] {
        let [zero, one] = [self.zero, self.one].map(|value| value.lane(0));
        match semantic {
            DIFFUSE => [one; 4],
            SPECULAR => [zero; 4],
            _ => [zero, zero, zero, one],
        }
    }

    fn is_varying(&self, port: &Port) -> bool {
        (port.io() == Io::Input) == self.version.is(PS) && port.system_value() == SystemValue::None
    }

    fn declare(&mut self, port: &Port) -> Result<ElementId> {
        let mut element = port.element(self.b.interface_mut(), self.version, Mask::ALL);
        if self.is_varying(port) && self.keeps_registers() {
            let is_shared = self.ports.iter().any(|other| other.register == port.register && other.mask != port.mask);
            let span = Mask::first(port.mask.lanes().last().map_or(0, |lane| lane + 1));
            element.mask = if is_shared { span & !Mask::first(port.mask.lowest()) } else { Mask::ALL };
        } else if self.is_varying(port) && self.options.varyings_by_register && port.semantic == FOG {
            (element.register, element.mask) = (FOG_REGISTER, Mask::ALL);
        } else if self.is_varying(port) {
            element.register = self.location(port.semantic)?;
            element.mask = Mask::ALL;
        } else if element.system_value == SystemValue::PointSize {
            element.register = Element::NO_REGISTER;
            element.mask = Mask::X;
        } else if element.system_value == SystemValue::Position {
            element.mask = Mask::ALL;
        }
        element.used = element.mask;
        self.b.interface_mut().add_element(element)
    }

    /// A rare semantic borrows a location that this shader leaves free, starting from one that depends on the semantic
    /// alone, so that two stages mostly agree even without a map of varyings.
    fn location(&mut self, semantic: Semantic) -> Result<u32> {
        let spare = LOCATIONS.len() - ALWAYS_WRITTEN;
        let first = semantic.0 as usize * 16 + usize::from(semantic.1);
        let mut candidates = (0..spare).map(|step| ALWAYS_WRITTEN + (first + step) % spare);
        let location =
            own_location(semantic).or_else(|| candidates.find(|&location| self.taken_locations >> location & 1 == 0));
        let location = location.ok_or_else(|| errors::too_many("varyings with rare semantics", spare))?;
        self.taken_locations |= 1 << location;
        Ok(location as u32)
    }
}

fn own_location(semantic: Semantic) -> Option<usize> {
    LOCATIONS.iter().position(|&known| known == semantic)
}
