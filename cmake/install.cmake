# What `cmake --install` puts under a prefix, and the .deb that `cpack` makes of it. The programs
# carry the examples and rigs inside them; the copies here are for people to read and start from.
include(GNUInstallDirs)
set(DATA_DIR ${CMAKE_INSTALL_DATADIR}/spillrig)

install(TARGETS spillrig spillrigd spillrig-emulate)
install(DIRECTORY profiles DESTINATION ${DATA_DIR})
install(DIRECTORY devices/rigs DESTINATION ${DATA_DIR})
install(DIRECTORY devices/modbus/drives devices/modbus/imus DESTINATION ${DATA_DIR}/modbus)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(DIRECTORY src/api/examples DESTINATION ${DATA_DIR})
install(FILES tools/system/70-spillrig.rules DESTINATION lib/udev/rules.d)

# The rest depends on the prefix, or on running the programs, so it is made during the install.
configure_file(cmake/install_made.cmake.in install_made.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/install_made.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The spillrig authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Plans, simulates, runs and compares trials in which a robot arm
carries an open cup without spilling it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libblis4-serial")
include(CPack)
