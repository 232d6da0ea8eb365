#include "store/packed_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/stat.h>

enum { BLOCK_BYTES = 1 << 18, NAMES_SHOWN = 8 };

struct packed_file {
    const char *path;
    struct archive *archive;
    off_t size, unpacked_size;
};

static emo_status fail_unpacking(const packed_file *self, emo_error *error) {
    const char *reason = archive_error_string(self->archive);
    return FAIL(error, EMO_BAD_INPUT, "cannot read %s: %s; if it is damaged, download it again",
                self->path, reason ? reason : "it ends early");
}

static emo_status start(packed_file *self, const char *path, emo_error *error) {
    archive_read_free(self->archive);
    self->archive = archive_read_new();
    if (!self->archive)
        return FAIL_MEMORY(error, "reading a file");
    archive_read_support_filter_gzip(self->archive);
    archive_read_support_format_zip(self->archive);
    archive_read_support_format_raw(self->archive);
    archive_read_support_format_empty(self->archive);
    if (archive_read_open_filename(self->archive, path, BLOCK_BYTES) != ARCHIVE_OK)
        return fail_unpacking(self, error);
    return EMO_OK;
}

/* Moves to the next file, past folders and what macOS adds. `name` is NULL after the last. */
static emo_status next_file(packed_file *self, const char **name, emo_error *error) {
    do {
        struct archive_entry *entry = NULL;
        const int status = archive_read_next_header(self->archive, &entry);
        *name = NULL;
        if (status == ARCHIVE_EOF)
            return EMO_OK;
        if (status < ARCHIVE_WARN)
            return fail_unpacking(self, error);
        self->unpacked_size = MAX(archive_entry_size(entry), 0);
        if (archive_entry_filetype(entry) == AE_IFREG)
            *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    } while (!*name || g_str_has_prefix(*name, "__MACOSX/"));
    return EMO_OK;
}

/* An archive's directory is read without unpacking anything. */
static emo_status check_single(packed_file *self, emo_error *error) {
    g_autoptr(GString) names = g_string_new(NULL);
    int count = 0;
    do {
        const char *name = NULL;
        TRY(next_file(self, &name, error));
        if (!name)
            break;
        g_string_append_printf(names, "%s%s", count++ ? ", " : "", name);
    } while (count < NAMES_SHOWN && archive_format(self->archive) != ARCHIVE_FORMAT_RAW);
    if (count > 1)
        return FAIL(error, EMO_BAD_INPUT, "%s holds several files; name one as %s/NAME: %s",
                    self->path, self->path, names->str);
    return start(self, self->path, error);
}

/* The length of the start of `path` that is a file and not a folder; else all of it. */
static size_t outer_length(const char *path) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *start = g_strndup(path, (size_t)(slash - path));
        if (g_file_test(start, G_FILE_TEST_IS_REGULAR))
            return (size_t)(slash - path);
    }
    return strlen(path);
}

emo_status packed_file_open(const char *path, packed_file **out, emo_error *error) {
    const size_t length = outer_length(path);
    g_autofree char *outer = g_strndup(path, length);
    const char *inner = path[length] ? path + length + 1 : NULL;
    struct stat facts;
    if (stat(outer, &facts) != 0)
        return FAIL_FILE(error, "read", path, errno);
    if (S_ISDIR(facts.st_mode))
        return FAIL_FILE(error, "read", path, EISDIR);
    AUTO(packed_file) self = NULL;
    TRY_ALLOC(self, 1, error);
    *self = (packed_file){.path = path, .size = S_ISREG(facts.st_mode) ? facts.st_size : 0};
    TRY(start(self, outer, error));
    if (self->size && !inner)
        TRY(check_single(self, error));
    const char *name = NULL;
    do
        TRY(next_file(self, &name, error));
    while (name && inner && !g_str_equal(name, inner));
    if (!name)
        return inner ? FAIL(error, EMO_BAD_INPUT, "%s holds no file %s", outer, inner)
                     : FAIL(error, EMO_BAD_INPUT, "%s is empty", path);
    *out = TAKE(self);
    return EMO_OK;
}

emo_status packed_file_open_member(const void *zip, size_t bytes, const char *name,
                                   packed_file **out, emo_error *error) {
    AUTO(packed_file) self = NULL;
    TRY_ALLOC(self, 1, error);
    *self = (packed_file){.path = "the zip archive", .archive = archive_read_new()};
    if (!self->archive)
        return FAIL_MEMORY(error, "reading a file");
    archive_read_support_format_zip_seekable(self->archive);
    if (archive_read_open_memory(self->archive, zip, bytes) != ARCHIVE_OK)
        return fail_unpacking(self, error);
    const char *found = NULL;
    do
        TRY(next_file(self, &found, error));
    while (found && g_ascii_strcasecmp(found, name) != 0);
    *out = found ? TAKE(self) : NULL;
    return EMO_OK;
}

size_t packed_file_size(const packed_file *self) {
    return self->unpacked_size;
}

void packed_file_free(packed_file *self) {
    if (!self)
        return;
    archive_read_free(self->archive);
    free(self);
}

emo_status packed_file_read(packed_file *self, const char **block, size_t *bytes,
                            emo_error *error) {
    int status = ARCHIVE_OK;
    for (*bytes = 0; *bytes == 0 && status == ARCHIVE_OK;) {
        la_int64_t offset = 0;
        status = archive_read_data_block(self->archive, (const void **)block, bytes, &offset);
    }
    return status == ARCHIVE_OK || status == ARCHIVE_EOF ? EMO_OK : fail_unpacking(self, error);
}

double packed_file_share(const packed_file *self) {
    const double bytes = (double)archive_filter_bytes(self->archive, -1);
    return self->size ? MIN(bytes / (double)self->size, 1) : 0;
}
