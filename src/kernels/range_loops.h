/* The loops that each instruction set compiles for itself. */
#ifndef KERNELS_RANGE_LOOPS_H
#define KERNELS_RANGE_LOOPS_H

#include <float.h>
#include <math.h>

#include "kernels/pixel_loops.h"
#include "kernels/range.h"
#include "kernels/rows.h"

static ALWAYS_INLINE void widen_u8(uint8_t *restrict lows, uint8_t *restrict highs,
                                   const uint8_t *restrict src, size_t count, bool skips,
                                   uint8_t no_data)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t missing = skips && src[i] == no_data ? UINT8_MAX : 0;
        uint8_t low = src[i] | missing;
        uint8_t high = src[i] & (uint8_t)~missing;

        lows[i] = low < lows[i] ? low : lows[i];
        highs[i] = high > highs[i] ? high : highs[i];
    }
}

static ALWAYS_INLINE void widen_u16(uint16_t *restrict lows, uint16_t *restrict highs,
                                    const uint16_t *restrict src, size_t count, bool skips,
                                    uint16_t no_data)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t missing = skips && src[i] == no_data ? UINT16_MAX : 0;
        uint16_t low = src[i] | missing;
        uint16_t high = src[i] & (uint16_t)~missing;

        lows[i] = low < lows[i] ? low : lows[i];
        highs[i] = high > highs[i] ? high : highs[i];
    }
}

static ALWAYS_INLINE void widen_f32(float *restrict lows, float *restrict highs,
                                    const float *restrict src, size_t count, float no_data)
{
    for (size_t i = 0; i < count; i++) {
        bool counts = (fabsf(src[i]) <= FLT_MAX) & (src[i] != no_data);
        float value = counts ? src[i] : NAN;

        lows[i] = value < lows[i] ? value : lows[i];
        highs[i] = value > highs[i] ? value : highs[i];
    }
}

static inline void range_widen(void *lows, void *highs, const void *src, size_t count,
                               enum sample_type type, float no_data)
{
    if (type == SAMPLE_F32)
        widen_f32(lows, highs, src, count, no_data);
    else if (type == SAMPLE_U8 && isnan(no_data))
        widen_u8(lows, highs, src, count, false, 0);
    else if (type == SAMPLE_U8)
        widen_u8(lows, highs, src, count, true, (uint8_t)no_data);
    else if (isnan(no_data))
        widen_u16(lows, highs, src, count, false, 0);
    else
        widen_u16(lows, highs, src, count, true, (uint16_t)no_data);
}

/* What a sample that is not missing becomes at least. */
static inline float least_present(enum sample_type type)
{
    return type == SAMPLE_F32 ? FLT_MIN : 1;
}

/* Maps the samples from `first` on. */
static ALWAYS_INLINE void map_samples(void *restrict dst, const void *restrict src, size_t first,
                                      size_t count, struct range_map map, enum sample_type from,
                                      enum sample_type to)
{
    float white = (float)sample_max(to);
    float least = map.has_no_data ? least_present(to) : 0;
    bool clears_nan = map.has_no_data || to != SAMPLE_F32;

    for (size_t i = first; i < count; i++) {
        float value = from == SAMPLE_U8    ? (float)((const uint8_t *)src)[i]
                      : from == SAMPLE_U16 ? (float)((const uint16_t *)src)[i]
                                           : ((const float *)src)[i];
        float level = (value - map.lows[i]) * map.factors[i];

        level = white < level ? white : level;
        level = least > level ? least : level;
        if ((map.has_no_data & (value == map.no_data)) | (clears_nan & (isnan(level) != 0)))
            level = 0;
        if (to == SAMPLE_U8)
            ((uint8_t *)dst)[i] = (uint8_t)round_even(level);
        else if (to == SAMPLE_U16)
            ((uint16_t *)dst)[i] = (uint16_t)round_even(level);
        else
            ((float *)dst)[i] = level;
    }
}

#endif
