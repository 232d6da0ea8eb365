/* A temporary folder to run a group of tests in. */
#ifndef EMO_TESTS_WORKSPACE_H
#define EMO_TESTS_WORKSPACE_H

#include <stddef.h>

/* cmocka_run_group_tests(tests, workspace_enter, workspace_leave). The folder is the working
 * directory and XDG_CACHE_HOME, so tests use plain file names and touch no real cache. */
int workspace_enter(void **state);
int workspace_leave(void **state);

/* Removes a file, or a folder with all in it. 0 if that was done. */
int workspace_remove(const char *path);

/* Both return `path`. */
const char *workspace_write(const char *path, const char *text);
const char *workspace_write_bytes(const char *path, const void *bytes, size_t size);

#endif
