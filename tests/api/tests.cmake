# The programs in docs/c-api.md, built as a user builds them: on the public header and shared library.
set(page ${PROJECT_SOURCE_DIR}/docs/c-api.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "```c\n([^`]*)```.*```c\n([^`]*)```" text "${text}")
set(example_audit "${CMAKE_MATCH_1}")
set(example_label "${CMAKE_MATCH_2}")
foreach(name example_audit example_label)
  file(CONFIGURE OUTPUT ${name}.c CONTENT "${${name}}" @ONLY)
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  target_link_libraries(${name} PRIVATE emotopic)
endforeach()
add_test(NAME api_examples COMMAND ${CMAKE_CURRENT_LIST_DIR}/examples.sh
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

add_test(NAME api_exports COMMAND ${CMAKE_NM} -D --defined-only $<TARGET_FILE:emotopic>)
set_tests_properties(api_exports PROPERTIES
  PASS_REGULAR_EXPRESSION "^([0-9a-f]+ T emo_[a-z_]+\n)+$")

# The Python package, skipped where python3 lacks what it needs. It cannot load sanitizers.
if(NOT EMO_SANITIZE)
  add_test(NAME python_package WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND sh -c
    "python3 -c 'import pytest, pandas, sklearn, tqdm' || exit 77; python3 -m pytest -q tests/python")
  set_tests_properties(python_package PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT EMOTOPIC_BUILD=${PROJECT_BINARY_DIR})
endif()
