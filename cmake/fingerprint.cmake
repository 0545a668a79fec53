# A log holds the controller's state as it lies in memory, so replay must know whether it has the
# same controller. Every program of one build gets the same hash of that controller's sources.
if(CMAKE_SCRIPT_MODE_FILE)
  set(hashes ${PROCESSOR})
  foreach(path ${FILES})
    file(SHA256 ${path} hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA256 hash ${hashes})
  string(SUBSTRING ${hash} 0 12 hash)
  file(WRITE ${OUTPUT} "const char controller_fingerprint[] = \"${hash}\";\n")
  return()
endif()

find_files(controller src/math/*.[ch] src/model/*.[ch] src/motion/*.[ch] src/plan/*.[ch] src/control/*.[ch])
add_custom_command(OUTPUT ${GENERATED_DIR}/fingerprint.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${controller}" -DPROCESSOR=${CMAKE_SYSTEM_PROCESSOR}
          -DOUTPUT=${GENERATED_DIR}/fingerprint.c -P cmake/fingerprint.cmake
  DEPENDS ${controller} cmake/fingerprint.cmake WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
list(APPEND GENERATED_SOURCES ${GENERATED_DIR}/fingerprint.c)
