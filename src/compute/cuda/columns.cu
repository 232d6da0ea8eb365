/* Sums down the columns of a matrix, for the gradients of vectors. Atomic additions would be
 * simpler, but their order, and so the result, changes from run to run. */
#include "compute/cuda/kernel.cuh"

constexpr int STRIP = 32;       /* columns for one block */
constexpr int PART_ROWS = 1024; /* a batch of short texts needs no second kernel */

/* Each thread holds sums for N columns of its block's strip; the first STRIP threads get the total
 * of a column each. */
template <int N> static __device__ float strip_total(const floats<N> &sums) {
    __shared__ float all[THREADS * N];
    for (int i = 0; i < N; i++)
        all[threadIdx.x * N + i] = sums[i];
    __syncthreads();
    float total = 0;
    if (threadIdx.x < STRIP)
        for (int at = threadIdx.x; at < THREADS * N; at += STRIP)
            total += all[at];
    return total;
}

template <class T, int N> static __global__ void sum_strip(column_sum job) {
    constexpr int ACROSS = STRIP / N, DOWN = THREADS / ACROSS, IN_FLIGHT = 4;
    const int column = blockIdx.x * STRIP + threadIdx.x % ACROSS * N;
    const int rows = column < job.width ? job.rows : 0;
    const int step = gridDim.y * DOWN;
    floats<N> sums = {};
    for (int row = blockIdx.y * DOWN + threadIdx.x / ACROSS; row < rows; row += IN_FLIGHT * step) {
        floats<N> x[IN_FLIGHT], factors[IN_FLIGHT] = {};
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            const size_t at = (size_t)(row + k * step < rows ? row + k * step : row) * job.width;
            x[k] = load<N>((const T *)job.x + at + column);
            if (job.factors)
                factors[k] = load<N>((const T *)job.factors + at + column);
        }
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            if (row + k * step >= rows)
                break;
            if (job.factors) {
                for (int i = 0; i < N; i++)
                    x[k][i] *= factors[k][i];
                store((T *)job.x + (size_t)(row + k * step) * job.width + column, x[k]);
            }
            add(sums, x[k]);
        }
    }
    const float total = strip_total(sums);
    const int own_column = blockIdx.x * STRIP + threadIdx.x;
    if (job.sums && threadIdx.x < STRIP && own_column < job.width)
        job.sums[(size_t)blockIdx.y * job.width + own_column] = total;
}

static __global__ void add_parts(const float *parts, int count, int width, column_outputs out) {
    const int column = blockIdx.x * STRIP + threadIdx.x % STRIP;
    floats<1> sum = {};
    if (column < width) {
#pragma unroll 8
        for (int part = threadIdx.x / STRIP; part < count; part += THREADS / STRIP)
            sum[0] += parts[((size_t)part * gridDim.y + blockIdx.y) * width + column];
    }
    const float total = strip_total(sum);
    for (unsigned which = 0; which < MAX_COLUMN_SUMS; which++)
        if (which == blockIdx.y && out.sums[which] && threadIdx.x < STRIP && column < width)
            out.sums[which][column] = total;
}

int column_parts(int wanted, int sums, int width) {
    const int most = (int)(SCRATCH_BYTES / sizeof(float) / sums / width);
    return wanted < 1 ? 1 : wanted < most ? wanted : most;
}

void add_column_parts(stream *queue, int parts, int sums, int width, column_outputs out) {
    launch(queue, add_parts, dim3(blocks_for(width, STRIP), sums), THREADS,
           (const float *)own_stream(queue)->scratch, parts, width, out);
}

void sum_columns(stream *queue, const column_sum *job) {
    const int parts = column_parts(blocks_for(job->rows, PART_ROWS), 1, job->width);
    column_sum first = *job;
    if (parts > 1)
        first.sums = (float *)own_stream(queue)->scratch;
    launch(queue, KERNEL_FOR(sum_strip, job->type, job->width, 4),
           dim3(blocks_for(job->width, STRIP), parts), THREADS, first);
    if (parts > 1 && job->sums)
        add_column_parts(queue, parts, 1, job->width, {{job->sums}});
}
