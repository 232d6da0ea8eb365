# No file here needs flags of its own: each isa_*.c names its instruction set in a pragma.
file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(emo_core PRIVATE ${sources})

if(NOT EMO_CORE_ONLY)
  find_library(DNNL_LIBRARY dnnl REQUIRED)
  find_path(DNNL_INCLUDE_DIR dnnl.h REQUIRED)
  target_compile_definitions(emo_core PRIVATE EMO_ONEDNN)
  target_include_directories(emo_core SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
  target_link_libraries(emo_core PUBLIC ${DNNL_LIBRARY})
endif()
