/* The loops that each instruction set compiles for itself. */
#ifndef KERNELS_PLANAR_LOOPS_H
#define KERNELS_PLANAR_LOOPS_H

#include <string.h>

#include "kernels/planar.h"

static inline void split_rgb(uint8_t *restrict red, uint8_t *restrict green, uint8_t *restrict blue,
                             const uint8_t *restrict src, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++) {
        red[i] = src[3 * i];
        green[i] = src[3 * i + 1];
        blue[i] = src[3 * i + 2];
    }
}

static inline void split_8(const struct planes *dst, const uint8_t *src, size_t pixels)
{
    size_t channels = (size_t)dst->channels;
    size_t step = dst->step;

    if (channels == 3 && step == 1) {
        split_rgb(dst->channel[0], dst->channel[1], dst->channel[2], src, pixels);
        return;
    }
    for (size_t channel = 0; channel < channels; channel++) {
        uint8_t *out = dst->channel[channel];

        for (size_t i = 0; i < pixels; i++)
            out[i * step] = src[i * channels + channel];
    }
}

/* `size` is a constant in each caller, so the copy becomes one store. */
static inline void look_up(const struct planes *dst, const uint8_t *src, size_t pixels,
                           const struct level_tables *tables, size_t size)
{
    size_t channels = (size_t)dst->channels;
    size_t step = dst->step * size;

    for (size_t channel = 0; channel < channels; channel++) {
        const uint32_t *table = tables->channel[channel];
        uint8_t *out = dst->channel[channel];

#pragma GCC unroll 4
        for (size_t i = 0; i < pixels; i++)
            memcpy(out + i * step, &table[src[i * channels + channel]], size);
    }
}

#endif
