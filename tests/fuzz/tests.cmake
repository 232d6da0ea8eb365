target_link_options(fuzz_helpers PUBLIC LINKER:--wrap=key_finish)

# Built by ./run alone.
if(EMO_SANITIZE MATCHES fuzzer)
  # These parse nothing, and would take as long to instrument as all else together.
  file(GLOB kernels ${PROJECT_SOURCE_DIR}/src/compute/cpu/isa_avx*.c)
  set_source_files_properties(${kernels} TARGET_DIRECTORY emo_core
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  # So that inputs of a few lines are cut into parts.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/corpus/parts.c TARGET_DIRECTORY emo_core
    PROPERTIES COMPILE_DEFINITIONS PART_BYTES=16)
  add_executable(fuzzer fuzz/programs/fuzzer.c fuzz/programs/json_mutation.c)
  target_include_directories(fuzzer PRIVATE fuzz)
  target_link_libraries(fuzzer PRIVATE fuzz_helpers)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
