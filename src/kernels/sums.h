/* Adding up an image's samples, for its statistics and its perceptual hash. */
#ifndef KERNELS_SUMS_H
#define KERNELS_SUMS_H

#include "base/cpu.h"

enum {
    /* A multiple of every channel count, so that a lane only ever sees one channel. */
    CENSUS_LANES = 48,
    /* This many squares of bytes fit a lane. */
    CENSUS_LANE_DEPTH = 1 << 16,
};

struct sums_lanes {
    uint32_t sums[CENSUS_LANES], squares[CENSUS_LANES];
};

struct sums_kernels {
    /* Adds sample i, and its square, to lane i % CENSUS_LANES. */
    void (*add_to_lanes)(struct sums_lanes *lanes, const uint8_t *src, size_t count);
    /* sums[i] += src[i]. */
    void (*add_to_columns)(uint32_t *sums, const uint8_t *src, size_t count);
};

void sums_kernels_init(struct sums_kernels *kernels, enum cpu cpu);
void sums_kernels_avx2(struct sums_kernels *kernels);

#endif
