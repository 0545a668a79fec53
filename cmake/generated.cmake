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

# src/config/keys_NAME.c defines NAME_section. Each is finished after those that it depends on.
find_files(section_files src/config/keys_*.c)
list(TRANSFORM section_files REPLACE ".*/keys_(.*)\\.c" "\\1" OUTPUT_VARIABLE found_sections)
set(sections profile rig control devices modbus safety ${found_sections})
list(REMOVE_DUPLICATES sections)
set(declared "")
set(rows "")
foreach(name ${sections})
  if(name IN_LIST found_sections)
    string(APPEND declared "extern const struct key_section ${name}_section;\n")
    string(APPEND rows "&${name}_section, ")
  endif()
endforeach()
file(CONFIGURE OUTPUT ${GENERATED_DIR}/section_list.h
     CONTENT "${declared}#define SECTION_LIST ${rows}NULL\n")
