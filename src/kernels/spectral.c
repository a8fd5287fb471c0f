#include "kernels/spectral.h"

void spectral_kernels_init(struct spectral_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
