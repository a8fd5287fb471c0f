#ifndef KERNELS_PIXEL_H
#define KERNELS_PIXEL_H

#include "base/cpu.h"

struct pixel_kernels {
    enum cpu cpu;
};

void pixel_kernels_init(struct pixel_kernels *kernels, enum cpu cpu);

#endif
