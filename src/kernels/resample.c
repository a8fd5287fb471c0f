#include "kernels/resample.h"

void resample_kernels_init(struct resample_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
