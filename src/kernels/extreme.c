#include "kernels/extreme_loops.h"

void extreme_kernels_init(struct extreme_kernels *kernels, enum cpu cpu)
{
    *kernels = extreme_loops;
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        extreme_kernels_avx2(kernels);
#else
    (void)cpu; /* on Arm the portable loops compile to NEON as they are */
#endif
}
