#include "compute/rig.h"

enum { ROWS = 4, COLUMNS = 6, FIRST = 1, COUNT = 4, SIZE = ROWS * COLUMNS };

static double row_loss(task_kind kind, const double *logits, const double *targets,
                       const double *weights) {
    double loss = 0, total = 0;
    for (int i = 0; i < COUNT; i++)
        total += exp(logits[i]);
    for (int i = 0; i < COUNT; i++) {
        const double z = logits[i], t = targets[i];
        if (kind == TASK_SINGLE)
            loss -= weights[0] * t * (z - log(total));
        else if (kind == TASK_MULTI)
            loss += weights[i] * (t * log1p(exp(-z)) + (1 - t) * log1p(exp(z)));
        else
            loss += weights[i] * (z - t) * (z - t);
    }
    return loss;
}

static double loss_of(task_kind kind, const double *logits, const double *targets,
                      const double *weights) {
    double loss = 0;
    for (int at = FIRST; at < SIZE; at += COLUMNS)
        loss += row_loss(kind, logits + at, targets + at, weights + at);
    return loss;
}

/* Row 0 is right, row 1 is wrong by more than expf can hold, row 2 is right but has no weight. */
static void check_losses(rig *r) {
    double logits[SIZE] = {9, 2, 1, 0, -1, 9, 9, -100, 100, 0, 1,  9,
                           9, 0, 0, 3, 1,  9, 9, .5,   .25, 0, -2, 9};
    const double targets[SIZE] = {1, 1, 0, 0, 0, 1, 1, 1, 0, 0, 0, 1,
                                  1, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1};
    const double weights[SIZE] = {1, 2, 1, 0, 3, 1, 1, .0078125, .015625, 1, 1, 1,
                                  1, 0, 0, 0, 0, 1, 1, 1,        2,       3, 4, 1};
    for (task_kind kind = TASK_SINGLE; kind <= TASK_RATING; kind++) {
        double gradient[SIZE] = {0};
        loss_totals totals = {1, 10, 20};
        const loss_op op = {kind,
                            ROWS,
                            COLUMNS,
                            FIRST,
                            COUNT,
                            stored(r, DTYPE_F32, logits, SIZE),
                            stored(r, DTYPE_F32, targets, SIZE),
                            stored(r, DTYPE_F32, weights, SIZE),
                            stored(r, DTYPE_F32, gradient, SIZE),
                            &totals};
        r->ops->loss(r->stream, &op);
        const double loss = loss_of(kind, logits, targets, weights), nudge = 0x1p-22;
        for (int at = 0; at < SIZE; at++) {
            logits[at] += nudge;
            gradient[at] = (loss_of(kind, logits, targets, weights) - loss) / nudge;
            logits[at] -= nudge;
        }
        assert_values(r, DTYPE_F32, op.gradient, gradient, SIZE);
        assert_near(totals.loss, 1 + loss, 1e-6 * loss);
        assert_near(totals.hits, kind == TASK_SINGLE ? 11 : 10, 0);
        assert_near(totals.tries, kind == TASK_SINGLE ? 23 : 20, 0);
    }
}

typedef struct moments {
    size_t count;
    double *value, *gradient, *mean, *variance;
} moments;

static void step_reference(const adamw_op *op, const moments *m, double clip, bool decays) {
    const step_values *step = op->step;
    for (size_t i = 0; i < m->count; i++) {
        const double gradient = m->gradient[i] * clip;
        m->mean[i] = op->beta1 * m->mean[i] + (1.0 - op->beta1) * gradient;
        m->variance[i] = op->beta2 * m->variance[i] + (1.0 - op->beta2) * gradient * gradient;
        m->value[i] *= 1.0 - step->learning_rate * op->weight_decay * decays;
        m->value[i] -= step->learning_rate * m->mean[i] / step->mean_correction /
                       (sqrt(m->variance[i] / step->variance_correction) + op->epsilon);
    }
}

/* The steps are clipped hard, not at all because they are small, and not at all by request. */
static void check_adamw(rig *r) {
    const param_spec specs[] = {{PARAM_VECTOR, 1, 19, r->precision},
                                {PARAM_MATRIX, 263, 251, r->precision},
                                {PARAM_TABLE, 5, 7, r->precision}};
    const float max_norms[] = {20, 1e6F, 0};
    moments all[3];
    for (int p = 0; p < 3; p++) {
        const size_t count = (size_t)specs[p].rows * specs[p].columns;
        all[p] = (moments){count, random_values(r, DTYPE_F32, count, 1),
                           random_values(r, r->type, count, 1), rig_array(r, count, sizeof(double)),
                           rig_array(r, count, sizeof(double))};
    }
    params *set =
        params_from(r, specs, 3, true, (double *[]){all[0].value, all[1].value, all[2].value});
    for (int step = 1; step <= 3; step++) {
        const adamw_op op = {set, 0.9F, 0.99F, 1e-3F, 0.1F, max_norms[step - 1], &r->step};
        r->step =
            (step_values){0, 0.02F / step, 1 - powf(op.beta1, step), 1 - powf(op.beta2, step), 0};
        double squares = 0;
        for (int p = 0; p < 3; p++) {
            r->ops->params_write(r->stream, set, p, SLOT_GRADIENT,
                                 stored(r, DTYPE_F32, all[p].gradient, all[p].count));
            for (size_t i = 0; i < all[p].count; i++)
                squares += all[p].gradient[i] * all[p].gradient[i];
        }
        r->ops->adamw(r->stream, &op);
        for (int p = 0; p < 3; p++)
            step_reference(&op, &all[p], step == 1 ? op.max_norm / sqrt(squares) : 1,
                           specs[p].kind != PARAM_VECTOR);
    }
    for (int p = 0; p < 3; p++) {
        const double *expected[] = {[SLOT_VALUE] = all[p].value,
                                    [SLOT_MEAN] = all[p].mean,
                                    [SLOT_VARIANCE] = all[p].variance};
        for (param_slot slot = SLOT_VALUE; slot <= SLOT_VARIANCE; slot++)
            if (expected[slot])
                assert_within(r, DTYPE_F32, read_slot(r, set, p, slot, all[p].count),
                              expected[slot], all[p].count, 1e-6);
    }
    r->ops->params_free(r->stream, set);
}

/* With beta1 at 0 the mean is the clipped gradient, whose norm must be max_norm. */
static void check_clipping_after_backward(rig *r) {
    enum { BATCH = 5, WIDTH = 200, VALUES = BATCH * WIDTH };
    const param_spec specs[] = {{PARAM_MATRIX, WIDTH, WIDTH, r->precision},
                                {PARAM_VECTOR, 1, WIDTH, r->precision},
                                {PARAM_TABLE, BATCH, WIDTH, r->precision},
                                {PARAM_TABLE, BATCH, WIDTH, r->precision}};
    const int32_t ids[BATCH] = {0, 4, 4, 2, 1};
    params *set = NULL;
    assert_ok(r->ops->params_new(r->stream, specs, COUNT_OF(specs), true, &set, &error));
    void *x = stored(r, r->type, random_values(r, r->type, VALUES, 0.2), VALUES);
    void *dy = stored(r, r->type, random_values(r, r->type, VALUES, 1), VALUES);
    r->ops->embed_backward(r->stream,
                           &(embed_op){set, 2, 3, NO_PARAM, r->type, BATCH, ids, ids, NULL}, dy);
    r->ops->linear_backward(r->stream,
                            &(linear_op){set, 0, 1, ACTIVATION_NONE, r->type, BATCH, x, NULL, NULL},
                            dy, NULL, false);
    r->step = (step_values){0, 0.1F, 1, 1, 0};
    r->ops->adamw(r->stream, &(adamw_op){set, 0, 0, 1e-8F, 0, 2, &r->step});
    double squares = 0;
    for (size_t p = 0; p < COUNT_OF(specs); p++) {
        const size_t count = (size_t)specs[p].rows * WIDTH;
        const float *mean = read_slot(r, set, (int)p, SLOT_MEAN, count);
        for (size_t i = 0; i < count; i++)
            squares += mean[i] * mean[i];
    }
    assert_within(r, DTYPE_F32, &(float){(float)sqrt(squares)}, &(double){2}, 1, 5e-4);
    r->ops->params_free(r->stream, set);
}

static void check_slots_keep_every_bit(rig *r) {
    const param_spec spec = {PARAM_MATRIX, 9, 23, r->precision};
    const size_t count = (size_t)spec.rows * spec.columns;
    double *values = random_values(r, DTYPE_F32, count, 1);
    params *set = params_from(r, &spec, 1, true, &values);
    const param_slot slots[] = {SLOT_VALUE, SLOT_MEAN, SLOT_VARIANCE};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        r->ops->params_write(r->stream, set, 0, slots[i], stored(r, DTYPE_F32, values, count));
        assert_within(r, DTYPE_F32, read_slot(r, set, 0, slots[i], count), values, count, 0);
    }
    r->ops->params_free(r->stream, set);
}

static void check_refusals(rig *r) {
    const param_spec spec = {PARAM_MATRIX, 2, 2, PRECISION_INT8};
    params *set = NULL;
    assert_fails(r->ops->params_new(r->stream, &spec, 1, true, &set, &error), EMO_BAD_INPUT,
                 "inference only");
    if (!r->ops->supports(r->device, PRECISION_INT8))
        assert_fails(r->ops->params_new(r->stream, &spec, 1, false, &set, &error), EMO_BAD_INPUT,
                     "VNNI");
    assert_null(r->ops->allocate(r->stream, SIZE_MAX));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(check_losses, PRECISION_FP32),
        RIG_TEST(check_adamw, PRECISION_BF16),
        RIG_TEST(check_clipping_after_backward, PRECISION_BF16),
        RIG_TEST(check_slots_keep_every_bit, PRECISION_BF16),
        RIG_TEST(check_refusals, PRECISION_FP32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
