#include "kernels/median.h"

void median_kernels_init(struct median_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
