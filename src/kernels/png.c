#include "kernels/png.h"

void png_kernels_init(struct png_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
