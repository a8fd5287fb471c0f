#ifndef KERNELS_SPECTRAL_H
#define KERNELS_SPECTRAL_H

#include "base/cpu.h"

struct spectral_kernels {
    enum cpu cpu;
};

void spectral_kernels_init(struct spectral_kernels *kernels, enum cpu cpu);

#endif
