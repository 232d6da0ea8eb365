# The command sees only the public header and the shared library.
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cli ${sources})
target_link_libraries(cli PRIVATE emotopic PkgConfig::GLIB)
target_compile_options(cli PRIVATE $<$<BOOL:${EMO_WERROR}>:-Werror>)
set_target_properties(cli PROPERTIES
  OUTPUT_NAME emotopic
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# All that users run, without the tests.
add_custom_target(product)
add_dependencies(product cli)
if(TARGET emotopic-cuda)
  add_dependencies(product emotopic-cuda)
endif()
