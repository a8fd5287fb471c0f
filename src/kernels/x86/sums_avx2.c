#include "kernels/sums_loops.h"

void sums_kernels_avx2(struct sums_kernels *kernels)
{
    kernels->add_to_columns = add_to_columns;
}
