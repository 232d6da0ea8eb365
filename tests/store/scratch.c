#include "store/scratch.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "support/workspace.h"

int scratch_enter(void **state) {
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_regex_match_simple("^(HF_|HUGGING|TRANSFORMERS_)|_(PROXY|CA_BUNDLE|CERT_FILE)$",
                                 *name, G_REGEX_CASELESS, 0))
            g_unsetenv(*name);
    g_setenv("HF_HUB_OFFLINE", "1", TRUE);
    return workspace_enter(state);
}

int scratch_leave(void **state) {
    limit_file_size(0);
    return workspace_leave(state);
}

void take_away(const char *path) {
    g_autofree char *name = g_uuid_string_random();
    assert_int_equal(rename(path, name), 0);
}

void put_bytes(const char *path, const void *data, size_t bytes) {
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0777);
    assert_ok(file_write(path, FILE_QUICK, data, bytes, &error));
}

void put_text(const char *path, const char *text) {
    put_bytes(path, text, strlen(text));
}

void copy_folder(const char *from, const char *to) {
    g_autoptr(GDir) entries = g_dir_open(from, 0, NULL);
    assert_non_null(entries);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *copy = g_build_filename(to, name, NULL);
        g_autofree char *data = NULL;
        size_t bytes = 0;
        if (g_file_get_contents(source, &data, &bytes, NULL))
            put_bytes(copy, data, bytes);
        else
            copy_folder(source, copy);
    }
}

void patch_json(const char *path, const char *members) {
    g_autofree char *text = g_strdelimit(g_strconcat("{", members, "}", NULL), "'", '"');
    json_auto_t *object = json_load_file(path, 0, NULL);
    assert_int_equal(json_object_update_new(object, json_loads(text, 0, NULL)), 0);
    assert_int_equal(json_dump_file(object, path, 0), 0);
}

void flip_byte(const char *path, long from_end) {
    g_autofree char *data = NULL;
    size_t bytes = 0;
    assert_true(g_file_get_contents(path, &data, &bytes, NULL));
    data[(long)bytes - from_end] ^= ~0;
    put_bytes(path, data, bytes);
}

void assert_holds(const char *path, const char *text) {
    g_autofree char *found = NULL;
    assert_true(g_file_get_contents(path, &found, NULL, NULL));
    assert_string_equal(found, text);
}

int count_entries(const char *path) {
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    int count = 0;
    while (entries && g_dir_read_name(entries))
        count++;
    return count;
}

void limit_file_size(size_t bytes) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes ? bytes : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}

bool record_progress(void *user, const char *stage, double done, double total) {
    recorder *seen = user;
    if (total == 0) {
        g_strlcat(seen->notes, stage, sizeof seen->notes);
        return true;
    }
    seen->done = done;
    seen->total = total;
    return seen->stop_at == 0 || done / total < seen->stop_at;
}
