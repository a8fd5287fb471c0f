#include "kernels/enhance_loops.h"

void enhance_kernels_init(struct enhance_kernels *kernels, enum cpu cpu)
{
    *kernels = enhance_loops;
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        enhance_kernels_avx2(kernels);
    if (cpu >= CPU_AVX512)
        enhance_kernels_avx512(kernels);
#else
    (void)cpu; /* on Arm the portable loops compile to NEON as they are */
#endif
}
