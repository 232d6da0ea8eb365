# What `cmake --install`, the Debian package and the wheel hold. Modules install themselves.
# Everything finds the rest by relative paths, so the prefix may be chosen late, or moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
  OUTPUT_VARIABLE bin_to_lib)
set_target_properties(cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS cli)
install(TARGETS emotopic EXPORT emotopic INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(SKBUILD)
  # A wheel cannot hold the links of a versioned library.
  set_property(TARGET emotopic PROPERTY VERSION)
  set_property(TARGET emotopic PROPERTY SOVERSION)
  install(FILES ${PROJECT_BINARY_DIR}/emotopic.1 DESTINATION ${SKBUILD_DATA_DIR}/share/man/man1)
  return()
endif()

install(FILES include/emotopic.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/emotopic.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/emotopic)
write_basic_package_version_file(emotopic-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT emotopic NAMESPACE emotopic:: FILE emotopic-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/emotopic-config-version.cmake DESTINATION ${package_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE lib_to_include)
configure_file(cmake/emotopic.pc.in emotopic.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/emotopic.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "emotopic contributors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, fonts-liberation")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "fonts-noto-core, fonts-noto-cjk")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Audits a labelled corpus and its classifiers for topic bias, compares fixes,
and trains classifiers. Holds the command, the C library and its header.")
include(CPack)
