#include "study/manifest.h"

#include "store/json_file.h"
#include "store/model_folder.h"
#include "store/staging.h"

char *run_result_path(const char *path) {
    return g_build_filename(path, g_file_test(path, G_FILE_TEST_IS_DIR) ? RUN_RESULT_FILE : NULL,
                            NULL);
}

json_t *manifest_name(const char *text) {
    g_autofree char *whole = file_exists(text) ? g_canonicalize_filename(text, NULL) : NULL;
    g_autofree char *name =
        whole ? g_filename_display_basename(whole) : g_utf8_make_valid(text, -1);
    return json_string(name);
}

static void add_piece(void *sum, const void *piece, size_t bytes) {
    g_checksum_update(sum, piece, (gssize)bytes);
}

emo_status manifest_hash_file(json_t *entry, const char *path, emo_error *error) {
    json_object_set_new(entry, "sha256", json_null());
    if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return EMO_OK;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    TRY(file_scan(path, add_piece, sum, error));
    json_object_set_new(entry, "sha256", json_string(g_checksum_get_string(sum)));
    return EMO_OK;
}

static void add_names(key_builder *key, char *const *names, size_t count) {
    key_add_integer(key, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        key_add_text(key, names[i]);
}

/* The rows as they were read, whatever the file's format and order. */
static content_key corpus_fingerprint(const corpus *data) {
    const label_set *const labels[] = {&data->labels, &data->appraisals};
    const category_set *const categories[] = {&data->topics, &data->groups, &data->gold};
    key_builder key = key_begin("corpus 1");
    add_names(&key, (char *const *)data->texts, data->text_count);
    for (size_t set = 0; set < COUNT_OF(labels); set++)
        add_names(&key, labels[set]->names, labels[set]->count);
    for (size_t set = 0; set < COUNT_OF(categories); set++)
        add_names(&key, categories[set]->names, categories[set]->count);
    for (size_t i = 0; i < data->rows; i++) {
        const size_t row = (size_t)data->order[i];
        add_piece(key.sum, &data->text_ids[row], sizeof(int32_t));
        for (size_t set = 0; set < COUNT_OF(labels); set++)
            if (labels[set]->count)
                add_piece(key.sum, labels[set]->values + row * labels[set]->count,
                          labels[set]->count * sizeof(float));
        for (size_t set = 0; set < COUNT_OF(categories); set++)
            if (categories[set]->ids)
                add_piece(key.sum, &categories[set]->ids[row], sizeof(int32_t));
    }
    return key_finish(&key);
}

emo_status manifest_add_file(const settings *options, const char *path, const char *name,
                             emo_error *error) {
    if (!options->manifest)
        return EMO_OK;
    json_t *entry = json_pack("{so so}", "name", name ? json_string(name) : manifest_name(path),
                              "file", manifest_name(path));
    if (json_array_append_new(json_object_get(options->manifest, "data"), entry) != 0)
        return FAIL_MEMORY(error, "the manifest");
    return manifest_hash_file(entry, path, error);
}

emo_status manifest_add_corpus(const settings *options, const corpus *data, const char *name,
                               emo_error *error) {
    if (!options->manifest)
        return EMO_OK;
    TRY(manifest_add_file(options, options->data, name, error));
    const json_t *entries = json_object_get(options->manifest, "data");
    const column_names *columns = &data->columns;
    json_object_update_new(
        json_array_get(entries, json_array_size(entries) - 1),
        json_pack("{ss ss? sI s{ss* ss* ss* ss* ss*}}", "fingerprint", corpus_fingerprint(data).hex,
                  "corpus", options->reading.corpus, "rows", (json_int_t)data->rows, "columns",
                  "text", columns->text, "label", columns->label, "appraisal", columns->appraisal,
                  "topic", columns->topic, "group", columns->group));
    return EMO_OK;
}

void manifest_add_model(const settings *options, const char *use, const model_folder *stored,
                        const content_key *key) {
    if (!options->manifest)
        return;
    const bool local = file_exists(stored->name);
    json_auto_t *entry =
        json_pack("{ss so ss? ss}", "use", use, "name", manifest_name(stored->name), "revision",
                  local ? NULL : stored->lasting_name, "fingerprint", key->hex);
    json_t *models = json_object_get(options->manifest, "models");
    for (size_t i = 0; i < json_array_size(models); i++)
        if (json_equal(json_array_get(models, i), entry))
            return;
    json_array_append(models, entry);
}

emo_status manifest_save(const settings *options, const folder *place, const json_t *result,
                         emo_error *error) {
    g_autofree char *result_path = folder_file(place, RUN_RESULT_FILE);
    g_autofree char *path = folder_file(place, RUN_MANIFEST_FILE);
    TRY(json_file_save(result_path, FILE_DURABLE, result, error));
    if (!options->manifest)
        return EMO_OK;
    json_t *entry = json_object();
    json_object_set_new(options->manifest, "result", entry);
    TRY(manifest_hash_file(entry, result_path, error));
    return json_file_save(path, FILE_DURABLE, options->manifest, error);
}

emo_status manifest_load(const char *folder_name, json_t **manifest, json_t **result,
                         emo_error *error) {
    g_autofree char *result_path = g_build_filename(folder_name, RUN_RESULT_FILE, NULL);
    g_autofree char *path = g_build_filename(folder_name, RUN_MANIFEST_FILE, NULL);
    TRY(staging_finish(folder_name, error));
    if (!file_exists(path))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s holds no finished run; name the -o folder of audit, topics, crossval, "
                    "transfer, evaluate, table or agreement",
                    folder_name);
    TRY(json_file_load(path, manifest, error));
    TRY(json_check_format(*manifest, RUN_MANIFEST_FORMAT, path, error));
    TRY(json_file_load(result_path, result, error));
    json_auto_t *found = json_object();
    TRY(manifest_hash_file(found, result_path, error));
    if (!json_is_object(*result) || !json_equal(found, json_object_get(*manifest, "result")))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s is not the result that %s describes: it was changed, or a later run was "
                    "cut short. Run the command again",
                    result_path, path);
    return EMO_OK;
}
