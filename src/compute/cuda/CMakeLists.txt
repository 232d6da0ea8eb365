# The CUDA back end is a module that the library loads when it is asked for a card.
option(EMO_CUDA "Build the CUDA module, if nvcc is found" ON)
set(EMO_CUDA_ARCHITECTURES "80;90-real" CACHE STRING "Cards to compile for; later ones use the PTX")
if(NOT EMO_CUDA OR EMO_SANITIZE)
  return()
endif()
include(CheckLanguage)
check_language(CUDA)
find_package(CUDAToolkit 12 QUIET)
if(NOT CMAKE_CUDA_COMPILER OR NOT CUDAToolkit_FOUND)
  message(STATUS "No working nvcc of CUDA 12 or later on PATH: building without the CUDA module")
  return()
endif()
set(CMAKE_CUDA_ARCHITECTURES ${EMO_CUDA_ARCHITECTURES})
enable_language(CUDA)

file(GLOB sources CONFIGURE_DEPENDS *.c *.cu)
add_library(emotopic-cuda MODULE ${sources} ../../base/error.c ../../base/memory.c)
target_link_options(emotopic-cuda PRIVATE LINKER:--no-undefined)
target_include_directories(emotopic-cuda PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(emotopic-cuda PRIVATE CUDA::cublasLt)
# Exact division and roots, for their last two bits, would make AdamW bound by arithmetic.
target_compile_options(emotopic-cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-prec-div=false;-prec-sqrt=false>")
set_target_properties(emotopic-cuda PROPERTIES
  CUDA_STANDARD 17
  CUDA_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)

# Puts the module on the run path of programs in the build tree.
target_link_directories(emo_core INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>)

include(GNUInstallDirs)
install(TARGETS emotopic-cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
