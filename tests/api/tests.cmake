# The program in docs/c-api.md, built as a user builds it: on the public header and shared library.
set(page ${PROJECT_SOURCE_DIR}/docs/c-api.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "```c\n([^`]*)```" text "${text}")
file(CONFIGURE OUTPUT api_example.c CONTENT "${CMAKE_MATCH_1}" @ONLY)
file(CONFIGURE OUTPUT api_example.csv CONTENT "text,emotion\nI won the race,joy\n")
add_executable(api_example ${CMAKE_CURRENT_BINARY_DIR}/api_example.c)
target_link_libraries(api_example PRIVATE emotopic)
add_test(NAME api_example COMMAND api_example api_example.csv)
set_tests_properties(api_example PROPERTIES PASS_REGULAR_EXPRESSION "\"joy\": 1")

add_test(NAME api_exports COMMAND ${CMAKE_NM} -D --defined-only $<TARGET_FILE:emotopic>)
set_tests_properties(api_exports PROPERTIES
  PASS_REGULAR_EXPRESSION "^([0-9a-f]+ T emo_[a-z_]+\n)+$")
