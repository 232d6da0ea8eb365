/* oneDNN's products. They take the operands of loops/multiply.h, and also run on the calling
 * thread. */
#ifndef EMO_COMPUTE_CPU_ONEDNN_H
#define EMO_COMPUTE_CPU_ONEDNN_H

#include "compute/cpu/kernels.h"

/* One stream's compiled shapes. */
typedef struct onednn onednn;
typedef struct onednn_shape onednn_shape;

#ifdef EMO_ONEDNN
bool onednn_has_amx(void);

/* NULL if memory is short. */
onednn *onednn_new(void);
void onednn_free(onednn *);

/* Compiles the sizes of `product`, whose b and c are one panel wide, or finds them compiled. NULL
 * if oneDNN has no good code for them. The last two results stay valid, for any thread. */
const onednn_shape *onednn_prepare(onednn *, const word_product *product);
size_t onednn_scratch_bytes(const onednn_shape *);

/* False if memory ran short. */
bool onednn_multiply(const onednn_shape *, const word_product *, void *scratch);
#else
/* The core alone never has a library to pass to the others. */
#define onednn_new() NULL
#define onednn_free(library) ((void)0)
#define onednn_prepare(library, product) ((void)(product), NULL)
#define onednn_scratch_bytes(shape) 0
#define onednn_multiply(shape, product, scratch) ((void)(scratch), false)
#endif

#endif
