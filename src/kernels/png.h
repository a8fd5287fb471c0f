#ifndef KERNELS_PNG_H
#define KERNELS_PNG_H

#include "base/cpu.h"

struct png_kernels {
    enum cpu cpu;
};

void png_kernels_init(struct png_kernels *kernels, enum cpu cpu);

#endif
