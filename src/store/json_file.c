#include "store/json_file.h"

/* The largest tokenizer.json in common use has 35 MB. */
enum { MAX_JSON_MEGABYTES = 256 };

/* About the memory that Jansson takes for a byte of JSON. It reports a lack as bad syntax. */
enum { NODES_PER_BYTE = 8 };

emo_status json_file_load(const char *path, json_t **out, emo_error *error) {
    g_autoptr(GMappedFile) map = NULL;
    TRY(file_map(path, &map, error));
    const size_t bytes = g_mapped_file_get_length(map);
    if (bytes >> 20 >= MAX_JSON_MEGABYTES)
        return FAIL(error, EMO_BAD_INPUT, "%s is over the limit of %d MB for a JSON file", path,
                    MAX_JSON_MEGABYTES);
    if (!memory_has_room(bytes, NODES_PER_BYTE))
        return FAIL_MEMORY(error, path);
    const char *text = bytes ? g_mapped_file_get_contents(map) : "";
    json_error_t failure;
    *out = json_loadb(text, bytes, JSON_ALLOW_NUL, &failure);
    /* Tokenizer files write "no limit" as an integer of 31 digits. */
    if (!*out && json_error_code(&failure) == json_error_numeric_overflow)
        *out = json_loadb(text, bytes, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &failure);
    if (!*out)
        return FAIL(error, EMO_BAD_INPUT, "%s, line %d: not valid JSON: %s", path, failure.line,
                    failure.text);
    return EMO_OK;
}

emo_status json_file_load_optional(const char *folder, const char *name, json_t **out,
                                   emo_error *error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    *out = NULL;
    return file_exists(path) ? json_file_load(path, out, error) : EMO_OK;
}

static int write_piece(const char *piece, size_t bytes, void *file) {
    atomic_file_write(file, piece, bytes);
    return 0;
}

emo_status json_file_save(const char *path, file_use use, const json_t *value, emo_error *error) {
    AUTO(atomic_file) file = NULL;
    TRY(atomic_file_open(path, use, &file, error));
    if (json_dump_callback(value, write_piece, file, JSON_INDENT(2)) != 0)
        return FAIL(error, EMO_FAILED, "cannot write %s: a value has no JSON form", path);
    atomic_file_write(file, "\n", 1);
    return atomic_file_commit(file, error);
}

emo_status json_check_format(const json_t *object, int format, const char *path, emo_error *error) {
    const json_int_t found = json_integer_value(json_object_get(object, "format"));
    if (found > format)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s has format %lld, from a newer emotopic; this one reads %d: upgrade it",
                    path, found, format);
    if (found != format)
        return FAIL(error, EMO_BAD_INPUT, "%s does not have the format %d that emotopic reads",
                    path, format);
    return EMO_OK;
}
