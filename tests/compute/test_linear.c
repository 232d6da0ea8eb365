#include "compute/rig.h"

typedef struct shape {
    int rows, inputs, outputs;
    activation activation;
    bool biased, accumulate;
} shape;

static const shape shapes[] = {
    {1, 1, 1, ACTIVATION_NONE, true, false},     {7, 33, 7, ACTIVATION_TANH, true, true},
    {37, 67, 131, ACTIVATION_GELU, true, false}, {64, 64, 128, ACTIVATION_RELU, false, true},
    {801, 6, 40, ACTIVATION_NONE, false, false}, {5, 18, 790, ACTIVATION_NONE, true, true},
    {800, 64, 66, ACTIVATION_NONE, true, false}, {9, 90, 70, ACTIVATION_GELU, true, false},
    {8, 6200, 3, ACTIVATION_NONE, true, false},  {45, 149, 67, ACTIVATION_RELU, true, false},
};

static double activate(activation kind, double z, double *slope) {
    const double below = (1 + erf(z / M_SQRT2)) / 2;
    const double values[] = {z, z * below, fmax(z, 0), tanh(z)};
    const double slopes[] = {1, below + z * exp(-z * z / 2) / sqrt(2 * M_PI), z > 0,
                             1 - values[3] * values[3]};
    *slope = slopes[kind];
    return values[kind];
}

/* A layer with its inputs, and what it should give. */
typedef struct layer {
    shape shape;
    size_t in, out; /* the sizes of x and y */
    double *x, *weight, *bias, *y, *slopes;
    linear_op op;
} layer;

static layer layer_of(rig *r, shape s) {
    layer l = {.shape = s, .in = (size_t)s.rows * s.inputs, .out = (size_t)s.rows * s.outputs};
    l.x = random_values(r, r->type, l.in, 1);
    l.weight = random_values(r, r->type, (size_t)s.outputs * s.inputs, 1 / sqrt(s.inputs));
    l.bias = random_values(r, DTYPE_F32, s.outputs, s.biased);
    l.y = rig_array(r, l.out, sizeof(double));
    l.slopes = rig_array(r, l.out, sizeof(double));
    return l;
}

static void run_forward(rig *r, layer *l, bool trainable) {
    const shape s = l->shape;
    for (size_t at = 0; at < l->out; at++) {
        const size_t row = at / s.outputs, o = at % s.outputs;
        double z = l->bias[o];
        for (int i = 0; i < s.inputs; i++)
            z += l->x[row * s.inputs + i] * l->weight[o * s.inputs + i];
        l->y[at] = activate(s.activation, z, &l->slopes[at]);
    }
    const param_spec specs[] = {{PARAM_MATRIX, s.outputs, s.inputs, r->precision},
                                {PARAM_VECTOR, 1, s.outputs, r->precision}};
    l->op =
        (linear_op){.params = params_from(r, specs, 2, trainable, (double *[]){l->weight, l->bias}),
                    .bias = s.biased ? 1 : NO_PARAM,
                    .activation = s.activation,
                    .type = r->type,
                    .rows = s.rows,
                    .x = stored(r, r->type, l->x, l->in),
                    .y = unwritten(r, r->type, l->out),
                    .saved = trainable && s.activation ? unwritten(r, r->type, l->out) : NULL};
    r->ops->linear(r->stream, &l->op);
}

static void check_fixed(rig *r) {
    const double shares[] = {1e-5, 5e-3, 4e-2};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        layer l = layer_of(r, shapes[i]);
        run_forward(r, &l, false);
        assert_within(r, r->type, l.op.y, l.y, l.out, shares[r->precision]);
        r->ops->params_free(r->stream, l.op.params);
    }
}

static void check_backward(rig *r, const layer *l) {
    const shape s = l->shape;
    const size_t weights = (size_t)s.outputs * s.inputs;
    const double *dy = random_values(r, r->type, l->out, 1);
    double *dx = random_values(r, r->type, l->in, s.accumulate);
    double *d_weight = rig_array(r, weights, sizeof(double)),
           *d_bias = rig_array(r, s.outputs, sizeof(double));
    void *actual = s.accumulate ? stored(r, r->type, dx, l->in) : unwritten(r, r->type, l->in);
    for (size_t at = 0; at < l->out; at++) {
        const size_t row = at / s.outputs, o = at % s.outputs;
        const double dz = dy[at] * l->slopes[at];
        d_bias[o] += dz * s.biased;
        for (int i = 0; i < s.inputs; i++) {
            dx[row * s.inputs + i] += dz * l->weight[o * s.inputs + i];
            d_weight[o * s.inputs + i] += dz * l->x[row * s.inputs + i];
        }
    }
    /* The first pass leaves gradients for the second to overwrite. */
    r->ops->linear_backward(r->stream, &l->op, stored(r, r->type, l->y, l->out), NULL, false);
    r->ops->linear_backward(r->stream, &l->op, stored(r, r->type, dy, l->out), actual,
                            s.accumulate);
    assert_values(r, r->type, actual, dx, l->in);
    assert_values(r, DTYPE_F32, read_slot(r, l->op.params, 0, SLOT_GRADIENT, weights), d_weight,
                  weights);
    assert_values(r, DTYPE_F32, read_slot(r, l->op.params, 1, SLOT_GRADIENT, s.outputs), d_bias,
                  s.outputs);
}

static void check_trainable(rig *r) {
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        layer l = layer_of(r, shapes[i]);
        run_forward(r, &l, true);
        assert_values(r, r->type, l.op.y, l.y, l.out);
        check_backward(r, &l);
        r->ops->params_free(r->stream, l.op.params);
    }
}

static void check_extremes(rig *r) {
    const double inputs[] = {-0x1p60, -96, -9, -5, -1, -0x1p-9, 0, 0x1p-9, 0.5, 3, 6, 96, 0x1p60};
    for (activation kind = ACTIVATION_GELU; kind <= ACTIVATION_TANH; kind++)
        for (size_t i = 0; i < COUNT_OF(inputs); i++) {
            layer l = layer_of(r, (shape){1, 1, 1, kind, false, false});
            l.x[0] = inputs[i];
            l.weight[0] = 1;
            run_forward(r, &l, false);
            assert_within(r, r->type, l.op.y, l.y, 1, r->type == DTYPE_F32 ? 2e-5 : 1e-2);
            r->ops->params_free(r->stream, l.op.params);
        }
}

/* Row t has t values of 512, which no output looks at. A step that spanned them
 * would be 2 or more, and leave nothing of the rest. */
static void check_outliers(rig *r) {
    if (r->precision != PRECISION_INT8)
        return;
    enum { ROWS = 4, INPUTS = 384, OUTPUTS = 70, APART = 37 };
    layer l = layer_of(r, (shape){ROWS, INPUTS, OUTPUTS, ACTIVATION_NONE, false, false});
    for (int t = 1; t < ROWS; t++) {
        for (int row = t; row < ROWS; row++)
            l.x[row * INPUTS + t * APART] = t % 2 ? 512 : -512;
        for (int o = 0; o < OUTPUTS; o++)
            l.weight[o * INPUTS + t * APART] = 0;
    }
    run_forward(r, &l, false);
    assert_within(r, r->type, l.op.y, l.y, l.out, 2e-2);

    linear_op alone = l.op;
    alone.rows = 1;
    alone.y = unwritten(r, r->type, OUTPUTS);
    for (int row = 0; row < ROWS; row++) {
        alone.x = (const uint16_t *)l.op.x + row * INPUTS;
        r->ops->linear(r->stream, &alone);
        assert_memory_equal(alone.y, (uint16_t *)l.op.y + row * OUTPUTS, 2 * OUTPUTS);
    }
    r->ops->params_free(r->stream, l.op.params);
}

/* An outlier of 64 meets weights of under half a step, which would round to nothing. */
static void check_outlier_weights(rig *r) {
    enum { INPUTS = 128, OUTPUTS = 150, CHANNEL = 77 };
    layer l = layer_of(r, (shape){1, INPUTS, OUTPUTS, ACTIVATION_NONE, false, false});
    for (int i = 0; i < INPUTS; i++)
        l.x[i] = i == CHANNEL ? 64 : l.x[i] / 64;
    for (int o = 0; o < OUTPUTS; o++) {
        l.weight[o * INPUTS] = 0.5;
        l.weight[o * INPUTS + CHANNEL] = (o % 7 - 3) * 0x1p-11;
    }
    run_forward(r, &l, false);
    assert_within(r, r->type, l.op.y, l.y, l.out, 2e-2);
    r->ops->params_free(r->stream, l.op.params);
}

/* Damaged weights are noticed by the NaNs at a model's end, so bytes must not hide them. */
static void check_nans_get_through(rig *r) {
    enum { INPUTS = 100 };
    const int periods[] = {INPUTS, 7, 1};
    for (size_t p = 0; r->precision == PRECISION_INT8 && p < 2 * COUNT_OF(periods); p++) {
        layer l = layer_of(r, (shape){1, INPUTS, 20, ACTIVATION_NONE, false, false});
        for (int i = 0; i < INPUTS; i += periods[p / 2])
            l.x[i] = p % 2 ? NAN : -NAN;
        run_forward(r, &l, false);
        assert_true(isnan(bf16_to_float(*(uint16_t *)l.op.y)));
        r->ops->params_free(r->stream, l.op.params);
    }
}

/* Rows of zeros, with a few values, with more outliers than are set aside, and all alike. */
static void check_sparse_rows(rig *r) {
    enum { INPUTS = 320 };
    const int periods[] = {INPUTS + 1, 150, 16, 1};
    for (size_t p = 0; p < COUNT_OF(periods); p++) {
        layer l = layer_of(r, (shape){1, INPUTS, 20, ACTIVATION_NONE, false, false});
        for (int i = 0; i < INPUTS; i++)
            l.x[i] = (i + 1) % periods[p] ? 0 : -40;
        run_forward(r, &l, false);
        assert_within(r, r->type, l.op.y, l.y, l.out, 2e-2);
        r->ops->params_free(r->stream, l.op.params);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(check_fixed, PRECISION_INT8),
        RIG_TEST(check_trainable, PRECISION_BF16),
        RIG_TEST(check_extremes, PRECISION_BF16),
        RIG_TEST(check_outliers, PRECISION_INT8),
        RIG_TEST(check_outlier_weights, PRECISION_INT8),
        RIG_TEST(check_sparse_rows, PRECISION_INT8),
        RIG_TEST(check_nans_get_through, PRECISION_INT8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
