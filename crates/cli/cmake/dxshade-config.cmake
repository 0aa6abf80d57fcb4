# The CMake package of dxshade: `find_package(dxshade)` gives the program `dxshade::dxshade` and this function.
#
#   dxshade_add_shader(<target> SOURCE <file> [PROFILE <profile>] [ENTRY <name>]
#                      OUTPUT <file> | HEADER <file> [VARIABLE <name>]
#                      [DEFINES <name[=body]>...] [INCLUDES <folder>...] [OPTIONS <flag>...])
#
# It compiles the shader whenever <target> is built and the source, a file that it includes, or dxshade has changed.
# If there is no such target, it adds one to the default build. SOURCE and INCLUDES are relative to the current source
# folder, and OUTPUT and HEADER to the current binary folder. OPTIONS are flags of `dxshade compile`, or with HEADER
# switches of `dxshade fxc`.

if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "dxshade's package needs CMake 3.20, for depfiles")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

if(NOT TARGET dxshade::dxshade)
  find_program(DXSHADE_EXECUTABLE dxshade HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin"
    NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  add_executable(dxshade::dxshade IMPORTED)
  set_target_properties(dxshade::dxshade PROPERTIES IMPORTED_LOCATION "${DXSHADE_EXECUTABLE}")
endif()

function(dxshade_add_shader target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;PROFILE;ENTRY;OUTPUT;HEADER;VARIABLE" "DEFINES;INCLUDES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "dxshade_add_shader does not know the argument ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_SOURCE)
    message(FATAL_ERROR "dxshade_add_shader needs a SOURCE")
  elseif((DEFINED arg_OUTPUT AND DEFINED arg_HEADER) OR NOT (DEFINED arg_OUTPUT OR DEFINED arg_HEADER))
    message(FATAL_ERROR "dxshade_add_shader needs either an OUTPUT or a HEADER")
  endif()

  set(output "${arg_OUTPUT}${arg_HEADER}")
  cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  cmake_path(GET output PARENT_PATH output_folder)
  cmake_path(ABSOLUTE_PATH arg_SOURCE NORMALIZE OUTPUT_VARIABLE source)
  if(DEFINED arg_HEADER)
    set(command fxc -nologo -Fh "${output}")
  else()
    set(command compile -o "${output}")
  endif()

  # Both commands spell these alike.
  set(flags -T -E -Vn)
  set(keywords PROFILE ENTRY VARIABLE)
  foreach(flag keyword IN ZIP_LISTS flags keywords)
    if(DEFINED arg_${keyword})
      list(APPEND command ${flag} "${arg_${keyword}}")
    endif()
  endforeach()
  foreach(folder IN LISTS arg_INCLUDES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND command -I "${folder}")
  endforeach()
  foreach(define IN LISTS arg_DEFINES)
    list(APPEND command -D "${define}")
  endforeach()

  cmake_path(RELATIVE_PATH output BASE_DIRECTORY "${CMAKE_BINARY_DIR}" OUTPUT_VARIABLE shown)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${output_folder}"
    COMMAND dxshade::dxshade ${command} ${arg_OPTIONS} --depfile "${output}.d" "${source}"
    DEPENDS "${source}" "$<TARGET_FILE:dxshade::dxshade>"
    DEPFILE "${output}.d"
    COMMENT "Compiling shader ${shown}"
    VERBATIM)
  if(NOT TARGET ${target})
    add_custom_target(${target} ALL)
  endif()
  # CMake would otherwise link an output that is named `.o` or `.obj`.
  set_source_files_properties("${output}" PROPERTIES HEADER_FILE_ONLY ON EXTERNAL_OBJECT OFF)
  target_sources(${target} PRIVATE "${output}")
endfunction()

cmake_policy(POP)
