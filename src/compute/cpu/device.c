/* Choosing the instruction set, and sharing the processor out. */
#include <omp.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "compute/cpu/operations.h"
#include "compute/cpu/params.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

typedef struct instruction_set {
    const char *name;
    const char *cap; /* what oneDNN calls it */
    const kernels *kernels;
    bool present, has_bf16, has_int8;
} instruction_set;

/* The best set that the processor has and ONEDNN_MAX_CPU_ISA allows. */
static instruction_set choose_instruction_set(void) {
    instruction_set best = {"baseline", "", &kernels_baseline, true, false, false};
#ifdef __x86_64__
    unsigned features = 0, unused;
    __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    const bool vnni = avx512 && __builtin_cpu_supports("avx512vnni");
    const bool bf16 = vnni && __builtin_cpu_supports("avx512bf16");
    const instruction_set sets[] = {
        {"baseline", "SSE41", &kernels_baseline, true, false, false},
        {"baseline", "AVX", &kernels_baseline, true, false, false},
        {"avx2", "AVX2", &kernels_avx2, avx2, false, false},
        {"avx2_vnni", "AVX2_VNNI", &kernels_avx2, avx2 && features & bit_AVXVNNI, false, true},
        {"avx512", "AVX512_CORE", &kernels_avx512, avx512, false, false},
        {"avx512_vnni", "AVX512_CORE_VNNI", &kernels_avx512, vnni, false, true},
        {"avx512_bf16", "AVX512_CORE_BF16", &kernels_avx512_bf16, bf16, true, true},
    };
    const char *cap = getenv("ONEDNN_MAX_CPU_ISA");
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (sets[i].present)
            best = sets[i];
        if (cap && strcasecmp(cap, sets[i].cap) == 0)
            break;
    }
#endif
    return best;
}

/* Large products in a processor's default precision go to oneDNN, but for bf16 without AMX, where
 * our tile's lead decides the speed targets (docs/cpu.md). Below LARGE_PRODUCT
 * multiplications of words, calling oneDNN is not worth its set-up. */
static onednn_share choose_onednn_share(const instruction_set *set) {
#ifdef EMO_ONEDNN
    enum {
        FP32 = 1 << PRECISION_FP32,
        NARROW = 1 << PRECISION_BF16 | 1 << PRECISION_INT8,
        LARGE_PRODUCT = 1 << 23
    };
    const char *wish = getenv("EMOTOPIC_PRODUCTS");
    if (wish && strcmp(wish, "onednn") == 0)
        return (onednn_share){FP32 | NARROW, 0};
    if ((wish && strcmp(wish, "tile") == 0) || set->kernels == &kernels_baseline)
        return (onednn_share){0};
    if (!set->has_bf16)
        return (onednn_share){FP32, LARGE_PRODUCT};
    if (onednn_has_amx())
        return (onednn_share){NARROW, LARGE_PRODUCT};
#else
    (void)set;
#endif
    return (onednn_share){0};
}

static size_t level2_bytes(void) {
#ifdef _SC_LEVEL2_CACHE_SIZE
    const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (bytes > 0)
        return (size_t)bytes;
#endif
    return 512 << 10;
}

static void cpu_device_free(device *place) {
    free(place);
}

static bool cpu_supports(const device *place, precision kind) {
    const cpu_device *cpu = (const cpu_device *)place;
    return kind == PRECISION_FP32 || (kind == PRECISION_BF16 ? cpu->has_bf16 : cpu->has_int8);
}

static dtype cpu_activation_type(const device *place, precision kind) {
    (void)place;
    return storage_type(kind);
}

/* Streams side by side never wait for each other, so they beat one stream over all threads, as far
 * as half of the memory goes. A fine-tune's gigabytes are better not multiplied at all. */
static device_plan cpu_plan(const device *place, workload kind, size_t stream_bytes) {
    (void)place;
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t room = memory / 2 / (stream_bytes + 1);
    size_t streams = kind == WORKLOAD_FINE_TUNES ? 1 : omp_get_max_threads();
    if (streams > room)
        streams = room ? room : 1;
    return (device_plan){.streams = (int)streams, .batch_rows = 512};
}

/* oneDNN compiles each size, and sums rows in blocks of 16 words. Our tile takes any size. */
static int cpu_round_rows(const device *place, int rows) {
    const unsigned precisions = ((const cpu_device *)place)->onednn.precisions;
    if (!precisions || rows <= 16)
        return rows;
    return (int)round_up(rows, precisions >> PRECISION_BF16 & 1 ? 32 : 16);
}

static const compute_ops cpu_ops = {
    .device_free = cpu_device_free,
    .supports = cpu_supports,
    .activation_type = cpu_activation_type,
    .plan = cpu_plan,
    .round_rows = cpu_round_rows,
    .stream_new = cpu_stream_new,
    .stream_free = cpu_stream_free,
    .finish = cpu_finish,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .upload = cpu_upload,
    .download = cpu_download,
    .replay = cpu_replay,
    .params_new = cpu_params_new,
    .params_free = cpu_params_free,
    .params_write = cpu_params_write,
    .params_read = cpu_params_read,
    .params_end_training = cpu_params_end_training,
    .embed = cpu_embed,
    .embed_backward = cpu_embed_backward,
    .linear = cpu_linear,
    .linear_backward = cpu_linear_backward,
    .norm = cpu_norm,
    .norm_backward = cpu_norm_backward,
    .attention = cpu_attention,
    .attention_backward = cpu_attention_backward,
    .pool = cpu_pool,
    .pool_backward = cpu_pool_backward,
    .mix = cpu_mix,
    .drop = cpu_drop,
    .add_scaled = cpu_add_scaled,
    .loss = cpu_loss,
    .adamw = cpu_adamw,
};

emo_status cpu_device_new(device **out, emo_error *error) {
    const instruction_set set = choose_instruction_set();
    cpu_device *cpu;
    TRY_ALLOC(cpu, 1, error);
    *cpu = (cpu_device){
        {.ops = &cpu_ops, .is_host = true}, set.kernels, set.has_bf16, set.has_int8, level2_bytes(),
        choose_onednn_share(&set)};
    snprintf(cpu->base.name, sizeof cpu->base.name, "cpu (%s%s)", set.name,
             cpu->onednn.precisions ? ", oneDNN" : "");
    *out = &cpu->base;
    return EMO_OK;
}
