#ifndef KERNELS_EDGE_H
#define KERNELS_EDGE_H

#include "base/cpu.h"

struct edge_kernels {
    enum cpu cpu;
};

void edge_kernels_init(struct edge_kernels *kernels, enum cpu cpu);

#endif
