/* Adding up an image's samples, for its perceptual hash. */
#ifndef KERNELS_SUMS_H
#define KERNELS_SUMS_H

#include "base/cpu.h"

struct sums_kernels {
    /* sums[i] += src[i]. */
    void (*add_to_columns)(uint32_t *sums, const uint8_t *src, size_t count);
};

void sums_kernels_init(struct sums_kernels *kernels, enum cpu cpu);
void sums_kernels_avx2(struct sums_kernels *kernels);

#endif
