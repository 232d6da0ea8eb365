#include "api/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define INPUTS_FOLDER "inputs"

enum { PIECE_BYTES = 1 << 18 };

typedef struct spool {
    const emo_job *job;
    const char *directory;
    const progress *listener;
} spool;

static bool is_fleeting(const spool *self, const char *path) {
    const char *given = self->job->given.folder;
    if (given && g_str_has_prefix(path, given))
        return true;
    return file_exists(path) &&
           (g_regex_match_simple("^/(dev/fd/|dev/stdin$|proc/)", path, G_REGEX_RAW, 0) ||
            !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
}

static emo_status pour(const spool *self, int source, const char *name, atomic_file *copy,
                       GChecksum *sum, emo_error *error) {
    g_autofree guchar *piece = g_malloc(PIECE_BYTES);
    for (ssize_t bytes; (bytes = read(source, piece, PIECE_BYTES)) != 0;) {
        if (bytes < 0 && errno != EINTR)
            return FAIL_FILE(error, "read", name, errno);
        TRY(progress_report(self->listener, "Copying the input", 0, 1, error));
        g_checksum_update(sum, piece, MAX(bytes, 0));
        atomic_file_write(copy, piece, MAX(bytes, 0));
    }
    return atomic_file_commit(copy, error);
}

/* The file keeps its name, which shows its format, in a folder that is named by its content. */
static emo_status keep(const spool *self, int source, const char *name, GString *value,
                       emo_error *error) {
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *unnamed = g_build_filename(self->directory, unique, NULL);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    AUTO(atomic_file) copy = NULL;
    /* The user did not choose to put this data on a file system that others share. */
    TRY(folder_make(self->directory, 0700, error));
    TRY(atomic_file_open(unnamed, FILE_DURABLE, &copy, error));
    TRY(pour(self, source, name, copy, sum, error));

    g_autofree char *parent =
        g_strdup_printf("%s/%.16s", self->directory, g_checksum_get_string(sum));
    g_autofree char *path = g_build_filename(parent, name, NULL);
    g_string_append(value, path);
    TRY(folder_make(parent, 0777, error));
    /* A job may be reading the copy of an earlier run, and NFS would fail it for a new one. */
    if (file_exists(path) ? unlink(unnamed) : rename(unnamed, path))
        return FAIL_FILE(error, "write", path, errno);
    return EMO_OK;
}

static emo_status keep_file(const spool *self, const char *path, GString *value, emo_error *error) {
    const int source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return FAIL_FILE(error, "read", path, errno);
    g_autofree char *name = g_path_get_basename(path);
    const emo_status status = keep(self, source, name, value, error);
    close(source);
    return status;
}

/* A value may hold several corpora, each with options that name files: "a.csv:scheme=b.txt". */
static emo_status spool_value(const spool *self, const emo_option *about, const char *given,
                              GString *value, emo_error *error) {
    g_auto(GStrv) parts = g_regex_split_simple("(\n|:[a-z-]+=)", given, G_REGEX_RAW, 0);
    for (size_t i = 0; parts[i]; i++) {
        const bool is_data = about->positional && (i == 0 || g_str_equal(parts[i - 1], "\n"));
        if (is_data && g_str_equal(parts[i], "-"))
            TRY(keep(self, STDIN_FILENO, "standard input", value, error));
        else if (is_fleeting(self, parts[i]))
            TRY(keep_file(self, parts[i], value, error));
        else
            g_string_append(value, parts[i]);
    }
    return EMO_OK;
}

emo_status spool_inputs(const emo_job *job, const folder *place, const progress *listener,
                        emo_job **out, emo_error *error) {
    g_autofree char *directory = folder_file(place, INPUTS_FOLDER);
    const spool self = {job, directory, listener};
    TRY(job_copy(job, out, error));
    emo_option about;
    for (size_t i = 0; emo_job_option_at(job, i, &about); i++) {
        const char *given = g_hash_table_lookup(job->values, about.name);
        if (!given || !about.value || !g_regex_match_simple("FILE|DATA", about.value, 0, 0))
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        TRY(spool_value(&self, &about, given, value, error));
        TRY(emo_job_set(*out, about.name, value->str, error));
    }
    return EMO_OK;
}
