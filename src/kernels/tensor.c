#include "kernels/tensor.h"

void tensor_kernels_init(struct tensor_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
