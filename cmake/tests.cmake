# Tests are found by name. tests/AREA/test_NAME.c is the cmocka program build/tests/AREA_NAME;
# test_NAME.sh is a script. Both run from the project's root, with the programs first on PATH.
# A name that ends in _threads also runs under TSan; one that ends in _live keeps wall-clock time,
# so it runs alone. One that ends in _release, or a case that calls only_in_release(), is too slow
# for sanitizers or cannot load them. Exit status 77 means skipped.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

find_files(support tests/support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC tests)
target_link_libraries(test_support PUBLIC spillrig_core PkgConfig::CMOCKA)
# These calls go through tests/support/virtual_clock.c.
set(timed clock_gettime clock_nanosleep ppoll sem_wait sem_clockwait pthread_create pthread_join
          pthread_mutex_lock pthread_setschedparam pthread_setname_np mlockall)
list(TRANSFORM timed PREPEND LINKER:--wrap=)
target_link_options(test_support INTERFACE ${timed} LINKER:--undefined=virtual_clock_start)
add_custom_target(thread_tests DEPENDS spillrig)

find_files(tests tests/test_*.c tests/test_*.sh)
if(SPILLRIG_SANITIZE)
  list(FILTER tests EXCLUDE REGEX "_release\\.")
endif()
foreach(file ${tests})
  string(REGEX REPLACE "^tests/(.*)test_([^.]*)\\..*" "\\1\\2" name ${file})
  string(REPLACE "/" "_" name ${name})
  if(file MATCHES "\\.c$")
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE test_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND ${name})
  else()
    add_test(NAME ${name} COMMAND bash ${file})
  endif()
  set_tests_properties(${name} PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} TIMEOUT 180
    SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR})
  if(name MATCHES "_threads$")
    set_tests_properties(${name} PROPERTIES LABELS threads)
    add_dependencies(thread_tests ${name})
  endif()
  file(STRINGS ${file} skips REGEX "only_in_release")
  if(name MATCHES "_release$" OR skips)
    set_property(TEST ${name} APPEND PROPERTY LABELS release)
  endif()
  if(name MATCHES "_live")
    set_tests_properties(${name} PROPERTIES RUN_SERIAL TRUE)
  endif()
endforeach()

# tests/preload/NAME.c is build/tests/preload_NAME.so, for LD_PRELOAD.
find_files(preloads tests/preload/*.c)
foreach(file ${preloads})
  get_filename_component(name ${file} NAME_WE)
  add_library(preload_${name} MODULE ${file})
  set_target_properties(preload_${name} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

# The tests build these as a user would. This holds them to the project's warnings and linter too.
add_library(examples OBJECT src/api/examples/carry.c src/api/examples/controller.c
            tests/api/misbehave.c)
target_include_directories(examples PRIVATE src src/api)

# tools/benchmarks/NAME.c is build/bench-NAME.
find_files(benchmarks tools/benchmarks/*.c)
foreach(file ${benchmarks})
  get_filename_component(name ${file} NAME_WE)
  add_program(bench-${name} ${file})
  file(STRINGS ${file} uses_support REGEX "#include \"support/")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  if(uses_support)
    target_link_libraries(bench-${name} PRIVATE test_support)
  endif()
endforeach()

# tests/fuzz/NAME.c is the libFuzzer program build/fuzz-NAME. Other builds only compile it.
find_files(fuzzers tests/fuzz/*.c)
foreach(file ${fuzzers})
  get_filename_component(name ${file} NAME_WE)
  if(SPILLRIG_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(fuzz-${name} ${file})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT ${file})
  endif()
  target_link_libraries(fuzz-${name} PRIVATE test_support)
endforeach()
