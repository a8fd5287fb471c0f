#ifndef KERNELS_MEDIAN_H
#define KERNELS_MEDIAN_H

#include "base/cpu.h"

struct median_kernels {
    enum cpu cpu;
};

void median_kernels_init(struct median_kernels *kernels, enum cpu cpu);

#endif
