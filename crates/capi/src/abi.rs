//! The structures that chain to `vkd3d_shader_compile_info`, and the numbers in them.
//!
//! Names are the header's without their prefix. Enumerations are plain integers, since a caller may pass any value.

use std::ffi::{c_int, c_void};

use crate::ffi::{Code, List, Text};

/// The start of every chained structure.
#[repr(C)]
pub(crate) struct Link {
    pub(crate) kind: u32,
    pub(crate) next: *mut Link,
}

/// A structure that starts with a [`Link`] of this kind.
pub(crate) trait Chained {
    const KIND: u32;
}

/// Declares C structures. One with `= KIND` starts with a [`Link`] of that kind.
macro_rules! structures {
    ($($(#[$attribute:meta])* struct $name:ident $(= $kind:literal)? { $($field:ident: $type:ty,)* })*) => {$(
        structures!(@one $(#[$attribute])* $name $($kind)? { $($field: $type,)* });
    )*};
    (@one $(#[$attribute:meta])* $name:ident { $($field:ident: $type:ty,)* }) => {
        $(#[$attribute])*
        #[repr(C)]
        pub(crate) struct $name { $(pub(crate) $field: $type,)* }
    };
    (@one $(#[$attribute:meta])* $name:ident $kind:literal { $($field:ident: $type:ty,)* }) => {
        structures!(@one $(#[$attribute])* $name { link: Link, $($field: $type,)* });
        impl Chained for $name {
            const KIND: u32 = $kind;
        }
    };
}

structures! {
    struct CompileInfo = 0 {
        source: Code,
        source_type: u32,
        target_type: u32,
        options: *const CompileOption,
        option_count: u32,
        log_level: u32,
        source_name: Text,
    }
    struct InterfaceInfo = 1 {
        bindings: List<ResourceBinding>,
        push_constant_buffers: List<PushConstantBuffer>,
        combined_samplers: List<CombinedResourceSampler>,
        uav_counters: List<UavCounterBinding>,
    }
    struct ScanDescriptorInfo = 2 {
        descriptors: List<DescriptorInfo>,
    }
    struct SpirvDomainShaderTargetInfo = 3 {
        output_primitive: u32,
        partitioning: u32,
    }
    struct SpirvTargetInfo = 4 {
        entry_point: Text,
        environment: u32,
        extensions: List<u32>,
        parameters: *const Parameter,
        parameter_count: u32,
        dual_source_blending: u8,
        output_swizzles: List<u32>,
    }
    struct TransformFeedbackInfo = 5 {
        elements: List<TransformFeedbackElement>,
        buffer_strides: List<u32>,
    }
    struct HlslSourceInfo = 6 {
        entry_point: Text,
        secondary_code: Code,
        profile: Text,
    }
    struct PreprocessInfo = 7 {
        macros: List<Macro>,
        open_include: Option<OpenInclude>,
        close_include: Option<CloseInclude>,
        include_context: *mut c_void,
    }
    struct DescriptorOffsetInfo = 8 {
        descriptor_table_offset: u32,
        descriptor_table_count: u32,
        binding_offsets: *const DescriptorOffset,
        uav_counter_offsets: *const DescriptorOffset,
    }
    struct ScanSignatureInfo = 9 {
        signatures: [List<SignatureElement>; 3],
    }
    struct VaryingMapInfo = 10 {
        varying_map: List<VaryingMap>,
    }
    struct ScanCombinedResourceSamplerInfo = 11 {
        combined_samplers: List<CombinedResourceSamplerInfo>,
    }
    struct ParameterInfo = 12 {
        parameters: List<Parameter1>,
    }
    struct ScanHullShaderTessellationInfo = 13 {
        output_primitive: u32,
        partitioning: u32,
    }
    struct ScanThreadGroupSizeInfo = 14 {
        size: [u32; 3],
    }
    struct D3dbcSourceInfo = 15 {
        texture_dimensions: [u32; 6],
        shadow_samplers: u32,
    }
    struct ScanDenormalModeInfo = 16 {
        modes: [u32; 3],
    }

    struct CompileOption {
        name: u32,
        value: u32,
    }
    struct DescriptorBinding {
        set: u32,
        binding: u32,
        count: u32,
    }
    struct ResourceBinding {
        kind: u32,
        space: u32,
        register: u32,
        visibility: u32,
        flags: u32,
        binding: DescriptorBinding,
    }
    struct CombinedResourceSampler {
        space: u32,
        register: u32,
        sampler_space: u32,
        sampler_register: u32,
        visibility: u32,
        flags: u32,
        binding: DescriptorBinding,
    }
    struct UavCounterBinding {
        space: u32,
        register: u32,
        visibility: u32,
        binding: DescriptorBinding,
        offset: u32,
    }
    struct PushConstantBuffer {
        space: u32,
        register: u32,
        visibility: u32,
        offset: u32,
        size: u32,
    }
    struct DescriptorOffset {
        static_offset: u32,
        dynamic_offset_index: u32,
    }
    struct TransformFeedbackElement {
        stream: u32,
        semantic_name: Text,
        semantic_index: u32,
        component_index: u8,
        component_count: u8,
        output_slot: u8,
    }
    struct Parameter {
        name: u32,
        kind: u32,
        data_type: u32,
        word: u32,
    }
    struct Parameter1 {
        name: u32,
        kind: u32,
        data_type: u32,
        aligned_as_pointer: [usize; 0],
        words: [u32; 4],
    }
    struct Macro {
        name: Text,
        value: Text,
    }
    struct VaryingMap {
        output_signature_index: u32,
        input_register: u32,
        input_mask: u32,
    }
    struct DescriptorInfo {
        kind: u32,
        space: u32,
        register: u32,
        resource_type: u32,
        data_type: u32,
        flags: u32,
        count: u32,
    }
    struct CombinedResourceSamplerInfo {
        space: u32,
        register: u32,
        sampler_space: u32,
        sampler_register: u32,
    }
    struct SignatureElement {
        semantic_name: Text,
        semantic_index: u32,
        stream: u32,
        system_value: u32,
        component_type: u32,
        register: u32,
        mask: u32,
        used_mask: u32,
        min_precision: u32,
    }
}

pub(crate) type OpenInclude = unsafe extern "C" fn(Text, bool, *const u8, *mut c_void, *mut Code) -> c_int;
pub(crate) type CloseInclude = unsafe extern "C" fn(*const Code, *mut c_void);

/// Declares each enumeration or set of flags as a module of constants.
macro_rules! numbers {
    ($($module:ident { $($name:ident = $number:literal),* })*) => {$(
        pub(crate) mod $module {
            $(pub(crate) const $name: u32 = $number;)*
        }
    )*};
}
pub(crate) use numbers;

numbers! {
    source { TPF = 1, HLSL = 2, D3D_BYTECODE = 3, DXIL = 4, FX = 5, TX = 6 }
    target { NONE = 0, SPIRV = 1, SPIRV_TEXT = 2, D3D_ASM = 3, D3D_BYTECODE = 4, TPF = 5, GLSL = 6, FX = 7, MSL = 8 }
    api { V1_2 = 2, V1_3 = 3, V1_11 = 11, V1_16 = 16, V2_0 = 20 }
    option {
        STRIP_DEBUG = 1, BUFFER_UAV = 2, FORMATTING = 3, API_VERSION = 4, TYPED_UAV = 5, WRITE_TESS_GEOM_POINT_SIZE = 6,
        PACK_MATRIX_ORDER = 7, BACKWARD_COMPATIBILITY = 8, FRAGMENT_COORDINATE_ORIGIN = 9, FEATURE = 10,
        CHILD_EFFECT = 11, WARN_IMPLICIT_TRUNCATION = 12, INCLUDE_EMPTY_BUFFERS_IN_EFFECTS = 13, DENORMAL_MODE_F16 = 14,
        DENORMAL_MODE_F32 = 15, DENORMAL_MODE_F64 = 16
    }
    formatting { COLOUR = 0x1, INDENT = 0x2, IO_SIGNATURES = 0x20 }
    compatibility { MAP_SEMANTIC_NAMES = 0x1, CONST_GLOBAL_UNIFORMS = 0x4 }
    feature { INT64 = 0x1, FLOAT64 = 0x2, WAVE_OPS = 0x4 }
    environment { OPENGL_4_5 = 1, VULKAN_1_1 = 3 }
    extension {
        DEMOTE_TO_HELPER_INVOCATION = 1, DESCRIPTOR_INDEXING = 2, STENCIL_EXPORT = 3, VIEWPORT_INDEX_LAYER = 4,
        FRAGMENT_SHADER_INTERLOCK = 5, FLOAT_CONTROLS = 6
    }
    matrix_order { ROW_MAJOR = 0x1 }
    denormals { ANY = 0, PRESERVE = 1, FLUSH_TO_ZERO = 2 }
    binding_flag { BUFFER = 0x1, IMAGE = 0x2 }
    parameter {
        RASTERIZER_SAMPLE_COUNT = 1, ALPHA_TEST_FUNC = 2, ALPHA_TEST_REF = 3, FLAT_INTERPOLATION = 4,
        CLIP_PLANE_MASK = 5, CLIP_PLANE_0 = 6, POINT_SIZE = 14, POINT_SIZE_MIN = 15, POINT_SIZE_MAX = 16,
        POINT_SPRITE = 17, FOG_FRAGMENT_MODE = 18, FOG_COLOUR = 19, FOG_END = 20, FOG_SCALE = 21, FOG_SOURCE = 22,
        BUMP_MATRIX_0 = 23, BUMP_LUMINANCE_SCALE_0 = 29, BUMP_LUMINANCE_OFFSET_0 = 35, PROJECTED_TEXTURE_MASK = 41
    }
    fog_mode { NONE = 0, EXP = 1, EXP2 = 2, LINEAR = 3 }
    visibility { ALL = 0, VERTEX = 1, HULL = 2, DOMAIN = 3, GEOMETRY = 4, PIXEL = 5, COMPUTE = 1_000_000_000 }
    fog_source { FOG = 0, FOG_OR_SPECULAR_W = 1, Z = 2, W = 3 }
}

/// The sampler of a texture that is read without one.
pub(crate) const DUMMY_SAMPLER_INDEX: u32 = u32::MAX;
