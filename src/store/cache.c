#include "store/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "store/folder.h"

#define MAGIC "emotopic cache 1"
#define SUFFIX ".entry"

typedef struct header {
    char magic[sizeof MAGIC - 1];
    uint64_t number;
    char checksum[64];
} header;

char *user_cache_path(const char *name) {
    const char *root = g_getenv("XDG_CACHE_HOME");
    return root && *root ? g_build_filename(root, name, NULL)
                         : g_build_filename(g_get_home_dir(), ".cache", name, NULL);
}

static char *entry_path(const cache *place, const content_key *key) {
    return g_strconcat(place->path, "/", key->hex, SUFFIX, NULL);
}

static header header_for(const content_key *key, const void *data, size_t bytes, uint64_t number) {
    key_builder sum = key_begin(key->hex);
    key_add_integer(&sum, (int64_t)number);
    key_add_bulk(&sum, data, bytes);
    const content_key checksum = key_finish(&sum);
    header result = {.number = number};
    memcpy(result.magic, MAGIC, sizeof result.magic);
    memcpy(result.checksum, checksum.hex, sizeof result.checksum);
    return result;
}

bool cache_read(const cache *place, const content_key *key, void *data, size_t bytes,
                uint64_t *number) {
    g_autofree char *path = entry_path(place, key);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    header found;
    const bool read = fread(&found, sizeof found, 1, file) == 1 && fread(data, bytes, 1, file) == 1;
    futimens(fileno(file), NULL);
    fclose(file);
    if (!read)
        return false;
    const header expected = header_for(key, data, bytes, found.number);
    *number = found.number;
    return memcmp(&found, &expected, sizeof found) == 0;
}

typedef struct entry {
    char *path;
    uint64_t bytes;
    double used;
} entry;

static int latest_first(const void *left, const void *right) {
    const entry *a = left, *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

static void make_room(const cache *place, uint64_t needed) {
    enum { ABANDONED_SECONDS = 3600 };
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(entry));
    g_autoptr(GDir) names = g_dir_open(place->path, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(place->path, name, NULL);
        struct stat about;
        if (stat(path, &about) != 0)
            continue;
        const double used = (double)about.st_mtim.tv_sec + 1e-9 * (double)about.st_mtim.tv_nsec;
        if (g_str_has_suffix(name, SUFFIX))
            g_array_append_vals(entries, &(entry){TAKE(path), (uint64_t)about.st_size, used}, 1);
        else if (file_is_temporary(name) && time(NULL) - about.st_mtime > ABANDONED_SECONDS)
            unlink(path);
    }
    g_array_sort(entries, latest_first);
    for (guint i = 0; i < entries->len; i++) {
        const entry *item = &g_array_index(entries, entry, i);
        needed += item->bytes;
        if (needed > place->limit)
            unlink(item->path);
        g_free(item->path);
    }
}

void cache_write(const cache *place, const content_key *key, const void *data, size_t bytes,
                 uint64_t number) {
    if (sizeof(header) + bytes > place->limit || folder_make(place->path, 0700, NULL) != EMO_OK)
        return;
    make_room(place, sizeof(header) + bytes);
    g_autofree char *path = entry_path(place, key);
    AUTO(atomic_file) file = NULL;
    if (atomic_file_open(path, FILE_PRIVATE, &file, NULL) != EMO_OK)
        return;
    const header start = header_for(key, data, bytes, number);
    atomic_file_write(file, &start, sizeof start);
    atomic_file_write(file, data, bytes);
    atomic_file_commit(file, NULL);
}
