/* A saved topic model's two files: a JSON manifest, and the tensors whose checksum it holds. */
#include "study/topics/topics_model.h"

#include <math.h>
#include <string.h>

#include "corpus/canonical.h"
#include "store/json_value.h"
#include "store/safetensors.h"

enum { FORMAT = 1 };

static json_t *ids_json(const int32_t *ids, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(ids[i]));
    return list;
}

static emo_status save_tensors(const char *path, const tensor_spec *specs,
                               const float *const *values, size_t count, emo_error *error) {
    AUTO(atomic_file) file = NULL;
    json_auto_t *metadata = json_pack("{ss}", "kind", "emotopic topic model");
    TRY(atomic_file_open(path, FILE_DURABLE, &file, error));
    safetensors_begin(file, specs, count, metadata);
    for (size_t i = 0; i < count; i++)
        atomic_file_write(file, values[i],
                          MAX(specs[i].rows, 1) * specs[i].columns * sizeof(float));
    return atomic_file_commit(file, error);
}

static emo_status save_lda(const lda_topics *lda, const char *path, json_t *manifest,
                           emo_error *error) {
    const lda_words *words = lda->words;
    const size_t topics = (size_t)lda->model->topics;
    json_t *spellings = json_strings(words->spellings, words->count);
    json_object_update_new(
        manifest, json_pack("{so so}", "ids", ids_json(lda->ids, topics), "vocabulary", spellings));
    const tensor_spec specs[] = {{"weights", words->count, topics}, {"idf", 0, words->count}};
    return save_tensors(path, specs, (const float *[]){lda->model->weights, words->rarities},
                        words->rarities ? 2 : 1, error);
}

static json_t *encoder_json(const embedder *encoder) {
    if (!encoder)
        return json_null();
    const embedder_info *about = embedder_about(encoder);
    const char *name = about->folder->name;
    g_autofree char *lasting = g_file_test(name, G_FILE_TEST_IS_DIR)
                                   ? g_canonicalize_filename(name, NULL)
                                   : g_strdup(name);
    g_autofree char *valid = g_utf8_make_valid(lasting, -1);
    return json_pack("{ss ss}", "name", valid, "key", about->model_key.hex);
}

/* The corpus's texts are in the order of their hashes already. */
static emo_status save_examples(const topic_set *set, const corpus *data,
                                const point_set *embeddings, const char *path, json_t *manifest,
                                emo_error *error) {
    AUTO_FREE int32_t *topics = NULL;
    AUTO_FREE known_text *known = NULL;
    AUTO(topic_examples) examples = NULL;
    TRY_ALLOC(topics, data->text_count, error);
    TRY_ALLOC(known, data->text_count, error);
    for (size_t row = 0; row < data->rows; row++)
        topics[data->text_ids[row]] = set->row_topics[row];
    for (size_t text = 0; text < data->text_count; text++)
        known[text] = (known_text){canonical_hash(data->texts[text], strlen(data->texts[text])),
                                   topics[text]};
    TRY(topic_examples_sample(embeddings, topics, set->count, &examples, error));
    g_autofree char *coded = g_base64_encode((guchar *)known, data->text_count * sizeof *known);
    json_object_update_new(manifest,
                           json_pack("{so ss}", "ids", ids_json(examples->topics, examples->count),
                                     "known_texts", coded));
    const tensor_spec spec = {"examples", examples->count, (size_t)examples->width};
    return save_tensors(path, &spec, (const float *[]){examples->vectors}, 1, error);
}

/* Of the tensors, and of the manifest but for the fingerprint itself. */
static emo_status take_fingerprint(const json_t *manifest, const char *tensors_path,
                                   char *fingerprint, emo_error *error) {
    json_auto_t *rest = json_copy((json_t *)manifest);
    json_object_del(rest, "fingerprint");
    AUTO_FREE char *text = json_dumps(rest, JSON_COMPACT | JSON_SORT_KEYS);
    if (!text)
        return FAIL_MEMORY(error, "the topic model");
    key_builder key = key_begin("topic model 1");
    key_add_bulk(&key, text, strlen(text));
    const emo_status status = key_add_file(&key, tensors_path, error);
    const content_key whole = key_finish(&key);
    g_strlcpy(fingerprint, whole.hex, FINGERPRINT_LENGTH + 1);
    return status;
}

emo_status topic_model_save(const folder *place, const topic_set *set, const corpus *data,
                            const point_set *embeddings, const embedder *encoder,
                            emo_error *error) {
    g_autofree char *path = folder_file(place, TOPIC_MODEL_FILE);
    g_autofree char *tensors_path = folder_file(place, TOPIC_TENSORS_FILE);
    json_auto_t *manifest =
        json_pack("{si sn ss so so}", "format", FORMAT, "fingerprint", "topic_model",
                  set->by_lda ? "lda" : "embedding", "encoder",
                  encoder_json(set->by_lda ? NULL : encoder), "topics", topic_set_json(set));
    TRY(set->by_lda ? save_lda(set->lda, tensors_path, manifest, error)
                    : save_examples(set, data, embeddings, tensors_path, manifest, error));
    char fingerprint[FINGERPRINT_LENGTH + 1];
    TRY(take_fingerprint(manifest, tensors_path, fingerprint, error));
    json_object_set_new(manifest, "fingerprint", json_string(fingerprint));
    return json_file_save(path, FILE_DURABLE, manifest, error);
}

/* The fingerprint finds damage; these checks keep a file that was made to match it harmless. */
static emo_status require(bool holds, const char *what, emo_error *error) {
    return holds ? EMO_OK : FAIL(error, EMO_BAD_INPUT, "its %s cannot be used", what);
}

static emo_status read_ids(const topic_model *saved, int32_t *ids, size_t count, emo_error *error) {
    const json_t *list = json_object_get(saved->manifest, "ids");
    TRY(require(json_array_size(list) == count, "ids", error));
    for (size_t i = 0; i < count; i++) {
        const json_int_t id = json_integer_value(json_array_get(list, i));
        TRY(require(id >= OUTLIER && id < saved->names->len, "ids", error));
        ids[i] = (int32_t)id;
    }
    return EMO_OK;
}

static emo_status find_matrix(const safetensors *tensors, tensor_spec *spec, emo_error *error) {
    tensor_spec found = {0};
    safetensors_find(tensors, spec->name, &found);
    TRY(require(found.rows && found.columns && found.columns <= INT32_MAX, spec->name, error));
    *spec = (tensor_spec){spec->name, found.rows, found.columns};
    return safetensors_check(tensors, *spec, error);
}

static emo_status read_tensor(const safetensors *tensors, tensor_spec spec, float above,
                              float *into, emo_error *error) {
    tensor_values read = {0};
    TRY(safetensors_read(tensors, spec, &read, error));
    bool sound = true;
    for (size_t i = 0; i < read.count; i++) {
        into[i] = read.values[i];
        sound &= into[i] > above && isfinite(into[i]);
    }
    tensor_values_clear(&read);
    return require(sound, spec.name, error);
}

static emo_status load_lda(const safetensors *tensors, topic_model *saved, emo_error *error) {
    const json_t *vocabulary = json_object_get(saved->manifest, "vocabulary");
    const bool tfidf = safetensors_find(tensors, "idf", NULL);
    tensor_spec spec = {.name = "weights"};
    TRY(find_matrix(tensors, &spec, error));
    TRY_ALLOC(saved->lda, 1, error);
    lda_topics *lda = saved->lda;
    TRY(lda_words_new(spec.rows, tfidf, &lda->words, error));
    for (size_t i = 0; i < spec.rows; i++) {
        const char *spelling = json_string_value(json_array_get(vocabulary, i));
        TRY(require(spelling, "vocabulary", error));
        lda->words->spellings[lda->words->count++] = g_strdup(spelling);
    }
    if (tfidf)
        TRY(read_tensor(tensors, (tensor_spec){"idf", 0, spec.rows}, 0, lda->words->rarities,
                        error));
    TRY(lda_model_new(tfidf ? LDA_VARIATIONAL : LDA_COLLAPSED, (int)spec.columns, spec.rows,
                      &lda->model, error));
    TRY(read_tensor(tensors, spec, 0, lda->model->weights, error));
    TRY_ALLOC(lda->ids, spec.columns, error);
    return read_ids(saved, lda->ids, spec.columns, error);
}

static emo_status load_examples(const safetensors *tensors, topic_model *saved, emo_error *error) {
    tensor_spec spec = {.name = "examples"};
    TRY(find_matrix(tensors, &spec, error));
    TRY(topic_examples_new(spec.rows, (int)spec.columns, &saved->examples, error));
    TRY(read_tensor(tensors, spec, -INFINITY, saved->examples->vectors, error));
    TRY(read_ids(saved, saved->examples->topics, spec.rows, error));
    const json_t *encoder = json_object_get(saved->manifest, "encoder");
    saved->encoder = json_text_or(encoder, "name", NULL);
    saved->encoder_key = json_text_or(encoder, "key", NULL);

    gsize bytes = 0;
    saved->known =
        (known_text *)g_base64_decode(json_text_or(saved->manifest, "known_texts", ""), &bytes);
    saved->known_count = bytes / sizeof *saved->known;
    for (const known_text *text = saved->known; text < saved->known + saved->known_count; text++)
        TRY(require(text->topic >= OUTLIER && text->topic < saved->names->len, "texts", error));
    return EMO_OK;
}

static emo_status load_contents(const char *tensors_path, topic_model *saved, emo_error *error) {
    AUTO(safetensors) tensors = NULL;
    TRY(take_fingerprint(saved->manifest, tensors_path, saved->fingerprint, error));
    if (!g_str_equal(saved->fingerprint, json_text_or(saved->manifest, "fingerprint", "")))
        return FAIL(error, EMO_BAD_INPUT,
                    "it or %s has changed since it was saved. Find the topics again; to rename, "
                    "merge or drop some, use --topic-edits",
                    TOPIC_TENSORS_FILE);
    saved->topics = json_object_get(saved->manifest, "topics");
    TRY_ALLOC(saved->ids, json_array_size(saved->topics), error);
    for (size_t id = 0; id < json_array_size(saved->topics); id++) {
        saved->ids[id] = (int32_t)id;
        g_ptr_array_add(saved->names,
                        g_strdup(json_text_or(json_array_get(saved->topics, id), "name", "")));
    }
    TRY(safetensors_open(tensors_path, &tensors, error));
    return g_str_equal(json_text_or(saved->manifest, "topic_model", ""), "lda")
               ? load_lda(tensors, saved, error)
               : load_examples(tensors, saved, error);
}

emo_status topic_model_load(const char *path, topic_model **out, emo_error *error) {
    AUTO(topic_model) saved = NULL;
    g_autofree char *manifest_path = g_build_filename(path, TOPIC_MODEL_FILE, NULL);
    g_autofree char *tensors_path = g_build_filename(path, TOPIC_TENSORS_FILE, NULL);
    TRY_ALLOC(saved, 1, error);
    saved->names = g_ptr_array_new_with_free_func(g_free);
    TRY(json_file_load(manifest_path, &saved->manifest, error));
    TRY(json_check_format(saved->manifest, FORMAT, manifest_path, error));
    const emo_status status = load_contents(tensors_path, saved, error);
    if (status == EMO_OK)
        *out = TAKE(saved);
    else
        error_prefix(error, "%s", manifest_path);
    return status;
}

void topic_model_free(topic_model *saved) {
    if (!saved)
        return;
    json_decref(saved->manifest);
    g_ptr_array_unref(saved->names);
    free(saved->ids);
    lda_topics_free(saved->lda);
    topic_examples_free(saved->examples);
    g_free(saved->known);
    free(saved);
}
