#include "kernels/edge.h"

void edge_kernels_init(struct edge_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
