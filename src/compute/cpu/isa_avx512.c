#include "compute/cpu/kernels.h"

#ifdef __x86_64__
#define KERNELS kernels_avx512
#define TARGET "avx2,fma,avx512f,avx512bw,avx512dq,avx512vl"
#define LANES 16
#include "compute/cpu/loops/all.h"
#endif
