#include "model/pass.h"

#include <string.h>

static bool has_encoder(const pass *work) {
    return work->model->config.encoder.layers > 0;
}

static word_batch words_at(const pass *work, void *block, batch_shape shape) {
    word_batch_size size = {.texts = shape.texts, .words = shape.words, .training = work->training};
    work->word_model->measure(shape.rows, &size);
    return word_batch_at(block, size);
}

static size_t input_bytes(const pass *work, batch_shape shape) {
    if (work->word_model)
        return words_at(work, NULL, shape).bytes;
    if (has_encoder(work))
        return (shape.texts + 1 + 2 * (size_t)shape.rows) * sizeof(int32_t);
    return (size_t)shape.texts * work->model->config.features * sizeof(float);
}

static size_t carve(pass *work) {
    const bool training = work->training;
    const batch_shape most = work->capacity;
    arena memory = {work->block, 0};
    if (model_reads_tokens(&work->model->config))
        work->ids = arena_take_bytes(&memory, input_bytes(work, most));
    if (work->word_model) {
        const word_batch_size size = words_at(work, NULL, most).size;
        work->word_model->carve(work->model, &size, &memory, &work->words);
    }
    if (has_encoder(work)) {
        work->counting = arena_take(&memory, most.texts + 1, sizeof(int32_t));
        encoder_carve(work->model, training, most.rows, most.texts, &memory, &work->encoder);
    }
    head_carve(work->model, training, most.texts, &memory, &work->head);
    return memory.used;
}

static emo_status prepare_words(pass *work, emo_error *error) {
    const model_config *config = &work->model->config;
    const int vocabulary = model_vocabulary(config);
    work->word_model = config->cnn.filters ? &CNN_MODEL : &BAG_MODEL;
    work->capacity.words = work->capacity.rows;
    TRY_ALLOC(work->place_of, vocabulary, error);
    memset(work->place_of, -1, vocabulary * sizeof *work->place_of);
    return EMO_OK;
}

emo_status pass_new(const model *network, stream *queue, bool training, batch_shape capacity,
                    pass **out, emo_error *error) {
    AUTO(pass) work = NULL;
    TRY_ALLOC(work, 1, error);
    *work = (pass){.model = network, .stream = queue, .training = training, .capacity = capacity};
    if (model_reads_tokens(&network->config) && !has_encoder(work))
        TRY(prepare_words(work, error));
    TRY_ALLOC(work->encoder.layers, network->config.encoder.layers, error);
    const size_t bytes = carve(work);
    work->block = queue->ops->allocate(queue, bytes);
    work->staging = array_new(input_bytes(work, work->capacity), 1);
    if (!work->block || !work->staging)
        return FAIL(error, EMO_NO_MEMORY,
                    "not enough memory on %s for a batch of %d texts and %d tokens (%zu MB); pass "
                    "a smaller --batch-size or --max-length",
                    queue->device->name, capacity.texts, capacity.rows, bytes >> 20);
    carve(work);
    if (has_encoder(work)) {
        int32_t *numbers = work->staging;
        for (int i = 0; i <= capacity.texts; i++)
            numbers[i] = i;
        queue->ops->upload(queue, work->counting, numbers, (capacity.texts + 1) * sizeof *numbers);
    }
    *out = TAKE(work);
    return EMO_OK;
}

void pass_free(pass *work) {
    if (!work)
        return;
    work->stream->ops->release(work->stream, work->block);
    free(work->encoder.layers);
    free(work->place_of);
    free(work->staging);
    free(work);
}

static emo_status check_ids(const model *network, const int32_t *ids, int length,
                            emo_error *error) {
    const model_config *config = &network->config;
    const int vocabulary = model_vocabulary(config);
    if (config->encoder.layers && length > encoder_max_length(&config->encoder))
        return FAIL(error, EMO_BAD_INPUT, "a text has %d tokens, and the encoder takes at most %d",
                    length, encoder_max_length(&config->encoder));
    for (int i = 0; i < length; i++)
        if (ids[i] < 0 || ids[i] >= vocabulary ||
            (network->word_rows && network->word_rows[ids[i]] < 0))
            return FAIL(error, EMO_BAD_INPUT,
                        "the model has no embedding for token %d; the tokenizer and the weights "
                        "must come from the same model",
                        ids[i]);
    return EMO_OK;
}

/* Filler rows read id 0. */
static emo_status pack_tokens(const pass *work, const token_list *tokens, const int32_t *items,
                              int count, emo_error *error) {
    const batch_shape shape = work->shape;
    memset(work->staging, 0, input_bytes(work, shape));
    int32_t *starts = work->staging, *packed = starts + shape.texts + 1;
    for (int text = 0; text < shape.texts; text++) {
        const int length = text < count ? token_list_length(tokens, items[text]) : 0;
        starts[text + 1] = starts[text] + length;
        if (length == 0)
            continue;
        const int32_t *ids = tokens->ids + tokens->starts[items[text]];
        TRY(check_ids(work->model, ids, length, error));
        encoder_pack(work->model, ids, length, packed + starts[text],
                     packed + shape.rows + starts[text]);
    }
    return EMO_OK;
}

/* The list of words opens the block, so it can be written before the rest's size is known. */
static emo_status pack_words(pass *work, model_inputs inputs, const int32_t *items, int count,
                             emo_error *error) {
    const token_list *tokens = inputs.tokens;
    for (int text = 0; text < count; text++)
        TRY(check_ids(work->model, tokens->ids + tokens->starts[items[text]],
                      token_list_length(tokens, items[text]), error));
    int32_t *words = work->staging;
    int found = 0;
    for (int text = 0; text < count; text++)
        for (size_t at = tokens->starts[items[text]]; at < tokens->starts[items[text] + 1]; at++)
            if (work->place_of[tokens->ids[at]] < 0) {
                work->place_of[tokens->ids[at]] = found;
                words[found++] = tokens->ids[at];
            }
    work->shape.words = work->stream->ops->round_rows(work->stream->device, larger(found, 1));
    const word_batch batch = words_at(work, work->staging, work->shape);
    memset(words + found, 0, batch.bytes - found * sizeof *words);
    work->word_model->pack(&(word_texts){tokens, inputs.weights, items, count, work->place_of},
                           &batch);
    if (work->training)
        word_batch_transpose(&batch);
    for (int i = 0; i < found; i++)
        work->place_of[words[i]] = -1;
    return EMO_OK;
}

static void pack_features(const pass *work, const float *features, const int32_t *items, int count,
                          float *rows) {
    const size_t width = work->model->config.features;
    for (int text = 0; text < count; text++)
        memcpy(rows + text * width, features + items[text] * width, width * sizeof *rows);
    memset(rows + count * width, 0, (work->shape.texts - count) * width * sizeof *rows);
}

emo_status pass_load(pass *work, model_inputs inputs, const int32_t *items, int count,
                     batch_shape shape, emo_error *error) {
    work->shape = shape;
    void *place = work->ids;
    if (work->word_model) {
        TRY(pack_words(work, inputs, items, count, error));
    } else if (has_encoder(work)) {
        TRY(pack_tokens(work, inputs.tokens, items, count, error));
    } else if (work->stream->device->is_host) {
        /* A head's step is so short that a second copy of its batch would show. */
        pack_features(work, inputs.features, items, count, work->head.values[0]);
        return EMO_OK;
    } else {
        pack_features(work, inputs.features, items, count, work->staging);
        place = work->head.values[0];
    }
    work->stream->ops->upload(work->stream, place, work->staging, input_bytes(work, work->shape));
    return EMO_OK;
}

static encoder_batch batch_of(const pass *work, const step_values *step) {
    const batch_shape shape = work->shape;
    const int32_t *words = work->ids + shape.texts + 1;
    return (encoder_batch){.packing = {shape.rows, shape.texts, shape.longest, work->ids},
                           .word_ids = words,
                           .position_ids = words + shape.rows,
                           .counting = work->counting,
                           .step = step};
}

void pass_forward(const pass *work, const step_values *step) {
    float *pooled = work->head.values[0];
    if (work->word_model) {
        const word_batch batch = words_at(work, work->ids, work->shape);
        work->word_model->forward(work->model, work->stream, &work->words, &batch, pooled);
    } else if (has_encoder(work)) {
        const encoder_batch batch = batch_of(work, step);
        encoder_forward(work->model, work->stream, &work->encoder, &batch, pooled);
    }
    head_forward(work->model, work->stream, &work->head, work->shape.texts, step);
}

void pass_backward(const pass *work, const step_values *step) {
    head_backward(work->model, work->stream, &work->head, work->shape.texts, step);
    const float *d_pooled = work->head.d_values[0];
    if (work->word_model) {
        const word_batch batch = words_at(work, work->ids, work->shape);
        work->word_model->backward(work->model, work->stream, &work->words, &batch, d_pooled);
    } else if (has_encoder(work)) {
        const encoder_batch batch = batch_of(work, step);
        encoder_backward(work->model, work->stream, &work->encoder, &batch, d_pooled);
    }
}
