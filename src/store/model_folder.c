#include "store/model_folder.h"

#include <string.h>

#include "store/model_files.h"
#include "store/staging.h"

enum { SHORTEST_LIMIT = 3, MAX_FEATURES = 1 << 16 };

static char *keep(model_folder *stored, char *text) {
    g_ptr_array_add(stored->owned, text);
    return text;
}

static emo_status open_weights(model_folder *stored, emo_error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    TRY(model_files_weights(stored->path, names, error));
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(stored->path, names->pdata[i], NULL);
        TRY(stored->tensors ? safetensors_add(stored->tensors, path, error)
                            : safetensors_open(path, &stored->tensors, error));
    }
    return EMO_OK;
}

/* Before anything is allocated by the configuration's word, the file must bear it out. */
static emo_status check_weights(const model_folder *stored, emo_error *error) {
    const int count = model_tensors(&stored->config, NULL);
    g_autofree tensor_info *tensors = g_new(tensor_info, count);
    model_tensors(&stored->config, tensors);
    for (int i = 0; i < count; i++) {
        char name[TENSOR_NAME_BYTES];
        TRY(safetensors_check(stored->tensors, naming_spec(&stored->naming, &tensors[i], name),
                              error));
    }
    return EMO_OK;
}

static emo_status read_frozen_encoder(model_folder *stored, emo_error *error) {
    const json_t *encoder = json_object_get(stored->manifest, "frozen_encoder");
    const json_int_t width = json_integer_value(json_object_get(encoder, "width"));
    stored->encoder_name = json_text_or(encoder, "name", NULL);
    stored->encoder_key = json_text_or(encoder, "key", NULL);
    if (!stored->encoder_name || !stored->encoder_key || width < 1 || width > MAX_FEATURES)
        return FAIL(error, EMO_BAD_INPUT, "frozen_encoder lacks its name, key or width");
    stored->config.features = (int)width;
    return EMO_OK;
}

static bool has_own_encoder(const json_t *manifest) {
    return !json_object_get(manifest, "frozen_encoder") && !json_object_get(manifest, "features") &&
           !json_object_get(manifest, "word_model");
}

static emo_status read_size(const json_t *object, const char *name, int *size, emo_error *error) {
    const json_int_t value = json_integer_value(json_object_get(object, name));
    if (value < 1 || value > MAX_FEATURES)
        return FAIL(error, EMO_BAD_INPUT, "%s must be from 1 to %d", name, MAX_FEATURES);
    *size = (int)value;
    return EMO_OK;
}

static emo_status read_word_model(model_folder *stored, const json_t *shape, emo_error *error) {
    g_autofree char *path = g_build_filename(stored->path, WORDS_FILE, NULL);
    TRY(json_file_load(path, &stored->classifier.words, error));
    const int vocabulary =
        1 + (int)json_array_size(json_object_get(stored->classifier.words, "words"));
    TRY(read_size(stored->manifest, "max_length", &stored->classifier.max_length, error));
    model_config *config = &stored->config;
    if (!json_object_get(shape, "filters")) {
        config->bag.vocabulary = vocabulary;
        return read_size(shape, "width", &config->bag.width, error);
    }
    config->cnn.vocabulary = vocabulary;
    TRY(read_size(shape, "filters", &config->cnn.filters, error));
    return read_size(shape, "width", &config->cnn.width, error);
}

static emo_status read_our_head(model_folder *stored, emo_error *error) {
    TRY(classifier_info_read(stored->manifest, stored->owned, &stored->classifier,
                             &stored->config.head, error));
    const json_t *word_model = json_object_get(stored->manifest, "word_model");
    if (word_model)
        return read_word_model(stored, word_model, error);
    if (json_object_get(stored->manifest, "features"))
        return read_size(stored->manifest, "features", &stored->config.features, error);
    if (!stored->naming.family)
        return read_frozen_encoder(stored, error);
    const head_config standard = model_folder_standard_head(stored, 0);
    stored->naming.standard_head = head_same_shape(&stored->config.head, &standard);
    const int most = encoder_max_length(&stored->config.encoder);
    if (stored->classifier.max_length < SHORTEST_LIMIT || stored->classifier.max_length > most)
        return FAIL(error, EMO_BAD_INPUT, "max_length must be from %d to %d", SHORTEST_LIMIT, most);
    return EMO_OK;
}

/* Taggers and multiple-choice models also have a tensor called "classifier". */
static emo_status read_hub_head(model_folder *stored, emo_error *error) {
    const json_t *architectures = json_object_get(stored->hub_config, "architectures");
    const char *architecture = json_string_value(json_array_get(architectures, 0));
    char name[TENSOR_NAME_BYTES];
    naming_spec(&stored->naming, &(tensor_info){.role = MODULE_OUTPUT}, name);
    tensor_spec output;
    if ((architecture && !g_str_has_suffix(architecture, "ForSequenceClassification")) ||
        !safetensors_find(stored->tensors, name, &output))
        return EMO_OK;
    stored->config.head = model_folder_standard_head(stored, (int)MIN(output.rows, INT_MAX));
    return classifier_info_read_hub(stored->hub_config, stored->config.head.outputs, stored->owned,
                                    &stored->classifier, error);
}

static emo_status open_encoder(model_folder *stored, emo_error *error) {
    TRY(model_files_config(stored->path, &stored->hub_config, &stored->naming.family,
                           &stored->config.encoder, error));
    json_auto_t *options = NULL;
    TRY(json_file_load_optional(stored->path, TOKENIZER_CONFIG_FILE, &options, error));
    stored->classifier.max_length = model_folder_limit_length(
        stored, options, "model_max_length", encoder_max_length(&stored->config.encoder));
    return EMO_OK;
}

int model_folder_limit_length(const model_folder *stored, const json_t *options, const char *name,
                              int otherwise) {
    const double limit = json_number_value(json_object_get(options, name));
    const int most = encoder_max_length(&stored->config.encoder);
    return limit < SHORTEST_LIMIT ? otherwise : (int)MIN(limit, most);
}

static emo_status read_folder(model_folder *stored, emo_error *error) {
    g_autofree char *manifest_path = g_build_filename(stored->path, MANIFEST_FILE, NULL);
    TRY(staging_finish(stored->path, error));
    TRY(json_file_load_optional(stored->path, MANIFEST_FILE, &stored->manifest, error));
    if (stored->manifest)
        TRY(json_check_format(stored->manifest, MANIFEST_FORMAT, manifest_path, error));
    if (has_own_encoder(stored->manifest))
        TRY(open_encoder(stored, error));
    TRY(open_weights(stored, error));
    if (stored->naming.family)
        stored->naming = naming_detect(stored->naming.family, stored->tensors);
    const emo_status status =
        stored->manifest ? read_our_head(stored, error) : read_hub_head(stored, error);
    if (status != EMO_OK) {
        error_prefix(error, "%s/%s", stored->path, stored->manifest ? MANIFEST_FILE : CONFIG_FILE);
        return status;
    }
    return check_weights(stored, error);
}

emo_status model_folder_open(const char *name, const progress *listener, model_folder **out,
                             emo_error *error) {
    char *path = NULL, *lasting_name = NULL;
    TRY(model_files_locate(name, listener, &path, &lasting_name, error));
    AUTO(model_folder) stored = g_new0(model_folder, 1);
    stored->owned = g_ptr_array_new_with_free_func(g_free);
    stored->name = keep(stored, g_strdup(name));
    stored->path = keep(stored, path);
    stored->lasting_name = keep(stored, lasting_name);
    TRY(read_folder(stored, error));
    *out = TAKE(stored);
    return EMO_OK;
}

void model_folder_free(model_folder *stored) {
    if (!stored)
        return;
    safetensors_free(stored->tensors);
    json_decref(stored->hub_config);
    json_decref(stored->manifest);
    json_decref(stored->classifier.words);
    g_ptr_array_unref(stored->owned);
    g_free(stored);
}

head_config model_folder_standard_head(const model_folder *stored, int outputs) {
    return family_head(stored->naming.family, stored->hub_config, outputs);
}

static emo_status add_files(const model_folder *stored, key_builder *key, emo_error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup(stored->hub_config ? CONFIG_FILE : MANIFEST_FILE));
    model_files_tokenizer(stored->path, names);
    TRY(model_files_weights(stored->path, names, error));
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(stored->path, names->pdata[i], NULL);
        key_add_text(key, names->pdata[i]);
        TRY(key_add_file(key, path, error));
    }
    if (!stored->hub_config)
        return EMO_OK;
    /* A recipe that is refused makes no embeddings, and is no reason to refuse fine-tuning. */
    sentence_recipe recipe = {0};
    if (model_folder_sentence_recipe(stored, &recipe, NULL) == EMO_OK) {
        const int32_t choices[] = {(int32_t)recipe.pooling, recipe.normalize, recipe.lower_case,
                                   recipe.max_length};
        key_add_array(key, choices, COUNT_OF(choices), sizeof *choices);
        key_add_text(key, recipe.prompt);
    }
    g_free(recipe.prompt);
    return EMO_OK;
}

emo_status model_folder_key(const model_folder *stored, content_key *out, emo_error *error) {
    key_builder key = key_begin("model 1");
    const emo_status status = add_files(stored, &key, error);
    *out = key_finish(&key);
    return status;
}

emo_status model_folder_check_encoder(const model_folder *frozen, const content_key *encoder_key,
                                      emo_error *error) {
    if (strcmp(frozen->encoder_key, encoder_key->hex) != 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s was trained on the embeddings of %s, and the encoder found now has other "
                    "files; restore that encoder or train again",
                    frozen->name, frozen->encoder_name);
    return EMO_OK;
}
