/* The loops that define the tensor kernels. SIMD forms use them for the ends of their rows. */
#ifndef KERNELS_TENSOR_LOOPS_H
#define KERNELS_TENSOR_LOOPS_H

#include "kernels/half.h"
#include "kernels/pixel_loops.h"
#include "kernels/tensor.h"

/* For a loop that is called with each dtype as a constant, and so is compiled once for each. */
#define FOR_EACH_DTYPE static inline __attribute__((always_inline))

enum { CAREFUL_SUM_LANES = 8 };

FOR_EACH_DTYPE void convert_range(void *dst, enum imgpre_dtype to, const void *src,
                                  enum imgpre_dtype from, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        float_store(dst, i, float_load(src, i, from), to);
}

FOR_EACH_DTYPE void normalise_range(void *dst, const void *src, size_t begin, size_t end,
                                    struct normalisation how, enum imgpre_dtype dtype)
{
    for (size_t i = begin; i < end; i++)
        float_store(dst, i, (float_load(src, i, dtype) - how.centre) * how.scale + how.bias, dtype);
}

/* Adds up the lanes, and then the elements from `begin` on, which did not fill them. */
static inline struct sums finish_careful_sums(const double *values, const double *squares,
                                              const float *src, size_t begin, size_t end,
                                              double centre)
{
    struct sums sums = { 0 };

    for (int lane = 0; lane < CAREFUL_SUM_LANES; lane++) {
        sums.values += values[lane];
        sums.squares += squares[lane];
    }
    for (size_t i = begin; i < end; i++) {
        double value = src[i] - centre;

        sums.values += value;
        sums.squares += value * value;
    }
    return sums;
}

/* In pairs, as horizontal additions do it. */
static inline float cubic_sum(float a, float b, float c, float d, const float *weights)
{
    return (a * weights[0] + b * weights[1]) + (c * weights[2] + d * weights[3]);
}

static inline void cubic_plane_from(float *dst, const float *src, const struct cubic_taps *taps,
                                    size_t begin)
{
    for (size_t i = begin; i < taps->count; i++) {
        const float *at = src + taps->first[i];

        dst[i] = cubic_sum(at[0], at[1], at[2], at[3], taps->weights + i * CUBIC_TAPS);
    }
}

static inline void cubic_rgb_from(float *dst, const uint8_t *src, const struct cubic_taps *taps,
                                  size_t begin)
{
    for (size_t i = begin; i < taps->count; i++) {
        const uint8_t *at = src + 3 * (size_t)taps->first[i];

        for (size_t c = 0; c < 3; c++)
            dst[3 * i + c] =
                cubic_sum(at[c], at[3 + c], at[6 + c], at[9 + c], taps->weights + i * CUBIC_TAPS);
    }
}

/* The compiler vectorises this one well. */
static inline void cubic_blend_loop(float *restrict dst, const float *const rows[CUBIC_TAPS],
                                    const float weights[CUBIC_TAPS], size_t count)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = cubic_sum(rows[0][i], rows[1][i], rows[2][i], rows[3][i], weights);
}

static inline void cubic_blend_u8_from(uint8_t *restrict dst, const float *const rows[CUBIC_TAPS],
                                       const float weights[CUBIC_TAPS], size_t begin, size_t count)
{
    for (size_t i = begin; i < count; i++)
        dst[i] = (uint8_t)round_level(
            cubic_sum(rows[0][i], rows[1][i], rows[2][i], rows[3][i], weights), UINT8_MAX);
}

#endif
