/* Dense layers. `saved` holds the activation's slopes. */
#include "compute/cuda/kernel.cuh"

struct activated {
    float value, slope;
};

static __device__ activated activate(activation kind, float x) {
    if (kind == ACTIVATION_GELU) {
        const float below = 0.5F + 0.5F * erff(x * 0.70710678F);
        return {x * below, below + x * 0.39894228F * expf(-0.5F * x * x)};
    }
    if (kind == ACTIVATION_RELU)
        return {x < 0 ? 0 : x, (float)(x > 0)};
    const float y = tanhf(x);
    return {y, 1 - y * y};
}

template <class T, int N>
static __global__ void activate_all(activation kind, void *y, void *saved, size_t count) {
    const size_t at = thread_index() * N;
    if (at >= count)
        return;
    floats<N> values = load<N>((const T *)y + at), slopes;
    for (int i = 0; i < N; i++) {
        const activated result = activate(kind, values[i]);
        values[i] = result.value;
        slopes[i] = result.slope;
    }
    store((T *)y + at, values);
    if (saved)
        store((T *)saved + at, slopes);
}

static const void *values_as(dtype type, const tensor &one) {
    return type == DTYPE_F32 ? (const void *)one.value : one.rounded;
}

/* cuBLASLt's GELU is the tanh approximation, off by at most 0.0005. That is less than rounding a
 * GELU's input of 0.25 to bf16 can change it by, so bf16 inference takes it and saves a pass. */
static bool product_activates(const linear_op *op) {
    return !op->saved && (op->activation == ACTIVATION_RELU ||
                          (op->activation == ACTIVATION_GELU && op->type == DTYPE_BF16));
}

void cuda_linear(stream *queue, const linear_op *op) {
    const tensor weight = tensor_at(op->params, op->weight);
    const bool second_pass = op->activation != ACTIVATION_NONE && !product_activates(op);
    product job = {op->type, op->rows, weight.rows, weight.columns};
    job.a = op->x;
    job.b = values_as(op->type, weight);
    job.b_transposed = true;
    job.bias = values_as(op->type, tensor_at(op->params, op->bias));
    job.activation = second_pass ? ACTIVATION_NONE : op->activation;
    job.c = op->y;
    cuda_product(queue, &job);
    if (!second_pass)
        return;
    const size_t count = (size_t)op->rows * weight.rows;
    launch(queue, KERNEL_FOR(activate_all, op->type, weight.rows, 8),
           blocks_for(count, THREADS * elements_at_once(op->type, weight.rows, 8)), THREADS,
           op->activation, op->y, op->saved, count);
}

void cuda_linear_backward(stream *queue, const linear_op *op, void *dy, void *dx, bool accumulate) {
    const tensor weight = tensor_at(op->params, op->weight);
    float *bias_gradient = (float *)tensor_at(op->params, op->bias).gradient;
    const void *slopes = op->activation == ACTIVATION_NONE ? NULL : op->saved;
    const column_sum sum = {op->type, op->rows, weight.rows, dy, slopes, bias_gradient};
    if (bias_gradient || slopes)
        sum_columns(queue, &sum);

    product for_weight = {op->type, weight.rows, weight.columns, op->rows, dy, op->x};
    for_weight.a_transposed = true;
    for_weight.c = weight.gradient;
    cuda_product(queue, &for_weight);

    product for_input = {op->type, op->rows, weight.columns, weight.rows, dy};
    for_input.b = values_as(op->type, weight);
    for_input.accumulate = accumulate;
    for_input.c = dx;
    if (dx)
        cuda_product(queue, &for_input);
}
