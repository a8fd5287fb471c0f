/* Portable tone kernels that the vector forms also use, for short rows. */
#ifndef KERNELS_TONE_LOOPS_H
#define KERNELS_TONE_LOOPS_H

#include "kernels/pixel_loops.h"
#include "kernels/tone.h"

static inline void add_change_c(uint8_t *restrict dst, const uint8_t *rgb, const uint8_t *before,
                                const uint8_t *after, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++) {
        for (int c = 0; c < 3; c++)
            dst[3 * i + c] = (uint8_t)clamp_int(rgb[3 * i + c] + after[i] - before[i], 0, 255);
    }
}

/* OpenCV's order of operations, which decides how ties round. */
static inline float blend_four(float top_left, float top_right, float bottom_left,
                               float bottom_right, float across, float down)
{
    float top = top_left * (1 - across) + top_right * across;
    float bottom = bottom_left * (1 - across) + bottom_right * across;

    return top * (1 - down) + bottom * down;
}

static inline void blend_corners_c(uint8_t *restrict dst, const uint32_t *corners,
                                   const float *across, float down, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t four = corners[i];
        float level = blend_four((uint8_t)four, (uint8_t)(four >> 8), (uint8_t)(four >> 16),
                                 (uint8_t)(four >> 24), across[i], down);

        dst[i] = (uint8_t)round_even(level);
    }
}

static inline void correct_u8_c(uint8_t *restrict dst, const uint8_t *src, const uint8_t *flat,
                                const uint8_t *dark, const float *reference, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int black = dark ? dark[i] : 0;
        int light = flat[i] - black;
        float signal = (float)max_int(src[i] - black, 0);
        int level = round_even(signal * reference[i] / (float)max_int(light, 1));

        dst[i] = (uint8_t)(min_int(level, UINT8_MAX) & -(light > 0));
    }
}

#endif
