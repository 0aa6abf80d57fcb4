# find_package(vkd3d-shader) gives two targets: vkd3d-shader::shared and vkd3d-shader::static.
if(TARGET vkd3d-shader::shared)
  return()
endif()

get_filename_component(_vkd3d_shader_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(vkd3d-shader::shared SHARED IMPORTED)
set_target_properties(vkd3d-shader::shared PROPERTIES
  IMPORTED_LOCATION "${_vkd3d_shader_prefix}/lib/libvkd3d-shader.so.1"
  IMPORTED_SONAME libvkd3d-shader.so.1
  INTERFACE_INCLUDE_DIRECTORIES "${_vkd3d_shader_prefix}/include/vkd3d")

add_library(vkd3d-shader::static STATIC IMPORTED)
set_target_properties(vkd3d-shader::static PROPERTIES
  IMPORTED_LOCATION "${_vkd3d_shader_prefix}/lib/libvkd3d-shader.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_vkd3d_shader_prefix}/include/vkd3d"
  INTERFACE_LINK_LIBRARIES "pthread;dl;m")

unset(_vkd3d_shader_prefix)
