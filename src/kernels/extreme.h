/* The least or greatest of several rows, sample by sample: erosion and dilation. */
#ifndef KERNELS_EXTREME_H
#define KERNELS_EXTREME_H

#include "base/cpu.h"
#include "base/image.h"

enum extreme { EXTREME_MIN, EXTREME_MAX };

enum { EXTREME_MOST_ROWS = 5 };

/*
 * From 1 to EXTREME_MOST_ROWS rows of `count` samples; `dst` may be one of them. NaN loses to any
 * number, and of two zeros the earlier wins, so the grouping of rows does not change the result.
 */
typedef void extreme_kernel(void *dst, const void *const *rows, int row_count, size_t count);

struct extreme_kernels {
    extreme_kernel *of_rows[SAMPLE_F32 + 1][EXTREME_MAX + 1];

    /* high - low; integers stop at 0. */
    void (*subtract)(void *dst, const void *high, const void *low, size_t count,
                     enum sample_type type);
};

void extreme_kernels_init(struct extreme_kernels *kernels, enum cpu cpu);
void extreme_kernels_avx2(struct extreme_kernels *kernels);

#endif
