#include "kernels/sums_loops.h"

void sums_kernels_init(struct sums_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct sums_kernels){
        .add_to_columns = add_to_columns,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        sums_kernels_avx2(kernels);
#else
    (void)cpu; /* on Arm the portable loops compile to NEON as they are */
#endif
}
