#include "support/workspace.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"

static char *folder;

int workspace_enter(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    if (asprintf(&folder, "%s/emotopic-test-XXXXXX", parent ? parent : "/tmp") < 0 ||
        !mkdtemp(folder))
        return -1;
    return setenv("XDG_CACHE_HOME", folder, 1) || chdir(folder);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int workspace_remove(const char *path) {
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

int workspace_leave(void **state) {
    (void)state;
    const int failed = chdir("/") || workspace_remove(folder);
    free(folder);
    return failed;
}

const char *workspace_write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

const char *workspace_write(const char *path, const char *text) {
    return workspace_write_bytes(path, text, strlen(text));
}
