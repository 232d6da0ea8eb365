#include "compute/cpu/onednn.h"

#ifdef EMO_ONEDNN
#include <dnnl.h>
#include <omp.h>

enum { A, B, C, SCRATCH, ARGUMENTS };
enum { MAX_SHAPES = 256, BLOCK_WORDS = 16, MIN_ROWS = 16 };

struct onednn_shape {
    word_product sizes;
    dnnl_engine_t engine;
    dnnl_primitive_desc_t description;
    dnnl_primitive_t primitive; /* NULL if oneDNN declined */
    uint64_t last_use;
};

struct onednn {
    dnnl_engine_t engine;
    uint64_t uses;
    onednn_shape shapes[MAX_SHAPES];
};

bool onednn_has_amx(void) {
    return (dnnl_get_effective_cpu_isa() & dnnl_cpu_isa_avx512_core_amx) ==
           dnnl_cpu_isa_avx512_core_amx;
}

onednn *onednn_new(void) {
    onednn *library = array_new(1, sizeof *library);
    if (library && dnnl_engine_create(&library->engine, dnnl_cpu, 0) == dnnl_success)
        return library;
    free(library);
    return NULL;
}

static void forget(onednn_shape *shape) {
    dnnl_primitive_destroy(shape->primitive);
    dnnl_primitive_desc_destroy(shape->description);
}

void onednn_free(onednn *library) {
    if (!library)
        return;
    for (int i = 0; i < MAX_SHAPES; i++)
        forget(&library->shapes[i]);
    dnnl_engine_destroy(library->engine);
    free(library);
}

/* Versions 2 and 3 differ only in how operands and the operation are described. */
#if DNNL_VERSION_MAJOR >= 3
#define DESCRIBE(how, ...) dnnl_memory_desc_create_with_##how(__VA_ARGS__)

static void describe_matmul(onednn_shape *shape, dnnl_memory_desc_t *operands,
                            dnnl_primitive_attr_t options) {
    if (operands[A] && operands[B] && operands[C])
        dnnl_matmul_primitive_desc_create(&shape->description, shape->engine, operands[A],
                                          operands[B], NULL, operands[C], options);
    for (int i = A; i <= C; i++)
        dnnl_memory_desc_destroy(operands[i]);
}
#else
#define DESCRIBE(how, ...) dnnl_memory_desc_init_by_##how(__VA_ARGS__)

static void describe_matmul(onednn_shape *shape, dnnl_memory_desc_t *operands,
                            dnnl_primitive_attr_t options) {
    dnnl_matmul_desc_t matmul;
    if (dnnl_matmul_desc_init(&matmul, &operands[A], &operands[B], NULL, &operands[C]) ==
        dnnl_success)
        dnnl_primitive_desc_create(&shape->description, &matmul, options, shape->engine, NULL);
}
#endif

/* A panel of words is oneDNN's own blocked layout, if its length is a whole number of blocks. */
static void describe(onednn_shape *shape, dnnl_primitive_attr_t options) {
    static const struct {
        int per_word;
        dnnl_data_type_t a, b, c;
        dnnl_format_tag_t panel;
    } forms[] = {[PRECISION_FP32] = {1, dnnl_f32, dnnl_f32, dnnl_f32, dnnl_ab},
                 [PRECISION_BF16] = {2, dnnl_bf16, dnnl_bf16, dnnl_f32, dnnl_BA16a64b2a},
                 [PRECISION_INT8] = {4, dnnl_u8, dnnl_s8, dnnl_s32, dnnl_BA16a64b4a}};
    const word_product *p = &shape->sizes;
    const dnnl_dim_t per_word = forms[p->precision].per_word, length = p->words * per_word;
    dnnl_memory_desc_t operands[3] = {0};
    DESCRIBE(strides, &operands[A], 2, (dnnl_dims_t){p->rows, length}, forms[p->precision].a,
             (dnnl_dims_t){(dnnl_dim_t)p->a_stride * per_word, 1});
    DESCRIBE(tag, &operands[B], 2, (dnnl_dims_t){length, PANEL}, forms[p->precision].b,
             forms[p->precision].panel);
    DESCRIBE(tag, &operands[C], 2, (dnnl_dims_t){p->rows, PANEL}, forms[p->precision].c, dnnl_ab);
    describe_matmul(shape, operands, options);
}

/* oneDNN's reference code takes any shape, hundreds of times more slowly than ours. */
static bool is_tuned(const_dnnl_primitive_desc_t description) {
    const char *name = "ref";
    dnnl_primitive_desc_query(description, dnnl_query_impl_info_str, 0, &name);
    return !strstr(name, "ref");
}

static void compile(onednn_shape *shape) {
    dnnl_primitive_attr_t options;
    if (dnnl_primitive_attr_create(&options) != dnnl_success)
        return;
    dnnl_primitive_attr_set_scratchpad_mode(options, dnnl_scratchpad_mode_user);
    describe(shape, options);
    dnnl_primitive_attr_destroy(options);
    if (shape->description && is_tuned(shape->description))
        dnnl_primitive_create(&shape->primitive, shape->description);
}

static bool same_sizes(const word_product *a, const word_product *b) {
    return a->precision == b->precision && a->rows == b->rows && a->words == b->words &&
           a->a_stride == b->a_stride;
}

const onednn_shape *onednn_prepare(onednn *library, const word_product *product) {
    if (product->rows < MIN_ROWS || product->words % BLOCK_WORDS)
        return NULL;
    onednn_shape *shape = library->shapes, *oldest = shape;
    for (; shape < library->shapes + MAX_SHAPES && !same_sizes(&shape->sizes, product); shape++)
        oldest = shape->last_use < oldest->last_use ? shape : oldest;
    if (shape == library->shapes + MAX_SHAPES) {
        shape = oldest;
        forget(shape);
        *shape = (onednn_shape){.sizes = *product, .engine = library->engine};
        /* oneDNN plans for as many threads as OpenMP offers the caller. */
        const int threads = omp_get_max_threads();
        omp_set_num_threads(1);
        compile(shape);
        omp_set_num_threads(threads);
    }
    shape->last_use = ++library->uses;
    return shape->primitive ? shape : NULL;
}

size_t onednn_scratch_bytes(const onednn_shape *shape) {
    return dnnl_memory_desc_get_size(
        dnnl_primitive_desc_query_md(shape->description, dnnl_query_scratchpad_md, 0));
}

bool onednn_multiply(const onednn_shape *shape, const word_product *p, void *scratch) {
    const dnnl_query_t queries[] = {dnnl_query_src_md, dnnl_query_weights_md, dnnl_query_dst_md,
                                    dnnl_query_scratchpad_md};
    void *data[] = {(void *)p->a, (void *)p->b, p->c, scratch};
    dnnl_exec_arg_t arguments[] = {{DNNL_ARG_SRC, NULL},
                                   {DNNL_ARG_WEIGHTS, NULL},
                                   {DNNL_ARG_DST, NULL},
                                   {DNNL_ARG_SCRATCHPAD, NULL}};
    dnnl_stream_t queue = NULL;
    dnnl_status_t status = dnnl_stream_create(&queue, shape->engine, dnnl_stream_default_flags);
    for (int i = 0; status == dnnl_success && i < ARGUMENTS; i++)
        status = dnnl_memory_create(&arguments[i].memory,
                                    dnnl_primitive_desc_query_md(shape->description, queries[i], 0),
                                    shape->engine, data[i]);
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    if (status == dnnl_success)
        status = dnnl_primitive_execute(shape->primitive, queue, ARGUMENTS, arguments);
    omp_set_num_threads(threads);
    for (int i = 0; i < ARGUMENTS; i++)
        dnnl_memory_destroy(arguments[i].memory);
    dnnl_stream_destroy(queue);
    return status == dnnl_success;
}
#endif
