/* The one way into the CUDA back end, which is a module loaded at run time. */
#ifndef EMO_COMPUTE_CUDA_MODULE_H
#define EMO_COMPUTE_CUDA_MODULE_H

#include "compute/compute.h"

#define CUDA_MODULE_FILE "libemotopic-cuda.so"

/* The number rises whenever compute.h changes, so that a stale module is refused. */
#define CUDA_MODULE_ENTRY "emo_cuda_open_2"

typedef emo_status cuda_open_fn(int index, device **out, emo_error *error);

#endif
