/* Compiles every loop into the table KERNELS, for vectors of LANES floats and, if it is defined,
 * the instruction set TARGET. */
#ifdef TARGET
#include <immintrin.h>
#define PRAGMA_TEXT(text) _Pragma(#text)
#define PRAGMA(text) PRAGMA_TEXT(text)
#ifdef __clang__
PRAGMA(clang attribute push(__attribute__((target(TARGET))), apply_to = function))
#else
PRAGMA(GCC target(TARGET))
#endif
#endif

#include "compute/cpu/loops/layers.h"
#include "compute/cpu/loops/multiply.h"
#include "compute/cpu/loops/optimizer.h"
#include "compute/cpu/loops/pack.h"
#if LANES > 4
#include "compute/cpu/loops/quantize.h"
#endif

#if defined TARGET && defined __clang__
#pragma clang attribute pop
#endif

const kernels KERNELS = {
    .multiply = multiply,
    .finish = finish,
    .pack = pack,
    .pack_transposed = pack_transposed,
    .transpose = transpose,
    .convert = convert,
    .softmax = softmax,
    .norm = norm,
    .norm_backward = norm_backward,
    .activation_backward = activation_backward,
    .add_rows = add_rows,
    .pool = pool,
    .max_backward = max_backward,
    .mix = mix,
    .list_nonzero = list_nonzero,
    .drop = drop,
    .add_scaled = add_scaled,
    .sum_squares = sum_squares,
    .adamw = adamw,
#if LANES > 4
    .quantize = quantize,
    .quantize_weights = quantize_weights,
    .dequantize = dequantize,
#endif
};
