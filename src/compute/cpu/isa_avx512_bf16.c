#include "compute/cpu/kernels.h"

#ifdef __x86_64__
#define KERNELS kernels_avx512_bf16
#define TARGET "avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512bf16"
#define LANES 16
#define NATIVE_BF16
#include "compute/cpu/loops/all.h"
#endif
