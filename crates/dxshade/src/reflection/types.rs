//! The result of [`reflect`](super::reflect). With the `serde` feature it is also the JSON of `dxshade reflect`.

use std::sync::Arc;

use super::{
    ConstantBuffer, Features, Interpolation, MinPrecision, RegisterClass, RegisterSet, ReturnType, Statistics,
    SystemValue, Topology, Type,
};
use crate::options::Denormals;
use crate::root_signature::RootSignature;
use crate::{ComponentType, Dimension, Model, Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive};

/// Declares structs that only dxshade makes, and that can grow.
macro_rules! results {
    ($($result:item)*) => {$(
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        #[non_exhaustive]
        $result
    )*};
}

results! {
    /// A shader, apart from its code.
    ///
    /// A field that is marked as a detail is filled only if [`ReflectOptions::details`](super::ReflectOptions) is on.
    #[derive(Default)]
    pub struct Reflection {
        /// Its stage.
        pub stage: Stage,
        /// Its shader model.
        pub model: Model,
        /// The optional features of Direct3D that it needs.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::feature_names"))]
        pub features: Features,
        /// The size of a compute shader's thread group.
        pub thread_group: Option<[u32; 3]>,
        /// The size of wave that a compute shader asks for, which a runtime must set for its pipeline.
        pub wave_size: Option<u32>,
        /// Whether DXIL has floats of 16 bits, or of minimum precision.
        pub half_floats: bool,
        /// What DXIL asks of 32-bit denormals.
        pub denormals: Denormals,
        /// The state of a hull or domain shader.
        pub tessellation: Option<Tessellation>,
        /// The state of a geometry shader.
        pub geometry: Option<Geometry>,
        /// The state of a pixel shader.
        pub pixel: Option<Pixel>,
        /// The input signature.
        pub inputs: Vec<Element>,
        /// The output signature.
        pub outputs: Vec<Element>,
        /// What a hull shader writes, and a domain shader reads, once for each patch.
        pub patch_constants: Vec<Element>,
        /// The registers that the code declares.
        pub resources: Vec<Resource>,
        /// Which textures are sampled with which samplers.
        pub sampled_pairs: Vec<SampledPair>,
        /// The same to the element, for buffers too, and in the order in which the code first has each.
        pub reads: Vec<Read>,
        /// The variables of constant, texture and structured buffers. A detail.
        pub constant_buffers: Vec<ConstantBuffer>,
        /// The resources of the source, as the compiler listed them. A detail.
        pub bind_points: Vec<BindPoint>,
        /// The variables of a Shader Model 1-3 shader, with their registers. A detail.
        pub constants: Vec<Constant>,
        /// What can fill the shader's interface slots, if it has any. A detail.
        pub class_linkage: Option<ClassLinkage>,
        /// The compiler's counts. A detail.
        pub statistics: Option<Statistics>,
        /// The compiler's name. A detail.
        pub creator: Option<String>,
        /// The `D3DCOMPILE_` flags that it was given. A detail.
        pub compile_flags: u32,
        /// The embedded root signature. A detail.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::root_signature_text"))]
        pub root_signature: Option<RootSignature>,
    }

    /// What a hull or domain shader tells the tessellator. A domain shader knows only its input and domain.
    pub struct Tessellation {
        /// The control points that the shader reads.
        pub input_control_points: u32,
        /// The control points that it writes.
        pub output_control_points: Option<u32>,
        /// The shape that is divided.
        pub domain: Option<TessDomain>,
        /// How factors are rounded.
        pub partitioning: Option<TessPartitioning>,
        /// What comes out.
        pub primitive: Option<TessPrimitive>,
        /// The largest factor that the shader promises to write.
        pub max_factor: Option<f32>,
    }

    /// What a geometry shader takes and gives.
    pub struct Geometry {
        /// What it takes.
        pub input: Option<Primitive>,
        /// What it emits.
        pub output: Option<Topology>,
        /// The most vertices that one instance emits.
        pub max_output_vertices: u32,
        /// How often it runs for each primitive.
        pub instances: u32,
    }

    /// When a pixel shader runs.
    pub struct Pixel {
        /// Only after the depth and stencil tests.
        pub early_depth_stencil: bool,
        /// Once for each sample.
        pub per_sample: bool,
    }

    /// One entry of a signature.
    pub struct Element {
        /// Without its index, in the letter case of the source.
        pub semantic: String,
        /// The semantic's index.
        pub index: u32,
        /// `None` for depth, coverage and their kin.
        pub register: Option<u32>,
        /// Its lanes in the register, `x` in the lowest bit.
        pub mask: u8,
        /// Those of them that the shader reads or writes.
        pub used_mask: u8,
        /// Before Shader Model 4: the lanes of its register that any mask or swizzle names, used or not.
        pub named_mask: Option<u8>,
        /// The type of the lanes.
        pub component: ComponentType,
        /// Their least precision.
        pub precision: MinPrecision,
        /// What it means to the pipeline.
        pub system_value: SystemValue,
        /// Of a pixel shader's input that is used.
        pub interpolation: Interpolation,
        /// Of a geometry shader's output.
        pub stream: u32,
    }

    /// A register, or in Shader Model 5.1 and later a range of them.
    pub struct Resource {
        /// As in the source, with an index if it is one element of an array. A detail.
        pub name: Option<String>,
        /// Its register file.
        pub class: RegisterClass,
        /// Its register space.
        pub space: u32,
        /// The first register.
        pub register: u32,
        /// How many registers, or [`UNBOUNDED`](crate::options::UNBOUNDED).
        pub count: u32,
        /// The shape of a view.
        pub dimension: Option<Dimension>,
        /// The type of a typed view's channels.
        pub return_type: Option<ReturnType>,
        /// How many channels the source gives a typed view. A detail.
        pub channels: Option<u32>,
        /// The bytes of a constant buffer that the code declares, or of one structure of a structured buffer.
        pub size: Option<u32>,
        /// Of a multisampled texture, if the source says.
        pub samples: Option<u32>,
        /// Writes to it are seen by other thread groups.
        pub globally_coherent: bool,
        /// It is a rasterizer-ordered view.
        pub rasterizer_ordered: bool,
        /// What the code does with it.
        pub usage: Usage,
        /// The index of its variables in [`Reflection::constant_buffers`]. A detail.
        pub variables: Option<usize>,
    }

    /// A resource of the source or an array of them, as in `D3D12_SHADER_INPUT_BIND_DESC`.
    pub struct BindPoint {
        /// As in the source.
        pub name: String,
        /// A `D3D_SHADER_INPUT_TYPE`.
        pub input_type: u32,
        /// `D3D_SHADER_INPUT_FLAGS`.
        pub flags: u32,
        /// Its register space.
        pub space: u32,
        /// The first register.
        pub register: u32,
        /// How many registers; 0 if there is no bound.
        pub count: u32,
        /// The number by which the code knows it.
        pub id: u32,
        /// The shape of a view. Raw and structured buffers have `Buffer`.
        pub dimension: Dimension,
        /// The type of a view's channels.
        pub return_type: Option<ReturnType>,
        /// The samples of a multisampled texture, or the stride of a structured buffer. All ones for other typed views.
        pub samples_or_stride: u32,
    }

    /// What the code does with a resource.
    #[derive(Copy, Eq)]
    pub struct Usage {
        /// Loads or samples it.
        pub read: bool,
        /// Stores to it.
        pub write: bool,
        /// Changes it atomically, which counts as a read and a write too.
        pub atomic: bool,
        /// Uses its counter.
        pub counter: bool,
        /// Samples it, or with it, with a comparison.
        pub comparison: bool,
        /// Asks for its size or another property.
        pub query: bool,
        /// Chooses a row of the constant buffer at run time.
        pub dynamic_row: bool,
    }

    /// A texture and a sampler that are used together, as indices into [`Reflection::resources`].
    #[derive(Copy, Eq)]
    pub struct SampledPair {
        /// The texture.
        pub texture: usize,
        /// `None` if the texture is read or queried without one.
        pub sampler: Option<usize>,
    }

    /// A way in which the code reads or queries an SRV.
    #[derive(Copy, Eq)]
    pub struct Read {
        /// The texture or buffer.
        pub view: Selected,
        /// The sampler, if there is one.
        pub sampler: Option<Selected>,
        /// It is an instruction of Shader Model 5 that also asks whether a tile is mapped.
        pub feedback: bool,
    }

    /// One register of a resource.
    #[derive(Copy, Eq)]
    pub struct Selected {
        /// An index into [`Reflection::resources`].
        pub resource: usize,
        /// Counted from its first register; `None` if it is chosen at run time.
        pub element: Option<u32>,
    }

    /// A variable in the constant table of Direct3D 9. One that is read from two register sets has an entry for each.
    pub struct Constant {
        /// As in the source. That of a uniform parameter starts with `$`.
        pub name: String,
        /// Its type. The offsets of members are those that they have in float registers.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Arc<Type>,
        /// The kind of register that holds it.
        pub register_set: RegisterSet,
        /// The first register.
        pub register: u32,
        /// How many registers, up to the last that the code reads: maybe fewer than the type would fill.
        pub count: u32,
        /// The initial contents of its registers: one word for a boolean register, else four.
        pub default: Option<Vec<u32>>,
    }

    /// What `ID3D11ClassLinkage` needs to know of a shader.
    pub struct ClassLinkage {
        /// The classes that implement an interface.
        pub classes: Vec<Class>,
        /// The global variables of those classes.
        pub instances: Vec<ClassInstance>,
        /// From slot 0 on.
        pub slots: Vec<InterfaceSlots>,
    }

    /// A class, and the registers that one instance takes.
    pub struct Class {
        /// As in the source.
        pub name: String,
        /// Rows of a constant buffer.
        pub rows: u32,
        /// `t` registers.
        pub textures: u32,
        /// `s` registers.
        pub samplers: u32,
    }

    /// A variable of class type, and where its data starts.
    pub struct ClassInstance {
        /// As in the source.
        pub name: String,
        /// An index into [`ClassLinkage::classes`].
        pub class: usize,
        /// 1 if it is no array.
        pub elements: u32,
        /// Its `b` register.
        pub constant_buffer: Option<u32>,
        /// Its first row there.
        pub row: Option<u32>,
        /// Its first `t` register.
        pub texture: Option<u32>,
        /// Its first `s` register.
        pub sampler: Option<u32>,
    }

    /// The slots of one interface variable.
    pub struct InterfaceSlots {
        /// More than 1 for an array.
        pub count: u32,
        /// One for each class that fits.
        pub tables: Vec<FunctionTable>,
    }

    /// The methods that a class gives to an interface slot.
    #[derive(Copy, Eq)]
    pub struct FunctionTable {
        /// An index into [`ClassLinkage::classes`].
        pub class: usize,
        /// The number by which the code knows the table.
        pub number: u32,
    }
}

#[cfg(feature = "serde")]
mod json {
    use serde::{Serialize, Serializer};

    use super::{Features, RootSignature};

    pub(super) fn feature_names<S: Serializer>(features: &Features, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(features.iter_names().map(|(name, _)| name.to_ascii_lowercase()))
    }

    pub(super) fn root_signature_text<S: Serializer>(
        signature: &Option<RootSignature>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        signature.as_ref().map(RootSignature::to_string).serialize(to)
    }
}
