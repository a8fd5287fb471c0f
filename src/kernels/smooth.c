#include "kernels/smooth.h"

void smooth_kernels_init(struct smooth_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
