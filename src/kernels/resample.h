#ifndef KERNELS_RESAMPLE_H
#define KERNELS_RESAMPLE_H

#include "base/cpu.h"

struct resample_kernels {
    enum cpu cpu;
};

void resample_kernels_init(struct resample_kernels *kernels, enum cpu cpu);

#endif
