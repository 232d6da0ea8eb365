/* An entry is its data, then MAGIC and a checksum in hex. */
#include "store/plan.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "store/folder.h"

static const char MAGIC[] = "emotopic plan 1";

#define DEVICES_FOLDER "devices"

static char *entry_path(const char *plan, const content_key *key) {
    return g_strconcat(plan, "/", key->hex, ".entry", NULL);
}

static content_key checksum_of(const content_key *key, const void *data, size_t bytes) {
    key_builder sum = key_begin(key->hex);
    key_add_bulk(&sum, data, bytes);
    return key_finish(&sum);
}

static GBytes *checked_data(const content_key *key, GBytes *file) {
    size_t bytes;
    const char *data = g_bytes_get_data(file, &bytes);
    if (bytes < sizeof MAGIC + sizeof(content_key))
        return NULL;
    bytes -= sizeof MAGIC + sizeof(content_key);
    const content_key sum = checksum_of(key, data, bytes);
    const bool intact = memcmp(data + bytes, MAGIC, sizeof MAGIC) == 0 &&
                        memcmp(data + bytes + sizeof MAGIC, &sum, sizeof sum) == 0;
    return intact ? g_bytes_new_from_bytes(file, 0, bytes) : NULL;
}

GBytes *plan_read(const char *plan, const content_key *key) {
    g_autofree char *path = entry_path(plan, key);
    g_autoptr(GMappedFile) map = NULL;
    folder_refresh(plan);
    if (file_map(path, &map, NULL) != EMO_OK)
        return NULL;
    g_autoptr(GBytes) file = g_mapped_file_get_bytes(map);
    GBytes *data = checked_data(key, file);
    if (!data)
        unlink(path);
    return data;
}

static emo_status write_entry(const char *path, const content_key *key, const plan_part *parts,
                              size_t count, emo_error *error) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += parts[i].bytes;
    AUTO_FREE char *data = NULL;
    TRY_ALLOC(data, bytes + sizeof MAGIC + sizeof(content_key), error);
    char *end = data;
    for (size_t i = 0; i < count; i++)
        if (parts[i].bytes)
            end = mempcpy(end, parts[i].data, parts[i].bytes);
    const content_key sum = checksum_of(key, data, bytes);
    end = mempcpy(mempcpy(end, MAGIC, sizeof MAGIC), &sum, sizeof sum);
    return file_write(path, FILE_DURABLE, data, (size_t)(end - data), error);
}

/* link() never replaces a file, and is atomic on NFS too. Its answer may be lost there, so only
 * reading the entry tells whether there is one. */
emo_status plan_settle(const char *plan, const content_key *key, const plan_part *parts,
                       size_t count, GBytes **settled, emo_error *error) {
    g_autofree char *path = entry_path(plan, key);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *offer = g_strconcat(plan, "/.offer-", unique, NULL);
    TRY(folder_make(plan, 0777, error));
    TRY(write_entry(offer, key, parts, count, error));
    const int failure = link(offer, path) == 0 ? EIO : errno;
    unlink(offer);
    *settled = plan_read(plan, key);
    return *settled ? EMO_OK : FAIL_FILE(error, "make the hard link", path, failure);
}

emo_status plan_note_device(const char *plan, const char *work, const char *device,
                            const char *precision, emo_error *error) {
    g_autofree char *directory = g_build_filename(plan, DEVICES_FOLDER, NULL);
    g_autofree char *path = g_strdup_printf("%s/%s+%s+%s", directory, work, device, precision);
    TRY(folder_make(directory, 0777, error));
    return file_write(path, FILE_QUICK, NULL, 0, error);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

json_t *plan_devices_json(const char *plan) {
    g_autofree char *directory = g_build_filename(plan, DEVICES_FOLDER, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    json_t *list = json_array();
    for (guint i = 0; i < names->len; i++) {
        g_auto(GStrv) parts = g_strsplit(names->pdata[i], "+", -1);
        if (g_strv_length(parts) == 3)
            json_array_append_new(list, json_pack("{ss ss ss}", "work", parts[0], "device",
                                                  parts[1], "precision", parts[2]));
    }
    return list;
}
