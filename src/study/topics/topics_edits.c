#include "study/topics/topics_edits.h"

#include <string.h>

#include "corpus/cell.h"
#include "store/json_file.h"

#define FORMAT "1"
#define DROP "(drop)"

static const char HEAD[] =
    "# Edit the names, then give this file to `emotopic audit` or `emotopic topics` with\n"
    "# --topic-edits.\n"
    "#   To rename a topic, change its name.\n"
    "#   To merge topics, give them the same name.\n"
    "#   To drop a topic, call it " DROP ". Its texts become outliers.\n"
    "\nformat = " FORMAT "\n";

/* The file for the model in the folder at `path`, for g_free. */
static emo_status unedited(const char *path, char **out, emo_error *error) {
    json_auto_t *manifest = NULL;
    g_autofree char *manifest_path = g_build_filename(path, TOPIC_MODEL_FILE, NULL);
    TRY(json_file_load(manifest_path, &manifest, error));
    GString *text = g_string_new(HEAD);
    g_string_append_printf(text, "fingerprint = %s\n", json_text_or(manifest, "fingerprint", ""));
    const json_t *topics = json_object_get(manifest, "topics");
    for (size_t id = 0; id < json_array_size(topics); id++) {
        const json_t *own = json_array_get(topics, id), *words = json_object_get(own, "words");
        g_string_append_printf(text,
                               "\n# %lld rows:", json_integer_value(json_object_get(own, "size")));
        for (size_t i = 0; json_is_string(json_array_get(words, i)); i++)
            g_string_append_printf(text, " %s", json_string_value(json_array_get(words, i)));
        g_string_append_printf(text, "\n%zu = %s\n", id, json_text_or(own, "name", ""));
    }
    *out = g_string_free(text, false);
    return EMO_OK;
}

emo_status topic_edits_write(const folder *place, emo_error *error) {
    g_autofree char *path = folder_file(place, TOPIC_EDITS_FILE);
    g_autofree char *text = NULL;
    TRY(unedited(folder_path(place), &text, error));
    return file_write(path, FILE_DURABLE, text, strlen(text), error);
}

bool topic_edits_were_made(const char *path) {
    g_autofree char *file = g_build_filename(path, TOPIC_EDITS_FILE, NULL);
    g_autofree char *now = NULL;
    g_autofree char *before = NULL;
    emo_error ignored = {0};
    return file_exists(file) && (!g_file_get_contents(file, &now, NULL, NULL) ||
                                 unedited(path, &before, &ignored) || !g_str_equal(now, before));
}

/* What the lines say. The strings point into them. */
typedef struct reading {
    const topic_model *saved;
    bool has_format, has_fingerprint;
    const char **names; /* for each stored topic */
} reading;

static emo_status read_name(reading *self, const char *key, const char *name, emo_error *error) {
    const guint count = self->saved->names->len;
    guint64 id = 0;
    if (!self->has_format || !self->has_fingerprint)
        return FAIL(error, EMO_BAD_INPUT,
                    "the lines \"format\" and \"fingerprint\" must come first; start again from "
                    "the " TOPIC_EDITS_FILE " that `emotopic topics` wrote");
    if (!g_ascii_string_to_unsigned(key, 10, 0, G_MAXUINT, &id, NULL) || id >= count)
        return FAIL(error, EMO_BAD_INPUT, "there is no topic \"%.40s\"; they go from 0 to %u", key,
                    count - 1);
    if (self->names[id])
        return FAIL(error, EMO_BAD_INPUT, "topic %s has a line already; keep one", key);
    if (!*name)
        return FAIL(error, EMO_BAD_INPUT, "topic %s has no name; give it one, or " DROP, key);
    self->names[id] = name;
    return EMO_OK;
}

static emo_status read_line(reading *self, char *line, emo_error *error) {
    if (!*g_strstrip(line) || *line == '#')
        return EMO_OK;
    char *equals = strchr(line, '=');
    if (!equals)
        return FAIL(error, EMO_BAD_INPUT, "write NUMBER = NAME, or start the line with #");
    *equals = '\0';
    const char *key = g_strchomp(line), *value = g_strchug(equals + 1);
    if (g_str_equal(key, "format")) {
        self->has_format = true;
        if (!g_str_equal(value, FORMAT))
            return FAIL(error, EMO_BAD_INPUT,
                        "the format is \"%.20s\", and this emotopic reads " FORMAT ": upgrade it",
                        value);
    } else if (g_str_equal(key, "fingerprint")) {
        self->has_fingerprint = true;
        if (!g_str_equal(value, self->saved->fingerprint))
            return FAIL(
                error, EMO_BAD_INPUT,
                "these edits are for other topics than the saved ones (%.40s, not %s). Pass "
                "--topic-model with the folder that the file came from",
                value, self->saved->fingerprint);
    } else {
        return read_name(self, key, value, error);
    }
    return EMO_OK;
}

/* Names are the same if labels would be: whatever their case. */
static emo_status rename_topics(const char *path, const char *const *names, topic_model *saved,
                                emo_error *error) {
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const guint count = saved->names->len;
    g_ptr_array_set_size(saved->names, 0);
    for (guint id = 0; id < count; id++) {
        if (!names[id])
            return FAIL(error, EMO_BAD_INPUT,
                        "%s has no line for topic %u; add \"%u = NAME\", or \"%u = " DROP "\"",
                        path, id, id, id);
        g_autofree char *key = cell_key(names[id]);
        if (g_ascii_strcasecmp(names[id], DROP) != 0 && !g_hash_table_contains(ids, key)) {
            g_ptr_array_add(saved->names, g_strdup(names[id]));
            g_hash_table_insert(ids, g_strdup(key), GUINT_TO_POINTER(saved->names->len));
        }
        saved->ids[id] = GPOINTER_TO_INT(g_hash_table_lookup(ids, key)) - 1;
    }
    if (!saved->names->len)
        return FAIL(error, EMO_BAD_INPUT, "%s drops every topic; keep at least one", path);
    return EMO_OK;
}

emo_status topic_edits_apply(const char *path, topic_model *saved, emo_error *error) {
    enum { MOST_BYTES = 8 << 20 };
    g_autoptr(GMappedFile) map = NULL;
    AUTO_FREE const char **names = NULL;
    TRY(file_map(path, &map, error));
    const size_t size = g_mapped_file_get_length(map);
    const char *bytes = size ? g_mapped_file_get_contents(map) : "";
    if (size > MOST_BYTES || !g_utf8_validate(bytes, (gssize)size, NULL))
        return FAIL(error, EMO_BAD_INPUT, "%s is not a UTF-8 text of under %d MB; save it as one",
                    path, MOST_BYTES >> 20);
    g_autofree char *text = g_strndup(bytes, size);
    g_auto(GStrv) lines =
        g_strsplit(text + (g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0), "\n", -1);
    TRY_ALLOC(names, saved->names->len, error);
    reading found = {.saved = saved, .names = names};
    for (size_t i = 0; lines[i]; i++)
        if (read_line(&found, lines[i], error) != EMO_OK) {
            error_prefix(error, "%s, line %zu", path, i + 1);
            return EMO_BAD_INPUT;
        }
    return rename_topics(path, names, saved, error);
}
