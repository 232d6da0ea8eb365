# Each NAME.c becomes build/bench/bench_NAME: our side of a comparison that a script here drives.
if(NOT EMO_CORE_ONLY)
  pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
  file(GLOB programs CONFIGURE_DEPENDS *.c)
  foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    add_executable(bench_${name} ${program})
    if(name STREQUAL "call") # as a user's program is linked
      target_link_libraries(bench_${name} PRIVATE emotopic PkgConfig::GLIB)
    else()
      target_link_libraries(bench_${name} PRIVATE emo_internal)
    endif()
  endforeach()
endif()
