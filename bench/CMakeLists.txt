# Each NAME.c becomes build/bench/bench_NAME: our side of a comparison that a script here drives.
if(NOT EMO_CORE_ONLY)
  file(GLOB programs CONFIGURE_DEPENDS *.c)
  foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    add_executable(bench_${name} ${program})
    target_link_libraries(bench_${name} PRIVATE emo_internal)
  endforeach()
endif()
