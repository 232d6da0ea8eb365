/* Reads the files that sentence-transformers adds to a model folder, in their old and new forms. */
#include "store/model_files.h"
#include "store/model_folder.h"

static const struct {
    const char *name, *flag;
    pooling pooling;
} POOLINGS[] = {
    {"cls", "pooling_mode_cls_token", POOLING_FIRST},
    {"mean", "pooling_mode_mean_tokens", POOLING_MEAN},
    {"max", "pooling_mode_max_tokens", POOLING_MAX},
};

/* The modes that are asked for, joined by " + ". */
static char *pooling_modes(json_t *config) {
    g_autoptr(GPtrArray) modes = g_ptr_array_new();
    const char *name = NULL;
    json_t *value = NULL, *mode = json_object_get(config, "pooling_mode");
    if (json_is_string(mode))
        return g_strdup(json_string_value(mode));
    for (size_t i = 0; i < json_array_size(mode); i++)
        g_ptr_array_add(modes, (char *)json_string_value(json_array_get(mode, i)));
    json_object_foreach(config, name, value) {
        if (!json_is_array(mode) && g_str_has_prefix(name, "pooling_mode_") && json_is_true(value))
            g_ptr_array_add(modes, (char *)name);
    }
    g_ptr_array_add(modes, NULL);
    return modes->len > 1 ? g_strjoinv(" + ", (char **)modes->pdata) : g_strdup("mean");
}

static emo_status read_pooling(const char *root, const json_t *entry, sentence_recipe *recipe,
                               emo_error *error) {
    g_autofree char *name = model_files_module_config(entry);
    if (!name)
        return FAIL(error, EMO_BAD_INPUT, "%s/" MODULES_FILE ": Pooling has no folder of its own",
                    root);
    g_autofree char *path = g_build_filename(root, name, NULL);
    json_auto_t *config = NULL;
    TRY(json_file_load(path, &config, error));
    if (*recipe->prompt && json_is_false(json_object_get(config, "include_prompt")))
        return FAIL(error, EMO_BAD_INPUT, "%s: include_prompt false is not supported", path);
    g_autofree char *mode = pooling_modes(config);
    for (size_t i = 0; i < COUNT_OF(POOLINGS); i++)
        if (g_str_equal(mode, POOLINGS[i].name) || g_str_equal(mode, POOLINGS[i].flag)) {
            recipe->pooling = POOLINGS[i].pooling;
            return EMO_OK;
        }
    return FAIL(error, EMO_BAD_INPUT,
                "%s: the pooling \"%s\" is not supported, only one of cls, mean and max", path,
                mode);
}

static emo_status check_modules(const char *root, const json_t *modules, emo_error *error) {
    static const char *const ORDER[] = {".Transformer", ".Pooling", ".Normalize"};
    for (size_t i = 0; i < MAX(json_array_size(modules), 2); i++) {
        const char *type = json_text_or(json_array_get(modules, i), "type", "none");
        if (i >= COUNT_OF(ORDER) || !g_str_has_prefix(type, "sentence_transformers.") ||
            !g_str_has_suffix(type, ORDER[i]))
            return FAIL(error, EMO_BAD_INPUT,
                        "%s/" MODULES_FILE ": module %zu, \"%s\", is not supported; an encoder "
                        "must be a Transformer, a Pooling and at most a Normalize",
                        root, i + 1, type);
    }
    return EMO_OK;
}

static emo_status read_transformer(const model_folder *stored, sentence_recipe *recipe,
                                   emo_error *error) {
    json_auto_t *config = NULL;
    for (const char *const *name = SENTENCE_CONFIG_FILES; *name && !config; name++)
        TRY(json_file_load_optional(stored->path, *name, &config, error));
    const char *task = json_text_or(config, "transformer_task", "feature-extraction");
    if (!g_str_equal(task, "feature-extraction"))
        return FAIL(error, EMO_BAD_INPUT, "%s: the transformer_task \"%s\" is not supported",
                    stored->path, task);
    recipe->lower_case = json_is_true(json_object_get(config, "do_lower_case"));
    recipe->max_length =
        model_folder_limit_length(stored, config, "max_seq_length", recipe->max_length);
    return EMO_OK;
}

static emo_status read_prompt(const char *root, sentence_recipe *recipe, emo_error *error) {
    json_auto_t *options = NULL;
    TRY(json_file_load_optional(root, SENTENCE_OPTIONS_FILE, &options, error));
    if (json_is_number(json_object_get(options, "truncate_dim")))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s/" SENTENCE_OPTIONS_FILE ": truncate_dim is not supported", root);
    const char *name = json_text_or(options, "default_prompt_name", "");
    g_free(recipe->prompt);
    recipe->prompt = g_strdup(json_text_or(json_object_get(options, "prompts"), name, ""));
    return EMO_OK;
}

emo_status model_folder_sentence_recipe(const model_folder *stored, sentence_recipe *out,
                                        emo_error *error) {
    *out = (sentence_recipe){.pooling = POOLING_MEAN,
                             .max_length = stored->classifier.max_length,
                             .prompt = g_strdup("")};
    json_auto_t *modules = NULL;
    TRY(json_file_load_optional(stored->path, MODULES_FILE, &modules, error));
    if (!modules && g_str_has_prefix(stored->lasting_name, "sentence-transformers/"))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s is cached without its " MODULES_FILE ", which says how it embeds; run once "
                    "with the hub in reach",
                    stored->name);
    if (!modules)
        return EMO_OK;
    TRY(check_modules(stored->path, modules, error));
    out->normalize = json_array_size(modules) > 2;
    TRY(read_transformer(stored, out, error));
    TRY(read_prompt(stored->path, out, error));
    return read_pooling(stored->path, json_array_get(modules, 1), out, error);
}
