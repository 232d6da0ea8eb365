target_compile_definitions(cli_helpers PUBLIC BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(cli_helpers cli)
