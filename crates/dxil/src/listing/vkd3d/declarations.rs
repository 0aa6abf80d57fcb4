//! What stands before the code: variables, the state of the stage, and resources.

use dxshade_base::Result;
use dxshade_base::d3d::{Dimension, Primitive, RegisterClass, ReturnType, Stage};
use dxshade_base::vkd3d::Scientific;
use dxshade_ir::options::UNBOUNDED;
use dxshade_ir::{Interface, Resource, ResourceFlags};

use super::{Meaning, Printer, Storage};
use crate::bitcode::{Global, Kind, Type, TypeId, ValueId};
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
        let module = self.module;
        for &Global { value, ty, space, is_constant, initializer, alignment, .. } in &module.globals {
            let (length, bytes) = self.extent(ty);
            self.meanings[value] = if space == GROUPSHARED_SPACE {
                let number = next(&mut self.counts.shared);
                self.top(match length {
                    Some(length) => {
                        format!("dcl_tgsm_structured g{number}[0]{}, {bytes}, {length}", self.precision(ty))
                    }
                    None => format!("dcl_tgsm_raw g{number}[0], {bytes}"),
                });
                Meaning::Address(
                    if length.is_some() { Storage::SharedArray } else { Storage::SharedScalar },
                    number,
                    None,
                )
            } else if is_constant {
                let contents = self.contents(initializer);
                if !contents.is_empty() {
                    self.top(format_args!("dcl_immediateConstantBuffer{contents}"));
                }
                Meaning::Address(
                    Storage::Constant,
                    if contents.is_empty() { 0 } else { next(&mut self.counts.constants) },
                    None,
                )
            } else {
                let (meaning, declaration) = self.temporary(ty, alignment);
                self.top(declaration + &self.contents(initializer));
                meaning
            };
            self.check_limit()?;
        }
        Ok(())
    }

    /// The length of an array, and the bytes of its element or of what is no array.
    fn extent(&self, ty: TypeId) -> (Option<u32>, u32) {
        match self.module.types[ty] {
            Type::Array { of, length } => (Some(length), self.extent(of).1),
            Type::Int(64) | Type::Float(64) => (None, 8),
            _ => (None, 4),
        }
    }

    pub(super) fn temporary(&mut self, ty: TypeId, alignment: u8) -> (Meaning, String) {
        let number = next(&mut self.counts.temporaries);
        let length = self.extent(ty).0.unwrap_or(1);
        let alignment = alignment
            .checked_sub(1)
            .map_or(String::new(), |power| format!(", align {}", 1u32.unbounded_shl(power.into())));
        (
            Meaning::Address(Storage::Temporary, number, None),
            format!("dcl_indexableTemp x{number}[{length}], 1{alignment}"),
        )
    }

    fn contents(&self, initializer: Option<ValueId>) -> String {
        let module = self.module;
        let length = initializer.and_then(|value| self.extent(module[value].ty).0);
        let words: Vec<u64> = match initializer.map(|value| module[value].kind) {
            Some(Kind::Data(numbers)) => module.numbers(numbers).to_vec(),
            Some(Kind::Aggregate(values)) => {
                module.words(values).iter().map(|&it| module.number(ValueId(it)).unwrap_or(0)).collect()
            }
            Some(Kind::Number(bits)) => vec![bits],
            Some(Kind::Null) => vec![0; length.unwrap_or(1).min(MAX_ZEROS) as usize],
            _ => return String::new(),
        };
        let row = |row: &[u64]| row.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(", ");
        format!(" {{\n{}}}", words.chunks(4).map(|words| format!("    {}\n", row(words))).collect::<String>())
    }

    pub(super) fn state(&mut self, Interface { state, .. }: &Interface) {
        let flags = self.record.item(4).tagged(0).number().unwrap_or(0);
        let names: Vec<_> = FLAGS.iter().filter(|(bit, _)| flags >> bit & 1 != 0).map(|&(_, name)| name).collect();
        let named = |what: &str, name: Option<&str>| format!("dcl_{what} {}", name.unwrap_or_default());
        let domain = named("tessellator_domain", state.domain.map(|it| it.name()));
        let lines = match self.stage {
            Stage::Compute => {
                vec![format!("dcl_thread_group {}", state.thread_group.map(|it| it.to_string()).join(", "))]
            }
            Stage::Geometry => vec![
                named("inputprimitive", state.input_primitive.map(primitive).as_deref()),
                format!("dcl_maxout {}", state.max_output_vertices),
                named("outputtopology", state.output_topology.map(|it| it.name())),
                format!("dcl_gs_instances {}", state.instances),
            ],
            Stage::Domain => vec![domain],
            Stage::Hull => vec![
                format!("dcl_output_control_point_count {}", state.output_control_points),
                domain,
                named("tessellator_partitioning", state.partitioning.map(|it| it.name())),
                named("tessellator_output_primitive", state.tess_primitive.map(|it| it.name())),
                format!("dcl_hs_max_tessfactor {}", Scientific::Single(state.max_tess_factor.unwrap_or(64.0))),
            ],
            _ => vec![],
        };
        if flags != 0 {
            self.top(format_args!("dcl_globalFlags {}", names.join(" | ")));
        }
        lines.into_iter().for_each(|line| self.top(line));
    }

    pub(super) fn resources(&mut self) -> Result<()> {
        for (position, class) in CLASSES.into_iter().enumerate() {
            for (number, record) in self.record.item(3).item(position).items().enumerate() {
                let resource = declared(class, record)?;
                let has_counter = class == RegisterClass::Uav && record.item(8).number().is_some_and(|flag| flag != 0);
                self.top(format_args!("{}, space={}", declaration(&resource, number, has_counter), resource.space));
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
            return format!(
                "dcl_sampler {range}{}",
                word(flags.contains(ResourceFlags::COMPARISON_SAMPLER), ", comparisonMode")
            );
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
