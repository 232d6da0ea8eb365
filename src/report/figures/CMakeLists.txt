# Drawing is a module that `export` loads, since Pango and its libraries would slow every start.
pkg_check_modules(DRAWING REQUIRED IMPORTED_TARGET
  pangocairo fontconfig cairo-pdf cairo-svg cairo-png jansson)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(emotopic-figures MODULE ${sources} ../../base/error.c ../../store/json_value.c)
target_include_directories(emotopic-figures PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(emotopic-figures PRIVATE PkgConfig::DRAWING m ${CMAKE_DL_LIBS})
target_link_options(emotopic-figures PRIVATE LINKER:--no-undefined,--as-needed)
set_target_properties(emotopic-figures PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
install(TARGETS emotopic-figures LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
