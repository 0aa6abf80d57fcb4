/* Built against Debian's header and library, which are of version 1.2, and run on ours. */

#include <stddef.h>
#include <vkd3d_shader.h>

#include "check.h"

int main(void)
{
    struct vkd3d_shader_scan_descriptor_info scan = {.type = VKD3D_SHADER_STRUCTURE_TYPE_SCAN_DESCRIPTOR_INFO};
    struct vkd3d_shader_compile_info info = {
        .type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
        .next = &scan,
        .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
        .target_type = VKD3D_SHADER_TARGET_SPIRV_BINARY,
    };
    struct vkd3d_shader_signature inputs;
    struct vkd3d_shader_code spirv;

    CHECK(strstr(vkd3d_shader_get_version(NULL, NULL), "dxshade"));

    info.source.code = read_file("pixel.dxbc", &info.source.size);
    CHECK(vkd3d_shader_scan(&info, NULL) == VKD3D_OK);
    CHECK(scan.descriptor_count == 1 && scan.descriptors[0].type == VKD3D_SHADER_DESCRIPTOR_TYPE_CBV);
    vkd3d_shader_free_scan_descriptor_info(&scan);

    info.next = NULL;
    CHECK(vkd3d_shader_compile(&info, &spirv, NULL) == VKD3D_OK);
    CHECK(*(const uint32_t *)spirv.code == 0x07230203);
    vkd3d_shader_free_shader_code(&spirv);

    CHECK(vkd3d_shader_parse_input_signature(&info.source, &inputs, NULL) == VKD3D_OK);
    CHECK(vkd3d_shader_find_signature_element(&inputs, "green", 0, 0)->register_index == 1);
    vkd3d_shader_free_shader_signature(&inputs);
    free((void *)info.source.code);
    return 0;
}
