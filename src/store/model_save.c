/* Writes a trained model as a folder that transformers can read too. */
#include "store/model_files.h"
#include "store/model_folder.h"
#include "store/staging.h"

typedef struct saving {
    const model_folder *base;
    const model *network;
    const classifier_info *classifier;
    tensor_naming naming;
    const staging *draft;
    const char *path;
} saving;

static emo_status write_tensor(void *file, const tensor_info *tensor, const float *values,
                               size_t count, G_GNUC_UNUSED emo_error *error) {
    if (tensor->role != MODULE_ADVERSARY)
        atomic_file_write(file, values, count * sizeof *values);
    return EMO_OK;
}

static emo_status write_weights(const saving *job, emo_error *error) {
    model_config config = job->network->config;
    config.head.topics = 0;
    const size_t count = (size_t)model_tensors(&config, NULL);
    g_autofree tensor_info *tensors = g_new(tensor_info, count);
    g_autofree tensor_spec *specs = g_new(tensor_spec, count);
    g_autofree char *names = g_malloc_n(count, TENSOR_NAME_BYTES);
    model_tensors(&config, tensors);
    for (size_t i = 0; i < count; i++)
        specs[i] = naming_spec(&job->naming, &tensors[i], names + i * TENSOR_NAME_BYTES);

    g_autofree char *path = g_build_filename(job->path, WEIGHTS_FILE, NULL);
    AUTO(atomic_file) file = NULL;
    TRY(atomic_file_open(path, FILE_DURABLE, &file, error));
    json_auto_t *metadata = json_pack("{ss}", "format", "pt");
    safetensors_begin(file, specs, count, metadata);
    TRY(model_export(job->network, SLOT_VALUE, &(weight_sink){write_tensor, file}, error));
    return atomic_file_commit(file, error);
}

static emo_status write_json(const saving *job, const char *name, const json_t *value,
                             emo_error *error) {
    g_autofree char *path = g_build_filename(job->path, name, NULL);
    return json_file_save(path, FILE_DURABLE, value, error);
}

static emo_status write_config(const saving *job, emo_error *error) {
    static const char *const STALE[] = {"_name_or_path", "auto_map", "finetuning_task",
                                        "torch_dtype", "transformers_version"};
    json_auto_t *config = json_deep_copy(job->base->hub_config);
    for (size_t i = 0; i < COUNT_OF(STALE); i++)
        json_object_del(config, STALE[i]);
    g_autofree char *name = family_architecture(job->naming.family, job->naming.standard_head);
    json_object_update_new(config, json_pack("{s[s] ss ss}", "architectures", name, "dtype",
                                             "float32", "emotopic_version", EMO_VERSION));
    classifier_info_write_hub(job->classifier, config);
    return write_json(job, CONFIG_FILE, config, error);
}

static emo_status copy_tokenizer(const saving *job, emo_error *error) {
    for (const char *const *name = TOKENIZER_FILES; *name; name++) {
        g_autofree char *from = g_build_filename(job->base->path, *name, NULL);
        g_autofree char *to = g_build_filename(job->path, *name, NULL);
        if (!file_exists(from))
            continue;
        g_autoptr(GMappedFile) map = NULL;
        TRY(file_map(from, &map, error));
        TRY(file_write(to, FILE_DURABLE, g_mapped_file_get_contents(map),
                       g_mapped_file_get_length(map), error));
    }
    return EMO_OK;
}

/* So that transformers cuts long texts where we do. */
static emo_status write_length_limit(const saving *job, emo_error *error) {
    json_auto_t *options = NULL;
    TRY(json_file_load_optional(job->path, TOKENIZER_CONFIG_FILE, &options, error));
    if (!options)
        options = json_object();
    json_object_set_new(options, "model_max_length", json_integer(job->classifier->max_length));
    return write_json(job, TOKENIZER_CONFIG_FILE, options, error);
}

static emo_status name_frozen_encoder(const saving *job, json_t *manifest, emo_error *error) {
    content_key key;
    TRY(model_folder_key(job->base, &key, error));
    if (json_object_set_new(manifest, "frozen_encoder",
                            json_pack("{ss ss si}", "name", job->base->lasting_name, "key", key.hex,
                                      "width", job->network->config.features)) != 0)
        return FAIL(error, EMO_BAD_INPUT, "the encoder's path, %s, is not UTF-8; rename it",
                    job->base->lasting_name);
    return EMO_OK;
}

static json_t *word_model_json(const model_config *config) {
    if (config->cnn.filters)
        return json_pack("{si si}", "width", config->cnn.width, "filters", config->cnn.filters);
    return json_pack("{si}", "width", config->bag.width);
}

static emo_status write_files(const saving *job, emo_error *error) {
    json_auto_t *manifest = json_pack("{si ss}", "format", MANIFEST_FORMAT, "version", EMO_VERSION);
    if (job->naming.family) {
        TRY(write_config(job, error));
        TRY(copy_tokenizer(job, error));
        TRY(write_length_limit(job, error));
    } else if (job->classifier->words) {
        json_object_set_new(manifest, "word_model", word_model_json(&job->network->config));
        TRY(write_json(job, WORDS_FILE, job->classifier->words, error));
    } else if (job->base) {
        TRY(name_frozen_encoder(job, manifest, error));
    } else {
        json_object_set_new(manifest, "features", json_integer(job->network->config.features));
    }
    TRY(classifier_info_write(job->classifier, &job->network->config.head, manifest, error));
    TRY(write_json(job, MANIFEST_FILE, manifest, error));
    TRY(write_weights(job, error));
    for (const char *const *name = TOKENIZER_FILES; *name; name++)
        TRY(staging_retire(job->draft, *name, error));
    TRY(staging_retire(job->draft, WORDS_FILE, error));
    return staging_retire(job->draft, CONFIG_FILE, error);
}

emo_status model_folder_save(const folder *place, const model_folder *base, const model *network,
                             const classifier_info *classifier, emo_error *error) {
    saving job = {.base = base, .network = network, .classifier = classifier};
    if (network->config.encoder.layers) {
        const head_config standard = model_folder_standard_head(base, 0);
        job.naming.family = base->naming.family;
        job.naming.standard_head = head_same_shape(&network->config.head, &standard);
        job.naming.prefixed = job.naming.standard_head;
    } else if (base && file_same(base->path, folder_path(place))) {
        return FAIL(error, EMO_BAD_INPUT,
                    "%s holds the encoder that this classifier needs; choose another folder",
                    base->path);
    }
    AUTO(staging) draft = NULL;
    TRY(staging_begin(place, &draft, error));
    job.draft = draft;
    job.path = folder_path(staging_folder(draft));
    TRY(write_files(&job, error));
    return staging_commit(draft, error);
}
