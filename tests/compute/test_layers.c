#include "compute/rig.h"

static void check_embed(rig *r, bool trainable, int used) {
    enum { ROWS = 5, WIDTH = 37, ENTRIES = 4, TABLE = ENTRIES * WIDTH, SIZE = ROWS * WIDTH };
    const int32_t ids[3][ROWS] = {{3, 0, 3, 3, 1}, {0, 1, 2, 0, 1}, {0}};
    const param_spec spec = {PARAM_TABLE, ENTRIES, WIDTH, r->precision};

    const double *dy = random_values(r, r->type, SIZE, 1);
    double *tables[3], y[SIZE] = {0}, gradients[3][TABLE] = {0};
    for (int t = 0; t < used; t++) {
        tables[t] = random_values(r, DTYPE_F32, TABLE, 1);
        for (int at = 0; at < SIZE; at++) {
            y[at] += tables[t][ids[t][at / WIDTH] * WIDTH + at % WIDTH];
            gradients[t][ids[t][at / WIDTH] * WIDTH + at % WIDTH] += dy[at];
        }
    }
    const embed_op op = {params_from(r, (param_spec[]){spec, spec, spec}, used, trainable, tables),
                         0,
                         used > 1 ? 1 : NO_PARAM,
                         used > 2 ? 2 : NO_PARAM,
                         r->type,
                         ROWS,
                         ids[0],
                         used > 1 ? ids[1] : NULL,
                         unwritten(r, r->type, SIZE)};
    r->ops->embed(r->stream, &op);
    assert_values(r, r->type, op.y, y, SIZE);
    for (int pass = 0; trainable && pass < 2; pass++) {
        r->ops->embed_backward(r->stream, &op, stored(r, r->type, dy, SIZE));
        for (int t = 0; t < used; t++)
            assert_values(r, DTYPE_F32, read_slot(r, op.params, t, SLOT_GRADIENT, TABLE),
                          gradients[t], TABLE);
    }
    r->ops->params_free(r->stream, op.params);
}

static void check_embeddings(rig *r) {
    check_embed(r, true, 3);
    check_embed(r, true, 2);
    check_embed(r, false, 1);
}

enum { SCALE, SHIFT, BIAS, MAX_WIDTH = 96 };

typedef struct norm_reference {
    const norm_op *op;
    int width;
    double *values[3], *gradients[3];
    double *x, *residual, *dy, *y, *dx, *d_residual;
} norm_reference;

static void normalise_row(const norm_reference *n, int start) {
    double z[MAX_WIDTH], mean = 0, variance = n->op->epsilon, pull = 0, pull_along = 0;
    for (int i = 0; i < n->width; i++) {
        z[i] = (n->x[start + i] + n->values[BIAS][i]) * mask_factor(&n->op->dropout, start + i) +
               n->residual[start + i];
        mean += z[i] / n->width;
    }
    for (int i = 0; i < n->width; i++)
        variance += (z[i] - mean) * (z[i] - mean) / n->width;
    for (int i = 0; i < n->width; i++) {
        z[i] = (z[i] - mean) / sqrt(variance);
        n->y[start + i] = z[i] * n->values[SCALE][i] + n->values[SHIFT][i];
        pull += n->dy[start + i] * n->values[SCALE][i] / n->width;
        pull_along += n->dy[start + i] * n->values[SCALE][i] * z[i] / n->width;
    }
    for (int i = 0, at = start; i < n->width; i++, at++) {
        n->d_residual[at] =
            (n->dy[at] * n->values[SCALE][i] - pull - z[i] * pull_along) / sqrt(variance);
        n->dx[at] = n->d_residual[at] * mask_factor(&n->op->dropout, at);
        n->gradients[SCALE][i] += n->dy[at] * z[i];
        n->gradients[SHIFT][i] += n->dy[at];
        n->gradients[BIAS][i] += n->op->bias == NO_PARAM ? 0 : n->dx[at];
    }
}

/* `joined` adds a bias, dropout and a residual. */
static void check_norm(rig *r, int rows, int width, bool joined) {
    const size_t size = (size_t)rows * width;
    const param_spec spec = {PARAM_VECTOR, 1, width, r->precision};
    norm_reference n = {.width = width,
                        .x = random_values(r, r->type, size, 2),
                        .residual = random_values(r, r->type, size, joined),
                        .dy = random_values(r, r->type, size, 1),
                        .y = rig_array(r, size, sizeof(double)),
                        .dx = rig_array(r, size, sizeof(double)),
                        .d_residual = rig_array(r, size, sizeof(double))};
    for (int i = 0; i < 3; i++) {
        n.values[i] = random_values(r, DTYPE_F32, width, i != BIAS || joined);
        n.gradients[i] = rig_array(r, width, sizeof(double));
    }
    const norm_op op = {.params =
                            params_from(r, (param_spec[]){spec, spec, spec}, 3, true, n.values),
                        .bias = joined ? BIAS : NO_PARAM,
                        .scale = SCALE,
                        .shift = SHIFT,
                        .epsilon = 0.01F,
                        .dropout = joined ? (dropout){0.2F, 3, &r->step} : (dropout){0},
                        .type = r->type,
                        .rows = rows,
                        .x = stored(r, r->type, n.x, size),
                        .residual = joined ? stored(r, r->type, n.residual, size) : NULL,
                        .y = unwritten(r, r->type, size),
                        .saved = unwritten(r, DTYPE_F32, 2 * (size_t)rows)};
    n.op = &op;
    for (int row = 0; row < rows; row++)
        normalise_row(&n, row * width);
    void *dy = stored(r, r->type, n.dy, size), *dx = unwritten(r, r->type, size);
    r->ops->norm(r->stream, &op);
    r->ops->norm_backward(r->stream, &op, dy, dx);
    assert_values(r, r->type, op.y, n.y, size);
    assert_values(r, r->type, dy, n.d_residual, size);
    assert_values(r, r->type, dx, n.dx, size);
    for (int i = 0; i < 3; i++)
        assert_values(r, DTYPE_F32, read_slot(r, op.params, i, SLOT_GRADIENT, width),
                      n.gradients[i], width);
    r->ops->params_free(r->stream, op.params);
}

static void check_norms(rig *r) {
    check_norm(r, 71, 37, true);
    check_norm(r, 3, MAX_WIDTH, true);
    check_norm(r, 33, 3, false);
}

/* y and dy are the first WIDTH columns of wider matrices. Rows 1 and 3 tie. */
static void check_pooling(rig *r) {
    enum { TEXTS = 3, ROWS = 7, WIDTH = 19, STRIDE = 23, IN = ROWS * WIDTH, OUT = TEXTS * STRIDE };
    const int32_t starts[] = {0, 4, 4, 5};
    double *x = random_values(r, r->type, IN, 1), y[3][OUT] = {0}, dx[3][IN] = {0};
    const double *dy = random_values(r, r->type, OUT, 1);
    memcpy(x + 3 * WIDTH, x + WIDTH, WIDTH * sizeof *x);
    for (int at = 0; at < OUT; at++) {
        const int count = starts[at / STRIDE + 1] - starts[at / STRIDE],
                  first = starts[at / STRIDE] * WIDTH + at % STRIDE;
        int best = first;
        if (at % STRIDE >= WIDTH || count == 0)
            continue;
        for (int i = first; i < first + count * WIDTH; i += WIDTH) {
            y[POOLING_MEAN][at] += x[i] / count;
            best = x[i] > x[best] ? i : best;
        }
        y[POOLING_FIRST][at] = x[first];
        y[POOLING_MAX][at] = x[best];
        dx[POOLING_FIRST][first] = dx[POOLING_MAX][best] = dy[at];
    }
    for (pooling kind = POOLING_FIRST; kind <= POOLING_MAX; kind++) {
        const pool_op op = {{ROWS, TEXTS, 4, starts},
                            kind,
                            WIDTH,
                            r->type,
                            DTYPE_F32,
                            stored(r, r->type, x, IN),
                            rig_array(r, OUT, sizeof(float)),
                            STRIDE};
        for (int text = 0; text < TEXTS; text++)
            memset((float *)op.y + text * STRIDE, 0xFF, WIDTH * sizeof(float));
        r->ops->pool(r->stream, &op);
        assert_within(r, DTYPE_F32, op.y, y[kind], OUT, 1e-6);
        if (kind == POOLING_MEAN)
            continue;
        void *actual = unwritten(r, r->type, IN);
        r->ops->pool_backward(r->stream, &op, stored(r, DTYPE_F32, dy, OUT), actual);
        assert_within(r, r->type, actual, dx[kind], IN, 0);
    }
}

static void check_mixing(rig *r) {
    enum { ROWS = 4, WIDTH = 149, ENTRIES = 7, IN = 5 * WIDTH, OUT = ROWS * WIDTH };
    const int32_t starts[ROWS + 1] = {0, 3, 3, 4, ENTRIES}, sources[] = {4, 0, 4, 2, 1, 2, 3};
    const double *x = random_values(r, r->type, IN, 1);
    const double *weights = random_values(r, DTYPE_F32, ENTRIES, 1);
    for (int weighted = 0; weighted < 2; weighted++) {
        double *y = rig_array(r, OUT, sizeof *y);
        for (int at = 0; at < OUT; at++)
            for (int entry = starts[at / WIDTH]; entry < starts[at / WIDTH + 1]; entry++)
                y[at] += (weighted ? weights[entry] : 1) * x[sources[entry] * WIDTH + at % WIDTH];
        const mix_op op = {.type = r->type,
                           .rows = ROWS,
                           .width = WIDTH,
                           .starts = starts,
                           .sources = sources,
                           .weights = weighted ? stored(r, DTYPE_F32, weights, ENTRIES) : NULL,
                           .x = stored(r, r->type, x, IN),
                           .y = unwritten(r, r->type, OUT)};
        r->ops->mix(r->stream, &op);
        assert_values(r, r->type, op.y, y, OUT);
    }
}

static void check_dropout(rig *r) {
    enum { COUNT = 66001 };
    const dropout site = {0.3F, 9, &r->step};
    double *x = random_values(r, r->type, COUNT, 1), dropped = 0;
    void *actual = stored(r, r->type, x, COUNT);
    r->ops->drop(r->stream, &(dropout){0}, r->type, actual, COUNT);
    r->ops->drop(r->stream, &site, r->type, actual, COUNT);
    for (int i = 0; i < COUNT; i++) {
        x[i] *= mask_factor(&site, i);
        dropped += x[i] == 0;
    }
    assert_values(r, r->type, actual, x, COUNT);
    assert_near(dropped / COUNT, 0.3, 0.01);
}

static void check_add_scaled(rig *r) {
    enum { COUNT = 45 };
    const double *x = random_values(r, DTYPE_F32, COUNT, 1);
    double *y = random_values(r, DTYPE_F32, COUNT, 1);
    float *actual = stored(r, DTYPE_F32, y, COUNT);
    r->ops->add_scaled(r->stream, actual, stored(r, DTYPE_F32, x, COUNT), &(float){-0.75F}, COUNT);
    for (int i = 0; i < COUNT; i++)
        y[i] -= 0.75 * x[i];
    assert_values(r, DTYPE_F32, actual, y, COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(check_embeddings, PRECISION_BF16), RIG_TEST(check_norms, PRECISION_BF16),
        RIG_TEST(check_pooling, PRECISION_BF16),    RIG_TEST(check_mixing, PRECISION_BF16),
        RIG_TEST(check_dropout, PRECISION_BF16),    RIG_TEST(check_add_scaled, PRECISION_FP32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
