/* The loops that each instruction set compiles for itself. */
#ifndef KERNELS_ENHANCE_LOOPS_H
#define KERNELS_ENHANCE_LOOPS_H

#include "kernels/color_loops.h"
#include "kernels/enhance.h"

/* A sixth of the circle of hues, in halves of an 8-bit hue. */
enum { HALF_HUE_SECTOR = 85 };

static void mix(uint8_t *restrict dst, const uint8_t *base, const uint8_t *src, size_t count,
                float factor)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = clamp_byte((int)((float)base[i] + factor * (float)(src[i] - base[i])));
}

/*
 * The hue of a colour whose greatest channel is at `sector`, followed on the circle by `next` and
 * preceded by `previous`. The f32 roundings are Pillow's: they decide the hues that are whole.
 */
static inline int hue_byte(int sector, int value, int next, int previous, int chroma)
{
    int gap = value - max_int(next, previous);
    int side = next >= previous ? 1 : -1;
    float sixths = (float)(sector + side) + (float)(-side * gap) / (float)max_int(chroma, 1);
    float turns = sixths / 6 + (float)((sector + side < 0) & (gap < chroma));

    return (int)(turns * 255);
}

/* `fall` is value * saturation, and all of it applies from a sector's distance on. */
static inline uint8_t channel_at(int value, int fall, int distance)
{
    float drop = (float)(fall * clamp_int(distance, 0, HALF_HUE_SECTOR)) / (255 * HALF_HUE_SECTOR);

    return (uint8_t)(value - round_even(drop));
}

static void turn_hue(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels,
                     uint8_t turn)
{
    for (size_t i = 0; i < pixels; i++, dst += 3, src += 3) {
        int red = src[0];
        int green = src[1];
        int blue = src[2];
        int value = max_int(max_int(red, green), blue);
        int chroma = value - min_int(min_int(red, green), blue);
        int sector = value == green ? 2 : 4;
        int next = value == green ? blue : red;
        int previous = value == green ? red : green;
        int hue = hue_byte(value == red ? 0 : sector, value, value == red ? green : next,
                           value == red ? blue : previous, chroma);
        int halves = 2 * (uint8_t)(hue + turn);
        int fall = value * (int)((float)(255 * chroma) / (float)max_int(value, 1));

        dst[0] = channel_at(value, fall, 2 * HALF_HUE_SECTOR - abs(halves - 3 * HALF_HUE_SECTOR));
        dst[1] = channel_at(value, fall, abs(halves - 2 * HALF_HUE_SECTOR) - HALF_HUE_SECTOR);
        dst[2] = channel_at(value, fall, abs(halves - 4 * HALF_HUE_SECTOR) - HALF_HUE_SECTOR);
    }
}

static void soften(uint8_t *restrict dst, const uint8_t *const rows[3], size_t step, size_t count)
{
    const uint8_t *above = rows[0];
    const uint8_t *row = rows[1];
    const uint8_t *below = rows[2];

    for (size_t i = 0; i < count; i++) {
        uint16_t left = (uint16_t)(above[i] + row[i] + below[i]);
        uint16_t middle = (uint16_t)(above[i + step] + 5 * row[i + step] + below[i + step]);
        uint16_t right = (uint16_t)(above[i + 2 * step] + row[i + 2 * step] + below[i + 2 * step]);

        dst[i] = (uint8_t)((uint16_t)(left + middle + right + 6) / 13);
    }
}

static void slide_box(uint8_t *restrict dst, uint32_t *restrict sums, struct box_rows rows,
                      struct box_weights weights, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t outer = (uint32_t)(rows.above[i] + rows.below[i]);

        sums[i] += (uint32_t)(rows.last[i] - rows.above[i]);

        uint32_t total = sums[i] * weights.inner + outer * weights.outer;

        dst[i] = (uint8_t)((total + (1u << (BOX_WEIGHT_BITS - 1))) >> BOX_WEIGHT_BITS);
    }
}

static void unsharp(uint8_t *restrict dst, const uint8_t *src, const uint8_t *blurred, size_t count,
                    int percent, int threshold)
{
    for (size_t i = 0; i < count; i++) {
        int detail = src[i] - blurred[i];

        dst[i] = clamp_byte(src[i] + (abs(detail) > threshold ? detail : 0) * percent / 100);
    }
}

static const struct enhance_kernels enhance_loops = {
    .mix = mix,
    .turn_hue = turn_hue,
    .soften = soften,
    .slide_box = slide_box,
    .unsharp = unsharp,
};

#endif
