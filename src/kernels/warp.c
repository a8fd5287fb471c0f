#include "kernels/warp.h"

void warp_kernels_init(struct warp_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
