/* NumPy's .npy format. We write version 1.0, and read 1.0 to 3.0. */
#ifndef EMO_STORE_NPY_H
#define EMO_STORE_NPY_H

#include "store/file.h"

/* Starts a float32 matrix in `file`; the caller then writes the rows, in order, and commits. */
void npy_begin(atomic_file *file, size_t rows, size_t columns);

typedef struct npy_shape {
    size_t rows, columns;
} npy_shape;

/* A matrix of finite float16, float32 or float64 numbers, in either byte order, by rows or by
 * columns. `values` receives it by rows, for free(). */
emo_status npy_read(const char *path, npy_shape *shape, float **values, emo_error *error);

#endif
