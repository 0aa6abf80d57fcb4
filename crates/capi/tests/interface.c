/* The whole interface, through our own header. */

#include <pthread.h>
#include <vkd3d_shader.h>

#include "check.h"

#define LINK(name) .type = VKD3D_SHADER_STRUCTURE_TYPE_##name
#define OPTION(name, value) {VKD3D_SHADER_COMPILE_OPTION_##name, value}

typedef struct vkd3d_shader_code Code;

static const char TEXTURED[] = "Texture2D t : register(t3); SamplerState s : register(s1); float4 tint;"
        "float4 main(float2 uv : UV) : SV_Target { return t.Sample(s, uv) * tint; }";

/* What the last call of run() gave. */
static _Thread_local struct {
    Code code;
    char *messages;
} last;

static void forget(void)
{
    vkd3d_shader_free_shader_code(&last.code);
    vkd3d_shader_free_messages(last.messages);
    memset(&last, 0, sizeof(last));
}

/* Compiles HLSL, or with TARGET_NONE scans it. */
static int run(const char *source, const char *profile, enum vkd3d_shader_target_type target, const void *next,
        struct vkd3d_shader_compile_option option)
{
    struct vkd3d_shader_hlsl_source_info hlsl = {LINK(HLSL_SOURCE_INFO), .next = next, .profile = profile};
    struct vkd3d_shader_compile_info info = {LINK(COMPILE_INFO), &hlsl, {source, strlen(source)},
            VKD3D_SHADER_SOURCE_HLSL, target, &option, 1, VKD3D_SHADER_LOG_WARNING, "test.hlsl"};

    forget();
    return target ? vkd3d_shader_compile(&info, &last.code, &last.messages) : vkd3d_shader_scan(&info, &last.messages);
}

static const struct vkd3d_shader_compile_option UNKNOWN_OPTION = {9999, 1};

static int translate(const char *source, const char *profile, const void *next)
{
    return run(source, profile, VKD3D_SHADER_TARGET_SPIRV_TEXT, next, UNKNOWN_OPTION);
}

static int has(const char *text)
{
    return strstr(last.code.code, text) != NULL;
}

/* The operand of a decoration on the variable of this name, in SPIR-V's text; -1 if it has none. */
static int decoration(const char *name, const char *kind)
{
    char pattern[64];
    const char *found;

    snprintf(pattern, sizeof(pattern), " \"%s\"", name);
    CHECK((found = strstr(last.code.code, pattern)));
    while (*found != '%')
        --found;
    snprintf(pattern, sizeof(pattern), "OpDecorate %%%d %s ", atoi(found + 1), kind);
    return (found = strstr(last.code.code, pattern)) ? atoi(found + strlen(pattern)) : -1;
}

static void every_listed_route_works(void)
{
    unsigned int count, major;
    const enum vkd3d_shader_target_type *targets = vkd3d_shader_get_supported_target_types(VKD3D_SHADER_SOURCE_HLSL, &count);

    CHECK(strstr(vkd3d_shader_get_version(&major, NULL), "dxshade") && major == 2 && count == 8);
    for (unsigned int i = 0; i < count; ++i) {
        const char *profile = targets[i] == VKD3D_SHADER_TARGET_FX ? "fx_4_0"
                : targets[i] == VKD3D_SHADER_TARGET_D3D_BYTECODE ? "vs_2_0" : "vs_4_0";
        CHECK(run("float4 main() : SV_Position { return 1; }", profile, targets[i], NULL, UNKNOWN_OPTION) == VKD3D_OK);
        CHECK(last.code.size > 0 && !last.messages);
    }
    CHECK(run(TEXTURED, "ps_4_0", VKD3D_SHADER_TARGET_D3D_ASM, NULL, UNKNOWN_OPTION) == VKD3D_OK);
    CHECK(has("dcl_constantBuffer cb0[1], immediateIndexed\ndcl_sampler s1\n") && strlen(last.code.code) == last.code.size);
    CHECK(run(TEXTURED, "ps_4_0", VKD3D_SHADER_TARGET_D3D_BYTECODE, NULL, UNKNOWN_OPTION) == VKD3D_ERROR_INVALID_ARGUMENT);
}

static void wrong_calls_fail_cleanly(void)
{
    struct vkd3d_shader_compile_info info = {LINK(COMPILE_INFO), .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
            .target_type = VKD3D_SHADER_TARGET_SPIRV_BINARY};
    struct vkd3d_shader_scan_thread_group_size_info unknown = {.type = 9999};
    unsigned int count = 1;
    char *messages;
    Code code;

    CHECK(vkd3d_shader_compile(&info, &code, &messages) == VKD3D_ERROR_INVALID_ARGUMENT && !messages);
    CHECK(vkd3d_shader_compile(NULL, &code, NULL) == VKD3D_ERROR_INVALID_ARGUMENT);
    CHECK(vkd3d_shader_compile(&info, NULL, NULL) == VKD3D_ERROR_INVALID_ARGUMENT);
    CHECK(vkd3d_shader_parse_dxbc(NULL, 0, NULL, NULL) == VKD3D_ERROR_INVALID_ARGUMENT);
    CHECK(!vkd3d_shader_get_supported_target_types(9999, &count) && !count);
    vkd3d_shader_free_messages(NULL);
    vkd3d_shader_free_shader_code(NULL);

    CHECK(translate(TEXTURED, NULL, NULL) == VKD3D_ERROR_INVALID_ARGUMENT);
    CHECK(translate(TEXTURED, "ps_4_0", &unknown) == VKD3D_OK);
    CHECK(translate("\nfloat4 main() : SV_Target { return x; }", "ps_4_0", NULL) == VKD3D_ERROR_INVALID_SHADER);
    CHECK(strstr(last.messages, "test.hlsl:2:36: E3004: ") == last.messages);
}

static void options_take_effect(void)
{
    static const char truncates[] = "float main(float4 v : V) : SV_Target { return v; }";
    static const char doubles[] = "double d; float main() : SV_Target { return d * d; }";
    static const char discards[] = "void main(float v : V) { clip(v); }";
    const enum vkd3d_shader_spirv_extension demote = VKD3D_SHADER_SPIRV_EXTENSION_EXT_DEMOTE_TO_HELPER_INVOCATION;
    struct vkd3d_shader_spirv_target_info target = {LINK(SPIRV_TARGET_INFO), .entry_point = "start",
            .extensions = &demote, .extension_count = 1};
    struct vkd3d_shader_compile_option quiet = OPTION(WARN_IMPLICIT_TRUNCATION, 0);
    struct vkd3d_shader_compile_option recent = OPTION(API_VERSION, VKD3D_SHADER_API_VERSION_1_11);

    CHECK(translate(truncates, "ps_4_0", NULL) == VKD3D_OK && strstr(last.messages, ": W3206: "));
    CHECK(run(truncates, "ps_4_0", VKD3D_SHADER_TARGET_DXBC_TPF, NULL, quiet) == VKD3D_OK && !last.messages);
    CHECK(translate(doubles, "ps_5_0", NULL) == VKD3D_OK);
    CHECK(run(doubles, "ps_5_0", VKD3D_SHADER_TARGET_SPIRV_BINARY, NULL, recent) == VKD3D_ERROR_INVALID_SHADER);
    CHECK(strstr(last.messages, "FLOAT64"));
    CHECK(translate(discards, "ps_4_0", NULL) == VKD3D_OK && has("OpKill"));
    CHECK(translate(discards, "ps_4_0", &target) == VKD3D_OK && has("OpDemote") && has("\"start\""));
}

static void descriptors_are_bound_in_scan_order_or_as_listed(void)
{
    static const char legacy[] = "sampler s : register(s2); float4 c; float4 main() : COLOR { return tex2D(s, c.xy); }";
    struct vkd3d_shader_scan_combined_resource_sampler_info pairs = {LINK(SCAN_COMBINED_RESOURCE_SAMPLER_INFO)};
    struct vkd3d_shader_scan_descriptor_info scan = {LINK(SCAN_DESCRIPTOR_INFO), .next = &pairs};
    struct vkd3d_shader_resource_binding bindings[] = {
        {VKD3D_SHADER_DESCRIPTOR_TYPE_CBV, 0, 0, 0, VKD3D_SHADER_BINDING_FLAG_BUFFER, {1, 10, 1}},
        {VKD3D_SHADER_DESCRIPTOR_TYPE_SAMPLER, 0, 1, 0, VKD3D_SHADER_BINDING_FLAG_IMAGE, {1, 11, 1}},
        {VKD3D_SHADER_DESCRIPTOR_TYPE_SRV, 0, 3, 0, VKD3D_SHADER_BINDING_FLAG_BUFFER, {1, 12, 1}},
        {VKD3D_SHADER_DESCRIPTOR_TYPE_SRV, 0, 3, 0, VKD3D_SHADER_BINDING_FLAG_IMAGE, {1, 13, 1}},
    };
    struct vkd3d_shader_interface_info interface = {LINK(INTERFACE_INFO), .bindings = bindings, .binding_count = 4};

    CHECK(translate(legacy, "ps_2_0", &scan) == VKD3D_OK && scan.descriptor_count == 3);
    CHECK(scan.descriptors[0].type == VKD3D_SHADER_DESCRIPTOR_TYPE_SRV && decoration("t2", "Binding") == 0);
    CHECK(scan.descriptors[2].type == VKD3D_SHADER_DESCRIPTOR_TYPE_CBV && decoration("cb0", "Binding") == 2);
    CHECK(pairs.combined_sampler_count == 1 && pairs.combined_samplers[0].sampler_index == 2);
    vkd3d_shader_free_scan_descriptor_info(&scan);
    vkd3d_shader_free_scan_combined_resource_sampler_info(&pairs);

    CHECK(translate(TEXTURED, "ps_4_0", &interface) == VKD3D_OK);
    CHECK(decoration("t3", "DescriptorSet") == 1 && decoration("t3", "Binding") == 13);
    interface.binding_count = 3;
    CHECK(translate(TEXTURED, "ps_4_0", &interface) == VKD3D_ERROR_INVALID_SHADER && strstr(last.messages, "t3"));
}

static void a_varying_map_links_shader_model_3_with_fog(void)
{
    static const char vertex[] = "void main(out float4 p : POSITION, out float4 a : TEXCOORD0, out float4 b : NORMAL)"
            "{ p = a = b = 1; }";
    static const char pixel[] = "float4 main(float4 b : NORMAL) : COLOR { return b; }";
    struct vkd3d_shader_parameter1 fog[] = {
        {VKD3D_SHADER_PARAMETER_NAME_FOG_FRAGMENT_MODE, VKD3D_SHADER_PARAMETER_TYPE_IMMEDIATE_CONSTANT,
                VKD3D_SHADER_PARAMETER_DATA_TYPE_UINT32, .u.immediate_constant.u.u32 = VKD3D_SHADER_FOG_FRAGMENT_LINEAR},
        {VKD3D_SHADER_PARAMETER_NAME_FOG_SOURCE, VKD3D_SHADER_PARAMETER_TYPE_IMMEDIATE_CONSTANT,
                VKD3D_SHADER_PARAMETER_DATA_TYPE_UINT32, .u.immediate_constant.u.u32 = VKD3D_SHADER_FOG_SOURCE_W},
        {VKD3D_SHADER_PARAMETER_NAME_FOG_END, VKD3D_SHADER_PARAMETER_TYPE_SPECIALIZATION_CONSTANT,
                VKD3D_SHADER_PARAMETER_DATA_TYPE_FLOAT32, .u.specialization_constant.id = 7},
    };
    struct vkd3d_shader_parameter_info parameters = {LINK(PARAMETER_INFO), NULL, fog, COUNT(fog)};
    struct vkd3d_shader_scan_signature_info first = {LINK(SCAN_SIGNATURE_INFO), .next = &parameters}, second = first;
    struct vkd3d_shader_varying_map map[12];
    struct vkd3d_shader_varying_map_info linking = {LINK(VARYING_MAP_INFO), &parameters, map, 0};

    CHECK(translate(vertex, "vs_3_0", &first) == VKD3D_OK && decoration("out.NORMAL0", "Location") == 2);
    CHECK(translate(pixel, "ps_3_0", &second) == VKD3D_OK && has("SpecId 7"));
    CHECK(decoration("in.NORMAL0", "Location") == 0 && decoration("in.FOG0", "Location") == 1);
    vkd3d_shader_build_varying_map(&first.output, &second.input, &linking.varying_count, map);
    CHECK(linking.varying_count == 2 && translate(vertex, "vs_3_0", &linking) == VKD3D_OK);
    CHECK(decoration("out.NORMAL0", "Location") == 0 && decoration("out.FOG0", "Location") == 1 && !has("TEXCOORD"));
    vkd3d_shader_free_scan_signature_info(&first);
    vkd3d_shader_free_scan_signature_info(&second);

    fog[2].data_type = VKD3D_SHADER_PARAMETER_DATA_TYPE_UINT32;
    CHECK(translate(pixel, "ps_3_0", &parameters) == VKD3D_ERROR_INVALID_ARGUMENT);
}

static void a_scan_for_a_target_has_the_whole_diffuse_colour(void)
{
    /* vs_1_1: dcl_position v0; mov oPos, v0; mov oD0.xyz, v0 */
    static const uint32_t vertex[] = {0xfffe0101, 31, 0x80000000, 0x900f0000, 1, 0xc00f0000, 0x90e40000,
            1, 0xd0070000, 0x90e40000, 0xffff};
    struct vkd3d_shader_scan_signature_info scan = {LINK(SCAN_SIGNATURE_INFO)};
    struct vkd3d_shader_compile_info info = {LINK(COMPILE_INFO), &scan, {vertex, sizeof(vertex)},
            VKD3D_SHADER_SOURCE_D3D_BYTECODE, VKD3D_SHADER_TARGET_NONE};

    for (; info.target_type <= VKD3D_SHADER_TARGET_SPIRV_BINARY; ++info.target_type) {
        CHECK(vkd3d_shader_scan(&info, NULL) == VKD3D_OK);
        const struct vkd3d_shader_signature_element *colour =
                vkd3d_shader_find_signature_element(&scan.output, "COLOR", 0, 0);
        CHECK(colour && colour->used_mask == 0x7 && colour->mask == (info.target_type ? 0xf : 0x7));
        vkd3d_shader_free_scan_signature_info(&scan);
    }
}

static const char OUTER[] = "#include <inner>", INNER[] = "#define RESULT VALUE";

static int open_include(const char *name, bool local, const char *parent, void *open_files, Code *out)
{
    const char *text = !strcmp(name, "outer") ? OUTER : !strcmp(name, "inner") ? INNER : NULL;

    if (!text)
        return VKD3D_ERROR;
    CHECK(text == OUTER ? local && !parent : !local && parent == OUTER);
    *out = (Code){text, strlen(text)};
    ++*(int *)open_files;
    return VKD3D_OK;
}

static void close_include(const Code *code, void *open_files)
{
    CHECK(code->code == OUTER || code->code == INNER);
    --*(int *)open_files;
}

static void includes_are_opened_and_closed(void)
{
    int open_files = 0;
    const struct vkd3d_shader_macro macros[] = {{"VALUE", "42"}, {"EMPTY", NULL}};
    struct vkd3d_shader_preprocess_info preprocess = {LINK(PREPROCESS_INFO), NULL, macros, COUNT(macros), open_include,
            close_include, &open_files};
    static const char source[] = "#include \"outer\"\nEMPTY RESULT";
    struct vkd3d_shader_compile_info info = {LINK(COMPILE_INFO), &preprocess, .source = {source, sizeof(source) - 1}};

    forget();
    CHECK(vkd3d_shader_preprocess(&info, &last.code, NULL) == VKD3D_OK && has("42") && !has("EMPTY") && !open_files);
    CHECK(translate("#include \"outer\"\n#include \"absent\"", "ps_4_0", &preprocess) < 0 && !open_files);
}

static void containers_and_root_signatures_survive_a_round_trip(void)
{
    const struct vkd3d_shader_descriptor_range range = {VKD3D_SHADER_DESCRIPTOR_TYPE_UAV, 2, 3, 4, 5};
    const struct vkd3d_shader_root_parameter table = {.u.descriptor_table = {1, &range}};
    struct vkd3d_shader_versioned_root_signature_desc old = {VKD3D_SHADER_ROOT_SIGNATURE_VERSION_1_0,
            .u.v_1_0 = {.parameter_count = 1, .parameters = &table}}, parsed, converted;
    struct vkd3d_shader_dxbc_desc container;
    Code bytes, again;

    CHECK(vkd3d_shader_serialize_root_signature(&old, &bytes, NULL) == VKD3D_OK);
    CHECK(vkd3d_shader_parse_root_signature(&bytes, &parsed, NULL) == VKD3D_OK);
    CHECK(!memcmp(parsed.u.v_1_0.parameters->u.descriptor_table.descriptor_ranges, &range, sizeof(range)));
    CHECK(vkd3d_shader_convert_root_signature(&converted, VKD3D_SHADER_ROOT_SIGNATURE_VERSION_1_1, &parsed) == VKD3D_OK);
    CHECK(converted.u.v_1_1.parameters->u.descriptor_table.descriptor_ranges->flags == 3);
    CHECK(vkd3d_shader_parse_dxbc(&bytes, 0, &container, NULL) == VKD3D_OK && container.size == bytes.size);
    CHECK(vkd3d_shader_serialize_dxbc(container.section_count, container.sections, &again, NULL) == VKD3D_OK);
    CHECK(again.size == bytes.size && !memcmp(again.code, bytes.code, bytes.size));
    vkd3d_shader_free_dxbc(&container);

    ++((char *)again.code)[4];
    CHECK(vkd3d_shader_parse_dxbc(&again, 0, &container, NULL) == VKD3D_ERROR_INVALID_ARGUMENT);
    CHECK(vkd3d_shader_parse_dxbc(&again, VKD3D_SHADER_PARSE_DXBC_IGNORE_CHECKSUM, &container, NULL) == VKD3D_OK);
    vkd3d_shader_free_dxbc(&container);
    vkd3d_shader_free_root_signature(&parsed);
    vkd3d_shader_free_root_signature(&converted);
    vkd3d_shader_free_shader_code(&bytes);
    vkd3d_shader_free_shader_code(&again);
}

static void *compile_often(void *expected)
{
    for (int i = 0; i < 8; ++i) {
        CHECK(translate(TEXTURED, "ps_5_0", NULL) == VKD3D_OK && !strcmp(last.code.code, expected));
        CHECK(translate("wrong", "vs_3_0", NULL) < 0);
    }
    forget();
    return NULL;
}

static void sixteen_threads_with_small_stacks_agree(void)
{
    pthread_attr_t attributes;
    pthread_t threads[16];

    CHECK(translate(TEXTURED, "ps_5_0", NULL) == VKD3D_OK);
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, 1 << 20));
    for (size_t i = 0; i < COUNT(threads); ++i)
        CHECK(!pthread_create(&threads[i], &attributes, compile_often, (void *)last.code.code));
    for (size_t i = 0; i < COUNT(threads); ++i)
        CHECK(!pthread_join(threads[i], NULL));
}

static _Thread_local char logged[256];

static void log_line(const char *format, va_list arguments)
{
    vsnprintf(logged, sizeof(logged), format, arguments);
}

/* VKD3D_SHADER_DEBUG is "warn". */
static void the_log_keeps_text_as_it_is(void)
{
    vkd3d_shader_set_log_callback(log_line);
    CHECK(translate("#error 100%s", "ps_4_0", NULL) < 0 && strstr(logged, "100%s"));
}

int main(void)
{
    CHECK(!setenv("VKD3D_SHADER_DEBUG", "warn", 1));
    the_log_keeps_text_as_it_is();
    every_listed_route_works();
    options_take_effect();
    descriptors_are_bound_in_scan_order_or_as_listed();
    a_varying_map_links_shader_model_3_with_fog();
    a_scan_for_a_target_has_the_whole_diffuse_colour();
    includes_are_opened_and_closed();
    containers_and_root_signatures_survive_a_round_trip();
    sixteen_threads_with_small_stacks_agree();
    wrong_calls_fail_cleanly();
    vkd3d_shader_set_log_callback(NULL);
    forget();
    return 0;
}
