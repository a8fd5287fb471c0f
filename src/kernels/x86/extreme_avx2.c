#include "kernels/extreme_loops.h"

/* The compiler vectorises these well. */
void extreme_kernels_avx2(struct extreme_kernels *kernels)
{
    *kernels = extreme_loops;
}
