# Builds the examples against an installed spillrig.
cmake_minimum_required(VERSION 3.22)
project(examples C)
find_package(spillrig REQUIRED)

add_executable(carry carry.c)
target_link_libraries(carry spillrig::spillrig)

add_library(controller MODULE controller.c)
target_link_libraries(controller spillrig::spillrig)
set_target_properties(controller PROPERTIES PREFIX "")
