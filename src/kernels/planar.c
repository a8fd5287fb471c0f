#include "kernels/planar.h"

void planar_kernels_init(struct planar_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
