cmake_minimum_required(VERSION 3.22)
project(spillrig VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Test rig controller for an arm that carries an open cup")

option(SPILLRIG_TESTS "Build the tests and benchmarks" OFF)
option(SPILLRIG_STRICT "Treat warnings as errors" OFF)
set(SPILLRIG_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
# No fused multiply-add: replay must give the same bits wherever the compiler inlines a function.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes
  -Wmissing-prototypes -Wformat=2 -Wvla -Wundef
  $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation> $<$<BOOL:${SPILLRIG_STRICT}>:-Werror>)
if(SPILLRIG_SANITIZE)
  add_compile_options(-fsanitize=${SPILLRIG_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${SPILLRIG_SANITIZE})
endif()
add_link_options(LINKER:--as-needed)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  libserialport libmodbus ncursesw yaml-0.1 jansson zlib expat blas cminpack libsystemd smartcols)
find_library(CSV_LIBRARY csv REQUIRED)
# A few routines of these large libraries are used. Loading them whole is a third of the start-up.
find_library(STB_LIBRARY NAMES libstb.a stb REQUIRED)
find_library(LAPACKE_LIBRARY NAMES liblapacke.a lapacke REQUIRED)
find_library(LAPACK_LIBRARY NAMES liblapack_pic.a lapack REQUIRED)
# Sweeps plan on many threads. Debian's default BLAS may be its serial OpenBLAS, which then gives
# wrong answers, so the programs look first for BLIS. RPATH, unlike RUNPATH, also applies to what
# other libraries load.
set(system_libraries /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
set(CMAKE_INSTALL_RPATH ${system_libraries}/blis-serial)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_link_options(LINKER:--disable-new-dtags)

# Sets `variable` to the project's files that match the patterns, in any folder below them.
function(find_files variable)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

include(cmake/generated.cmake)

find_files(sources src/*.c devices/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$|/examples/")
add_library(spillrig_core STATIC ${sources} ${GENERATED_SOURCES})
target_include_directories(spillrig_core PUBLIC src . ${GENERATED_DIR})
target_link_libraries(spillrig_core PUBLIC ${STB_LIBRARY} ${LAPACKE_LIBRARY} ${LAPACK_LIBRARY}
  -l:libgfortran.so.5 PkgConfig::LIBRARIES ${CSV_LIBRARY} Threads::Threads m)
# The arithmetic of the tick and the simulation gains from unrolling its loops over five joints.
find_files(numeric src/math/*.c src/model/*.c src/motion/*.c src/plan/*.c src/control/*.c src/sim/*.c)
if(NOT SPILLRIG_SANITIZE)
  set_source_files_properties(${numeric} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endif()
# The liquid's steps are nearly all multiply-adds, in functions that are never inlined.
set_property(SOURCE src/model/slosh/step.c src/model/slosh/tangent.c
  APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast)

function(add_program name main)
  add_executable(${name} ${main})
  target_link_libraries(${name} PRIVATE spillrig_core)
endfunction()
add_program(spillrig src/cli/main.c)
add_program(spillrigd src/daemon/main.c)
add_program(spillrig-emulate src/emulator/main.c)

include(cmake/library.cmake)
include(cmake/install.cmake)
if(SPILLRIG_TESTS)
  enable_testing()
  include(cmake/tests.cmake)
endif()
