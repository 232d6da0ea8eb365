# Run by tests/real/test_report.py.
add_executable(invented_page report/programs/invented_page.c)
target_link_libraries(invented_page PRIVATE report_helpers)
