#include "kernels/tone.h"

void tone_kernels_init(struct tone_kernels *kernels, enum cpu cpu)
{
    kernels->cpu = cpu;
}
