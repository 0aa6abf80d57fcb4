//! The stages around the shader under test, generated from its signatures.
//!
//! They are written in assembly, so that a fault in the HLSL compiler cannot hide itself by being in them too.

use dxshade::reflection::{Element, Reflection, SystemValue};
use dxshade::{ComponentType, Stage, TessDomain};

/// Registers that a shader of Direct3D 11.0 cannot have.
pub(super) const PATCH_CONSTANTS_CBV: u32 = 14;
pub(super) const PATCH_RECORD_UAV: u32 = 63;

/// The semantic of the feeder's inputs; the index is the register.
pub(super) const FEED: &str = "FEED";

const FACTOR_NAMES: &[(SystemValue, &[&str])] = &[
    (SystemValue::QuadEdgeTessFactor, &["QuadUeq0Edge", "QuadVeq0Edge", "QuadUeq1Edge", "QuadVeq1Edge"]),
    (SystemValue::QuadInsideTessFactor, &["QuadUInside", "QuadVInside"]),
    (SystemValue::TriEdgeTessFactor, &["TriUeq0Edge", "TriVeq0Edge", "TriWeq0Edge"]),
    (SystemValue::TriInsideTessFactor, &["TriInside"]),
    (SystemValue::LineDensityTessFactor, &["LineDensity"]),
    (SystemValue::LineDetailTessFactor, &["LineDetail", "LineDetail"]),
];

/// A signature element that has a register.
#[derive(Clone)]
pub(crate) struct Port {
    pub semantic: String,
    pub index: u32,
    pub register: u32,
    pub mask: u8,
    pub component: ComponentType,
    pub system_value: SystemValue,
    /// The word at which it starts in a record of data. Records are laid out as the trusted shader's registers are,
    /// so that two shaders that pack their signatures differently still see the same values.
    pub home: u32,
}

/// The ports of a shader's three signatures.
pub(super) struct Ports {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub constants: Vec<Port>,
}

impl Ports {
    pub(super) fn new(shader: &Reflection, trusted: &Reflection) -> Self {
        let ports = |own: &[Element], trusted| own.iter().filter_map(|element| Port::new(element, trusted)).collect();
        let [inputs, trusted_inputs] = [shader, trusted].map(|shader| {
            let mut inputs = shader.inputs.clone();
            // Before ps_3_0, colours and coordinates are each numbered from 0.
            if shader.stage == Stage::Pixel && shader.model.major < 3 {
                inputs.iter_mut().zip(0..).for_each(|(input, register)| input.register = Some(register));
            }
            inputs
        });
        Self {
            inputs: ports(&inputs, &trusted_inputs),
            outputs: ports(&shader.outputs, &trusted.outputs),
            constants: ports(&shader.patch_constants, &trusted.patch_constants),
        }
    }
}

impl Port {
    fn new(element: &Element, trusted: &[Element]) -> Option<Self> {
        let Element { index, mask, component, system_value, stream, .. } = *element;
        let is_it = |other: &&Element| {
            other.semantic.eq_ignore_ascii_case(&element.semantic) && (other.index, other.stream) == (index, stream)
        };
        let counterpart = trusted.iter().find(is_it).unwrap_or(element);
        let home = 4 * counterpart.register? + counterpart.mask.trailing_zeros() % 4;
        let semantic = element.semantic.clone();
        let register = element.register?;
        // The assembler has only the types of Shader Model 5, and dxshade passes 32 bits between stages.
        let component = match component {
            ComponentType::Float16 => ComponentType::Float,
            ComponentType::Int16 => ComponentType::Int,
            ComponentType::Uint16 => ComponentType::Uint,
            wide => wide,
        };
        Some(Self { semantic, index, register, mask, component, system_value, home })
    }

    /// `SV_Position`, in the first register after `others`.
    pub(super) fn position_after(others: &[Self]) -> Self {
        let component = ComponentType::Float;
        let system_value = SystemValue::Position;
        let register = others.iter().map(|port| port.register + 1).max().unwrap_or(0);
        let home = 4 * rows(others);
        Self { semantic: "SV_Position".into(), index: 0, register, mask: 0xf, component, system_value, home }
    }

    fn lanes(&self) -> impl Iterator<Item = usize> {
        (0..4).filter(|lane| self.mask >> lane & 1 != 0)
    }

    /// Each lane, with its word in a record.
    pub(super) fn words(&self) -> impl Iterator<Item = (usize, usize)> {
        self.lanes().map(|lane| (lane, self.home as usize + lane - self.mask.trailing_zeros() as usize))
    }

    /// Fills the output register from a record, whose rows `row` spells.
    fn copy_from(&self, row: impl Fn(u32) -> String) -> String {
        let mut swizzle = ['x'; 4];
        self.words().for_each(|(lane, word)| swizzle[lane] = b"xyzw"[word % 4] as char);
        format!("mov o{}.{}, {}.{}\n", self.register, self.letters(), row(self.home / 4), String::from_iter(swizzle))
    }

    fn letters(&self) -> String {
        self.lanes().map(|lane| b"xyzw"[lane] as char).collect()
    }

    /// Such as `dcl_output_siv o0.xyzw, position`.
    fn declaration(&self, keyword: &str, file: &str) -> String {
        let factor = FACTOR_NAMES.iter().find(|(value, _)| *value == self.system_value);
        let factor = factor.and_then(|(_, names)| names.get(self.index as usize));
        let name = match self.system_value {
            SystemValue::Position => Some("position".into()),
            SystemValue::ClipDistance => Some("clip_distance".into()),
            SystemValue::CullDistance => Some("cull_distance".into()),
            _ => factor.map(|name| format!("final{name}TessFactor")),
        };
        let operand = format!("{file}{}.{}", self.register, self.letters());
        name.map_or_else(|| format!("{keyword} {operand}\n"), |name| format!("{keyword}_siv {operand}, {name}\n"))
    }
}

/// The rows of four words that a record of `ports` has, with any gaps.
pub(super) fn rows(ports: &[Port]) -> u32 {
    ports.iter().map(|port| port.home / 4 + 1).max().unwrap_or(0)
}

/// A signature, as the comments of a listing give it.
fn table(title: &str, ports: &[Port]) -> String {
    let row = |port: &Port| {
        let Port { semantic, index, register, component, system_value, .. } = port;
        let letter = |(lane, letter)| if port.mask >> lane & 1 != 0 { letter } else { ' ' };
        let mask: String = "xyzw".chars().enumerate().map(letter).collect();
        format!("// {semantic:20} {index:5} {mask:>6} {register:8} {system_value:>8} {component:>7} {mask:>6}\n")
    };
    let rows: String = ports.iter().map(row).collect();
    format!(
        "// {title} signature:\n//\n// Name                 Index   Mask Register SysValue  Format   Used\n\
         // -------------------- ----- ------ -------- -------- ------- ------\n{rows}//\n"
    )
}

fn each(ports: &[Port], line: impl Fn(&Port) -> String) -> String {
    ports.iter().map(line).collect()
}

/// A vertex shader that copies the bits of a record, which has an attribute for each row, to its outputs.
pub(super) fn feeder(outputs: &[Port]) -> String {
    let input = |register| {
        let component = ComponentType::Uint;
        let system_value = SystemValue::None;
        Port { semantic: FEED.into(), index: register, register, mask: 0xf, component, system_value, home: 0 }
    };
    let inputs: Vec<Port> = (0..rows(outputs)).map(input).collect();
    [
        &table("Input", &inputs),
        &table("Output", outputs),
        "vs_5_0\n",
        &each(&inputs, |port| port.declaration("dcl_input", "v")),
        &each(outputs, |port| port.declaration("dcl_output", "o")),
        &each(outputs, |port| port.copy_from(|row| format!("v{row}"))),
        "ret\n",
    ]
    .concat()
}

/// A pixel shader whose depth depends on every lane of its inputs.
pub(crate) fn reader(inputs: &[Port]) -> String {
    let fold = |port: &Port| format!("xor r0.{0}, r0.xyzw, v{1}.xyzw\n", port.letters(), port.register);
    [
        &table("Input", inputs),
        "ps_5_0\n",
        &each(inputs, |port| port.declaration("dcl_input_ps constant", "v")),
        "dcl_output oDepth\ndcl_temps 1\n",
        &each(inputs, fold),
        "dp4 oDepth, r0.xyzw, r0.xyzw\nret\n",
    ]
    .concat()
}

fn domain(shader: &Reflection) -> TessDomain {
    shader.tessellation.as_ref().and_then(|state| state.domain).unwrap_or(TessDomain::Triangle)
}

/// A hull shader for `shader` that passes control points through, copies the patch constants from a constant buffer,
/// and asks for points, so that each vertex is captured once.
pub(super) fn hull_for(shader: &Reflection, ports: &Ports, control_points: u32) -> String {
    let Ports { inputs: points, constants, .. } = ports;
    [
        &table("Patch Constant", constants),
        &table("Input", points),
        &table("Output", points),
        "hs_5_0\nhs_decls\n",
        &format!("dcl_input_control_point_count {control_points}\ndcl_output_control_point_count {control_points}\n"),
        &format!("dcl_tessellator_domain {}\n", domain(shader)),
        "dcl_tessellator_partitioning partitioning_integer\ndcl_tessellator_output_primitive output_point\n",
        &format!("dcl_constantbuffer CB{PATCH_CONSTANTS_CBV}[32], immediateIndexed\nhs_fork_phase\n"),
        &each(constants, |port| port.declaration("dcl_output", "o")),
        &each(constants, |port| port.copy_from(|row| format!("cb{PATCH_CONSTANTS_CBV}[{row}]"))),
        "ret\n",
    ]
    .concat()
}

/// A phase to append to the hull shader `shader`, which raises its tessellation factors to at least 1/64.
pub(crate) fn raise_factors(shader: &Reflection) -> String {
    let mut factors = Ports::new(shader, shader).constants;
    factors.retain(|port| port.system_value != SystemValue::None);
    [
        "hs_join_phase\n",
        &each(&factors, |port| port.declaration("dcl_input", "vpc") + &port.declaration("dcl_output", "o")),
        &each(&factors, |port| format!("max o{0}.{1}, vpc{0}.{1}, l(0.015625)\n", port.register, port.letters())),
        "ret\n",
    ]
    .concat()
}

/// A domain shader for `shader` that stores each patch in a raw buffer, as records: the patch constants, then
/// each control point. A patch can be far more than stream output takes from one vertex.
pub(super) fn domain_for(shader: &Reflection, ports: &Ports, control_points: u32) -> String {
    let Ports { outputs: points, constants, .. } = ports;
    let (constant_rows, point_rows) = (rows(constants), rows(points));
    let store = |port: &Port, register: String, first_row: u32| -> String {
        let store_lane = |(lane, word): (usize, usize)| {
            let offset = 16 * first_row as usize + 4 * word;
            let letter = &"xyzw"[lane..=lane];
            format!("iadd r0.y, r0.x, l({offset})\nstore_raw u{PATCH_RECORD_UAV}.x, r0.y, {register}.{letter}\n")
        };
        port.words().map(store_lane).collect()
    };
    let store_point = |point| {
        let first_row = constant_rows + point * point_rows;
        each(points, |port| store(port, format!("vicp[{point}][{}]", port.register), first_row))
    };
    [
        &table("Patch Constant", constants),
        &table("Input", points),
        &table("Output", &[Port::position_after(&[])]),
        &format!("ds_5_0\ndcl_input_control_point_count {control_points}\ndcl_tessellator_domain {}\n", domain(shader)),
        &format!("dcl_uav_raw u{PATCH_RECORD_UAV}\ndcl_input vPrim\n"),
        &each(constants, |port| port.declaration("dcl_input", "vpc")),
        &each(points, |port| format!("dcl_input vicp[{control_points}][{}].{}\n", port.register, port.letters())),
        "dcl_output_siv o0.xyzw, position\ndcl_temps 1\n",
        &format!("imul null, r0.x, vPrim, l({})\n", 16 * (constant_rows + control_points * point_rows)),
        &each(constants, |port| store(port, format!("vpc{}", port.register), 0)),
        &(0..control_points).map(store_point).collect::<String>(),
        "mov o0.xyzw, l(0, 0, 0, 0)\nret\n",
    ]
    .concat()
}
