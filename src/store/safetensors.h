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

/* A string of the first file's metadata, or NULL. */
const char *safetensors_metadata(const safetensors *tensors, const char *name);

/* False if there is no tensor `name` of one or two dimensions. `found` may be NULL. */
bool safetensors_find(const safetensors *tensors, const char *name, tensor_spec *found);

/* The values of a tensor that must have this shape, valid until `tensors` is freed. F32 is read
 * in place; F16 and BF16 are widened. */
emo_status safetensors_values(safetensors *tensors, tensor_spec spec, const float **out,
                              emo_error *error);

/* Starts a file of F32 tensors; the caller then writes their values, in order, and commits.
 * `metadata` is an object of strings. */
void safetensors_begin(atomic_file *file, const tensor_spec *specs, size_t count, json_t *metadata);

#endif
