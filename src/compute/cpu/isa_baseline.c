#include "compute/cpu/kernels.h"

/* SSE2 on x86-64, NEON on Arm. */
#define KERNELS kernels_baseline
#define LANES 4
#include "compute/cpu/loops/all.h"
