//! What stands before the code: variables, the state of the stage, and resources.

use dxshade_base::Result;
use dxshade_base::d3d::{
    Dimension, Primitive, RegisterClass, ReturnType, Stage, TessDomain, TessPartitioning, TessPrimitive, Topology,
};
use dxshade_base::vkd3d::Scientific;
use dxshade_ir::options::UNBOUNDED;
use dxshade_ir::{Resource, ResourceFlags, StageState};

use super::{Meaning, Printer, Storage};
use crate::bitcode::{Kind, Type, TypeId, ValueId};
use crate::fields::{entry_point, property, range};
use crate::lift::{CLASSES, declared};

const GROUPSHARED_SPACE: u32 = 3;
/// As many words as the largest table of constants has.
const MAX_ZEROS: u32 = 16_384;

/// By bit of the entry point's flags, in the order of the listing.
const FLAGS: [(u32, &str); 25] = [
    (2, "enableDoublePrecisionFloatOps"),
    (3, "forceEarlyDepthStencil"),
    (4, "enableRawAndStructuredBuffers"),
    (0, "skipOptimization"),
    (5, "enableMinimumPrecision"),
    (6, "enable11_1DoubleExtensions"),
    (7, "enable11_1ShaderExtensions"),
    (8, "allResourcesBound"),
    (9, "viewportAndRTArrayIndex"),
    (10, "innerCoverage"),
    (11, "stencilRef"),
    (12, "tiledResources"),
    (13, "UAVLoadAdditionalFormats"),
    (14, "level9ComparisonFiltering"),
    (15, "64UAVs"),
    (16, "UAVsAtEveryStage"),
    (17, "CSRawAndStructuredViaShader4X"),
    (18, "ROVs"),
    (19, "waveOps"),
    (20, "int64Ops"),
    (21, "viewID"),
    (22, "barycentrics"),
    (23, "nativeLowPrecision"),
    (24, "shadingRate"),
    (27, "atomicInt64OnTypedResource"),
];

impl Printer<'_> {
    pub(super) fn variables(&mut self) -> Result<()> {
        for global in &self.module.globals {
            self.meanings[global.value] = if global.space == GROUPSHARED_SPACE {
                self.shared(global.ty)
            } else if global.is_constant {
                self.constants(global.initializer)
            } else {
                let (meaning, declaration) = self.temporary(global.ty, global.alignment);
                self.top(declaration + &self.contents(global.initializer));
                meaning
            };
            self.check_limit()?;
        }
        Ok(())
    }

    fn shared(&mut self, ty: TypeId) -> Meaning {
        let number = next(&mut self.counts.shared);
        match self.extent(ty) {
            (Some(length), bytes) => {
                self.top(format_args!("dcl_tgsm_structured g{number}[0]{}, {bytes}, {length}", self.precision(ty)));
                Meaning::variable(Storage::SharedArray, number)
            }
            (None, bytes) => {
                self.top(format_args!("dcl_tgsm_raw g{number}[0], {bytes}"));
                Meaning::variable(Storage::SharedScalar, number)
            }
        }
    }

    fn constants(&mut self, initializer: Option<ValueId>) -> Meaning {
        let contents = self.contents(initializer);
        if contents.is_empty() {
            return Meaning::variable(Storage::Constant, 0);
        }
        self.top(format_args!("dcl_immediateConstantBuffer{contents}"));
        Meaning::variable(Storage::Constant, next(&mut self.counts.constants))
    }

    /// The length of an array, and the bytes of its element or of what is no array.
    fn extent(&self, ty: TypeId) -> (Option<u32>, u32) {
        match self.module.types[ty] {
            Type::Array { of, length } => (Some(length), self.extent(of).1),
            Type::Int(64) | Type::Float(64) => (None, 8),
            _ => (None, 4),
        }
    }

    /// A new `x` array, and its declaration.
    pub(super) fn temporary(&mut self, ty: TypeId, alignment: u8) -> (Meaning, String) {
        let number = next(&mut self.counts.temporaries);
        let length = self.extent(ty).0.unwrap_or(1);
        let mut declaration = format!("dcl_indexableTemp x{number}[{length}], 1");
        if let Some(power) = alignment.checked_sub(1) {
            declaration += &format!(", align {}", 1u32.unbounded_shl(power.into()));
        }
        (Meaning::variable(Storage::Temporary, number), declaration)
    }

    fn contents(&self, initializer: Option<ValueId>) -> String {
        let module = self.module;
        let length = initializer.and_then(|value| self.extent(module[value].ty).0);
        let words: Vec<u64> = match initializer.map(|value| module[value].kind) {
            Some(Kind::Data(numbers)) => module.numbers(numbers).to_vec(),
            Some(Kind::Aggregate(values)) => {
                module.words(values).iter().map(|&value| module.number(ValueId(value)).unwrap_or(0)).collect()
            }
            Some(Kind::Number(bits)) => vec![bits],
            Some(Kind::Null) => vec![0; length.unwrap_or(1).min(MAX_ZEROS) as usize],
            _ => return String::new(),
        };
        let row = |row: &[u64]| row.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(", ");
        format!(" {{\n{}}}", words.chunks(4).map(|words| format!("    {}\n", row(words))).collect::<String>())
    }

    pub(super) fn global_flags(&mut self) {
        let flags = self.record.item(entry_point::PROPERTIES).tagged(property::FLAGS).number().unwrap_or(0);
        if flags != 0 {
            let names: Vec<_> = FLAGS.iter().filter(|(bit, _)| flags >> bit & 1 != 0).map(|&(_, name)| name).collect();
            self.top(format_args!("dcl_globalFlags {}", names.join(" | ")));
        }
    }

    pub(super) fn state(&mut self, state: &StageState) {
        let named = |what: &str, name: Option<&str>| format!("dcl_{what} {}", name.unwrap_or_default());
        let domain = named("tessellator_domain", state.domain.map(TessDomain::name));
        let lines = match self.stage {
            Stage::Compute => {
                vec![format!("dcl_thread_group {}", state.thread_group.map(|size| size.to_string()).join(", "))]
            }
            Stage::Geometry => vec![
                named("inputprimitive", state.input_primitive.map(primitive).as_deref()),
                format!("dcl_maxout {}", state.max_output_vertices),
                named("outputtopology", state.output_topology.map(Topology::name)),
                format!("dcl_gs_instances {}", state.instances),
            ],
            Stage::Domain => vec![domain],
            Stage::Hull => vec![
                format!("dcl_output_control_point_count {}", state.output_control_points),
                domain,
                named("tessellator_partitioning", state.partitioning.map(TessPartitioning::name)),
                named("tessellator_output_primitive", state.tess_primitive.map(TessPrimitive::name)),
                format!("dcl_hs_max_tessfactor {}", Scientific::Single(state.max_tess_factor.unwrap_or(64.0))),
            ],
            _ => vec![],
        };
        lines.into_iter().for_each(|line| self.top(line));
    }

    pub(super) fn resources(&mut self) -> Result<()> {
        for (position, class) in CLASSES.into_iter().enumerate() {
            for (number, record) in self.record.item(entry_point::RESOURCES).item(position).items().enumerate() {
                let resource = declared(class, record)?;
                let has_counter = class == RegisterClass::Uav
                    && record.item(range::UAV_HAS_COUNTER).number().is_some_and(|flag| flag != 0);
                self.top(format_args!("{}, space={}", declaration(&resource, number, has_counter), resource.space));
                self.range_numbers.entry([position as u32, resource.space, resource.register]).or_insert(number);
                self.ranges[position].push(resource);
            }
        }
        Ok(())
    }

    /// Declares a register of the system at its first use.
    pub(super) fn system_register(&mut self, keyword: &str, name: &str) -> String {
        let declaration = format!("{keyword} {name}\n");
        if !self.inputs.contains(&declaration) {
            self.inputs.push(declaration);
        }
        name.into()
    }
}

/// Gives the count, and adds one to it.
fn next(count: &mut u32) -> u32 {
    std::mem::replace(count, *count + 1)
}

fn primitive(primitive: Primitive) -> String {
    match primitive {
        Primitive::Point => "pointlist".into(),
        Primitive::Line => "linelist".into(),
        Primitive::Triangle => "trianglelist".into(),
        Primitive::LineAdjacency => "linelist_adj".into(),
        Primitive::TriangleAdjacency => "trianglelist_adj".into(),
        patch => format!("patch{}", patch.vertices()),
    }
}

fn declaration(resource: &Resource, number: usize, has_counter: bool) -> String {
    let &Resource { class, register, count, dimension, size, flags, .. } = resource;
    let last = if count == UNBOUNDED { "*".into() } else { register.wrapping_add(count - 1).to_string() };
    let range = format!("{class}{number}[{register}:{last}]");
    let word = |is_there, word| if is_there { word } else { "" };
    let kind = match class {
        RegisterClass::Cbv => return format!("dcl_constantBuffer {range}[{size}], immediateIndexed"),
        RegisterClass::Sampler => {
            let mode = word(flags.contains(ResourceFlags::COMPARISON_SAMPLER), ", comparisonMode");
            return format!("dcl_sampler {range}{mode}");
        }
        RegisterClass::Srv => "dcl_resource",
        RegisterClass::Uav => "dcl_uav",
    };
    let suffixes = [
        word(flags.contains(ResourceFlags::GLOBALLY_COHERENT), "_glc"),
        word(has_counter, "_opc"),
        word(flags.contains(ResourceFlags::RASTERIZER_ORDERED), "_rov"),
    ]
    .concat();
    match dimension {
        Dimension::RawBuffer => format!("{kind}_raw{suffixes} {range}"),
        Dimension::StructuredBuffer => format!("{kind}_structured{suffixes} {range}, {size}"),
        _ => {
            let samples = if dimension.is_multisampled() { format!("({})", resource.samples) } else { String::new() };
            let ty = if resource.return_type == ReturnType::Sint { "int" } else { resource.return_type.name() };
            let typed = word(class == RegisterClass::Uav, "_typed");
            format!("{kind}{typed}_{dimension}{samples}{suffixes} ({}) {range}", [ty; 4].join(","))
        }
    }
}
