#include "store/model_files.h"

#include "store/hub.h"

#define INDEX_FILE WEIGHTS_FILE ".index.json"

const char *const SENTENCE_CONFIG_FILES[] = {
    "sentence_bert_config.json", "sentence_roberta_config.json", "sentence_distilbert_config.json",
    "sentence_xlm-roberta_config.json", NULL};

/* The last three matter only where there is no tokenizer.json. */
const char *const TOKENIZER_FILES[] = {TOKENIZER_CONFIG_FILE, "special_tokens_map.json",
                                       "added_tokens.json",   "tokenizer.json",
                                       "vocab.txt",           "vocab.json",
                                       "merges.txt",          NULL};

static bool ends_tokenizer(const char *path, const char *name) {
    return g_str_equal(name, "tokenizer.json") && file_exists_in(path, name);
}

void model_files_tokenizer(const char *path, GPtrArray *names) {
    for (const char *const *name = TOKENIZER_FILES; *name; name++) {
        if (file_exists_in(path, *name))
            g_ptr_array_add(names, g_strdup(*name));
        if (ends_tokenizer(path, *name))
            return;
    }
}

emo_status model_files_weights(const char *path, GPtrArray *names, emo_error *error) {
    if (file_exists_in(path, WEIGHTS_FILE)) {
        g_ptr_array_add(names, g_strdup(WEIGHTS_FILE));
        return EMO_OK;
    }
    json_auto_t *index = NULL;
    TRY(json_file_load_optional(path, INDEX_FILE, &index, error));
    json_t *places = json_object_get(index, "weight_map"), *place = NULL;
    if (json_object_size(places) == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s has no " WEIGHTS_FILE "; weights in other forms, such as "
                    "pytorch_model.bin, can be converted with save_pretrained in transformers",
                    path);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const char *tensor = NULL;
    json_object_foreach(places, tensor, place) {
        const char *name = json_string_value(place);
        if (!name || !hub_path_is_plain(name))
            return FAIL(error, EMO_BAD_INPUT,
                        "%s/" INDEX_FILE " names no file of its folder for %s", path, tensor);
        if (g_hash_table_add(seen, (char *)name))
            g_ptr_array_add(names, g_strdup(name));
    }
    return EMO_OK;
}

emo_status model_files_config(const char *path, json_t **config, const model_family **family,
                              encoder_config *encoder, emo_error *error) {
    TRY(json_file_load_optional(path, CONFIG_FILE, config, error));
    if (!*config)
        return FAIL(error, EMO_BAD_INPUT, "%s holds no model: it has no " CONFIG_FILE, path);
    const emo_status status = family_read_config(*config, family, encoder, error);
    if (status != EMO_OK)
        error_prefix(error, "%s/" CONFIG_FILE, path);
    return status;
}

char *model_files_module_config(const json_t *entry) {
    const char *folder = json_text_or(entry, "path", "");
    return hub_path_is_plain(folder) ? g_build_filename(folder, CONFIG_FILE, NULL) : NULL;
}

static emo_status fetch_tokenizer(hub_repo *repo, emo_error *error) {
    for (const char *const *name = TOKENIZER_FILES; *name; name++) {
        TRY(hub_fetch(repo, *name, error));
        if (ends_tokenizer(hub_snapshot(repo), *name))
            break;
    }
    return EMO_OK;
}

static emo_status fetch_sentence_files(hub_repo *repo, emo_error *error) {
    TRY(hub_fetch(repo, MODULES_FILE, error));
    json_auto_t *modules = NULL;
    TRY(json_file_load_optional(hub_snapshot(repo), MODULES_FILE, &modules, error));
    if (!modules)
        return EMO_OK;
    g_autofree char *pooling_config = model_files_module_config(json_array_get(modules, 1));
    if (pooling_config)
        TRY(hub_fetch(repo, pooling_config, error));
    for (const char *const *name = SENTENCE_CONFIG_FILES; *name; name++) {
        TRY(hub_fetch(repo, *name, error));
        if (file_exists_in(hub_snapshot(repo), *name))
            break;
    }
    return hub_fetch(repo, SENTENCE_OPTIONS_FILE, error);
}

static emo_status fetch_weights(hub_repo *repo, emo_error *error) {
    TRY(hub_fetch(repo, WEIGHTS_FILE, error));
    if (!file_exists_in(hub_snapshot(repo), WEIGHTS_FILE))
        TRY(hub_fetch(repo, INDEX_FILE, error));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    TRY(model_files_weights(hub_snapshot(repo), names, error));
    for (guint i = 0; i < names->len; i++)
        TRY(hub_fetch(repo, names->pdata[i], error));
    return EMO_OK;
}

static bool has_weights(const char *path) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool all = model_files_weights(path, names, NULL) == EMO_OK;
    for (guint i = 0; all && i < names->len; i++)
        all = file_exists_in(path, names->pdata[i]);
    return all;
}

/* An unsupported model is refused before its weights are fetched. The weights come last, so a
 * model that has them is whole, unless another program cached only a part of it. */
static emo_status fetch_model(hub_repo *repo, emo_error *error) {
    json_auto_t *config = NULL;
    const model_family *family = NULL;
    encoder_config encoder;
    TRY(model_files_config(hub_snapshot(repo), &config, &family, &encoder, error));
    const bool cached = has_weights(hub_snapshot(repo));
    if (cached)
        hub_make_optional(repo);
    TRY(fetch_tokenizer(repo, error));
    TRY(fetch_sentence_files(repo, error));
    if (json_object_get(config, "emotopic_version"))
        TRY(hub_fetch(repo, MANIFEST_FILE, error));
    return cached ? EMO_OK : fetch_weights(repo, error);
}

emo_status model_files_locate(const char *name, const progress *listener, char **path,
                              char **lasting_name, emo_error *error) {
    if (g_file_test(name, G_FILE_TEST_IS_DIR)) {
        AUTO_FREE char *absolute = realpath(name, NULL);
        *path = g_strdup(name);
        *lasting_name = g_strdup(absolute ? absolute : name);
        return EMO_OK;
    }
    if (file_exists(name))
        return FAIL(error, EMO_BAD_INPUT, "%s is a file, but a model is a folder or a hub name",
                    name);
    AUTO(hub_repo) repo = NULL;
    TRY(hub_open(name, CONFIG_FILE, listener, &repo, error));
    TRY(fetch_model(repo, error));
    *path = g_strdup(hub_snapshot(repo));
    *lasting_name = hub_lasting_name(repo);
    return EMO_OK;
}
