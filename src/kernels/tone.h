#ifndef KERNELS_TONE_H
#define KERNELS_TONE_H

#include "base/cpu.h"

struct tone_kernels {
    enum cpu cpu;
};

void tone_kernels_init(struct tone_kernels *kernels, enum cpu cpu);

#endif
