# libspillrig.so, with what pkg-config and find_package() need, and the Python package beside it.
find_files(api src/api/*.c)
list(FILTER api EXCLUDE REGEX "/examples/")
add_library(libspillrig SHARED ${api})
target_link_libraries(libspillrig PRIVATE spillrig_core)
target_link_options(libspillrig PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(libspillrig INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/api>)
set_target_properties(libspillrig PROPERTIES OUTPUT_NAME spillrig EXPORT_NAME spillrig
  EXPORT_COMPILE_COMMANDS OFF # the core has these files too
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} PUBLIC_HEADER src/api/spillrig.h)

set_target_properties(libspillrig spillrig_core PROPERTIES POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)

# PYTHONPATH=build/python uses the package without installing it.
file(GLOB modules CONFIGURE_DEPENDS src/api/python/spillrig/*.py)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/spillrig)
foreach(file ${modules} ${PROJECT_BINARY_DIR}/libspillrig.so)
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/python/spillrig/${name} SYMBOLIC)
endforeach()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spillrig)
install(TARGETS libspillrig EXPORT spillrig INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT spillrig NAMESPACE spillrig:: FILE spillrigConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(spillrigConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/spillrigConfigVersion.cmake DESTINATION ${package_dir})

# Its paths are relative to itself, so that it holds under any --prefix.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(WRITE ${PROJECT_BINARY_DIR}/spillrig.pc "libdir=\${pcfiledir}/..
Name: spillrig
Description: ${PROJECT_DESCRIPTION}
Version: ${PROJECT_VERSION}
Cflags: -I\${libdir}/${headers}
Libs: -L\${libdir} -Wl,-rpath,\${libdir} -lspillrig
")
install(FILES ${PROJECT_BINARY_DIR}/spillrig.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
