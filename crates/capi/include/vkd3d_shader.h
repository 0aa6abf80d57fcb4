/* dxshade, behind the interface of libvkd3d-shader 2.0. Under the MIT or the Apache-2.0 licence.
 *
 * Fill a vkd3d_shader_compile_info, link any further structures to it through `next`, and call
 * vkd3d_shader_compile() or vkd3d_shader_scan(). Structures and options that the library does not know are ignored.
 *
 * Every function may be called from any number of threads at once. One that returns an int gives a vkd3d_result.
 * Whatever a function allocates has a vkd3d_shader_free_ function. `messages` may be NULL; otherwise it receives text
 * to free, or NULL, whether or not the call succeeds. */

/* The guard is vkd3d's own, so that a program never sees both headers. */
#ifndef __VKD3D_SHADER_H
#define __VKD3D_SHADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vkd3d_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The request ---- */

/* The `type` that each linked structure starts with. */
enum vkd3d_shader_structure_type {
    VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO = 0,
    VKD3D_SHADER_STRUCTURE_TYPE_INTERFACE_INFO = 1,
    VKD3D_SHADER_STRUCTURE_TYPE_SCAN_DESCRIPTOR_INFO = 2,
    VKD3D_SHADER_STRUCTURE_TYPE_SPIRV_DOMAIN_SHADER_TARGET_INFO = 3,
    VKD3D_SHADER_STRUCTURE_TYPE_SPIRV_TARGET_INFO = 4,
    VKD3D_SHADER_STRUCTURE_TYPE_TRANSFORM_FEEDBACK_INFO = 5,
    VKD3D_SHADER_STRUCTURE_TYPE_HLSL_SOURCE_INFO = 6,
    VKD3D_SHADER_STRUCTURE_TYPE_PREPROCESS_INFO = 7,
    VKD3D_SHADER_STRUCTURE_TYPE_DESCRIPTOR_OFFSET_INFO = 8,
    VKD3D_SHADER_STRUCTURE_TYPE_SCAN_SIGNATURE_INFO = 9,
    VKD3D_SHADER_STRUCTURE_TYPE_VARYING_MAP_INFO = 10,
    VKD3D_SHADER_STRUCTURE_TYPE_SCAN_COMBINED_RESOURCE_SAMPLER_INFO = 11,
    VKD3D_SHADER_STRUCTURE_TYPE_PARAMETER_INFO = 12,
    VKD3D_SHADER_STRUCTURE_TYPE_SCAN_HULL_SHADER_TESSELLATION_INFO = 13,
    VKD3D_SHADER_STRUCTURE_TYPE_SCAN_THREAD_GROUP_SIZE_INFO = 14,
    VKD3D_SHADER_STRUCTURE_TYPE_D3DBC_SOURCE_INFO = 15,
    VKD3D_SHADER_STRUCTURE_TYPE_SCAN_DENORMAL_MODE_INFO = 16,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_STRUCTURE_TYPE),
};

/* Bytes or text. Text from the library is followed by a zero, which `size` leaves out. */
struct vkd3d_shader_code {
    const void *code;
    size_t size;
};

/* TPF is Shader Model 4 to 5.1, D3D_BYTECODE 1 to 3, and DXIL 6. FX is an effect without its container. */
enum vkd3d_shader_source_type {
    VKD3D_SHADER_SOURCE_NONE = 0,
    VKD3D_SHADER_SOURCE_DXBC_TPF = 1,
    VKD3D_SHADER_SOURCE_HLSL = 2,
    VKD3D_SHADER_SOURCE_D3D_BYTECODE = 3,
    VKD3D_SHADER_SOURCE_DXBC_DXIL = 4,
    VKD3D_SHADER_SOURCE_FX = 5,
    VKD3D_SHADER_SOURCE_TX = 6,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_SOURCE_TYPE),
};

/* D3D_ASM is a listing. NONE is only for a scan. */
enum vkd3d_shader_target_type {
    VKD3D_SHADER_TARGET_NONE = 0,
    VKD3D_SHADER_TARGET_SPIRV_BINARY = 1,
    VKD3D_SHADER_TARGET_SPIRV_TEXT = 2,
    VKD3D_SHADER_TARGET_D3D_ASM = 3,
    VKD3D_SHADER_TARGET_D3D_BYTECODE = 4,
    VKD3D_SHADER_TARGET_DXBC_TPF = 5,
    VKD3D_SHADER_TARGET_GLSL = 6,
    VKD3D_SHADER_TARGET_FX = 7,
    VKD3D_SHADER_TARGET_MSL = 8,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_TARGET_TYPE),
};

/* The least important messages that a call returns. */
enum vkd3d_shader_log_level {
    VKD3D_SHADER_LOG_NONE = 0,
    VKD3D_SHADER_LOG_ERROR = 1,
    VKD3D_SHADER_LOG_WARNING = 2,
    VKD3D_SHADER_LOG_INFO = 3,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_LOG_LEVEL),
};

/* The version that the caller was written for; by default 1.2. Below 1.3, mixed and double resources scan as float.
 * Below 1.11, doubles need no feature flag. Below 1.16, samplers scan as UINT. Below 2.0, denormals have no mode. */
enum vkd3d_shader_api_version {
    VKD3D_SHADER_API_VERSION_1_0 = 0,
    VKD3D_SHADER_API_VERSION_1_1 = 1,
    VKD3D_SHADER_API_VERSION_1_2 = 2,
    VKD3D_SHADER_API_VERSION_1_3 = 3,
    VKD3D_SHADER_API_VERSION_1_4 = 4,
    VKD3D_SHADER_API_VERSION_1_5 = 5,
    VKD3D_SHADER_API_VERSION_1_6 = 6,
    VKD3D_SHADER_API_VERSION_1_7 = 7,
    VKD3D_SHADER_API_VERSION_1_8 = 8,
    VKD3D_SHADER_API_VERSION_1_9 = 9,
    VKD3D_SHADER_API_VERSION_1_10 = 10,
    VKD3D_SHADER_API_VERSION_1_11 = 11,
    VKD3D_SHADER_API_VERSION_1_12 = 12,
    VKD3D_SHADER_API_VERSION_1_13 = 13,
    VKD3D_SHADER_API_VERSION_1_14 = 14,
    VKD3D_SHADER_API_VERSION_1_15 = 15,
    VKD3D_SHADER_API_VERSION_1_16 = 16,
    VKD3D_SHADER_API_VERSION_1_17 = 17,
    VKD3D_SHADER_API_VERSION_1_18 = 18,
    VKD3D_SHADER_API_VERSION_1_19 = 19,
    VKD3D_SHADER_API_VERSION_2_0 = 20,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_API_VERSION),
};

/* Each takes a member, or flags, of the enumeration of its name; any other is a switch, off by default except for
 * WRITE_TESS_GEOM_POINT_SIZE and WARN_IMPLICIT_TRUNCATION. */
enum vkd3d_shader_compile_option_name {
    VKD3D_SHADER_COMPILE_OPTION_STRIP_DEBUG = 1,
    VKD3D_SHADER_COMPILE_OPTION_BUFFER_UAV = 2,
    VKD3D_SHADER_COMPILE_OPTION_FORMATTING = 3,
    VKD3D_SHADER_COMPILE_OPTION_API_VERSION = 4,
    VKD3D_SHADER_COMPILE_OPTION_TYPED_UAV = 5,
    VKD3D_SHADER_COMPILE_OPTION_WRITE_TESS_GEOM_POINT_SIZE = 6,
    VKD3D_SHADER_COMPILE_OPTION_PACK_MATRIX_ORDER = 7,
    VKD3D_SHADER_COMPILE_OPTION_BACKWARD_COMPATIBILITY = 8,
    VKD3D_SHADER_COMPILE_OPTION_FRAGMENT_COORDINATE_ORIGIN = 9,
    VKD3D_SHADER_COMPILE_OPTION_FEATURE = 10,
    VKD3D_SHADER_COMPILE_OPTION_CHILD_EFFECT = 11,
    VKD3D_SHADER_COMPILE_OPTION_WARN_IMPLICIT_TRUNCATION = 12,
    VKD3D_SHADER_COMPILE_OPTION_INCLUDE_EMPTY_BUFFERS_IN_EFFECTS = 13,
    VKD3D_SHADER_COMPILE_OPTION_DENORMAL_MODE_F16 = 14,
    VKD3D_SHADER_COMPILE_OPTION_DENORMAL_MODE_F32 = 15,
    VKD3D_SHADER_COMPILE_OPTION_DENORMAL_MODE_F64 = 16,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPILE_OPTION_NAME),
};

/* The descriptor of a raw or structured UAV, and of a counter. */
enum vkd3d_shader_compile_option_buffer_uav {
    VKD3D_SHADER_COMPILE_OPTION_BUFFER_UAV_STORAGE_TEXEL_BUFFER = 0,
    VKD3D_SHADER_COMPILE_OPTION_BUFFER_UAV_STORAGE_BUFFER = 1,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPILE_OPTION_BUFFER_UAV),
};

/* UNKNOWN needs shaderStorageImageReadWithoutFormat. */
enum vkd3d_shader_compile_option_typed_uav {
    VKD3D_SHADER_COMPILE_OPTION_TYPED_UAV_READ_FORMAT_R32 = 0,
    VKD3D_SHADER_COMPILE_OPTION_TYPED_UAV_READ_FORMAT_UNKNOWN = 1,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPILE_OPTION_TYPED_UAV),
};

/* A listing heeds COLOUR, INDENT and IO_SIGNATURES. The default is INDENT. */
enum vkd3d_shader_compile_option_formatting_flags {
    VKD3D_SHADER_COMPILE_OPTION_FORMATTING_NONE = 0x0,
    VKD3D_SHADER_COMPILE_OPTION_FORMATTING_COLOUR = 0x1,
    VKD3D_SHADER_COMPILE_OPTION_FORMATTING_INDENT = 0x2,
    VKD3D_SHADER_COMPILE_OPTION_FORMATTING_OFFSETS = 0x4,
    VKD3D_SHADER_COMPILE_OPTION_FORMATTING_HEADER = 0x8,
    VKD3D_SHADER_COMPILE_OPTION_FORMATTING_RAW_IDS = 0x10,
    VKD3D_SHADER_COMPILE_OPTION_FORMATTING_IO_SIGNATURES = 0x20,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPILE_OPTION_FORMATTING_FLAGS),
};

enum vkd3d_shader_compile_option_pack_matrix_order {
    VKD3D_SHADER_COMPILE_OPTION_PACK_MATRIX_ROW_MAJOR = 1,
    VKD3D_SHADER_COMPILE_OPTION_PACK_MATRIX_COLUMN_MAJOR = 2,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPILE_OPTION_PACK_MATRIX_ORDER),
};

/* MAP_SEMANTIC_NAMES is FXC's /Gec. Without CONST_GLOBAL_UNIFORMS, HLSL may write to its uniforms. */
enum vkd3d_shader_compile_option_backward_compatibility {
    VKD3D_SHADER_COMPILE_OPTION_BACKCOMPAT_MAP_SEMANTIC_NAMES = 0x1,
    VKD3D_SHADER_COMPILE_OPTION_DOUBLE_AS_FLOAT_ALIAS = 0x2,
    VKD3D_SHADER_COMPILE_OPTION_CONST_GLOBAL_UNIFORMS = 0x4,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPILE_OPTION_BACKWARD_COMPATIBILITY),
};

/* LOWER_LEFT is for OpenGL only. */
enum vkd3d_shader_compile_option_fragment_coordinate_origin {
    VKD3D_SHADER_COMPILE_OPTION_FRAGMENT_COORDINATE_ORIGIN_UPPER_LEFT = 0,
    VKD3D_SHADER_COMPILE_OPTION_FRAGMENT_COORDINATE_ORIGIN_LOWER_LEFT = 1,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPILE_OPTION_FRAGMENT_COORDINATE_ORIGIN),
};

/* What the device can do. A shader that needs anything more is refused. */
enum vkd3d_shader_compile_option_feature_flags {
    VKD3D_SHADER_COMPILE_OPTION_FEATURE_INT64 = 0x1,
    VKD3D_SHADER_COMPILE_OPTION_FEATURE_FLOAT64 = 0x2,
    VKD3D_SHADER_COMPILE_OPTION_FEATURE_WAVE_OPS = 0x4,
    VKD3D_SHADER_COMPILE_OPTION_FEATURE_ZERO_INITIALIZE_WORKGROUP_MEMORY = 0x8,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPILE_OPTION_FEATURE_FLAGS),
};

/* Any but ANY needs VKD3D_SHADER_SPIRV_EXTENSION_KHR_FLOAT_CONTROLS. */
enum vkd3d_shader_denormal_mode {
    VKD3D_SHADER_DENORMAL_MODE_ANY = 0,
    VKD3D_SHADER_DENORMAL_MODE_PRESERVE = 1,
    VKD3D_SHADER_DENORMAL_MODE_FLUSH_TO_ZERO = 2,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_DENORMAL_MODE),
};

struct vkd3d_shader_compile_option {
    enum vkd3d_shader_compile_option_name name;
    unsigned int value;
};

/* The head of the chain. */
struct vkd3d_shader_compile_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    struct vkd3d_shader_code source;
    enum vkd3d_shader_source_type source_type;
    enum vkd3d_shader_target_type target_type;
    const struct vkd3d_shader_compile_option *options; /* Of two with one name, the later counts. */
    unsigned int option_count;
    enum vkd3d_shader_log_level log_level;
    const char *source_name; /* For messages, and as the place of includes. May be NULL. */
};

/* ---- HLSL ---- */

/* Required for VKD3D_SHADER_SOURCE_HLSL. */
struct vkd3d_shader_hlsl_source_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    const char *entry_point;                 /* NULL is "main". */
    struct vkd3d_shader_code secondary_code; /* Not read. */
    const char *profile;                     /* Such as "ps_5_0". */
};

struct vkd3d_shader_macro {
    const char *name;
    const char *value; /* NULL is empty. */
};

/* Finds a file, and gives a vkd3d_result. `local` is true for quotes and false for angle brackets. `parent_data` is
 * what an earlier call gave for the including file, or NULL in the source itself. */
typedef int (*PFN_vkd3d_shader_open_include)(const char *filename, bool local, const char *parent_data, void *context,
        struct vkd3d_shader_code *out);
/* Called once for each file that was opened, before the compile returns. */
typedef void (*PFN_vkd3d_shader_close_include)(const struct vkd3d_shader_code *code, void *context);

/* Give both callbacks or neither. Without them, includes are read from disk. */
struct vkd3d_shader_preprocess_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    const struct vkd3d_shader_macro *macros;
    unsigned int macro_count;
    PFN_vkd3d_shader_open_include pfn_open_include;
    PFN_vkd3d_shader_close_include pfn_close_include;
    void *include_context;
};

/* ---- Bindings ---- */

enum vkd3d_shader_visibility {
    VKD3D_SHADER_VISIBILITY_ALL = 0,
    VKD3D_SHADER_VISIBILITY_VERTEX = 1,
    VKD3D_SHADER_VISIBILITY_HULL = 2,
    VKD3D_SHADER_VISIBILITY_DOMAIN = 3,
    VKD3D_SHADER_VISIBILITY_GEOMETRY = 4,
    VKD3D_SHADER_VISIBILITY_PIXEL = 5,
    VKD3D_SHADER_VISIBILITY_COMPUTE = 1000000000,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_VISIBILITY),
};

/* The registers t, u, b and s. */
enum vkd3d_shader_descriptor_type {
    VKD3D_SHADER_DESCRIPTOR_TYPE_SRV = 0,
    VKD3D_SHADER_DESCRIPTOR_TYPE_UAV = 1,
    VKD3D_SHADER_DESCRIPTOR_TYPE_CBV = 2,
    VKD3D_SHADER_DESCRIPTOR_TYPE_SAMPLER = 3,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_DESCRIPTOR_TYPE),
};

/* Limits a binding of an SRV or a UAV to buffers or to images. */
enum vkd3d_shader_binding_flag {
    VKD3D_SHADER_BINDING_FLAG_BUFFER = 0x1,
    VKD3D_SHADER_BINDING_FLAG_IMAGE = 0x2,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_BINDING_FLAG),
};

/* Direct3D 9's c, i and b registers are these three constant buffers, with a row of 16 bytes for each register. */
enum vkd3d_shader_d3dbc_constant_register {
    VKD3D_SHADER_D3DBC_FLOAT_CONSTANT_REGISTER = 0,
    VKD3D_SHADER_D3DBC_INT_CONSTANT_REGISTER = 1,
    VKD3D_SHADER_D3DBC_BOOL_CONSTANT_REGISTER = 2,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_D3DBC_CONSTANT_REGISTER),
};

/* Where registers go. A `count` above 1 makes an array of them, and ~0u one without an end. */
struct vkd3d_shader_descriptor_binding {
    unsigned int set;
    unsigned int binding;
    unsigned int count;
};

struct vkd3d_shader_resource_binding {
    enum vkd3d_shader_descriptor_type type;
    unsigned int register_space;
    unsigned int register_index;
    enum vkd3d_shader_visibility shader_visibility;
    unsigned int flags; /* vkd3d_shader_binding_flag */
    struct vkd3d_shader_descriptor_binding binding;
};

/* The sampler of a texture that is read without one. */
#define VKD3D_SHADER_DUMMY_SAMPLER_INDEX ~0u

struct vkd3d_shader_combined_resource_sampler {
    unsigned int resource_space;
    unsigned int resource_index;
    unsigned int sampler_space;
    unsigned int sampler_index;
    enum vkd3d_shader_visibility shader_visibility;
    unsigned int flags; /* vkd3d_shader_binding_flag */
    struct vkd3d_shader_descriptor_binding binding;
};

struct vkd3d_shader_uav_counter_binding {
    unsigned int register_space;
    unsigned int register_index;
    enum vkd3d_shader_visibility shader_visibility;
    struct vkd3d_shader_descriptor_binding binding;
    unsigned int offset; /* Not read: a counter is the first word of its buffer. */
};

/* A constant buffer that lies in the push constants. In bytes. */
struct vkd3d_shader_push_constant_buffer {
    unsigned int register_space;
    unsigned int register_index;
    enum vkd3d_shader_visibility shader_visibility;
    unsigned int offset;
    unsigned int size;
};

/* Without bindings, descriptors are numbered from 0 in set 0, in the order of a scan, with a counter after its UAV.
 * With any, a resource that is used and not listed is an error. The same holds for the list of counters. */
struct vkd3d_shader_interface_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    const struct vkd3d_shader_resource_binding *bindings;
    unsigned int binding_count;
    const struct vkd3d_shader_push_constant_buffer *push_constant_buffers;
    unsigned int push_constant_buffer_count;
    const struct vkd3d_shader_combined_resource_sampler *combined_samplers; /* If any, every texture needs one. */
    unsigned int combined_sampler_count;
    const struct vkd3d_shader_uav_counter_binding *uav_counters;
    unsigned int uav_counter_count;
};

/* Where a binding's first register is in its array: a number, plus an entry of the table of offsets unless ~0u. */
struct vkd3d_shader_descriptor_offset {
    unsigned int static_offset;
    unsigned int dynamic_offset_index;
};

/* Lets several ranges share an array, as in a descriptor heap. */
struct vkd3d_shader_descriptor_offset_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    unsigned int descriptor_table_offset; /* Where the table of 32-bit offsets is in the push constants, in bytes. */
    unsigned int descriptor_table_count;
    const struct vkd3d_shader_descriptor_offset *binding_offsets;     /* NULL, or one for each binding. */
    const struct vkd3d_shader_descriptor_offset *uav_counter_offsets; /* NULL, or one for each counter. */
};

/* ---- Pipeline state ---- */

enum vkd3d_shader_comparison_func {
    VKD3D_SHADER_COMPARISON_FUNC_NEVER = 1,
    VKD3D_SHADER_COMPARISON_FUNC_LESS = 2,
    VKD3D_SHADER_COMPARISON_FUNC_EQUAL = 3,
    VKD3D_SHADER_COMPARISON_FUNC_LESS_EQUAL = 4,
    VKD3D_SHADER_COMPARISON_FUNC_GREATER = 5,
    VKD3D_SHADER_COMPARISON_FUNC_NOT_EQUAL = 6,
    VKD3D_SHADER_COMPARISON_FUNC_GREATER_EQUAL = 7,
    VKD3D_SHADER_COMPARISON_FUNC_ALWAYS = 8,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPARISON_FUNC),
};

/* With c the fog varying and k FOG_SCALE, the factor is 2^-(k c), 2^-((k c)^2) or (FOG_END - c) k. */
enum vkd3d_shader_fog_fragment_mode {
    VKD3D_SHADER_FOG_FRAGMENT_NONE = 0,
    VKD3D_SHADER_FOG_FRAGMENT_EXP = 1,
    VKD3D_SHADER_FOG_FRAGMENT_EXP2 = 2,
    VKD3D_SHADER_FOG_FRAGMENT_LINEAR = 3,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_FOG_FRAGMENT_MODE),
};

/* What a vertex shader passes as its fog varying. Z and W are of its position. */
enum vkd3d_shader_fog_source {
    VKD3D_SHADER_FOG_SOURCE_FOG = 0,
    VKD3D_SHADER_FOG_SOURCE_FOG_OR_SPECULAR_W = 1,
    VKD3D_SHADER_FOG_SOURCE_Z = 2,
    VKD3D_SHADER_FOG_SOURCE_W = 3,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_FOG_SOURCE),
};

/* FLOAT32_VEC4: CLIP_PLANE_n, FOG_COLOUR and BUMP_MATRIX_n.
 * FLOAT32: ALPHA_TEST_REF, the sizes of points, FOG_END, FOG_SCALE and the luminances.
 * UINT32: the rest. Of these, FLAT_INTERPOLATION, the two fog modes and PROJECTED_TEXTURE_MASK must be immediate, and
 * concern only Shader Model 1 to 3. */
enum vkd3d_shader_parameter_name {
    VKD3D_SHADER_PARAMETER_NAME_UNKNOWN = 0,
    VKD3D_SHADER_PARAMETER_NAME_RASTERIZER_SAMPLE_COUNT = 1,
    VKD3D_SHADER_PARAMETER_NAME_ALPHA_TEST_FUNC = 2,
    VKD3D_SHADER_PARAMETER_NAME_ALPHA_TEST_REF = 3,
    VKD3D_SHADER_PARAMETER_NAME_FLAT_INTERPOLATION = 4,
    VKD3D_SHADER_PARAMETER_NAME_CLIP_PLANE_MASK = 5,
    VKD3D_SHADER_PARAMETER_NAME_CLIP_PLANE_0 = 6,
    VKD3D_SHADER_PARAMETER_NAME_CLIP_PLANE_1 = 7,
    VKD3D_SHADER_PARAMETER_NAME_CLIP_PLANE_2 = 8,
    VKD3D_SHADER_PARAMETER_NAME_CLIP_PLANE_3 = 9,
    VKD3D_SHADER_PARAMETER_NAME_CLIP_PLANE_4 = 10,
    VKD3D_SHADER_PARAMETER_NAME_CLIP_PLANE_5 = 11,
    VKD3D_SHADER_PARAMETER_NAME_CLIP_PLANE_6 = 12,
    VKD3D_SHADER_PARAMETER_NAME_CLIP_PLANE_7 = 13,
    VKD3D_SHADER_PARAMETER_NAME_POINT_SIZE = 14,
    VKD3D_SHADER_PARAMETER_NAME_POINT_SIZE_MIN = 15,
    VKD3D_SHADER_PARAMETER_NAME_POINT_SIZE_MAX = 16,
    VKD3D_SHADER_PARAMETER_NAME_POINT_SPRITE = 17,
    VKD3D_SHADER_PARAMETER_NAME_FOG_FRAGMENT_MODE = 18,
    VKD3D_SHADER_PARAMETER_NAME_FOG_COLOUR = 19,
    VKD3D_SHADER_PARAMETER_NAME_FOG_END = 20,
    VKD3D_SHADER_PARAMETER_NAME_FOG_SCALE = 21,
    VKD3D_SHADER_PARAMETER_NAME_FOG_SOURCE = 22,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_MATRIX_0 = 23,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_MATRIX_1 = 24,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_MATRIX_2 = 25,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_MATRIX_3 = 26,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_MATRIX_4 = 27,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_MATRIX_5 = 28,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_SCALE_0 = 29,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_SCALE_1 = 30,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_SCALE_2 = 31,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_SCALE_3 = 32,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_SCALE_4 = 33,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_SCALE_5 = 34,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_OFFSET_0 = 35,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_OFFSET_1 = 36,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_OFFSET_2 = 37,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_OFFSET_3 = 38,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_OFFSET_4 = 39,
    VKD3D_SHADER_PARAMETER_NAME_BUMP_LUMINANCE_OFFSET_5 = 40,
    VKD3D_SHADER_PARAMETER_NAME_PROJECTED_TEXTURE_MASK = 41,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_PARAMETER_NAME),
};

enum vkd3d_shader_parameter_type {
    VKD3D_SHADER_PARAMETER_TYPE_UNKNOWN = 0,
    VKD3D_SHADER_PARAMETER_TYPE_IMMEDIATE_CONSTANT = 1,
    VKD3D_SHADER_PARAMETER_TYPE_SPECIALIZATION_CONSTANT = 2,
    VKD3D_SHADER_PARAMETER_TYPE_BUFFER = 3,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_PARAMETER_TYPE),
};

enum vkd3d_shader_parameter_data_type {
    VKD3D_SHADER_PARAMETER_DATA_TYPE_UNKNOWN = 0,
    VKD3D_SHADER_PARAMETER_DATA_TYPE_UINT32 = 1,
    VKD3D_SHADER_PARAMETER_DATA_TYPE_FLOAT32 = 2,
    VKD3D_SHADER_PARAMETER_DATA_TYPE_FLOAT32_VEC4 = 3,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_PARAMETER_DATA_TYPE),
};

struct vkd3d_shader_parameter_immediate_constant {
    union {
        uint32_t u32;
        float f32;
    } u;
};

struct vkd3d_shader_parameter_immediate_constant1 {
    union {
        uint32_t u32;
        float f32;
        float f32_vec4[4];
        void *_pointer_pad;
        uint32_t _pad[4];
    } u;
};

/* A vector takes four numbers in a row. */
struct vkd3d_shader_parameter_specialization_constant {
    uint32_t id;
};

/* A place in a uniform buffer. */
struct vkd3d_shader_parameter_buffer {
    unsigned int set;
    unsigned int binding;
    uint32_t offset;
};

/* The older form, which has neither vectors nor buffers. */
struct vkd3d_shader_parameter {
    enum vkd3d_shader_parameter_name name;
    enum vkd3d_shader_parameter_type type;
    enum vkd3d_shader_parameter_data_type data_type;
    union {
        struct vkd3d_shader_parameter_immediate_constant immediate_constant;
        struct vkd3d_shader_parameter_specialization_constant specialization_constant;
    } u;
};

struct vkd3d_shader_parameter1 {
    enum vkd3d_shader_parameter_name name;
    enum vkd3d_shader_parameter_type type;
    enum vkd3d_shader_parameter_data_type data_type;
    union {
        struct vkd3d_shader_parameter_immediate_constant1 immediate_constant;
        struct vkd3d_shader_parameter_specialization_constant specialization_constant;
        struct vkd3d_shader_parameter_buffer buffer;
        void *_pointer_pad;
        uint32_t _pad[4];
    } u;
};

/* Takes the place of the parameters in vkd3d_shader_spirv_target_info. */
struct vkd3d_shader_parameter_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    const struct vkd3d_shader_parameter1 *parameters;
    unsigned int parameter_count;
};

enum vkd3d_shader_resource_type {
    VKD3D_SHADER_RESOURCE_NONE = 0,
    VKD3D_SHADER_RESOURCE_BUFFER = 1,
    VKD3D_SHADER_RESOURCE_TEXTURE_1D = 2,
    VKD3D_SHADER_RESOURCE_TEXTURE_2D = 3,
    VKD3D_SHADER_RESOURCE_TEXTURE_2DMS = 4,
    VKD3D_SHADER_RESOURCE_TEXTURE_3D = 5,
    VKD3D_SHADER_RESOURCE_TEXTURE_CUBE = 6,
    VKD3D_SHADER_RESOURCE_TEXTURE_1DARRAY = 7,
    VKD3D_SHADER_RESOURCE_TEXTURE_2DARRAY = 8,
    VKD3D_SHADER_RESOURCE_TEXTURE_2DMSARRAY = 9,
    VKD3D_SHADER_RESOURCE_TEXTURE_CUBEARRAY = 10,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_RESOURCE_TYPE),
};

/* What Direct3D 9 knows only when it draws. */
struct vkd3d_shader_d3dbc_source_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    enum vkd3d_shader_resource_type texture_dimensions[6]; /* For ps_1_x, whose textures are otherwise 2D. */
    uint32_t shadow_samplers;                              /* A bit for each sampler that compares. */
};

/* ---- SPIR-V ---- */

/* NONE is Vulkan 1.0. */
enum vkd3d_shader_spirv_environment {
    VKD3D_SHADER_SPIRV_ENVIRONMENT_NONE = 0,
    VKD3D_SHADER_SPIRV_ENVIRONMENT_OPENGL_4_5 = 1,
    VKD3D_SHADER_SPIRV_ENVIRONMENT_VULKAN_1_0 = 2,
    VKD3D_SHADER_SPIRV_ENVIRONMENT_VULKAN_1_1 = 3,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_SPIRV_ENVIRONMENT),
};

/* Without DEMOTE, a discard kills. A shader that needs any other that is not listed is refused. */
enum vkd3d_shader_spirv_extension {
    VKD3D_SHADER_SPIRV_EXTENSION_NONE = 0,
    VKD3D_SHADER_SPIRV_EXTENSION_EXT_DEMOTE_TO_HELPER_INVOCATION = 1,
    VKD3D_SHADER_SPIRV_EXTENSION_EXT_DESCRIPTOR_INDEXING = 2,
    VKD3D_SHADER_SPIRV_EXTENSION_EXT_STENCIL_EXPORT = 3,
    VKD3D_SHADER_SPIRV_EXTENSION_EXT_VIEWPORT_INDEX_LAYER = 4,
    VKD3D_SHADER_SPIRV_EXTENSION_EXT_FRAGMENT_SHADER_INTERLOCK = 5,
    VKD3D_SHADER_SPIRV_EXTENSION_KHR_FLOAT_CONTROLS = 6,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_SPIRV_EXTENSION),
};

enum vkd3d_shader_swizzle_component {
    VKD3D_SHADER_SWIZZLE_X = 0,
    VKD3D_SHADER_SWIZZLE_Y = 1,
    VKD3D_SHADER_SWIZZLE_Z = 2,
    VKD3D_SHADER_SWIZZLE_W = 3,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_SWIZZLE_COMPONENT),
};

/* A swizzle has a byte for each lane, x in the lowest. */
#define VKD3D_SHADER_SWIZZLE_MASK (0xffu)
#define VKD3D_SHADER_SWIZZLE_SHIFT(lane) (8u * (lane))
#define VKD3D_SHADER_SWIZZLE(x, y, z, w) \
    (VKD3D_SHADER_SWIZZLE_##x | VKD3D_SHADER_SWIZZLE_##y << 8 | VKD3D_SHADER_SWIZZLE_##z << 16 \
            | VKD3D_SHADER_SWIZZLE_##w << 24)
#define VKD3D_SHADER_NO_SWIZZLE VKD3D_SHADER_SWIZZLE(X, Y, Z, W)

static inline uint32_t vkd3d_shader_create_swizzle(enum vkd3d_shader_swizzle_component x,
        enum vkd3d_shader_swizzle_component y, enum vkd3d_shader_swizzle_component z,
        enum vkd3d_shader_swizzle_component w)
{
    return (uint32_t)(uint8_t)x | (uint32_t)(uint8_t)y << 8 | (uint32_t)(uint8_t)z << 16 | (uint32_t)(uint8_t)w << 24;
}

struct vkd3d_shader_spirv_target_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    const char *entry_point; /* NULL is "main". */
    enum vkd3d_shader_spirv_environment environment;
    const enum vkd3d_shader_spirv_extension *extensions;
    unsigned int extension_count;
    const struct vkd3d_shader_parameter *parameters;
    unsigned int parameter_count;
    bool dual_source_blending;
    const unsigned int *output_swizzles; /* By render target. */
    unsigned int output_swizzle_count;
};

enum vkd3d_shader_tessellator_output_primitive {
    VKD3D_SHADER_TESSELLATOR_OUTPUT_POINT = 1,
    VKD3D_SHADER_TESSELLATOR_OUTPUT_LINE = 2,
    VKD3D_SHADER_TESSELLATOR_OUTPUT_TRIANGLE_CW = 3,
    VKD3D_SHADER_TESSELLATOR_OUTPUT_TRIANGLE_CCW = 4,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_TESSELLATOR_OUTPUT_PRIMITIVE),
};

enum vkd3d_shader_tessellator_partitioning {
    VKD3D_SHADER_TESSELLATOR_PARTITIONING_INTEGER = 1,
    VKD3D_SHADER_TESSELLATOR_PARTITIONING_POW2 = 2,
    VKD3D_SHADER_TESSELLATOR_PARTITIONING_FRACTIONAL_ODD = 3,
    VKD3D_SHADER_TESSELLATOR_PARTITIONING_FRACTIONAL_EVEN = 4,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_TESSELLATOR_PARTITIONING),
};

/* OpenGL wants the hull shader's state in the domain shader. */
struct vkd3d_shader_spirv_domain_shader_target_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    enum vkd3d_shader_tessellator_output_primitive output_primitive;
    enum vkd3d_shader_tessellator_partitioning partitioning;
};

/* As D3D12_SO_DECLARATION_ENTRY. Without a name it leaves a gap. */
struct vkd3d_shader_transform_feedback_element {
    unsigned int stream_index;
    const char *semantic_name;
    unsigned int semantic_index;
    uint8_t component_index;
    uint8_t component_count;
    uint8_t output_slot;
};

struct vkd3d_shader_transform_feedback_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    const struct vkd3d_shader_transform_feedback_element *elements;
    unsigned int element_count;
    const unsigned int *buffer_strides;
    unsigned int buffer_stride_count;
};

/* ---- Signatures and linking ---- */

enum vkd3d_shader_component_type {
    VKD3D_SHADER_COMPONENT_VOID = 0,
    VKD3D_SHADER_COMPONENT_UINT = 1,
    VKD3D_SHADER_COMPONENT_INT = 2,
    VKD3D_SHADER_COMPONENT_FLOAT = 3,
    VKD3D_SHADER_COMPONENT_BOOL = 4,
    VKD3D_SHADER_COMPONENT_DOUBLE = 5,
    VKD3D_SHADER_COMPONENT_UINT64 = 6,
    VKD3D_SHADER_COMPONENT_INT64 = 7,
    VKD3D_SHADER_COMPONENT_FLOAT16 = 8,
    VKD3D_SHADER_COMPONENT_UINT16 = 9,
    VKD3D_SHADER_COMPONENT_INT16 = 10,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_COMPONENT_TYPE),
};

enum vkd3d_shader_sysval_semantic {
    VKD3D_SHADER_SV_NONE = 0x0,
    VKD3D_SHADER_SV_POSITION = 0x1,
    VKD3D_SHADER_SV_CLIP_DISTANCE = 0x2,
    VKD3D_SHADER_SV_CULL_DISTANCE = 0x3,
    VKD3D_SHADER_SV_RENDER_TARGET_ARRAY_INDEX = 0x4,
    VKD3D_SHADER_SV_VIEWPORT_ARRAY_INDEX = 0x5,
    VKD3D_SHADER_SV_VERTEX_ID = 0x6,
    VKD3D_SHADER_SV_PRIMITIVE_ID = 0x7,
    VKD3D_SHADER_SV_INSTANCE_ID = 0x8,
    VKD3D_SHADER_SV_IS_FRONT_FACE = 0x9,
    VKD3D_SHADER_SV_SAMPLE_INDEX = 0xa,
    VKD3D_SHADER_SV_TESS_FACTOR_QUADEDGE = 0xb,
    VKD3D_SHADER_SV_TESS_FACTOR_QUADINT = 0xc,
    VKD3D_SHADER_SV_TESS_FACTOR_TRIEDGE = 0xd,
    VKD3D_SHADER_SV_TESS_FACTOR_TRIINT = 0xe,
    VKD3D_SHADER_SV_TESS_FACTOR_LINEDET = 0xf,
    VKD3D_SHADER_SV_TESS_FACTOR_LINEDEN = 0x10,
    VKD3D_SHADER_SV_TARGET = 0x40,
    VKD3D_SHADER_SV_DEPTH = 0x41,
    VKD3D_SHADER_SV_COVERAGE = 0x42,
    VKD3D_SHADER_SV_DEPTH_GREATER_EQUAL = 0x43,
    VKD3D_SHADER_SV_DEPTH_LESS_EQUAL = 0x44,
    VKD3D_SHADER_SV_STENCIL_REF = 0x45,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_SYSVAL_SEMANTIC),
};

enum vkd3d_shader_minimum_precision {
    VKD3D_SHADER_MINIMUM_PRECISION_NONE = 0,
    VKD3D_SHADER_MINIMUM_PRECISION_FLOAT_16 = 1,
    VKD3D_SHADER_MINIMUM_PRECISION_FIXED_8_2 = 2,
    VKD3D_SHADER_MINIMUM_PRECISION_INT_16 = 4,
    VKD3D_SHADER_MINIMUM_PRECISION_UINT_16 = 5,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_MINIMUM_PRECISION),
};

struct vkd3d_shader_signature_element {
    const char *semantic_name; /* It lives as long as the signature. */
    unsigned int semantic_index;
    unsigned int stream_index;
    enum vkd3d_shader_sysval_semantic sysval_semantic;
    enum vkd3d_shader_component_type component_type;
    unsigned int register_index;
    unsigned int mask;
    unsigned int used_mask; /* The lanes that are read, or of an output, written. */
    enum vkd3d_shader_minimum_precision min_precision;
};

struct vkd3d_shader_signature {
    struct vkd3d_shader_signature_element *elements;
    unsigned int element_count;
};

/* One input of the next stage. An index past the output signature means that this stage does not write it. */
struct vkd3d_shader_varying_map {
    unsigned int output_signature_index;
    unsigned int input_register_index;
    unsigned int input_mask;
};

/* Without this, stages link by register, which is wrong for Shader Model 3. Outputs that it leaves out are dropped. */
struct vkd3d_shader_varying_map_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    const struct vkd3d_shader_varying_map *varying_map;
    unsigned int varying_count;
};

/* ---- What a scan fills. A compile fills these too, if it succeeds. ---- */

enum vkd3d_shader_resource_data_type {
    VKD3D_SHADER_RESOURCE_DATA_NONE = 0,
    VKD3D_SHADER_RESOURCE_DATA_UNORM = 1,
    VKD3D_SHADER_RESOURCE_DATA_SNORM = 2,
    VKD3D_SHADER_RESOURCE_DATA_INT = 3,
    VKD3D_SHADER_RESOURCE_DATA_UINT = 4,
    VKD3D_SHADER_RESOURCE_DATA_FLOAT = 5,
    VKD3D_SHADER_RESOURCE_DATA_MIXED = 6,
    VKD3D_SHADER_RESOURCE_DATA_DOUBLE = 7,
    VKD3D_SHADER_RESOURCE_DATA_CONTINUED = 8,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_RESOURCE_DATA_TYPE),
};

enum vkd3d_shader_descriptor_info_flag {
    VKD3D_SHADER_DESCRIPTOR_INFO_FLAG_UAV_COUNTER = 0x1,
    VKD3D_SHADER_DESCRIPTOR_INFO_FLAG_UAV_READ = 0x2,
    VKD3D_SHADER_DESCRIPTOR_INFO_FLAG_SAMPLER_COMPARISON_MODE = 0x4,
    VKD3D_SHADER_DESCRIPTOR_INFO_FLAG_UAV_ATOMICS = 0x8,
    VKD3D_SHADER_DESCRIPTOR_INFO_FLAG_RAW_BUFFER = 0x10,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_DESCRIPTOR_INFO_FLAG),
};

struct vkd3d_shader_descriptor_info {
    enum vkd3d_shader_descriptor_type type;
    unsigned int register_space;
    unsigned int register_index;
    enum vkd3d_shader_resource_type resource_type;
    enum vkd3d_shader_resource_data_type resource_data_type;
    unsigned int flags; /* vkd3d_shader_descriptor_info_flag */
    unsigned int count; /* ~0u if there is no bound. */
};

/* A Direct3D 9 sampler is an SRV and a sampler of the same number. */
struct vkd3d_shader_scan_descriptor_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    struct vkd3d_shader_descriptor_info *descriptors;
    unsigned int descriptor_count;
};

/* For Direct3D 9 these are made from the registers in use, with names in upper case. If `target_type` is set, they
 * also have the varyings that the translation adds. */
struct vkd3d_shader_scan_signature_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    struct vkd3d_shader_signature input;
    struct vkd3d_shader_signature output;
    struct vkd3d_shader_signature patch_constant;
};

struct vkd3d_shader_combined_resource_sampler_info {
    unsigned int resource_space;
    unsigned int resource_index;
    unsigned int sampler_space;
    unsigned int sampler_index;
};

/* Each SRV with each sampler that is used on it, except where either is chosen at run time. */
struct vkd3d_shader_scan_combined_resource_sampler_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    struct vkd3d_shader_combined_resource_sampler_info *combined_samplers;
    unsigned int combined_sampler_count;
};

struct vkd3d_shader_scan_hull_shader_tessellation_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    enum vkd3d_shader_tessellator_output_primitive output_primitive;
    enum vkd3d_shader_tessellator_partitioning partitioning;
};

struct vkd3d_shader_scan_thread_group_size_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    unsigned int x, y, z;
};

struct vkd3d_shader_scan_denormal_mode_info {
    enum vkd3d_shader_structure_type type;
    const void *next;
    enum vkd3d_shader_denormal_mode f16_denormal_mode;
    enum vkd3d_shader_denormal_mode f32_denormal_mode;
    enum vkd3d_shader_denormal_mode f64_denormal_mode;
};

/* ---- Containers ---- */

enum vkd3d_shader_parse_dxbc_flags {
    VKD3D_SHADER_PARSE_DXBC_IGNORE_CHECKSUM = 0x1,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_PARSE_DXBC_FLAGS),
};

struct vkd3d_shader_dxbc_section_desc {
    uint32_t tag;
    struct vkd3d_shader_code data;
};

struct vkd3d_shader_dxbc_desc {
    uint32_t tag;
    uint32_t checksum[4];
    unsigned int version;
    size_t size;
    size_t section_count;
    struct vkd3d_shader_dxbc_section_desc *sections; /* Their data points into the parsed bytes. */
};

/* ---- Root signatures. Layouts and numbers are Direct3D 12's, and names that end in 1 are of version 1.1. ---- */

enum vkd3d_shader_root_signature_version {
    VKD3D_SHADER_ROOT_SIGNATURE_VERSION_1_0 = 1,
    VKD3D_SHADER_ROOT_SIGNATURE_VERSION_1_1 = 2,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_ROOT_SIGNATURE_VERSION),
};

enum vkd3d_shader_root_signature_flags {
    VKD3D_SHADER_ROOT_SIGNATURE_FLAG_NONE = 0x0,
    VKD3D_SHADER_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT = 0x1,
    VKD3D_SHADER_ROOT_SIGNATURE_FLAG_DENY_VERTEX_SHADER_ROOT_ACCESS = 0x2,
    VKD3D_SHADER_ROOT_SIGNATURE_FLAG_DENY_HULL_SHADER_ROOT_ACCESS = 0x4,
    VKD3D_SHADER_ROOT_SIGNATURE_FLAG_DENY_DOMAIN_SHADER_ROOT_ACCESS = 0x8,
    VKD3D_SHADER_ROOT_SIGNATURE_FLAG_DENY_GEOMETRY_SHADER_ROOT_ACCESS = 0x10,
    VKD3D_SHADER_ROOT_SIGNATURE_FLAG_DENY_PIXEL_SHADER_ROOT_ACCESS = 0x20,
    VKD3D_SHADER_ROOT_SIGNATURE_FLAG_ALLOW_STREAM_OUTPUT = 0x40,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_ROOT_SIGNATURE_FLAGS),
};

enum vkd3d_shader_root_parameter_type {
    VKD3D_SHADER_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE = 0,
    VKD3D_SHADER_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS = 1,
    VKD3D_SHADER_ROOT_PARAMETER_TYPE_CBV = 2,
    VKD3D_SHADER_ROOT_PARAMETER_TYPE_SRV = 3,
    VKD3D_SHADER_ROOT_PARAMETER_TYPE_UAV = 4,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_ROOT_PARAMETER_TYPE),
};

enum vkd3d_shader_root_descriptor_flags {
    VKD3D_SHADER_ROOT_DESCRIPTOR_FLAG_NONE = 0x0,
    VKD3D_SHADER_ROOT_DESCRIPTOR_FLAG_DATA_VOLATILE = 0x2,
    VKD3D_SHADER_ROOT_DESCRIPTOR_FLAG_DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4,
    VKD3D_SHADER_ROOT_DESCRIPTOR_FLAG_DATA_STATIC = 0x8,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_ROOT_DESCRIPTOR_FLAGS),
};

enum vkd3d_shader_descriptor_range_flags {
    VKD3D_SHADER_DESCRIPTOR_RANGE_FLAG_NONE = 0x0,
    VKD3D_SHADER_DESCRIPTOR_RANGE_FLAG_DESCRIPTORS_VOLATILE = 0x1,
    VKD3D_SHADER_DESCRIPTOR_RANGE_FLAG_DATA_VOLATILE = 0x2,
    VKD3D_SHADER_DESCRIPTOR_RANGE_FLAG_DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4,
    VKD3D_SHADER_DESCRIPTOR_RANGE_FLAG_DATA_STATIC = 0x8,
    VKD3D_SHADER_DESCRIPTOR_RANGE_FLAG_DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS = 0x10000,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_DESCRIPTOR_RANGE_FLAGS),
};

enum vkd3d_shader_filter {
    VKD3D_SHADER_FILTER_MIN_MAG_MIP_POINT = 0x0,
    VKD3D_SHADER_FILTER_MIN_MAG_POINT_MIP_LINEAR = 0x1,
    VKD3D_SHADER_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x4,
    VKD3D_SHADER_FILTER_MIN_POINT_MAG_MIP_LINEAR = 0x5,
    VKD3D_SHADER_FILTER_MIN_LINEAR_MAG_MIP_POINT = 0x10,
    VKD3D_SHADER_FILTER_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x11,
    VKD3D_SHADER_FILTER_MIN_MAG_LINEAR_MIP_POINT = 0x14,
    VKD3D_SHADER_FILTER_MIN_MAG_MIP_LINEAR = 0x15,
    VKD3D_SHADER_FILTER_ANISOTROPIC = 0x55,
    VKD3D_SHADER_FILTER_COMPARISON_MIN_MAG_MIP_POINT = 0x80,
    VKD3D_SHADER_FILTER_COMPARISON_MIN_MAG_POINT_MIP_LINEAR = 0x81,
    VKD3D_SHADER_FILTER_COMPARISON_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x84,
    VKD3D_SHADER_FILTER_COMPARISON_MIN_POINT_MAG_MIP_LINEAR = 0x85,
    VKD3D_SHADER_FILTER_COMPARISON_MIN_LINEAR_MAG_MIP_POINT = 0x90,
    VKD3D_SHADER_FILTER_COMPARISON_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x91,
    VKD3D_SHADER_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT = 0x94,
    VKD3D_SHADER_FILTER_COMPARISON_MIN_MAG_MIP_LINEAR = 0x95,
    VKD3D_SHADER_FILTER_COMPARISON_ANISOTROPIC = 0xd5,
    VKD3D_SHADER_FILTER_MINIMUM_MIN_MAG_MIP_POINT = 0x100,
    VKD3D_SHADER_FILTER_MINIMUM_MIN_MAG_POINT_MIP_LINEAR = 0x101,
    VKD3D_SHADER_FILTER_MINIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x104,
    VKD3D_SHADER_FILTER_MINIMUM_MIN_POINT_MAG_MIP_LINEAR = 0x105,
    VKD3D_SHADER_FILTER_MINIMUM_MIN_LINEAR_MAG_MIP_POINT = 0x110,
    VKD3D_SHADER_FILTER_MINIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x111,
    VKD3D_SHADER_FILTER_MINIMUM_MIN_MAG_LINEAR_MIP_POINT = 0x114,
    VKD3D_SHADER_FILTER_MINIMUM_MIN_MAG_MIP_LINEAR = 0x115,
    VKD3D_SHADER_FILTER_MINIMUM_ANISOTROPIC = 0x155,
    VKD3D_SHADER_FILTER_MAXIMUM_MIN_MAG_MIP_POINT = 0x180,
    VKD3D_SHADER_FILTER_MAXIMUM_MIN_MAG_POINT_MIP_LINEAR = 0x181,
    VKD3D_SHADER_FILTER_MAXIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x184,
    VKD3D_SHADER_FILTER_MAXIMUM_MIN_POINT_MAG_MIP_LINEAR = 0x185,
    VKD3D_SHADER_FILTER_MAXIMUM_MIN_LINEAR_MAG_MIP_POINT = 0x190,
    VKD3D_SHADER_FILTER_MAXIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x191,
    VKD3D_SHADER_FILTER_MAXIMUM_MIN_MAG_LINEAR_MIP_POINT = 0x194,
    VKD3D_SHADER_FILTER_MAXIMUM_MIN_MAG_MIP_LINEAR = 0x195,
    VKD3D_SHADER_FILTER_MAXIMUM_ANISOTROPIC = 0x1d5,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_FILTER),
};

enum vkd3d_shader_texture_address_mode {
    VKD3D_SHADER_TEXTURE_ADDRESS_MODE_WRAP = 1,
    VKD3D_SHADER_TEXTURE_ADDRESS_MODE_MIRROR = 2,
    VKD3D_SHADER_TEXTURE_ADDRESS_MODE_CLAMP = 3,
    VKD3D_SHADER_TEXTURE_ADDRESS_MODE_BORDER = 4,
    VKD3D_SHADER_TEXTURE_ADDRESS_MODE_MIRROR_ONCE = 5,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_TEXTURE_ADDRESS_MODE),
};

enum vkd3d_shader_static_border_colour {
    VKD3D_SHADER_STATIC_BORDER_COLOUR_TRANSPARENT_BLACK = 0,
    VKD3D_SHADER_STATIC_BORDER_COLOUR_OPAQUE_BLACK = 1,
    VKD3D_SHADER_STATIC_BORDER_COLOUR_OPAQUE_WHITE = 2,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_SHADER_STATIC_BORDER_COLOUR),
};

struct vkd3d_shader_static_sampler_desc {
    enum vkd3d_shader_filter filter;
    enum vkd3d_shader_texture_address_mode address_u, address_v, address_w;
    float mip_lod_bias;
    unsigned int max_anisotropy;
    enum vkd3d_shader_comparison_func comparison_func;
    enum vkd3d_shader_static_border_colour border_colour;
    float min_lod, max_lod;
    unsigned int shader_register, register_space;
    enum vkd3d_shader_visibility shader_visibility;
};

struct vkd3d_shader_root_constants {
    unsigned int shader_register, register_space;
    unsigned int value_count;
};

struct vkd3d_shader_descriptor_range {
    enum vkd3d_shader_descriptor_type range_type;
    unsigned int descriptor_count;
    unsigned int base_shader_register, register_space;
    unsigned int descriptor_table_offset;
};

struct vkd3d_shader_root_descriptor_table {
    unsigned int descriptor_range_count;
    const struct vkd3d_shader_descriptor_range *descriptor_ranges;
};

struct vkd3d_shader_root_descriptor {
    unsigned int shader_register, register_space;
};

struct vkd3d_shader_root_parameter {
    enum vkd3d_shader_root_parameter_type parameter_type;
    union {
        struct vkd3d_shader_root_descriptor_table descriptor_table;
        struct vkd3d_shader_root_constants constants;
        struct vkd3d_shader_root_descriptor descriptor;
    } u;
    enum vkd3d_shader_visibility shader_visibility;
};

struct vkd3d_shader_root_signature_desc {
    unsigned int parameter_count;
    const struct vkd3d_shader_root_parameter *parameters;
    unsigned int static_sampler_count;
    const struct vkd3d_shader_static_sampler_desc *static_samplers;
    enum vkd3d_shader_root_signature_flags flags;
};

struct vkd3d_shader_descriptor_range1 {
    enum vkd3d_shader_descriptor_type range_type;
    unsigned int descriptor_count;
    unsigned int base_shader_register, register_space;
    enum vkd3d_shader_descriptor_range_flags flags;
    unsigned int descriptor_table_offset;
};

struct vkd3d_shader_root_descriptor_table1 {
    unsigned int descriptor_range_count;
    const struct vkd3d_shader_descriptor_range1 *descriptor_ranges;
};

struct vkd3d_shader_root_descriptor1 {
    unsigned int shader_register, register_space;
    enum vkd3d_shader_root_descriptor_flags flags;
};

struct vkd3d_shader_root_parameter1 {
    enum vkd3d_shader_root_parameter_type parameter_type;
    union {
        struct vkd3d_shader_root_descriptor_table1 descriptor_table;
        struct vkd3d_shader_root_constants constants;
        struct vkd3d_shader_root_descriptor1 descriptor;
    } u;
    enum vkd3d_shader_visibility shader_visibility;
};

struct vkd3d_shader_root_signature_desc1 {
    unsigned int parameter_count;
    const struct vkd3d_shader_root_parameter1 *parameters;
    unsigned int static_sampler_count;
    const struct vkd3d_shader_static_sampler_desc *static_samplers;
    enum vkd3d_shader_root_signature_flags flags;
};

struct vkd3d_shader_versioned_root_signature_desc {
    enum vkd3d_shader_root_signature_version version;
    union {
        struct vkd3d_shader_root_signature_desc v_1_0;
        struct vkd3d_shader_root_signature_desc1 v_1_1;
    } u;
};

/* ---- Functions. Each has a pointer type, PFN_ and its name, for programs that load the library themselves. ---- */

#define VKD3D_SHADER_API VKD3D_IMPORT
#ifdef VKD3D_SHADER_NO_PROTOTYPES
#define DXSHADE_FUNCTION(result, name, parameters) typedef result (*PFN_##name) parameters
#else
#define DXSHADE_FUNCTION(result, name, parameters) typedef result (*PFN_##name) parameters; result name parameters
#endif

/* The version of the interface, and a constant string that also has dxshade's. Either pointer may be NULL. */
DXSHADE_FUNCTION(const char *, vkd3d_shader_get_version, (unsigned int *major, unsigned int *minor));
/* Constant arrays. */
DXSHADE_FUNCTION(const enum vkd3d_shader_source_type *, vkd3d_shader_get_supported_source_types, (unsigned int *count));
DXSHADE_FUNCTION(const enum vkd3d_shader_target_type *, vkd3d_shader_get_supported_target_types,
        (enum vkd3d_shader_source_type source_type, unsigned int *count));
/* Sends the log to a function, or with NULL to standard error. */
DXSHADE_FUNCTION(void, vkd3d_shader_set_log_callback, (PFN_vkd3d_log callback));

DXSHADE_FUNCTION(int, vkd3d_shader_compile,
        (const struct vkd3d_shader_compile_info *compile_info, struct vkd3d_shader_code *out, char **messages));
DXSHADE_FUNCTION(int, vkd3d_shader_scan, (const struct vkd3d_shader_compile_info *compile_info, char **messages));
DXSHADE_FUNCTION(int, vkd3d_shader_preprocess,
        (const struct vkd3d_shader_compile_info *compile_info, struct vkd3d_shader_code *out, char **messages));

/* `flags` are vkd3d_shader_parse_dxbc_flags. */
DXSHADE_FUNCTION(int, vkd3d_shader_parse_dxbc,
        (const struct vkd3d_shader_code *dxbc, uint32_t flags, struct vkd3d_shader_dxbc_desc *desc, char **messages));
DXSHADE_FUNCTION(int, vkd3d_shader_serialize_dxbc,
        (size_t section_count, const struct vkd3d_shader_dxbc_section_desc *sections, struct vkd3d_shader_code *dxbc,
         char **messages));

DXSHADE_FUNCTION(int, vkd3d_shader_parse_root_signature,
        (const struct vkd3d_shader_code *dxbc, struct vkd3d_shader_versioned_root_signature_desc *root_signature,
         char **messages));
/* Refuses what Direct3D 12 would. */
DXSHADE_FUNCTION(int, vkd3d_shader_serialize_root_signature,
        (const struct vkd3d_shader_versioned_root_signature_desc *root_signature, struct vkd3d_shader_code *dxbc,
         char **messages));
/* `version` must differ from that of `src`. */
DXSHADE_FUNCTION(int, vkd3d_shader_convert_root_signature,
        (struct vkd3d_shader_versioned_root_signature_desc *dst, enum vkd3d_shader_root_signature_version version,
         const struct vkd3d_shader_versioned_root_signature_desc *src));

/* The container needs no code. */
DXSHADE_FUNCTION(int, vkd3d_shader_parse_input_signature,
        (const struct vkd3d_shader_code *dxbc, struct vkd3d_shader_signature *signature, char **messages));
/* Names match in any letter case. Gives NULL if there is no such element. */
DXSHADE_FUNCTION(struct vkd3d_shader_signature_element *, vkd3d_shader_find_signature_element,
        (const struct vkd3d_shader_signature *signature, const char *semantic_name, unsigned int semantic_index,
         unsigned int stream_index));
/* Links each input that is no system value. `varyings` needs room for one entry for each input. */
DXSHADE_FUNCTION(void, vkd3d_shader_build_varying_map,
        (const struct vkd3d_shader_signature *output_signature, const struct vkd3d_shader_signature *input_signature,
         unsigned int *count, struct vkd3d_shader_varying_map *varyings));

/* Each frees what its structure points to, and not the structure. NULL is ignored. */
DXSHADE_FUNCTION(void, vkd3d_shader_free_messages, (char *messages));
DXSHADE_FUNCTION(void, vkd3d_shader_free_shader_code, (struct vkd3d_shader_code *code));
DXSHADE_FUNCTION(void, vkd3d_shader_free_dxbc, (struct vkd3d_shader_dxbc_desc *dxbc));
DXSHADE_FUNCTION(void, vkd3d_shader_free_root_signature,
        (struct vkd3d_shader_versioned_root_signature_desc *root_signature));
DXSHADE_FUNCTION(void, vkd3d_shader_free_shader_signature, (struct vkd3d_shader_signature *signature));
DXSHADE_FUNCTION(void, vkd3d_shader_free_scan_descriptor_info, (struct vkd3d_shader_scan_descriptor_info *info));
DXSHADE_FUNCTION(void, vkd3d_shader_free_scan_signature_info, (struct vkd3d_shader_scan_signature_info *info));
DXSHADE_FUNCTION(void, vkd3d_shader_free_scan_combined_resource_sampler_info,
        (struct vkd3d_shader_scan_combined_resource_sampler_info *info));

#undef DXSHADE_FUNCTION

#ifdef __cplusplus
}
#endif

#endif
