#include "kernels/enhance_loops.h"

/* The compiler vectorises these well. */
void enhance_kernels_avx512(struct enhance_kernels *kernels)
{
    *kernels = enhance_loops;
}
