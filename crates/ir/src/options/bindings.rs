//! Where Direct3D's registers go among Vulkan's descriptor sets.

use dxshade_base::d3d::Stage;

use super::Parameter;
use crate::{option_enums, option_structs};

/// The count of a range that has no end.
pub const UNBOUNDED: u32 = u32::MAX;

/// The space that stands for `ResourceDescriptorHeap` and `SamplerDescriptorHeap`, in which a register is an index
/// into the heap. A shader has one unbounded range there for each kind and type of descriptor that it takes. Shifts do
/// not apply to it: without a map, its ranges are numbered automatically.
pub const DESCRIPTOR_HEAP: u32 = u32::MAX;

option_structs! {
    /// The binding model.
    ///
    /// A resource goes to the first of these that is in use: an entry of `push_constants` that names it, then `map`,
    /// then `shifts`. With neither `map` nor `shifts`, descriptors are numbered from `first_binding` in `set`:
    /// constant buffers, samplers, SRVs, then UAVs, each by space and register, with a counter right after its UAV.
    /// Combined samplers and the buffers that dxshade adds come last.
    pub struct Bindings {
        /// The set of descriptors that are numbered automatically.
        pub set: u32,
        /// The first automatic binding.
        pub first_binding: u32,
        /// Numbers them in the order of the shader's declarations, as vkd3d does. Before Shader Model 4, that is each
        /// texture and then its sampler, and last the constant buffers.
        pub declaration_order: bool,
        /// Bindings by register, as with DXC's `-fvk-*-shift`: the set is the space, and the binding is the register
        /// plus the first shift that applies, if any does. Counters and added buffers must have a shift.
        pub shifts: Option<Vec<Shift>>,
        /// Explicit bindings; the first entry that covers a resource wins. A resource that the shader uses and no
        /// entry covers is an error.
        pub map: Option<Vec<Mapping>>,
        /// Kinds to which `map` does not apply.
        pub unmapped: Vec<BindingKind>,
        /// Constant buffers that are push constants.
        pub push_constants: Vec<PushConstants>,
        /// Gives each pair of a texture and a sampler one combined descriptor. OpenGL always does.
        pub combine_samplers: bool,
        /// How raw and structured SRVs are bound.
        pub raw_srvs: BufferStyle,
        /// How raw and structured UAVs are bound.
        pub raw_uavs: BufferStyle,
        /// How UAV counters are bound. A counter is the first word of its buffer.
        pub counters: BufferStyle,
        /// The device's `minStorageBufferOffsetAlignment`. A view that Direct3D lets start at a finer offset is bound
        /// as a texel buffer, whatever `raw_srvs` and `raw_uavs` say.
        pub storage_buffer_alignment: u32 = 4,
    }

    /// What is added to registers of one kind to give their bindings.
    pub struct Shift {
        /// The registers that it applies to.
        pub kind: BindingKind,
        /// Their space; all spaces if `None`.
        pub space: Option<u32>,
        /// The binding of register 0.
        pub shift: u32,
    }

    /// A range of registers, and the descriptors that back it.
    ///
    /// The binding is one descriptor if `count` is 1 and there is no offset. Otherwise it is an array, in which
    /// `register` is element `array_offset + dynamic_offset`; several ranges may share one, as in a Direct3D 12 heap.
    pub struct Mapping {
        /// The register file.
        pub kind: BindingKind,
        /// The register space.
        pub space: u32,
        /// The first register.
        pub register: u32,
        /// How many registers, or [`UNBOUNDED`].
        pub count: u32 = 1,
        /// The stage that sees the range; all stages if `None`.
        pub stage: Option<Stage>,
        /// Covers only resources that need this type of descriptor, so that each type can have its own array.
        pub descriptor: Option<DescriptorType>,
        /// With combined samplers: covers the texture only where it is sampled with this sampler.
        pub sampler: Option<Register>,
        /// The descriptor set.
        pub set: u32,
        /// The binding in the set.
        pub binding: u32,
        /// The array element of the first register.
        pub array_offset: u32,
        /// Added to the element at run time: where a descriptor table starts in its heap.
        pub dynamic_offset: Option<Parameter<u32>>,
    }

    /// A constant buffer whose words are push constants. Words past `size` read as 0.
    pub struct PushConstants {
        /// The buffer's space.
        pub space: u32,
        /// The buffer's register.
        pub register: u32,
        /// The stage that it applies to; all stages if `None`.
        pub stage: Option<Stage>,
        /// Where the buffer starts in the push constants, in bytes: a multiple of 4.
        pub offset: u32,
        /// Its size in bytes: a multiple of 4.
        pub size: u32,
    }

    /// A descriptor that the output expects.
    pub struct Binding {
        /// The register file.
        pub kind: BindingKind,
        /// The register space.
        pub space: u32,
        /// The first register.
        pub register: u32,
        /// How many registers, or [`UNBOUNDED`].
        pub count: u32,
        /// The sampler of a combined descriptor; `None` there if the texture is read without one.
        pub sampler: Option<Register>,
        /// The type of descriptor to bind.
        pub descriptor: DescriptorType,
        /// The descriptor set.
        pub set: u32,
        /// The binding in the set.
        pub binding: u32,
        /// The array element of `register`, before any dynamic offset.
        pub array_offset: u32,
    }
}

impl Shift {
    /// A shift for every space.
    pub fn new(kind: BindingKind, shift: u32) -> Self {
        Self { kind, space: None, shift }
    }
}

impl Mapping {
    /// One register to one descriptor, for every stage.
    pub fn new(kind: BindingKind, Register { space, register }: Register, set: u32, binding: u32) -> Self {
        Self { kind, space, register, set, binding, ..Self::default() }
    }
}

impl PushConstants {
    /// One constant buffer, for every stage.
    pub fn new(Register { space, register }: Register, offset: u32, size: u32) -> Self {
        Self { space, register, stage: None, offset, size }
    }
}

/// A register in its space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
pub struct Register {
    /// 0 before Shader Model 5.1.
    pub space: u32,
    /// The 3 of `t3`.
    pub register: u32,
}

option_enums! {
    /// What a descriptor stands for on Direct3D's side.
    #[derive(Default)]
    pub enum BindingKind {
        /// A `b` register.
        #[default]
        ConstantBuffer,
        /// An `s` register.
        Sampler,
        /// A `t` register.
        Srv,
        /// A `u` register.
        Uav,
        /// The counter of a `u` register.
        UavCounter,
        /// A uniform buffer, at register 0, that says which class instance fills each interface slot. A slot has 32
        /// bytes: as `u32`, the instance's constant buffer register, its first row there, its first `t` register, its
        /// first `s` register, and its function table.
        ClassInstances,
        /// A uniform buffer, at register 0, to be filled with the shader's immediate constants.
        ImmediateConstants,
        /// A uniform buffer that a [`Parameter::Uniform`] reads. It gives its own set and binding.
        Parameters,
    }

    /// A `VkDescriptorType`.
    #[derive(Default)]
    pub enum DescriptorType {
        /// `SAMPLER`
        Sampler = 0,
        /// `COMBINED_IMAGE_SAMPLER`
        CombinedImageSampler = 1,
        /// `SAMPLED_IMAGE`
        SampledImage = 2,
        /// `STORAGE_IMAGE`
        StorageImage = 3,
        /// `UNIFORM_TEXEL_BUFFER`
        UniformTexelBuffer = 4,
        /// `STORAGE_TEXEL_BUFFER`
        StorageTexelBuffer = 5,
        /// `UNIFORM_BUFFER`
        #[default]
        UniformBuffer = 6,
        /// `STORAGE_BUFFER`
        StorageBuffer = 7,
    }

    /// How a buffer of untyped words is bound.
    #[derive(Default)]
    pub enum BufferStyle {
        /// As a storage buffer.
        #[default]
        Storage,
        /// As a texel buffer of format `R32_UINT`.
        Texel,
    }
}
