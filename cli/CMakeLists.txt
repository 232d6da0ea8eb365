# The command sees only the public header and the shared library.
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cli ${sources})
target_link_libraries(cli PRIVATE emotopic PkgConfig::GLIB)
target_compile_options(cli PRIVATE $<$<BOOL:${EMO_WERROR}>:-Werror>)
set_target_properties(cli PROPERTIES
  OUTPUT_NAME emotopic
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(manual manual/main.c manual/markdown.c manual/roff.c help.c)
target_link_libraries(manual PRIVATE emotopic PkgConfig::GLIB)
set(page ${PROJECT_BINARY_DIR}/emotopic.1)
add_custom_command(OUTPUT ${page} COMMAND manual > ${page} DEPENDS manual)

# All that is installed, without the tests.
add_custom_target(product ALL DEPENDS ${page})
add_dependencies(cli emotopic-figures)
add_dependencies(product cli)
if(TARGET emotopic-cuda)
  add_dependencies(product emotopic-cuda)
endif()
