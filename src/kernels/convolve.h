/* Filtering 8-bit rows by any kernel, in fixed point and two taps at a time. */
#ifndef KERNELS_CONVOLVE_H
#define KERNELS_CONVOLVE_H

#include <stddef.h>
#include <stdint.h>

#include "base/cpu.h"

/* A sample, and that of the next pixel; or the weights for them. */
struct sample_pair {
    int16_t own, next;
};

struct pair_tap {
    ptrdiff_t offset; /* in pairs */
    struct sample_pair weights;
};

/* No sum may overflow 31 bits. */
struct pair_filter {
    const struct pair_tap *taps;
    size_t count;
    int32_t start; /* of each sum */
    int shift;     /* the weights' bits of fraction; at least 1 */
};

/* Buffers must not overlap. */
struct convolve_kernels {
    /* `step` is the samples in a pixel, and `src` has that many more than `count`. */
    void (*pair_up)(struct sample_pair *dst, const uint8_t *src, size_t step, size_t count);

    /* dst[i] is the weighted sum of src[i + offset], rounded half to even and clamped. */
    void (*sum_pairs)(uint8_t *dst, const struct sample_pair *src, size_t count,
                      const struct pair_filter *filter);
};

void convolve_kernels_init(struct convolve_kernels *kernels, enum cpu cpu);
void convolve_kernels_avx2(struct convolve_kernels *kernels);

#endif
