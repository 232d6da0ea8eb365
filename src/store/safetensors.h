/* The safetensors format: an 8-byte length, a JSON table of tensors, then their bytes. */
#ifndef EMO_STORE_SAFETENSORS_H
#define EMO_STORE_SAFETENSORS_H

#include "store/json_file.h"

/* A matrix, or with `rows` 0 a vector of `columns` values. */
typedef struct tensor_spec {
    const char *name;
    size_t rows, columns;
} tensor_spec;

/* One or more mapped files. Their tables are checked against their sizes when they are added. */
typedef struct safetensors safetensors;

emo_status safetensors_open(const char *path, safetensors **out, emo_error *error);
/* Adds the tensors of one more file of a sharded model. */
emo_status safetensors_add(safetensors *tensors, const char *path, emo_error *error);
void safetensors_free(safetensors *tensors);
DEFINE_AUTO(safetensors)

/* False if there is no tensor `name`. `found`, unless NULL, receives its last two dimensions. */
bool safetensors_find(const safetensors *tensors, const char *name, tensor_spec *found);

/* Fails unless the tensor is there, has this shape, and holds F32, F16 or BF16. */
emo_status safetensors_check(const safetensors *tensors, tensor_spec spec, emo_error *error);

/* A tensor in fp32: in the mapped file where that can be, else in a copy. */
typedef struct tensor_values {
    const float *values;
    size_t count;
    float *copy;
} tensor_values;

emo_status safetensors_read(const safetensors *tensors, tensor_spec spec, tensor_values *out,
                            emo_error *error);
/* Gives back the memory, the mapped pages too. Call it before `tensors` is freed. */
void tensor_values_clear(tensor_values *read);

/* Starts a file of F32 tensors; the caller then writes their values, in order, and commits.
 * `metadata` is an object of strings. */
void safetensors_begin(atomic_file *file, const tensor_spec *specs, size_t count, json_t *metadata);

#endif
