/* The portable kernels, which the vector form also uses. */
#ifndef KERNELS_CONVOLVE_LOOPS_H
#define KERNELS_CONVOLVE_LOOPS_H

#include "kernels/color_loops.h"
#include "kernels/convolve.h"

enum { SUMS_AT_ONCE = 64 };

static inline void pair_up_c(struct sample_pair *restrict dst, const uint8_t *src, size_t step,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = (struct sample_pair){ src[i], src[i + step] };
}

static inline void sum_pairs_c(uint8_t *restrict dst, const struct sample_pair *src, size_t count,
                               const struct pair_filter *filter)
{
    int shift = filter->shift;

    for (size_t first = 0; first < count; first += SUMS_AT_ONCE) {
        size_t length = min_size(SUMS_AT_ONCE, count - first);
        int32_t sums[SUMS_AT_ONCE];

        for (size_t i = 0; i < SUMS_AT_ONCE; i++)
            sums[i] = filter->start;
        for (size_t t = 0; t < filter->count; t++) {
            const struct sample_pair *pairs = src + first + filter->taps[t].offset;
            struct sample_pair weights = filter->taps[t].weights;

            for (size_t i = 0; i < length; i++)
                sums[i] += pairs[i].own * weights.own + pairs[i].next * weights.next;
        }
        for (size_t i = 0; i < length; i++)
            dst[first + i] = clamp_byte(descale(sums[i] - (~sums[i] >> shift & 1), shift));
    }
}

#endif
