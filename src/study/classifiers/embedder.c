#include "study/classifiers/embedder.h"

#include <math.h>
#include <string.h>

#include "compute/device.h"
#include "store/cache.h"
#include "store/plan.h"
#include "study/manifest.h"

/* Texts are embedded and cached in blocks, so a long job holds few tokens and can be resumed. */
enum { BLOCK_TEXTS = 16384 };
static const uint64_t CACHE_LIMIT = (uint64_t)4 << 30;

struct embedder {
    embedder_info about;
    model_folder *folder;
    sentence_recipe recipe;
    device *device;
    precision precision;
    char *cache_path; /* NULL: no cache */
    const char *plan; /* NULL unless other processes must get the same embeddings */
    content_key plan_key;

    /* Loaded at the first text that the cache lacks. */
    tokenizer *tokenizer;
    stream *stream;
    weight_reader *reader;
    model *network;
    predictor *runner;
};

/* The plan's key leaves out the device and its usual precision: the first process decides. */
static emo_status make_keys(embedder *self, const settings *options, emo_error *error) {
    TRY(model_folder_key(self->folder, &self->about.model_key, error));
    key_builder key = key_begin("embedder " EMO_VERSION);
    key_add_text(&key, self->about.model_key.hex);
    key_add_text(&key, self->device->name);
    key_add_integer(&key, self->precision);
    self->about.key = key_finish(&key);
    key = key_begin("planned embedder " EMO_VERSION);
    key_add_text(&key, self->about.model_key.hex);
    key_add_text(&key, options->precision);
    self->plan_key = key_finish(&key);
    return EMO_OK;
}

emo_status embedder_open(const char *name, const settings *options, const progress *listener,
                         embedder **out, emo_error *error) {
    AUTO(embedder) self = g_new0(embedder, 1);
    TRY(device_open(options->device, options->precision, listener, &self->device, error));
    TRY(device_precision(self->device, options->precision, &self->precision, error));
    TRY(model_folder_open(name ? name : DEFAULT_EMBEDDER, listener, &self->folder, error));
    if (self->folder->encoder_name)
        return FAIL(error, EMO_BAD_INPUT, "%s is a classifier's head alone; its encoder is %s",
                    self->folder->name, self->folder->encoder_name);
    if (!self->folder->config.encoder.layers)
        return FAIL(error, EMO_BAD_INPUT, "%s holds no encoder; name one, such as %s",
                    self->folder->name, DEFAULT_EMBEDDER);
    TRY(model_folder_sentence_recipe(self->folder, &self->recipe, error));
    self->about = (embedder_info){.folder = self->folder,
                                  .width = self->folder->config.encoder.width,
                                  .max_length = self->recipe.max_length};
    TRY(make_keys(self, options, error));
    manifest_add_model(options, "embeddings", self->folder, &self->about.model_key);
    self->plan = options->plan;
    if (!options->no_cache)
        self->cache_path = user_cache_path("emotopic/embeddings");
    *out = TAKE(self);
    return EMO_OK;
}

void embedder_unload(embedder *self) {
    predictor_free(TAKE(self->runner));
    model_free(TAKE(self->network));
    weight_reader_free(TAKE(self->reader));
    stream_free(TAKE(self->stream));
    tokenizer_free(TAKE(self->tokenizer));
}

void embedder_free(embedder *self) {
    if (!self)
        return;
    embedder_unload(self);
    model_folder_free(self->folder);
    device_free(self->device);
    g_free(self->recipe.prompt);
    g_free(self->cache_path);
    g_free(self);
}

const embedder_info *embedder_about(const embedder *self) {
    return &self->about;
}

json_t *embedder_json(const embedder *self) {
    g_autofree char *name = g_utf8_make_valid(self->folder->name, -1);
    return json_pack("{ss si si ss ss}", "name", name, "width", self->about.width, "max_length",
                     self->about.max_length, "precision", precision_name(self->precision), "device",
                     self->device->name);
}

static emo_status load(embedder *self, emo_error *error) {
    if (self->runner)
        return EMO_OK;
    embedder_unload(self);
    model_setup setup = {.config.encoder = self->folder->config.encoder,
                         .precision = self->precision};
    setup.config.encoder.pooling = self->recipe.pooling;
    TRY(encoder_tokenizer(self->folder, &self->tokenizer, error));
    TRY(self->device->ops->stream_new(self->device, &self->stream, error));
    self->reader = weight_reader_new(self->folder, NULL);
    setup.source = weight_reader_source(self->reader);
    TRY(model_new(self->stream, &setup, &self->network, error));
    return predictor_new(self->network, true, &self->runner, error);
}

emo_status encoder_tokenizer(const model_folder *stored, tokenizer **out, emo_error *error) {
    AUTO(tokenizer) loaded = NULL;
    TRY(tokenizer_load(stored->path, &loaded, error));
    if (tokenizer_vocabulary_size(loaded) > (size_t)stored->config.encoder.vocabulary)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: the tokenizer has %zu tokens, but the model knows only %d", stored->path,
                    tokenizer_vocabulary_size(loaded), stored->config.encoder.vocabulary);
    *out = TAKE(loaded);
    return EMO_OK;
}

static emo_status tokenize(const embedder *self, const embed_request *block, token_list **tokens,
                           size_t *cut, emo_error *error) {
    const sentence_recipe *recipe = &self->recipe;
    g_autoptr(GPtrArray) changed = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; (recipe->lower_case || *recipe->prompt) && i < block->count; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autofree char *whole = g_strconcat(recipe->prompt, block->texts[i], NULL);
        /* By character, since g_utf8_strdown follows the locale. */
        for (const char *at = whole; *at; at = g_utf8_next_char(at)) {
            const gunichar letter = g_utf8_get_char(at);
            g_string_append_unichar(text, recipe->lower_case ? g_unichar_tolower(letter) : letter);
            if (recipe->lower_case && letter == 0x130) /* İ keeps its dot */
                g_string_append_unichar(text, 0x307);
        }
        g_ptr_array_add(changed, g_string_free(TAKE(text), FALSE));
    }
    const char *const *texts = changed->len ? (const char *const *)changed->pdata : block->texts;
    return tokenizer_encode(self->tokenizer, texts, block->count, recipe->max_length, tokens, cut,
                            error);
}

static emo_status finish_vectors(const embedder *self, float *vectors, size_t count,
                                 emo_error *error) {
    const size_t width = (size_t)self->about.width;
    for (float *vector = vectors; vector < vectors + count * width; vector += width) {
        double square = 0;
        for (size_t i = 0; i < width; i++)
            square += (double)vector[i] * vector[i];
        if (!isfinite(square))
            return FAIL(error, EMO_BAD_INPUT,
                        "%s gives embeddings that are not finite: its weights are damaged",
                        self->folder->path);
        const float scale = self->recipe.normalize ? (float)(1 / fmax(sqrt(square), 1e-12)) : 1;
        for (size_t i = 0; i < width; i++)
            vector[i] *= scale;
    }
    return EMO_OK;
}

static emo_status compute_block(embedder *self, const embed_request *block,
                                const progress *listener, float *vectors, uint64_t *cut,
                                emo_error *error) {
    TRY(load(self, error));
    AUTO(token_list) tokens = NULL;
    size_t too_long = 0;
    TRY(tokenize(self, block, &tokens, &too_long, error));
    *cut = too_long;
    TRY(predictor_run(self->runner, (model_inputs){.tokens = tokens}, NULL, block->count, vectors,
                      listener, block->stage, error));
    return finish_vectors(self, vectors, block->count, error);
}

/* The key covers the whole block, since the last bits of a vector can depend on its batch. */
static content_key block_key(const content_key *source, const embed_request *block) {
    key_builder key = key_begin(source->hex);
    for (size_t i = 0; i < block->count; i++)
        key_add_text(&key, block->texts[i]);
    return key_finish(&key);
}

static emo_status embed_block(embedder *self, const embed_request *block, const progress *listener,
                              float *vectors, uint64_t *cut, emo_error *error) {
    if (!self->cache_path || block->transient)
        return compute_block(self, block, listener, vectors, cut, error);
    const content_key key = block_key(&self->about.key, block);
    const cache place = {self->cache_path, CACHE_LIMIT};
    const size_t bytes = block->count * (size_t)self->about.width * sizeof *vectors;
    if (cache_read(&place, &key, vectors, bytes, cut))
        return EMO_OK;
    TRY(compute_block(self, block, listener, vectors, cut, error));
    cache_write(&place, &key, vectors, bytes, *cut);
    return EMO_OK;
}

static emo_status embed_planned(embedder *self, const embed_request *block,
                                const progress *listener, float *vectors, uint64_t *cut,
                                emo_error *error) {
    const content_key key = block_key(&self->plan_key, block);
    const size_t bytes = block->count * (size_t)self->about.width * sizeof *vectors;
    g_autoptr(GBytes) entry = plan_read(self->plan, &key);
    if (!entry) {
        const plan_part parts[] = {{vectors, bytes}, {cut, sizeof *cut}};
        TRY(embed_block(self, block, listener, vectors, cut, error));
        TRY(plan_settle(self->plan, &key, parts, COUNT_OF(parts), &entry, error));
        if (memcmp(g_bytes_get_data(entry, NULL), (const char *)vectors, bytes) == 0)
            TRY(plan_note_device(self->plan, "embeddings", self->device->name,
                                 precision_name(self->precision), error));
    }
    const char *settled = g_bytes_get_data(entry, NULL);
    memcpy(vectors, settled, bytes);
    memcpy(cut, settled + bytes, sizeof *cut);
    return EMO_OK;
}

emo_status embedder_run(embedder *self, embed_request request, const progress *listener,
                        float **vectors, size_t *cut, emo_error *error) {
    const size_t width = (size_t)self->about.width;
    AUTO_FREE float *values = NULL;
    TRY_ALLOC(values, request.count * width, error);
    size_t all_cut = 0;
    for (size_t first = 0; first < request.count; first += BLOCK_TEXTS) {
        embed_request block = request;
        block.texts += first;
        block.count = MIN(BLOCK_TEXTS, request.count - first);
        progress_part part = {listener, (double)first, (double)block.count, (double)request.count};
        const progress of_block = progress_of_part(&part);
        uint64_t block_cut = 0;
        TRY((self->plan ? embed_planned : embed_block)(self, &block, &of_block,
                                                       values + first * width, &block_cut, error));
        all_cut += block_cut;
    }
    if (cut)
        *cut = all_cut;
    *vectors = TAKE(values);
    return EMO_OK;
}
