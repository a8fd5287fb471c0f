#include "kernels/pixel.h"

void pixel_kernels_init(struct pixel_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
