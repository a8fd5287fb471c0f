#include "kernels/planar_loops.h"

void planar_kernels_avx2(struct planar_kernels *kernels)
{
    kernels->split_8 = split_8;
}
