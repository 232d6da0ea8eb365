# libemotopic: these files, and whatever they need from the static library.
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(emotopic SHARED ${sources})
target_include_directories(emotopic PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(emotopic PRIVATE emo_internal)
target_link_options(emotopic PRIVATE LINKER:--version-script=${exports},--no-undefined,--as-needed)
set_target_properties(emotopic PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A row of the table names only the fields that it needs.
set_source_files_properties(options.c DIRECTORY . ..
  PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)
