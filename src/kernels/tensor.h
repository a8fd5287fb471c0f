#ifndef KERNELS_TENSOR_H
#define KERNELS_TENSOR_H

#include "base/cpu.h"

struct tensor_kernels {
    enum cpu cpu;
};

void tensor_kernels_init(struct tensor_kernels *kernels, enum cpu cpu);

#endif
