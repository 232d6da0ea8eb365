/* Clipping and AdamW over all parameters at once, and access to their slots. See param_arrays. */
#include "compute/cuda/kernel.cuh"

constexpr int RUN = 4; /* elements a thread takes at a time */
constexpr int WIDE = 1024;

template <int N> static __device__ floats<N> load_values(const param_arrays &p, size_t at) {
    if (at >= p.vectors)
        return load<N>(p.value + (at - p.vectors));
    const auto high = *(const packet<bf16, N> *)(p.high + at);
    const auto low = *(const packet<int16_t, N> *)(p.low + at);
    floats<N> values;
    for (int i = 0; i < N; i++)
        values[i] = __uint_as_float(((uint32_t)high[i] << 16) + low[i]);
    return values;
}

/* `high` rounds ties away from zero, so that `low` always fits. The card's NaN, 0x7FFFFFFF, would
 * carry into the sign and become -0, so it is cut to one that stays a NaN. */
template <int N>
static __device__ void store_values(const param_arrays &p, size_t at, const floats<N> &values) {
    if (at >= p.vectors) {
        store(p.value + (at - p.vectors), values);
        if (at < p.rest)
            store(p.high + at, values);
        return;
    }
    packet<bf16, N> high;
    packet<int16_t, N> low;
    for (int i = 0; i < N; i++) {
        const uint32_t bits = values[i] == values[i] ? __float_as_uint(values[i]) : 0x7FC00000U;
        high[i] = (bf16)((bits + 0x8000U) >> 16);
        low[i] = (int16_t)bits;
    }
    *(packet<bf16, N> *)(p.high + at) = high;
    if (p.low)
        *(packet<int16_t, N> *)(p.low + at) = low;
}

template <int N> static __device__ floats<N> load_gradients(const param_arrays &p, size_t at) {
    return at < p.vectors ? load<N>(p.short_gradient + at) : load<N>(p.gradient + (at - p.vectors));
}

static __global__ void write_slot(param_arrays p, param_slot slot, size_t first, size_t count,
                                  const float *from) {
    if (thread_index() >= count)
        return;
    const size_t at = first + thread_index();
    const floats<1> value = load<1>(from + thread_index());
    if (slot == SLOT_VALUE)
        store_values(p, at, value);
    else if (slot != SLOT_GRADIENT)
        store((slot == SLOT_MEAN ? p.mean : p.variance) + at, value);
    else if (at < p.vectors)
        store(p.short_gradient + at, value);
    else
        store(p.gradient + (at - p.vectors), value);
}

static __global__ void read_slot(param_arrays p, param_slot slot, size_t first, size_t count,
                                 float *to) {
    if (thread_index() >= count)
        return;
    const size_t at = first + thread_index();
    store(to + thread_index(), slot == SLOT_VALUE ? load_values<1>(p, at)
                               : slot == SLOT_GRADIENT
                                   ? load_gradients<1>(p, at)
                                   : load<1>((slot == SLOT_MEAN ? p.mean : p.variance) + at));
}

void scratch_to_slot(stream *queue, const param_arrays *arrays, param_slot slot, size_t first,
                     size_t count) {
    launch(queue, write_slot, blocks_for(count, THREADS), THREADS, *arrays, slot, first, count,
           (const float *)own_stream(queue)->scratch);
}

void slot_to_scratch(stream *queue, const param_arrays *arrays, param_slot slot, size_t first,
                     size_t count) {
    launch(queue, read_slot, blocks_for(count, THREADS), THREADS, *arrays, slot, first, count,
           (float *)own_stream(queue)->scratch);
}

template <int N, class T> static __device__ float sum_squares(const T *values, size_t count) {
    float sum = 0;
#pragma unroll 4
    for (size_t at = thread_index() * N; at < count; at += (size_t)gridDim.x * WIDE * N) {
        const floats<N> run = load<N>(values + at);
        for (int i = 0; i < N; i++)
            sum += run[i] * run[i];
    }
    return sum;
}

static __global__ void __launch_bounds__(WIDE) square_gradients(param_arrays p, float *parts) {
    const float sum = block_sum(sum_squares<8>(p.short_gradient, p.vectors) +
                                sum_squares<4>(p.gradient, p.end - p.vectors));
    if (threadIdx.x == 0)
        parts[blockIdx.x] = sum;
}

static __device__ adamw_factors factors_of(const adamw_op &op, const float *parts, int count) {
    float squared_norm = 0;
    for (int part = lane_index(); part < count; part += WARP)
        squared_norm += parts[part];
    const step_values step = *op.step;
    return {clipping_scale(lane_sum(squared_norm), op.max_norm),
            op.beta1,
            op.beta2,
            op.epsilon,
            1 - step.learning_rate * op.weight_decay,
            step.learning_rate / step.mean_correction,
            1 / sqrtf(step.variance_correction)};
}

static __global__ void __launch_bounds__(WIDE)
    update(param_arrays p, adamw_op op, const float *parts, int part_count) {
    adamw_factors factors = factors_of(op, parts, part_count);
    const float keep = factors.keep;
    for (size_t at = thread_index() * RUN; at < p.end; at += (size_t)gridDim.x * WIDE * RUN) {
        floats<RUN> mean = load<RUN>(p.mean + at), variance = load<RUN>(p.variance + at);
        floats<RUN> values, gradients;
        /* The branch is outside the loads, so that all of them are in flight together. */
        if (at < p.vectors) {
            gradients = load_gradients<RUN>(p, at);
            values = load_values<RUN>(p, at);
        } else {
            gradients = load<RUN>(p.gradient + (at - p.vectors));
            values = load<RUN>(p.value + (at - p.vectors));
        }
        factors.keep = at >= p.vectors && at < p.rest ? 1 : keep;
        for (int i = 0; i < RUN; i++)
            values[i] = adamw_update(factors, values[i], gradients[i], &mean[i], &variance[i]);
        store_values(p, at, values);
        store(p.mean + at, mean);
        store(p.variance + at, variance);
    }
}

void cuda_adamw(stream *queue, const adamw_op *op) {
    const cuda_stream *own = own_stream(queue);
    const param_arrays &arrays = ((const cuda_params *)op->params)->arrays;
    const int blocks = (int)at_most(blocks_for(arrays.end, WIDE * RUN), own->card->multiprocessors);
    const int parts = op->max_norm > 0 ? blocks : 0;
    launch(queue, square_gradients, parts, WIDE, arrays, (float *)own->scratch);
    /* A share of the card nearly saturates its memory, and leaves the rest to other fits. The
     * update's bits, unlike the norm's, do not depend on its grid. */
    const bool alone = __atomic_load_n(&own->card->streams, __ATOMIC_RELAXED) == 1;
    launch(queue, update, alone ? blocks : (int)at_most(blocks, share_of(own->card)), WIDE, arrays,
           *op, (const float *)own->scratch, parts);
}
