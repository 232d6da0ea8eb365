# cuda_check compares the CUDA back end with the CPU's. check.sh runs it on a card. Here it runs on
# an emulated one: the module's own source, built for the host, in a folder with a stand-in driver.
if(NOT TARGET emotopic-cuda)
  return()
endif()
enable_language(CXX)
find_package(CUDAToolkit REQUIRED)

file(GLOB emulator CONFIGURE_DEPENDS host/*.cc)
add_library(emulated_driver SHARED ${emulator})
target_include_directories(emulated_driver PUBLIC host ../../src ../../include)
target_include_directories(emulated_driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_features(emulated_driver PUBLIC cxx_std_17)
set_target_properties(emulated_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

set(backend ${PROJECT_SOURCE_DIR}/src/compute/cuda)
file(GLOB sources CONFIGURE_DEPENDS ${backend}/*.c)
file(GLOB kernels CONFIGURE_DEPENDS ${backend}/*.cu)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
add_library(emulated_module MODULE ${sources} ${kernels} ../../src/base/error.c
  ../../src/base/memory.c)
target_link_libraries(emulated_module PRIVATE emulated_driver)
# A load that is not aligned to its size faults on a card.
target_compile_options(emulated_module PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1;-fno-strict-aliasing>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=alignment;-fsanitize-undefined-trap-on-error>")
set_target_properties(emulated_module PROPERTIES OUTPUT_NAME emotopic-cuda)

add_executable(cuda_check main.c operations.c rig.c training.c)
add_executable(cuda_opening test_opening.c)
target_link_libraries(cuda_check PRIVATE emo_core)
target_link_libraries(cuda_opening PRIVATE test_support)
add_dependencies(cuda_check emulated_module)
add_dependencies(cuda_opening emulated_module)

add_test(NAME cuda_opening COMMAND cuda_opening)
set(tests cuda_opening)
foreach(part operations training shortage)
  add_test(NAME cuda_${part} COMMAND cuda_check ${part})
  list(APPEND tests cuda_${part})
endforeach()
set_tests_properties(${tests} PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR})
