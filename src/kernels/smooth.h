/* Gaussian and box filters, and the thresholds that are built on them. */
#ifndef KERNELS_SMOOTH_H
#define KERNELS_SMOOTH_H

#include <math.h>

#include "base/cpu.h"
#include "base/image.h"

enum {
    GAUSS_UNIT = 256, /* what the fixed-point weights of one axis sum to */
    /* Added to a column's weighted sum: half a level, which rounds, less what makes it signed. */
    GAUSS_BIAS = GAUSS_UNIT / 2 - 32768,
    BOX_MAX_DIRECT = 9, /* wider boxes are cheaper from running totals */
    BOX_MAX_U8 = 255,   /* a column's sum must fit 16 bits */
};

/*
 * A symmetric kernel as pairs of taps: weights[i] serves the two at distance i. The centre counts
 * as a pair too, so weights[0] is half of its weight and all of them sum to GAUSS_UNIT / 2.
 * The radius is at least 1. Every weight is below 128, and from weights[2] on none is above 64.
 */
struct fixed_taps {
    const uint16_t *weights;
    int radius;
};

/* weights[0] is the centre's, and weights[i] serves the two taps at distance i. */
struct float_taps {
    const float *weights;
    int radius;
};

/* What a threshold writes. */
struct byte_levels {
    uint8_t above, below;
};

static inline bool is_near_edge(float mean, uint8_t value, float edge, float doubt)
{
    return fabsf(mean - value - edge) < doubt;
}

/*
 * `count` is in samples, and `step` is the samples in a pixel. `rows` holds the 2 * radius + 1 rows
 * of a window. A filter along a row reads a padded row, which is longer by all of its taps but one.
 * Buffers must not overlap.
 */
struct smooth_kernels {
    /* Down the columns, plus GAUSS_BIAS; then along the row. Only the second rounds. */
    void (*gauss_down)(int16_t *dst, const void *const *rows, struct fixed_taps taps, size_t count);
    void (*gauss_across)(uint8_t *dst, const int16_t *padded, size_t step, struct fixed_taps taps,
                         size_t count);

    /* From f32 rows and from u8 rows. The centre is summed first, and then each pair outwards. */
    void (*gauss_f32)(float *dst, const void *const *rows, struct float_taps taps, size_t count);
    void (*gauss_u8_f32)(float *dst, const void *const *rows, struct float_taps taps, size_t count);

    /* Column sums gain a row; or gain one and lose another. */
    void (*box_add)(uint16_t *sums, const uint8_t *row, size_t count);
    void (*box_slide)(uint16_t *sums, const uint8_t *entering, const uint8_t *leaving,
                      size_t count);

    /* The nearest level to the mean of `size` column sums; size is odd, 3 to BOX_MAX_DIRECT. */
    void (*box_mean_direct)(uint8_t *dst, const uint16_t *padded, size_t step, int size,
                            size_t count);

    /*
     * totals[p] is the sum of the pixels before p, modulo 2^32, for p up to and including `pixels`.
     * Both buffers need room for one more sample, whose value is of no account.
     */
    void (*box_totals)(uint32_t *totals, const uint16_t *sums, size_t step, size_t pixels);

    /* The mean of `size` column sums, from their totals: scaled in f32, then rounded. */
    void (*box_mean_totals)(uint8_t *dst, const uint32_t *totals, size_t step, int size,
                            size_t count);

    /* Above is v > limit. */
    void (*threshold)(uint8_t *dst, const uint8_t *src, uint8_t limit, struct byte_levels levels,
                      size_t count);

    /* Above is v - mean > -offset, for an offset of -256 to 256. It replaces the means. */
    void (*threshold_means)(uint8_t *means, const uint8_t *src, int offset,
                            struct byte_levels levels, size_t count);

    /* Whether is_near_edge holds for any sample. */
    bool (*any_near_edge)(const float *means, const uint8_t *src, float edge, float doubt,
                          size_t count);

    /* Sauvola's limits, from the sum and the sum of squares of each window of `area` samples. */
    void (*sauvola_limits)(double *limits, const double *sums, double area, double sensitivity,
                           double half_range, size_t count);
};

void smooth_kernels_init(struct smooth_kernels *kernels, enum cpu cpu);
void smooth_kernels_avx2(struct smooth_kernels *kernels);
void smooth_kernels_avx512(struct smooth_kernels *kernels);
void smooth_kernels_neon(struct smooth_kernels *kernels);

#endif
