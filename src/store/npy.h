/* NumPy's .npy format, version 1.0. */
#ifndef EMO_STORE_NPY_H
#define EMO_STORE_NPY_H

#include "store/file.h"

/* Starts a float32 matrix in `file`; the caller then writes the rows, in order, and commits. */
void npy_begin(atomic_file *file, size_t rows, size_t columns);

#endif
