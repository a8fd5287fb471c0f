#ifndef KERNELS_SMOOTH_H
#define KERNELS_SMOOTH_H

#include "base/cpu.h"

struct smooth_kernels {
    enum cpu cpu;
};

void smooth_kernels_init(struct smooth_kernels *kernels, enum cpu cpu);

#endif
