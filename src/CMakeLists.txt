if(EMO_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Werror>")
endif()

# Adds every .c file of each folder to the target. A folder's own CMakeLists.txt adds the rest.
function(emo_add_folders target)
  foreach(folder ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    target_sources(${target} PRIVATE ${sources})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

# The numeric core: libc and OpenMP, with oneDNN and CUDA each confined to its back end.
add_library(emo_core STATIC)
target_include_directories(emo_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(emo_core PUBLIC OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})
emo_add_folders(emo_core base compute model train)
if(EMO_CORE_ONLY)
  return()
endif()

# Everything else. Tests link this, to reach functions that the shared library hides.
add_library(emo_internal STATIC base/error.c)
target_link_libraries(emo_internal PUBLIC emo_core PkgConfig::DEPS ${CSV_LIBRARY})
file(GLOB_RECURSE studies CONFIGURE_DEPENDS study/*.c)
target_sources(emo_internal PRIVATE ${studies})
emo_add_folders(emo_internal stats store corpus text topics report api)
