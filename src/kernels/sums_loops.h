/* The loop that each instruction set compiles for itself. */
#ifndef KERNELS_SUMS_LOOPS_H
#define KERNELS_SUMS_LOOPS_H

#include "kernels/sums.h"

static inline void add_to_columns(uint32_t *restrict sums, const uint8_t *restrict src,
                                  size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += src[i];
}

#endif
