#ifndef KERNELS_WARP_H
#define KERNELS_WARP_H

#include "base/cpu.h"

struct warp_kernels {
    enum cpu cpu;
};

void warp_kernels_init(struct warp_kernels *kernels, enum cpu cpu);

#endif
