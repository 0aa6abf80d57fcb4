//! Which version of GLSL has what, by itself or through an extension.

use super::Writer;
use crate::errors;

pub(super) struct Feature {
    name: &'static str,
    desktop: Support,
    es: Support,
}

/// The first version that has it, and the first in which an extension gives it.
#[derive(Clone, Copy)]
struct Support {
    core: u32,
    extension: Option<(u32, &'static str)>,
}

const NEVER: u32 = u32::MAX;

macro_rules! features {
    ($($feature:ident $name:literal:
        $desktop:tt $([$desktop_from:literal $desktop_extension:ident])?,
        $es:tt $([$es_from:literal $es_extension:ident])?;
    )*) => {$(
        pub(super) static $feature: Feature = Feature {
            name: $name,
            desktop: Support { core: $desktop, extension: features!(@ $($desktop_from $desktop_extension)?) },
            es: Support { core: $es, extension: features!(@ $($es_from $es_extension)?) },
        };
    )*};
    (@) => { None };
    (@ $from:literal $extension:ident) => { Some(($from, stringify!($extension))) };
}

// Each row gives desktop GLSL, then ES: the first version that has it, and in brackets the first that has an extension.
features! {
    GEOMETRY "geometry shaders": 330, 320 [310 GL_EXT_geometry_shader];
    GEOMETRY_INSTANCES "instanced geometry shaders": 400, 320 [310 GL_EXT_geometry_shader];
    STREAMS "streams other than the first": 400, NEVER;
    TESSELLATION "tessellation shaders": 400, 320 [310 GL_EXT_tessellation_shader];
    COMPUTE "compute shaders": 430, 310;
    COMPUTE_DERIVATIVES "derivatives in compute shaders":
        NEVER [450 GL_NV_compute_shader_derivatives], NEVER [320 GL_NV_compute_shader_derivatives];

    DOUBLES "doubles": 400, NEVER;
    INT64 "64-bit integers": NEVER [450 GL_ARB_gpu_shader_int64], NEVER;
    INT64_ATOMICS "64-bit atomics": NEVER [450 GL_EXT_shader_atomic_int64], NEVER;
    INT64_IMAGES "64-bit images": NEVER [450 GL_EXT_shader_image_int64], NEVER;
    FLOAT16 "16-bit floats": NEVER [450 GL_EXT_shader_explicit_arithmetic_types], NEVER;
    INT16 "16-bit integers": NEVER [450 GL_EXT_shader_explicit_arithmetic_types], NEVER;
    PRECISE "`precise`": 400, 320;
    BIT_FUNCTIONS "bit fields, bit counts or wide products": 400, 310;
    HALF_PACKING "conversion to and from halves": 420 [330 GL_ARB_shading_language_packing], 300;
    INTEGER_MIX "`mix` of integers": 450, 310;
    DERIVATIVE_CONTROL "fine derivatives": 450 [400 GL_ARB_derivative_control], NEVER;

    VARYING_LOCATIONS "locations of varyings": 410 [330 GL_ARB_separate_shader_objects], 310;
    NO_PERSPECTIVE "interpolation without perspective": 330, NEVER [300 GL_NV_shader_noperspective_interpolation];
    INTERPOLATION "interpolation at a sample or an offset": 400, 320 [310 GL_OES_shader_multisample_interpolation];
    SAMPLE_VARIABLES "sample index or coverage": 400, 320 [310 GL_OES_sample_variables];
    CLIP_DISTANCES "clip distances": 330, NEVER [300 GL_EXT_clip_cull_distance];
    CULL_DISTANCES "cull distances": 450, NEVER [300 GL_EXT_clip_cull_distance];
    PRIMITIVE_ID "primitive number": 330, 320 [310 GL_EXT_geometry_shader];
    GEOMETRY_POINT_SIZE "point size in geometry shaders": 330, NEVER [310 GL_EXT_geometry_point_size];
    DOMAIN_POINT_SIZE "point size in domain shaders": 400, NEVER [310 GL_EXT_tessellation_point_size];
    VIEWPORTS "viewport index": 410 [330 GL_ARB_viewport_array], NEVER;
    PIXEL_LAYER "layer index in pixel shaders": 430, 320 [310 GL_EXT_geometry_shader];
    PIXEL_VIEWPORT "viewport index in pixel shaders": 430, NEVER;
    EARLY_LAYER "layer or viewport index before the geometry shader":
        NEVER [410 GL_ARB_shader_viewport_layer_array], NEVER;
    DRAW_PARAMETERS "base vertex": NEVER [440 GL_ARB_shader_draw_parameters], NEVER;
    STENCIL_EXPORT "stencil output": NEVER [330 GL_ARB_shader_stencil_export], NEVER;
    CONSERVATIVE_DEPTH "conservative depth": 420, NEVER;
    EARLY_TESTS "forced early depth tests": 420, 310;
    DUAL_SOURCE "dual-source blending": 330, NEVER [300 GL_EXT_blend_func_extended];
    CAPTURE "stream output that the shader declares": 440, NEVER;
    BARYCENTRICS "barycentrics":
        NEVER [450 GL_EXT_fragment_shader_barycentric], NEVER [320 GL_EXT_fragment_shader_barycentric];
    INNER_COVERAGE "inner coverage": NEVER [430 GL_NV_conservative_raster_underestimation], NEVER;
    SHADING_RATE "shading rate": NEVER [450 GL_EXT_fragment_shading_rate], NEVER [310 GL_EXT_fragment_shading_rate];
    MULTIVIEW "view index": NEVER [330 GL_OVR_multiview2], NEVER [300 GL_OVR_multiview2];
    HELPERS "test for helper pixels": 450, 310;
    INTERLOCK "rasterizer-ordered views": NEVER [450 GL_ARB_fragment_shader_interlock], NEVER;

    BINDINGS "bindings in the shader": 420, 310;
    DESCRIPTOR_INDEXING "computed index into an array of resources": 400, 320 [310 GL_EXT_gpu_shader5];
    STORAGE_INDEXING "computed index into an array of storage buffers or images": 400, NEVER;
    NON_UNIFORM_INDEXING "non-uniform index into an array of resources": NEVER [450 GL_EXT_nonuniform_qualifier], NEVER;
    STORAGE_BUFFERS "storage buffers": 430, 310;
    IMAGES "storage images": 420, 310;
    IMAGE_SIZE "size of a storage image": 430, 310;
    IMAGE_ATOMICS "atomics on images": 420, 320 [310 GL_OES_shader_image_atomic];
    FORMATLESS_LOADS "loads from an image of unknown format": NEVER [420 GL_EXT_shader_image_load_formatted], NEVER;
    MULTISAMPLED_IMAGES "multisampled storage images": 420, NEVER;
    TEXEL_BUFFERS "typed buffers": 330, 320 [310 GL_EXT_texture_buffer];
    MULTISAMPLED "multisampled textures": 330, 310;
    MULTISAMPLED_ARRAYS "multisampled texture arrays": 330, 320 [310 GL_OES_texture_storage_multisample_2d_array];
    CUBE_ARRAYS "cube arrays": 400 [330 GL_ARB_texture_cube_map_array], 320 [310 GL_EXT_texture_cube_map_array];
    GATHER "gathers": 400, 310;
    GATHER_OFFSETS "gathers at a computed offset": 400, 320 [310 GL_EXT_gpu_shader5];
    SHADOW_LEVELS "comparison at a chosen level of an array or a cube":
        NEVER [330 GL_EXT_texture_shadow_lod], NEVER [300 GL_EXT_texture_shadow_lod];
    LOD_QUERY "query of the level of detail": 400, NEVER;
    LEVEL_COUNT "count of mip levels": 430, NEVER;
    SAMPLE_COUNT "count of a texture's samples": 450 [430 GL_ARB_shader_texture_image_samples], NEVER;
    SPARSE "residency feedback": NEVER [450 GL_ARB_sparse_texture2], NEVER;
    LOD_CLAMP "clamp on the level of detail": NEVER [450 GL_ARB_sparse_texture_clamp], NEVER;

    WAVES "wave operations": NEVER [430 GL_KHR_shader_subgroup_basic], NEVER [310 GL_KHR_shader_subgroup_basic];
    WAVE_VOTE "wave operations": NEVER [430 GL_KHR_shader_subgroup_vote], NEVER [310 GL_KHR_shader_subgroup_vote];
    WAVE_BALLOT "wave operations": NEVER [430 GL_KHR_shader_subgroup_ballot], NEVER [310 GL_KHR_shader_subgroup_ballot];
    WAVE_SHUFFLE "wave operations":
        NEVER [430 GL_KHR_shader_subgroup_shuffle], NEVER [310 GL_KHR_shader_subgroup_shuffle];
    WAVE_ARITHMETIC "wave operations":
        NEVER [430 GL_KHR_shader_subgroup_arithmetic], NEVER [310 GL_KHR_shader_subgroup_arithmetic];
    WAVE_QUADS "quad operations": NEVER [430 GL_KHR_shader_subgroup_quad], NEVER [310 GL_KHR_shader_subgroup_quad];
    WAVE_INT16 "wave operations on 16 bits": NEVER [450 GL_EXT_shader_subgroup_extended_types_int16], NEVER;
    WAVE_INT64 "wave operations on 64-bit integers": NEVER [450 GL_EXT_shader_subgroup_extended_types_int64], NEVER;
    WAVE_FLOAT16 "wave operations on 16 bits": NEVER [450 GL_EXT_shader_subgroup_extended_types_float16], NEVER;
}

impl Support {
    fn lowest(self) -> u32 {
        self.extension.map_or(self.core, |(from, _)| from)
    }
}

/// As in `GLSL ES 3.10`.
fn title(version: u32) -> String {
    format!("GLSL {}{}.{:02}", if version < 330 { "ES " } else { "" }, version / 100, version % 100)
}

impl Writer<'_, '_> {
    fn support(&self, feature: &Feature) -> Support {
        if self.dialect.is_es { feature.es } else { feature.desktop }
    }

    /// Whether the version has it with no extension.
    pub(super) fn has(&self, feature: &Feature) -> bool {
        self.dialect.options.version >= self.support(feature).core
    }

    /// Whether [`need`](Self::need) would succeed.
    pub(super) fn can_have(&self, feature: &Feature) -> bool {
        self.dialect.options.version >= self.support(feature).lowest()
    }

    /// Asks for the feature's extension if the version lacks it, and refuses the shader if there is none.
    pub(super) fn need(&mut self, feature: &Feature) {
        match self.support(feature).extension {
            _ if self.has(feature) => {}
            Some((_, extension)) if self.can_have(feature) => {
                let extensions = &mut self.dialect.state.extensions;
                if !extensions.contains(&extension) {
                    extensions.push(extension);
                }
            }
            _ => self.refuse_version(feature),
        }
    }

    pub(super) fn need_any(&mut self, feature: Option<&Feature>) {
        if let Some(feature) = feature {
            self.need(feature);
        }
    }

    pub(super) fn need_if(&mut self, is_needed: bool, feature: &Feature) {
        self.need_any(is_needed.then_some(feature));
    }

    #[cold]
    fn refuse_version(&mut self, feature: &Feature) {
        let lowest = Some(self.support(feature).lowest()).filter(|&lowest| lowest != NEVER);
        let lowest = title(lowest.unwrap_or(feature.desktop.lowest()));
        self.refuse(errors::too_early(&title(self.dialect.options.version), feature.name, &lowest));
    }
}
