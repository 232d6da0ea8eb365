/* Laying parameters out in one block of the card's memory, and moving them in and out. */
#include "compute/arena.h"
#include "compute/cuda/backend.h"

/* Elements: every parameter starts on 256 bytes, in bf16 too. The gaps stay 0. */
enum { PARAM_ALIGNMENT = 128, SCRATCH_FLOATS = SCRATCH_BYTES / sizeof(float) };

typedef enum part { PART_BF16_MATRICES, PART_VECTORS, PART_REST } part;

static part part_of(const param_spec *spec) {
    if (spec->kind == PARAM_MATRIX && spec->precision == PRECISION_BF16)
        return PART_BF16_MATRICES;
    return spec->kind == PARAM_VECTOR ? PART_VECTORS : PART_REST;
}

static size_t element_count(const tensor *one) {
    return (size_t)one->rows * (size_t)one->columns;
}

/* Places one part's tensors from `offset` on, and returns where they end. */
static size_t place_part(tensor *tensors, const param_spec *specs, int count, part which,
                         size_t offset) {
    for (int i = 0; i < count; i++) {
        if (part_of(&specs[i]) != which)
            continue;
        tensors[i] = (tensor){.rows = specs[i].rows, .columns = specs[i].columns, .offset = offset};
        offset += round_up(element_count(&tensors[i]), PARAM_ALIGNMENT);
    }
    return offset;
}

/* Returns the bytes needed; `memory` may be NULL. */
static size_t place_arrays(param_arrays *arrays, char *memory, bool trainable) {
    const size_t float_bytes = (arrays->end - arrays->vectors) * sizeof(float);
    arena block = {memory, 0};
    arrays->high = arena_take_bytes(&block, arrays->rest * sizeof(bf16));
    arrays->value = arena_take_bytes(&block, float_bytes);
    if (trainable) {
        arrays->low = arena_take_bytes(&block, arrays->vectors * sizeof(int16_t));
        arrays->short_gradient = arena_take_bytes(&block, arrays->vectors * sizeof(bf16));
        arrays->gradient = arena_take_bytes(&block, float_bytes);
        arrays->mean = arena_take_bytes(&block, arrays->end * sizeof(float));
        arrays->variance = arena_take_bytes(&block, arrays->end * sizeof(float));
    }
    return block.used;
}

static void point_into(const param_arrays *arrays, tensor *one) {
    const bool is_short = one->offset < arrays->vectors;
    if (one->offset < arrays->rest)
        one->rounded = arrays->high + one->offset;
    if (!is_short)
        one->value = arrays->value + (one->offset - arrays->vectors);
    if (arrays->gradient && is_short)
        one->gradient = arrays->short_gradient + one->offset;
    else if (arrays->gradient)
        one->gradient = arrays->gradient + (one->offset - arrays->vectors);
}

emo_status cuda_params_new(stream *queue, const param_spec *specs, int count, bool trainable,
                           params **out, emo_error *error) {
    for (int i = 0; i < count; i++)
        if (specs[i].kind == PARAM_MATRIX && specs[i].precision == PRECISION_INT8)
            return FAIL(error, EMO_BAD_INPUT, "int8 runs only on the CPU; use --precision bf16");
    AUTO_FREE cuda_params *own = NULL;
    AUTO_FREE tensor *tensors = NULL;
    TRY_ALLOC(own, 1, error);
    TRY_ALLOC(tensors, count, error);
    param_arrays *arrays = &own->arrays;
    arrays->vectors = place_part(tensors, specs, count, PART_BF16_MATRICES, 0);
    arrays->rest = place_part(tensors, specs, count, PART_VECTORS, arrays->vectors);
    arrays->end = place_part(tensors, specs, count, PART_REST, arrays->rest);
    const size_t bytes = place_arrays(arrays, NULL, trainable);
    own->memory = cuda_allocate(queue, bytes);
    if (!own->memory)
        return FAIL(error, EMO_NO_MEMORY,
                    "%s has too little memory free for a model of %zu MiB; free some (see "
                    "nvidia-smi), or use a smaller --encoder or --device cpu",
                    queue->device->name, bytes >> 20);
    place_arrays(arrays, own->memory, trainable);
    for (int i = 0; i < count; i++)
        point_into(arrays, &tensors[i]);
    own->base.ops = queue->ops;
    own->tensors = TAKE(tensors);
    *out = &TAKE(own)->base;
    return EMO_OK;
}

void cuda_params_free(stream *queue, params *weights) {
    cuda_params *own = (cuda_params *)weights;
    if (!own)
        return;
    cuda_release(queue, own->memory);
    free(own->tensors);
    free(own);
}

static size_t next_piece(const tensor *one, size_t done) {
    return at_most(element_count(one) - done, SCRATCH_FLOATS);
}

void cuda_params_write(stream *queue, params *weights, int index, param_slot slot,
                       const float *host) {
    const tensor one = tensor_at(weights, index);
    for (size_t done = 0, count; (count = next_piece(&one, done)); done += count) {
        cuda_upload(queue, own_stream(queue)->scratch, host + done, count * sizeof(float));
        scratch_to_slot(queue, &((cuda_params *)weights)->arrays, slot, one.offset + done, count);
    }
}

emo_status cuda_params_read(stream *queue, params *weights, int index, param_slot slot, float *host,
                            emo_error *error) {
    const param_arrays *arrays = &((cuda_params *)weights)->arrays;
    if (!arrays->mean)
        return FAIL(error, EMO_FAILED, "only trainable parameters can be read back");
    const tensor one = tensor_at(weights, index);
    for (size_t done = 0, count; (count = next_piece(&one, done)); done += count) {
        slot_to_scratch(queue, arrays, slot, one.offset + done, count);
        TRY(cuda_download(queue, host + done, own_stream(queue)->scratch, count * sizeof(float),
                          error));
    }
    return EMO_OK;
}
