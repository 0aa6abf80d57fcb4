# Builds interface.c as a user's project would, against each of the two libraries.
cmake_minimum_required(VERSION 3.16)
project(interface C)
find_package(vkd3d-shader 1.10 REQUIRED)
find_package(Threads REQUIRED)

foreach(kind shared static)
  add_executable(${kind} interface.c)
  target_link_libraries(${kind} vkd3d-shader::${kind} Threads::Threads)
endforeach()
