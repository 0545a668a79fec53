# Sources made by the build: the version, and the files that the programs carry inside them.
set(GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(CONFIGURE OUTPUT ${GENERATED_DIR}/version.h
     CONTENT "#pragma once\n#define SPILLRIG_VERSION \"${PROJECT_VERSION}\"\n")
configure_file(cmake/embedded.h.in ${GENERATED_DIR}/embedded.h COPYONLY)

find_files(embedded devices/*.yaml profiles/*.yaml profiles/*.csv src/*.html src/*.css src/*.js)
set(GENERATED_SOURCES ${GENERATED_DIR}/embedded.c)
add_custom_command(OUTPUT ${GENERATED_SOURCES}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${GENERATED_SOURCES} -P cmake/embed.cmake
  DEPENDS ${embedded} cmake/embed.cmake WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
