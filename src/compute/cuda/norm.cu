/* Bias, dropout, residual and LayerNorm in one pass. For the backward pass, x keeps the normalised
 * values and `saved` each row's reciprocal standard deviation. */
#include "compute/cuda/kernel.cuh"

struct norm_job {
    norm_op op;
    int width;
    const float *bias, *scale, *shift;
};

static norm_job job_of(const norm_op *op) {
    const tensor scale = tensor_at(op->params, op->scale);
    return {*op, scale.columns, tensor_at(op->params, op->bias).value, scale.value,
            tensor_at(op->params, op->shift).value};
}

/* A row of LayerNorm's input, shared out over a warp. Registers hold its first HELD packets a lane,
 * which in bf16 is a width of 1,024; any further ones are worked out anew on each visit. */
template <class T, int N> struct input_row {
    static constexpr int HELD = 4;
    const norm_job &job;
    const size_t start;
    const dropout_mask mask;
    floats<N> held[HELD];

    __device__ floats<N> combine(floats<N> x, const floats<N> &residual, int column) const {
        if (job.bias)
            add(x, load<N>(job.bias + column));
        apply_mask(x, mask, start + column);
        add(x, residual);
        return x;
    }

    __device__ floats<N> fetch(const void *matrix, int column) const {
        return matrix ? load<N>((const T *)matrix + start + column) : floats<N>{};
    }

    /* Loads stand apart from their uses, so that all are in flight together. */
    __device__ input_row(const norm_job &job_, int row)
        : job(job_), start((size_t)row * job.width), mask(mask_of(job.op.dropout)) {
        floats<N> residual[HELD];
        int columns[HELD];
#pragma unroll
        for (int k = 0; k < HELD; k++) {
            const int column = (k * WARP + lane_index()) * N;
            columns[k] = column < job.width ? column : 0;
            held[k] = load<N>((const T *)job.op.x + start + columns[k]);
            residual[k] = fetch(job.op.residual, columns[k]);
        }
#pragma unroll
        for (int k = 0; k < HELD; k++)
            if (k * WARP * N < job.width)
                held[k] = combine(held[k], residual[k], columns[k]);
    }

    template <class Visit> __device__ void visit(Visit use) const {
        int column = lane_index() * N;
#pragma unroll
        for (int k = 0; k < HELD; k++, column += WARP * N)
            if (column < job.width)
                use(column, held[k]);
        for (; column < job.width; column += WARP * N)
            use(column, combine(fetch(job.op.x, column), fetch(job.op.residual, column), column));
    }
};

template <class T, int N> static __global__ void normalise(const norm_job job) {
    const int row = warp_index();
    if (row >= job.op.rows)
        return;
    const input_row<T, N> input(job, row);
    float sum = 0, squares = 0;
    input.visit([&](int, const floats<N> &z) {
        for (int i = 0; i < N; i++)
            sum += z[i];
    });
    const float mean = lane_sum(sum) / job.width;
    input.visit([&](int, const floats<N> &z) {
        for (int i = 0; i < N; i++)
            squares += (z[i] - mean) * (z[i] - mean);
    });
    const float reciprocal = 1 / sqrtf(lane_sum(squares) / job.width + job.op.epsilon);
    if (job.op.saved && lane_index() == 0)
        job.op.saved[2 * (size_t)row] = reciprocal;
    input.visit([&](int column, floats<N> z) {
        const floats<N> scale = load<N>(job.scale + column), shift = load<N>(job.shift + column);
        for (int i = 0; i < N; i++)
            z[i] = (z[i] - mean) * reciprocal;
        if (job.op.saved)
            store((T *)job.op.x + input.start + column, z);
        for (int i = 0; i < N; i++)
            z[i] = z[i] * scale[i] + shift[i];
        store((T *)job.op.y + input.start + column, z);
    });
}

void cuda_norm(stream *queue, const norm_op *op) {
    constexpr int ROWS = 4;
    const norm_job job = job_of(op);
    launch(queue, KERNEL_FOR(normalise, op->type, job.width, 8), blocks_for(op->rows, ROWS),
           ROWS * WARP, job);
}

/* With g = dy scale and n the normalised values, the input's gradient is
 * reciprocal (g - mean(g) - n mean(g n)). */
struct row_terms {
    float reciprocal, mean, slope;
};

template <class T, int N>
static __device__ row_terms terms_of(const norm_job &job, const T *dy, int row) {
    const size_t start = (size_t)row * job.width;
    float sum = 0, weighted = 0;
#pragma unroll 6
    for (int column = lane_index() * N; column < job.width; column += WARP * N) {
        const floats<N> d = load<N>(dy + start + column), scale = load<N>(job.scale + column);
        const floats<N> n = load<N>((const T *)job.op.x + start + column);
        for (int i = 0; i < N; i++) {
            sum += d[i] * scale[i];
            weighted += d[i] * scale[i] * n[i];
        }
    }
    return {job.op.saved[2 * (size_t)row], lane_sum(sum) / job.width,
            lane_sum(weighted) / job.width};
}

enum { SUM_SCALE, SUM_SHIFT, SUM_BIAS, NORM_SUMS };

/* N columns of up to WARPS rows from `first`. */
template <class T, int N>
static __device__ void finish_columns(const norm_job &job, T *dy, T *dx, int first, int column,
                                      const row_terms *terms, floats<N> (&sums)[NORM_SUMS]) {
    const int count = job.op.rows - first;
    const dropout_mask mask = mask_of(job.op.dropout);
    const floats<N> scale = load<N>(job.scale + column);
    floats<N> d[WARPS], n[WARPS];
#pragma unroll
    for (int k = 0; k < WARPS; k++) {
        const size_t at = (size_t)(first + (k < count ? k : 0)) * job.width + column;
        d[k] = load<N>(dy + at);
        n[k] = load<N>((const T *)job.op.x + at);
    }
#pragma unroll
    for (int k = 0; k < WARPS; k++) {
        if (k >= count)
            break;
        const size_t at = (size_t)(first + k) * job.width + column;
        const row_terms row = terms[k];
        add(sums[SUM_SHIFT], d[k]);
        for (int i = 0; i < N; i++) {
            sums[SUM_SCALE][i] += d[k][i] * n[k][i];
            d[k][i] = row.reciprocal * (d[k][i] * scale[i] - row.mean - n[k][i] * row.slope);
        }
        store(dy + at, d[k]);
        apply_mask(d[k], mask, at);
        store(dx + at, d[k]);
        add(sums[SUM_BIAS], d[k]);
    }
}

/* A block takes WARPS rows at a time: first a warp to each row, then a thread to each column. */
template <class T, int N>
static __global__ void normalise_backward(const norm_job job, void *dy, void *dx, float *parts) {
    __shared__ row_terms terms[WARPS];
    float *part = parts + (size_t)blockIdx.x * NORM_SUMS * job.width;
    const int warp = threadIdx.x / WARP, own_first = blockIdx.x * WARPS;
    for (int first = own_first; first < job.op.rows; first += gridDim.x * WARPS) {
        if (first + warp < job.op.rows) {
            const row_terms row = terms_of<T, N>(job, (const T *)dy, first + warp);
            if (lane_index() == 0)
                terms[warp] = row;
        }
        __syncthreads();
        for (int column = threadIdx.x * N; column < job.width; column += THREADS * N) {
            floats<N> sums[NORM_SUMS] = {};
            for (int which = 0; which < NORM_SUMS && first != own_first; which++)
                sums[which] = load<N>(part + which * job.width + column);
            finish_columns<T, N>(job, (T *)dy, (T *)dx, first, column, terms, sums);
            for (int which = 0; which < NORM_SUMS; which++)
                store(part + which * job.width + column, sums[which]);
        }
        __syncthreads();
    }
}

void cuda_norm_backward(stream *queue, const norm_op *op, void *dy, void *dx) {
    const norm_job job = job_of(op);
    const cuda_stream *own = own_stream(queue);
    const int parts =
        (int)at_most(blocks_for(op->rows, WARPS),
                     column_parts(2 * own->card->multiprocessors, NORM_SUMS, job.width));
    launch(queue, KERNEL_FOR(normalise_backward, op->type, job.width, 4), parts, THREADS, job, dy,
           dx, (float *)own->scratch);
    column_outputs out;
    out.sums[SUM_SCALE] = (float *)tensor_at(op->params, op->scale).gradient;
    out.sums[SUM_SHIFT] = (float *)tensor_at(op->params, op->shift).gradient;
    out.sums[SUM_BIAS] = (float *)tensor_at(op->params, op->bias).gradient;
    add_column_parts(queue, parts, NORM_SUMS, job.width, out);
}
