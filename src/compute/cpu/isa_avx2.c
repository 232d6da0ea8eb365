#include "compute/cpu/kernels.h"

#ifdef __x86_64__
#define KERNELS kernels_avx2
#define TARGET "avx2,fma"
#define LANES 8
#include "compute/cpu/loops/all.h"
#endif
