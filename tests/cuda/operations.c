/* Every operation of the table, forward and backward, over shapes that take each path. */
#include <stdio.h>
#include <string.h>

#include "rig.h"

#define COMPARE_ALL(c, run, cases)                                                                 \
    for (size_t i = 0; i < COUNT_OF(cases); i++)                                                   \
        if ((c)->large || !(cases)[i].large)                                                       \
    compare((c), (cases)[i].name, (run), &(cases)[i], ONE_OPERATION)

typedef struct linear_case {
    const char *name;
    int rows, inputs, outputs;
    activation activation;
    bool no_bias, accumulate, inference, large;
} linear_case;

static const linear_case linear_cases[] = {
    {"linear", 70, 40, 72, .accumulate = true},
    {"linear, GELU", 150, 24, 40, .activation = ACTIVATION_GELU},
    {"linear, tanh, odd sizes", 5, 13, 7, .activation = ACTIVATION_TANH},
    {"linear, ReLU, no bias", 9, 8, 16, ACTIVATION_RELU, .no_bias = true},
    {"linear, many rows", 2100, 8, 8, .activation = ACTIVATION_GELU},
    {"linear, GELU, inference", 33, 32, 64, ACTIVATION_GELU, .inference = true},
    {"linear, GELU, inference, odd sizes", 3, 5, 9, ACTIVATION_GELU, .inference = true},
    {"linear, ReLU, inference", 33, 32, 10, ACTIVATION_RELU, .inference = true},
    {"linear, tanh, inference", 1, 32, 16, ACTIVATION_TANH, .inference = true},
    {"linear, 448 x 768 x 3072", 448, 768, 3072, ACTIVATION_GELU, .large = true},
    {"linear, 448 x 3072 x 768", 448, 3072, 768, .accumulate = true, .large = true},
    {"linear, 4096 x 384 x 1536, inference", 4096, 384, 1536, ACTIVATION_GELU, .inference = true,
     .large = true},
};

static void run_linear(rig *r, const void *variant) {
    const linear_case *c = variant;
    const param_spec specs[] = {{PARAM_VECTOR, 1, c->outputs, PRECISION_FP32},
                                {PARAM_MATRIX, c->outputs, c->inputs, r->precision}};
    const size_t in = (size_t)c->rows * c->inputs, out = (size_t)c->rows * c->outputs;
    linear_op op = {.params = random_params(r, specs, 2, !c->inference),
                    .weight = 1,
                    .bias = c->no_bias ? NO_PARAM : 0,
                    .activation = c->activation,
                    .type = r->type,
                    .rows = c->rows};
    op.x = normal_values(r, r->type, in);
    op.y = poisoned(r, r->type, out);
    op.saved = c->inference || !c->activation ? NULL : poisoned(r, r->type, out);
    r->ops->linear(r->stream, &op);
    keep(r, "y", r->type, op.y, out);
    if (c->inference)
        return;
    write_random(r, 0, SLOT_GRADIENT, 1);
    write_random(r, 1, SLOT_GRADIENT, 1);
    void *dx = c->accumulate ? normal_values(r, r->type, in) : poisoned(r, r->type, in);
    r->ops->linear_backward(r->stream, &op, normal_values(r, r->type, out), dx, c->accumulate);
    keep(r, "dx", r->type, dx, in);
    keep_param(r, "bias gradient", 0, SLOT_GRADIENT);
    keep_param(r, "weight gradient", 1, SLOT_GRADIENT);
}

typedef struct norm_case {
    const char *name;
    int rows, width;
    bool bare, inference, large;
} norm_case;

static const norm_case norm_cases[] = {
    {"norm", 75, 48, .bare = false},
    {"norm, without bias, dropout or residual", 9, 768, .bare = true},
    {"norm, odd width", 3, 301, .bare = false},
    {"norm, wider than the registers", 2, 1288, .bare = false},
    {"norm, inference", 6, 384, .inference = true},
    {"norm, 4100 x 768", 4100, 768, .large = true},
};

static void run_norm(rig *r, const void *variant) {
    const norm_case *c = variant;
    const param_spec vector = {PARAM_VECTOR, 1, c->width, PRECISION_FP32};
    const param_spec specs[] = {vector, vector, vector};
    const size_t size = (size_t)c->rows * c->width;
    norm_op op = {.params = random_params(r, specs, 3, !c->inference),
                  .bias = c->bare ? NO_PARAM : 0,
                  .scale = 1,
                  .shift = 2,
                  .epsilon = 1e-2F,
                  .dropout = some_dropout(r, c->bare || c->inference ? 0 : 0.2F),
                  .type = r->type,
                  .rows = c->rows};
    op.x = normal_values(r, r->type, size);
    op.residual = c->bare ? NULL : normal_values(r, r->type, size);
    op.y = poisoned(r, r->type, size);
    op.saved = c->inference ? NULL : poisoned(r, DTYPE_F32, 2 * (size_t)c->rows);
    r->ops->norm(r->stream, &op);
    keep(r, "y", r->type, op.y, size);
    if (c->inference)
        return;
    for (int i = 0; i < 3; i++)
        write_random(r, i, SLOT_GRADIENT, 1);
    void *dy = normal_values(r, r->type, size), *dx = poisoned(r, r->type, size);
    r->ops->norm_backward(r->stream, &op, dy, dx);
    keep(r, "residual's gradient", r->type, dy, size);
    keep(r, "dx", r->type, dx, size);
    for (int i = 0; i < 3; i++)
        keep_param(r, "a vector's gradient", i, SLOT_GRADIENT);
}

/* Text 0 is the longest, text 1 and the last one are empty, and filler follows. */
static packing random_packing(rig *r, int texts, int longest, int others) {
    AUTO_FREE int32_t *starts = host_array(texts + 1, sizeof *starts);
    starts[1] = longest;
    for (int t = 1; t < texts; t++) {
        const bool empty = t == 1 || t == texts - 1;
        starts[t + 1] = starts[t] + (empty ? 0 : 1 + (int)rng_below(&r->random, others));
    }
    return (packing){starts[texts] + 19, texts, longest,
                     copy_of(r, starts, (texts + 1) * sizeof *starts)};
}

typedef struct attention_case {
    const char *name;
    int texts, longest, others, heads, head_size;
    float rate;
    bool first_only, large;
} attention_case;

static const attention_case attention_cases[] = {
    {"attention, heads of 64", 6, 50, 20, 2, 64, .rate = 0.2F},
    {"attention, heads of 32, many texts", 40, 32, 4, 1, 32, .rate = 0},
    {"attention, heads of 64, first rows", 6, 35, 20, 2, 64, 0.2F, .first_only = true},
    {"attention, a long text", 2, 175, 1, 2, 32, .rate = 0.2F},
    {"attention, heads of 40", 5, 37, 9, 2, 40, .rate = 0.2F},
    {"attention, heads of 7, first rows", 5, 37, 9, 3, 7, 0.2F, .first_only = true},
    {"attention, 12 heads of 64, up to 512 rows", 16, 512, 100, 12, 64, 0.1F, .large = true},
    {"attention, 12 heads of 32, 1100 texts", 1100, 256, 9, 12, 32, 0, .large = true},
};

static void run_attention(rig *r, const void *variant) {
    const attention_case *c = variant;
    attention_op op = {.packing = random_packing(r, c->texts, c->longest, c->others),
                       .heads = c->heads,
                       .head_size = c->head_size,
                       .first_only = c->first_only,
                       .type = r->type};
    const size_t width = (size_t)c->heads * c->head_size, rows = op.packing.rows;
    const size_t out = (c->first_only ? (size_t)c->texts : rows) * width;
    op.dropout = some_dropout(r, c->rate);
    op.qkv = normal_values(r, r->type, 3 * rows * width);
    op.y = poisoned(r, r->type, out);
    op.saved = poisoned(r, DTYPE_F32, rows * c->heads);
    r->ops->attention(r->stream, &op);
    keep(r, "y", r->type, op.y, out);
    void *dqkv = poisoned(r, r->type, 3 * rows * width);
    r->ops->attention_backward(r->stream, &op, normal_values(r, r->type, out), dqkv);
    keep(r, "dqkv", r->type, dqkv, 3 * rows * width);
}

typedef struct embed_case {
    const char *name;
    int rows, width, words;
    bool words_only, large;
} embed_case;

static const embed_case embed_cases[] = {
    {"embed", 70, 264, 50, .words_only = false},
    {"embed, odd width, words alone", 33, 35, 5, .words_only = true},
    {"embed, 3000 x 768 of 12000 words", 3000, 768, 12000, .large = true},
};

static const int32_t *random_ids(rig *r, int count, int bound) {
    AUTO_FREE int32_t *ids = host_array(count, sizeof *ids);
    for (int i = 0; i < count; i++)
        ids[i] = (int32_t)rng_below(&r->random, bound);
    return copy_of(r, ids, count * sizeof *ids);
}

static void run_embed(rig *r, const void *variant) {
    const embed_case *c = variant;
    const param_spec specs[] = {{PARAM_TABLE, c->words, c->width, r->precision},
                                {PARAM_TABLE, 11, c->width, r->precision},
                                {PARAM_TABLE, 2, c->width, r->precision}};
    const size_t size = (size_t)c->rows * c->width;
    embed_op op = {.params = random_params(r, specs, 3, true),
                   .positions = c->words_only ? NO_PARAM : 1,
                   .segments = c->words_only ? NO_PARAM : 2,
                   .type = r->type,
                   .rows = c->rows};
    op.word_ids = random_ids(r, c->rows, c->words);
    op.position_ids = c->words_only ? NULL : random_ids(r, c->rows, 10);
    op.y = poisoned(r, r->type, size);
    r->ops->embed(r->stream, &op);
    keep(r, "y", r->type, op.y, size);
    for (int i = 0; i < 3; i++)
        write_random(r, i, SLOT_GRADIENT, 1);
    r->ops->embed_backward(r->stream, &op, normal_values(r, r->type, size));
    for (int i = 0; i < 3; i++)
        keep_param(r, "a table's gradient", i, SLOT_GRADIENT);
}

/* With `strided`, y is some columns of a wider fp32 matrix. */
static void run_pool(rig *r, const void *strided) {
    enum { WIDTH = 260, STRIDE = 270 };
    pool_op op = {.packing = random_packing(r, 7, 20, 9),
                  .width = WIDTH,
                  .x_type = r->type,
                  .y_type = strided ? DTYPE_F32 : r->type,
                  .y_stride = strided ? STRIDE : 0};
    const size_t in = (size_t)op.packing.rows * WIDTH, out = (size_t)op.packing.texts * STRIDE;
    op.x = normal_values(r, op.x_type, in);
    for (op.pooling = POOLING_FIRST; op.pooling <= POOLING_MAX; op.pooling++) {
        op.y = normal_values(r, op.y_type, out);
        r->ops->pool(r->stream, &op);
        keep(r, "y", op.y_type, op.y, out);
        if (op.pooling == POOLING_MEAN)
            continue;
        void *dx = poisoned(r, op.x_type, in);
        r->ops->pool_backward(r->stream, &op, normal_values(r, op.y_type, out), dx);
        keep(r, "dx", op.x_type, dx, in);
    }
}

static void run_mix(rig *r, const void *weighted) {
    enum { ROWS = 4, SOURCES = 5, WIDTH = 133 };
    const int32_t starts[ROWS + 1] = {0, 3, 3, 4, 7}, sources[] = {4, 0, 4, 2, 1, 2, 3};
    const mix_op op = {.type = r->type,
                       .rows = ROWS,
                       .width = WIDTH,
                       .starts = copy_of(r, starts, sizeof starts),
                       .sources = copy_of(r, sources, sizeof sources),
                       .weights = weighted ? normal_values(r, DTYPE_F32, COUNT_OF(sources)) : NULL,
                       .x = normal_values(r, r->type, (size_t)SOURCES * WIDTH),
                       .y = poisoned(r, r->type, (size_t)ROWS * WIDTH)};
    r->ops->mix(r->stream, &op);
    keep(r, "y", r->type, op.y, (size_t)ROWS * WIDTH);
}

static void run_elementwise(rig *r, const void *variant) {
    (void)variant;
    enum { COUNT = 1001 };
    const dropout site = some_dropout(r, 0.3F);
    void *x = normal_values(r, r->type, COUNT);
    r->ops->drop(r->stream, &site, r->type, x, COUNT);
    keep(r, "dropped", r->type, x, COUNT);
    float *y = normal_values(r, DTYPE_F32, COUNT);
    const float *terms = normal_values(r, DTYPE_F32, COUNT);
    r->ops->add_scaled(r->stream, y, terms, normal_values(r, DTYPE_F32, 1), COUNT);
    keep(r, "sum", DTYPE_F32, y, COUNT);
}

/* The three kinds side by side, adding to the same totals. */
static void run_losses(rig *r, const void *variant) {
    (void)variant;
    enum { ROWS = 300, EACH = 5, COLUMNS = 3 * EACH, SIZE = ROWS * COLUMNS };
    float targets[SIZE] = {0}, weights[SIZE];
    for (int i = 0; i < SIZE; i += EACH)
        targets[i + rng_below(&r->random, EACH)] = 1;
    for (int i = 0; i < SIZE; i++)
        weights[i] = (float)rng_below(&r->random, 3) / 2;
    loss_op op = {.rows = ROWS, .columns = COLUMNS, .count = EACH};
    op.logits = normal_values(r, DTYPE_F32, SIZE);
    op.targets = copy_of(r, targets, sizeof targets);
    op.weights = copy_of(r, weights, sizeof weights);
    op.gradient = poisoned(r, DTYPE_F32, SIZE);
    op.totals = copy_of(r, &(loss_totals){1, 2, 3}, sizeof *op.totals);
    for (op.kind = TASK_SINGLE; op.kind <= TASK_RATING; op.kind++, op.first += EACH) {
        r->ops->loss(r->stream, &op);
        keep(r, "loss", DTYPE_F32, &op.totals->loss, 1);
        keep(r, "hits and tries", DTYPE_F32, &op.totals->hits, 2);
    }
    keep(r, "gradient", DTYPE_F32, op.gradient, SIZE);
}

/* Master values are fp32 in either precision, so this is held to fp32's tolerance. */
static void run_adamw(rig *r, const void *max_norm) {
    enum { PARAMS = 4 };
    const param_spec specs[PARAMS] = {{PARAM_TABLE, 9, 33, r->precision},
                                      {PARAM_MATRIX, 150, 131, r->precision},
                                      {PARAM_VECTOR, 1, 77, r->precision},
                                      {PARAM_MATRIX, 7, 16, PRECISION_FP32}};
    adamw_op op = {random_params(r, specs, PARAMS, true),
                   0.9F,
                   0.99F,
                   1e-3F,
                   0.5F,
                   *(const float *)max_norm,
                   NULL};
    for (int step = 1; step <= 3; step++) {
        const step_values values = {0, 0.02F, 0.1F * (float)step, 0.01F * (float)step, 0};
        op.step = copy_of(r, &values, sizeof values);
        for (int i = 0; i < PARAMS; i++)
            write_random(r, i, SLOT_GRADIENT, step == 2 ? 0.001F : 0.1F);
        r->ops->adamw(r->stream, &op);
    }
    for (int i = 0; i < PARAMS; i++) {
        keep_param(r, "value", i, SLOT_VALUE);
        keep_param(r, "mean", i, SLOT_MEAN);
        keep_param(r, "variance", i, SLOT_VARIANCE);
    }
}

/* More than the staging slots hold, so they are reused. */
static void run_round_trip(rig *r, const void *variant) {
    (void)variant;
    enum { WORDS = 1200000 };
    AUTO_FREE float *host = host_array(WORDS, sizeof *host);
    for (int i = 0; i < WORDS; i++)
        host[i] = (float)i;
    keep(r, "copy", DTYPE_F32, copy_of(r, host, WORDS * sizeof *host), WORDS);
    const param_spec spec = {PARAM_MATRIX, 300, 300, r->precision};
    random_params(r, &spec, 1, true);
    keep_param(r, "master values", 0, SLOT_VALUE);
}

/* A stream must work on after it was asked for too much. */
void check_shortage(checker *c) {
    AUTO(rig) r = rig_new(c->card, PRECISION_BF16);
    const param_spec huge = {PARAM_MATRIX, 1 << 20, 1 << 20, PRECISION_BF16};
    emo_error failure;
    const bool refused =
        r->ops->params_new(r->stream, &huge, 1, true, &r->params, &failure) == EMO_NO_MEMORY &&
        strstr(failure.message, "too little memory");
    run_elementwise(r, NULL);
    judge(c, "too large a model is refused", "", !refused, 0);
}

void check_operations(checker *c) {
    const tolerances as_fp32 = {ONE_OPERATION.fp32, ONE_OPERATION.fp32};
    COMPARE_ALL(c, run_linear, linear_cases);
    COMPARE_ALL(c, run_norm, norm_cases);
    COMPARE_ALL(c, run_attention, attention_cases);
    COMPARE_ALL(c, run_embed, embed_cases);
    compare(c, "pool", run_pool, NULL, ONE_OPERATION);
    compare(c, "pool into columns of fp32", run_pool, &(bool){true}, ONE_OPERATION);
    compare(c, "mix", run_mix, NULL, ONE_OPERATION);
    compare(c, "mix with weights", run_mix, &(bool){true}, ONE_OPERATION);
    compare(c, "drop and add_scaled", run_elementwise, NULL, ONE_OPERATION);
    compare(c, "losses", run_losses, NULL, as_fp32);
    compare(c, "adamw", run_adamw, &(float){0}, as_fp32);
    compare(c, "adamw with clipping", run_adamw, &(float){1}, as_fp32);
    compare(c, "upload, download and parameters", run_round_trip, NULL, (tolerances){0, 0});
}
