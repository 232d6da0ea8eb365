/* What kernels share: launching, wide loads and stores, and sums in a fixed order. */
#ifndef EMO_COMPUTE_CUDA_KERNEL_CUH
#define EMO_COMPUTE_CUDA_KERNEL_CUH

#include "compute/cuda/backend.h"
#include "compute/cuda/hardware.cuh"
#include "compute/scalar.h"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xFFFFFFFFU;
constexpr int THREADS = 256;
constexpr int WARPS = THREADS / WARP;

/* Instantiates kernel<T, N>, whose threads take N adjacent elements of type T at a time. */
#define KERNEL_FOR(kernel, type, width, N)                                                         \
    ((type) == DTYPE_F32 ? kernel<float, 1> : (width) % (N) ? kernel<bf16, 1> : kernel<bf16, N>)

/* The N that KERNEL_FOR picks. */
static inline int elements_at_once(dtype type, size_t width, int most) {
    return type == DTYPE_F32 || width % most ? 1 : most;
}

static inline unsigned blocks_for(size_t items, size_t per_block) {
    return (unsigned)((items + per_block - 1) / per_block);
}

template <class... Args, class... Given>
static void launch(stream *queue, void (*kernel)(Args...), dim3 grid, int threads, Given... given) {
    cuda_stream *own = own_stream(queue);
    if (grid.x && grid.y && stream_ready(own))
        stream_check(own, start_kernel<Args...>(own->handle, kernel, grid, threads, given...),
                     "starting a kernel");
}

__device__ inline int lane_index() {
    return threadIdx.x % WARP;
}

__device__ inline size_t thread_index() {
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline int warp_index() {
    return blockIdx.x * (blockDim.x / WARP) + threadIdx.x / WARP;
}

/* Aligned so that it moves in one instruction. */
template <class T, int N> struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) packet {
    T items[N];
    __device__ T &operator[](int i) {
        return items[i];
    }
    __device__ const T &operator[](int i) const {
        return items[i];
    }
};

template <int N> using floats = packet<float, N>;

__device__ inline float first_of(uint32_t pair) {
    return bf16_to_float((bf16)pair);
}

__device__ inline float second_of(uint32_t pair) {
    return __uint_as_float(pair & 0xFFFF0000U);
}

template <int N> __device__ floats<N> load(const float *from) {
    return *(const floats<N> *)from;
}

template <int N> __device__ floats<N> load(const bf16 *from) {
    floats<N> values;
    if constexpr (N == 1) {
        values[0] = bf16_to_float(*from);
    } else {
        const auto pairs = *(const packet<uint32_t, N / 2> *)from;
        for (int i = 0; i < N / 2; i++) {
            values[2 * i] = first_of(pairs[i]);
            values[2 * i + 1] = second_of(pairs[i]);
        }
    }
    return values;
}

template <int N> __device__ void store(float *to, const floats<N> &values) {
    *(floats<N> *)to = values;
}

template <int N> __device__ void store(bf16 *to, const floats<N> &values) {
    if constexpr (N == 1) {
        *to = (bf16)pack_pair(values[0], 0);
    } else {
        packet<uint32_t, N / 2> pairs;
        for (int i = 0; i < N / 2; i++)
            pairs[i] = pack_pair(values[2 * i], values[2 * i + 1]);
        *(packet<uint32_t, N / 2> *)to = pairs;
    }
}

template <int N> __device__ void add(floats<N> &sums, const floats<N> &terms) {
    for (int i = 0; i < N; i++)
        sums[i] += terms[i];
}

/* For kernels too light to be worth one copy for each type. */
__device__ inline float load_as(dtype type, const void *from, size_t index) {
    return (type == DTYPE_F32 ? load<1>((const float *)from + index)
                              : load<1>((const bf16 *)from + index))[0];
}

__device__ inline void store_as(dtype type, void *to, size_t index, float value) {
    if (type == DTYPE_F32)
        store<1>((float *)to + index, {value});
    else
        store<1>((bf16 *)to + index, {value});
}

/* Over each group of LANES adjacent lanes; all of them get the result. */
template <int LANES = WARP> __device__ float lane_sum(float value) {
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

template <int LANES = WARP> __device__ float lane_max(float value) {
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

__device__ inline float block_sum(float value) {
    __shared__ float of_warp[WARP];
    value = lane_sum(value);
    if (lane_index() == 0)
        of_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    value = lane_sum(lane_index() < (int)blockDim.x / WARP ? of_warp[lane_index()] : 0);
    __syncthreads();
    return value;
}

__device__ inline dropout_mask mask_of(const dropout &site) {
    return site.rate > 0 ? dropout_mask_of(site.step->dropout_key, site.site, site.rate)
                         : dropout_mask{0, 0, 1};
}

template <int N> __device__ void apply_mask(floats<N> &values, dropout_mask mask, size_t first) {
    if (mask.threshold)
        for (int i = 0; i < N; i++)
            values[i] *= dropout_factor(mask, (uint32_t)first + i);
}

#endif
