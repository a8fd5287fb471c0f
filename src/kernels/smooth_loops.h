/*
 * The portable smoothing kernels. They are inline so that the vector forms can hand them short
 * rows, or compile them again for wider registers.
 */
#ifndef KERNELS_SMOOTH_LOOPS_H
#define KERNELS_SMOOTH_LOOPS_H

#include <math.h>
#include <string.h>

#include "kernels/pixel_loops.h"
#include "kernels/smooth.h"

/* Taps are added to this many samples at a time, in loops that vectorise. */
enum { SMOOTH_CHUNK = 256 };

/* Where the block after the one at `start` begins. The last overlaps, so that it ends at `count`.
 */
static inline size_t next_block(size_t start, size_t block, size_t count)
{
    return start + block == count ? count : min_size(start + block, count - block);
}

static inline void gauss_down_c(int16_t *restrict dst, const void *const *rows,
                                struct fixed_taps taps, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = GAUSS_BIAS;
    for (int tap = 0; tap <= taps.radius; tap++) {
        const uint8_t *before = rows[taps.radius - tap];
        const uint8_t *after = rows[taps.radius + tap];
        uint16_t weight = taps.weights[tap];

        for (size_t i = 0; i < count; i++)
            dst[i] = (int16_t)(dst[i] + (before[i] + after[i]) * weight);
    }
}

static inline void gauss_across_c(uint8_t *restrict dst, const int16_t *padded, size_t step,
                                  struct fixed_taps taps, size_t count)
{
    for (size_t start = 0; start < count; start += SMOOTH_CHUNK) {
        size_t length = min_size(SMOOTH_CHUNK, count - start);
        int32_t sums[SMOOTH_CHUNK] = { 0 };

        for (int tap = 0; tap <= taps.radius; tap++) {
            const int16_t *before = padded + start + (taps.radius - tap) * step;
            const int16_t *after = padded + start + (taps.radius + tap) * step;
            int16_t weight = (int16_t)taps.weights[tap];

            for (size_t i = 0; i < length; i++)
                sums[i] += before[i] * weight + after[i] * weight;
        }
        for (size_t i = 0; i < length; i++)
            dst[start + i] = (uint8_t)((sums[i] + 32768 * GAUSS_UNIT) >> 16);
    }
}

static inline void gauss_f32_c(float *restrict dst, const void *const *rows, struct float_taps taps,
                               size_t count)
{
    const float *centre = rows[taps.radius];

    for (size_t i = 0; i < count; i++)
        dst[i] = centre[i] * taps.weights[0];
    for (int tap = 1; tap <= taps.radius; tap++) {
        const float *before = rows[taps.radius - tap];
        const float *after = rows[taps.radius + tap];

        for (size_t i = 0; i < count; i++)
            dst[i] += (before[i] + after[i]) * taps.weights[tap];
    }
}

static inline void gauss_u8_f32_c(float *restrict dst, const void *const *rows,
                                  struct float_taps taps, size_t count)
{
    const uint8_t *centre = rows[taps.radius];

    for (size_t i = 0; i < count; i++)
        dst[i] = centre[i] * taps.weights[0];
    for (int tap = 1; tap <= taps.radius; tap++) {
        const uint8_t *before = rows[taps.radius - tap];
        const uint8_t *after = rows[taps.radius + tap];

        for (size_t i = 0; i < count; i++)
            dst[i] += (before[i] + after[i]) * taps.weights[tap];
    }
}

static inline void box_add_c(uint16_t *restrict sums, const uint8_t *row, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += row[i];
}

static inline void box_slide_c(uint16_t *restrict sums, const uint8_t *entering,
                               const uint8_t *leaving, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += entering[i] - leaving[i];
}

/* n / area is (n * multiplier) >> (16 + shift), for n below 2^15. */
struct box_divisor {
    uint16_t half, multiplier;
    int shift;
};

static inline struct box_divisor box_divisor(int size)
{
    int area = size * size;
    int shift = 31 - __builtin_clz((unsigned)area);

    return (struct box_divisor){ (uint16_t)(area / 2), (uint16_t)divide_up(65536 << shift, area),
                                 shift };
}

static inline void box_mean_direct_c(uint8_t *restrict dst, const uint16_t *padded, size_t step,
                                     int size, size_t count)
{
    struct box_divisor divisor = box_divisor(size);

    for (size_t start = 0; start < count; start += SMOOTH_CHUNK) {
        size_t length = min_size(SMOOTH_CHUNK, count - start);
        uint16_t sums[SMOOTH_CHUNK];

        for (size_t i = 0; i < length; i++)
            sums[i] = divisor.half;
        for (int tap = 0; tap < size; tap++) {
            for (size_t i = 0; i < length; i++)
                sums[i] += padded[start + tap * step + i];
        }
        for (size_t i = 0; i < length; i++)
            dst[start + i] = (uint8_t)(sums[i] * divisor.multiplier >> (16 + divisor.shift));
    }
}

/* Continues the totals, of which those up to and including pixel `first` are known. */
static inline void box_totals_from(uint32_t *restrict totals, const uint16_t *sums, size_t step,
                                   size_t first, size_t pixels)
{
    for (size_t channel = 0; channel < step; channel++) {
        uint32_t total = totals[first * step + channel];

        for (size_t i = first * step + channel; i < pixels * step; i += step) {
            total += sums[i];
            totals[i + step] = total;
        }
    }
}

static inline void box_totals_c(uint32_t *totals, const uint16_t *sums, size_t step, size_t pixels)
{
    memset(totals, 0, step * sizeof *totals);
    box_totals_from(totals, sums, step, 0, pixels);
}

static inline float box_scale(int size)
{
    return (float)(1.0 / (size * size));
}

static inline void box_mean_totals_c(uint8_t *restrict dst, const uint32_t *totals, size_t step,
                                     int size, size_t count)
{
    const uint32_t *ends = totals + size * step;
    float scale = box_scale(size);

    for (size_t i = 0; i < count; i++)
        dst[i] = (uint8_t)round_level((float)(int32_t)(ends[i] - totals[i]) * scale, UINT8_MAX);
}

static inline void threshold_c(uint8_t *restrict dst, const uint8_t *src, uint8_t limit,
                               struct byte_levels levels, size_t count)
{
    uint8_t flip = levels.above ^ levels.below;

    for (size_t i = 0; i < count; i++)
        dst[i] = (uint8_t)(levels.below ^ (flip & -(src[i] > limit)));
}

static inline void threshold_means_c(uint8_t *restrict means, const uint8_t *src, int offset,
                                     struct byte_levels levels, size_t count)
{
    uint8_t flip = levels.above ^ levels.below;

    for (size_t i = 0; i < count; i++) {
        bool is_above = (int16_t)(means[i] - src[i]) < (int16_t)offset;

        means[i] = (uint8_t)(levels.below ^ (flip & -is_above));
    }
}

static inline bool any_near_edge_c(const float *means, const uint8_t *src, float edge, float doubt,
                                   size_t count)
{
    int found = 0;

    for (size_t i = 0; i < count; i++)
        found |= is_near_edge(means[i], src[i], edge, doubt);
    return found;
}

static inline void sauvola_limits_c(double *restrict limits, const double *sums, double area,
                                    double sensitivity, double half_range, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double mean = sums[2 * i] / area;
        double variance = sums[2 * i + 1] / area - mean * mean;
        /* Rounding can leave the variance below zero. This clamp needs no branch. */
        double deviation = sqrt((variance + fabs(variance)) / 2);

        limits[i] = mean * (1 + sensitivity * (deviation / half_range - 1));
    }
}

#endif
