#ifndef KERNELS_PLANAR_H
#define KERNELS_PLANAR_H

#include "base/cpu.h"

struct planar_kernels {
    enum cpu cpu;
};

void planar_kernels_init(struct planar_kernels *kernels, enum cpu cpu);

#endif
