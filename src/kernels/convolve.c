#include "kernels/convolve_loops.h"

void convolve_kernels_init(struct convolve_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct convolve_kernels){ .pair_up = pair_up_c, .sum_pairs = sum_pairs_c };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        convolve_kernels_avx2(kernels);
#else
    (void)cpu; /* on Arm the portable loops compile to NEON as they are */
#endif
}
