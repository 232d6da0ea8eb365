#include "model/encoder.h"

#include "model/dropout.h"

/* What every operation of one pass is made from. */
typedef struct context {
    const model *network;
    const encoder_config *config;
    const encoder_buffers *buffers;
    const encoder_batch *batch;
} context;

/* A backward operation takes the forward one's arguments, so both passes build these. */
typedef struct embedding_ops {
    embed_op sum;
    norm_op norm;
    dropout dropout;
    size_t size;
} embedding_ops;

typedef struct layer_ops {
    linear_op qkv;
    attention_op attention;
    pool_op first_rows; /* the residual's share, when attention.first_only */
    linear_op projection;
    norm_op attention_norm;
    linear_op expand, contract;
    norm_op output_norm;
} layer_ops;

static bool reads_first_only(const encoder_config *config, int layer) {
    return config->pooling == POOLING_FIRST && layer == config->layers - 1;
}

static layer_buffers carve_layer(const model *network, bool training, int rows, int asking,
                                 arena *memory) {
    const encoder_config *config = &network->config.encoder;
    const size_t row = config->width * dtype_size(network->type);
    const size_t inner = config->inner_width * dtype_size(network->type);
    layer_buffers layer = {0};
    layer.attended = arena_take(memory, asking, row);
    layer.projected = arena_take(memory, asking, row);
    layer.output = arena_take(memory, asking, row);
    if (!training) {
        /* Each buffer is reused as soon as it has been read, to stay in the cache. */
        layer.qkv = layer.expanded = arena_take(memory, rows, 3 * row > inner ? 3 * row : inner);
        layer.middle = layer.attended;
        layer.contracted = layer.projected;
        return layer;
    }
    layer.qkv = arena_take(memory, rows, 3 * row);
    layer.middle = arena_take(memory, asking, row);
    layer.expanded = arena_take(memory, asking, inner);
    layer.expanded_saved = arena_take(memory, asking, inner);
    layer.contracted = arena_take(memory, asking, row);
    layer.attention_saved = arena_take(memory, rows, config->heads * sizeof(float));
    layer.middle_saved = arena_take(memory, asking, 2 * sizeof(float));
    layer.output_saved = arena_take(memory, asking, 2 * sizeof(float));
    return layer;
}

void encoder_carve(const model *network, bool training, int rows, int texts, arena *memory,
                   encoder_buffers *buffers) {
    const encoder_config *config = &network->config.encoder;
    const size_t row = config->width * dtype_size(network->type);
    const size_t inner = config->inner_width * dtype_size(network->type);
    rows = rows > texts ? rows : texts;
    buffers->first_rows = arena_take(memory, texts, row);
    if (!training) {
        const layer_buffers shared = carve_layer(network, false, rows, rows, memory);
        for (int layer = 0; layer < config->layers; layer++)
            buffers->layers[layer] = shared;
        buffers->summed = shared.projected;
        buffers->embedded = shared.output;
        return;
    }
    buffers->summed = arena_take(memory, rows, row);
    buffers->embedded = arena_take(memory, rows, row);
    buffers->embedded_saved = arena_take(memory, rows, 2 * sizeof(float));
    for (int layer = 0; layer < config->layers; layer++)
        buffers->layers[layer] = carve_layer(
            network, true, rows, reads_first_only(config, layer) ? texts : rows, memory);
    buffers->d_stream = arena_take(memory, rows, row);
    buffers->d_first_rows = arena_take(memory, texts, row);
    buffers->d_branch = arena_take(memory, rows, row);
    buffers->d_attended = arena_take(memory, rows, row);
    buffers->d_wide = arena_take(memory, rows, 3 * row > inner ? 3 * row : inner);
}

void encoder_pack(const model *network, const int32_t *ids, int length, int32_t *words,
                  int32_t *positions) {
    /* RoBERTa does not count its padding token, even when a text spells it out. */
    int32_t position = network->config.encoder.first_position;
    const int32_t padding = position - 1;
    for (int i = 0; i < length; i++) {
        words[i] = network->word_rows ? network->word_rows[ids[i]] : ids[i];
        positions[i] = ids[i] == padding ? padding : position++;
    }
}

static norm_op norm_of(const context *c, module_role role, int layer, int rows, void *x, void *y,
                       float *saved) {
    const module weights = model_module(c->network, role, layer);
    return (norm_op){.params = c->network->params,
                     .bias = NO_PARAM,
                     .scale = weights.weight,
                     .shift = weights.bias,
                     .epsilon = c->config->epsilon,
                     .type = c->network->type,
                     .rows = rows,
                     .x = x,
                     .y = y,
                     .saved = saved};
}

/* Joins a branch to the residual stream. The norm's pass adds the bias of the branch's last
 * product, and sums its gradient, at no cost in memory traffic. */
static void join(linear_op *branch, norm_op *norm, const void *residual, dropout mask) {
    norm->bias = branch->bias;
    branch->bias = NO_PARAM;
    norm->residual = residual;
    norm->dropout = mask;
}

static embedding_ops embedding_ops_of(const context *c) {
    const encoder_buffers *b = c->buffers;
    const int rows = c->batch->packing.rows;
    return (embedding_ops){
        .sum = {.params = c->network->params,
                .words = model_module(c->network, MODULE_WORDS, 0).weight,
                .positions = model_module(c->network, MODULE_POSITIONS, 0).weight,
                .segments = model_module(c->network, MODULE_SEGMENTS, 0).weight,
                .type = c->network->type,
                .rows = rows,
                .word_ids = c->batch->word_ids,
                .position_ids = c->batch->position_ids,
                .y = b->summed},
        .norm =
            norm_of(c, MODULE_EMBEDDING_NORM, 0, rows, b->summed, b->embedded, b->embedded_saved),
        .dropout = dropout_after(MODULE_EMBEDDING_NORM, 0, c->config->dropout, c->batch->step),
        .size = (size_t)rows * c->config->width};
}

static layer_ops layer_ops_of(const context *c, int layer) {
    const encoder_config *config = c->config;
    const layer_buffers *b = &c->buffers->layers[layer];
    const packing texts = c->batch->packing;
    const step_values *step = c->batch->step;
    const dtype type = c->network->type;
    const void *input = layer ? c->buffers->layers[layer - 1].output : c->buffers->embedded;
    const bool first_only = reads_first_only(config, layer);
    const int rows = first_only ? texts.texts : texts.rows;
    layer_ops ops = {
        .qkv = model_linear(c->network, MODULE_QUERY, layer, texts.rows, input, b->qkv),
        .attention = {.packing = texts,
                      .heads = config->heads,
                      .head_size = config->width / config->heads,
                      .first_only = first_only,
                      .dropout = dropout_after(MODULE_KEY, layer, config->attention_dropout, step),
                      .type = type,
                      .qkv = b->qkv,
                      .y = b->attended,
                      .saved = b->attention_saved},
        .first_rows = {texts, POOLING_FIRST, config->width, type, type, input,
                       .y = c->buffers->first_rows},
        .projection =
            model_linear(c->network, MODULE_PROJECTION, layer, rows, b->attended, b->projected),
        .attention_norm = norm_of(c, MODULE_ATTENTION_NORM, layer, rows, b->projected, b->middle,
                                  b->middle_saved),
        .expand = model_linear(c->network, MODULE_EXPAND, layer, rows, b->middle, b->expanded),
        .contract =
            model_linear(c->network, MODULE_CONTRACT, layer, rows, b->expanded, b->contracted),
        .output_norm =
            norm_of(c, MODULE_OUTPUT_NORM, layer, rows, b->contracted, b->output, b->output_saved)};
    ops.expand.activation = ACTIVATION_GELU;
    ops.expand.saved = b->expanded_saved;
    join(&ops.projection, &ops.attention_norm, first_only ? ops.first_rows.y : input,
         dropout_after(MODULE_PROJECTION, layer, config->projection_dropout, step));
    join(&ops.contract, &ops.output_norm, b->middle,
         dropout_after(MODULE_CONTRACT, layer, config->dropout, step));
    return ops;
}

/* Where the last layer has left one row a text, pooling only widens it to fp32. */
static pool_op pooling_of(const context *c, float *pooled) {
    const int last = c->config->layers - 1;
    packing texts = c->batch->packing;
    if (reads_first_only(c->config, last))
        texts = (packing){texts.texts, texts.texts, 1, c->batch->counting};
    return (pool_op){.packing = texts,
                     .pooling = c->config->pooling,
                     .width = c->config->width,
                     .x_type = c->network->type,
                     .y_type = DTYPE_F32,
                     .x = c->buffers->layers[last].output,
                     .y = pooled};
}

void encoder_forward(const model *network, stream *queue, const encoder_buffers *buffers,
                     const encoder_batch *batch, float *pooled) {
    const compute_ops *run = queue->ops;
    const context c = {network, &network->config.encoder, buffers, batch};
    const embedding_ops embedding = embedding_ops_of(&c);
    run->embed(queue, &embedding.sum);
    run->norm(queue, &embedding.norm);
    apply_dropout(queue, &embedding.dropout, network->type, buffers->embedded, embedding.size);
    for (int layer = 0; layer < c.config->layers; layer++) {
        const layer_ops ops = layer_ops_of(&c, layer);
        run->linear(queue, &ops.qkv);
        run->attention(queue, &ops.attention);
        if (ops.attention.first_only)
            run->pool(queue, &ops.first_rows);
        run->linear(queue, &ops.projection);
        run->norm(queue, &ops.attention_norm);
        run->linear(queue, &ops.expand);
        run->linear(queue, &ops.contract);
        run->norm(queue, &ops.output_norm);
    }
    const pool_op pool = pooling_of(&c, pooled);
    run->pool(queue, &pool);
}

void encoder_backward(const model *network, stream *queue, const encoder_buffers *buffers,
                      const encoder_batch *batch, const float *d_pooled) {
    const compute_ops *run = queue->ops;
    const context c = {network, &network->config.encoder, buffers, batch};
    void *d_branch = buffers->d_branch, *d_wide = buffers->d_wide;
    const pool_op pool = pooling_of(&c, NULL);
    run->pool_backward(queue, &pool, d_pooled, buffers->d_first_rows);
    for (int layer = c.config->layers - 1; layer >= 0; layer--) {
        const layer_ops ops = layer_ops_of(&c, layer);
        void *d_residual = ops.attention.first_only ? buffers->d_first_rows : buffers->d_stream;
        run->norm_backward(queue, &ops.output_norm, d_residual, d_branch);
        run->linear_backward(queue, &ops.contract, d_branch, d_wide, false);
        run->linear_backward(queue, &ops.expand, d_wide, d_residual, true);
        run->norm_backward(queue, &ops.attention_norm, d_residual, d_branch);
        run->linear_backward(queue, &ops.projection, d_branch, buffers->d_attended, false);
        if (ops.attention.first_only)
            run->pool_backward(queue, &ops.first_rows, d_residual, buffers->d_stream);
        run->attention_backward(queue, &ops.attention, buffers->d_attended, d_wide);
        run->linear_backward(queue, &ops.qkv, d_wide, buffers->d_stream, true);
    }
    const embedding_ops embedding = embedding_ops_of(&c);
    apply_dropout(queue, &embedding.dropout, network->type, buffers->d_stream, embedding.size);
    run->norm_backward(queue, &embedding.norm, buffers->d_stream, d_branch);
    run->embed_backward(queue, &embedding.sum, d_branch);
}
