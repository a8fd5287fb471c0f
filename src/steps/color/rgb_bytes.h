/* Running a function of 8-bit RGB pixels on rows that may have alpha, which stays. */
#ifndef STEPS_COLOR_RGB_BYTES_H
#define STEPS_COLOR_RGB_BYTES_H

#include "base/samples.h"
#include "engine/stages/point.h"
#include "kernels/dsp.h"

typedef void rgb_function(const struct point_row *row, uint8_t *dst, const uint8_t *src,
                          size_t pixels);

static inline void map_rgb_bytes(const struct point_row *row, rgb_function *map)
{
    enum { PIECE = 1024 };
    static const struct channel_map drop_alpha = { 4, 3, { 0, 1, 2 } };
    static const struct channel_map add_alpha = { 3, 4, { 0, 1, 2, CHANNEL_OPAQUE } };
    const uint8_t *src = row->src;
    uint8_t *dst = row->dst;

    if (!row->in.has_alpha) {
        map(row, dst, src, row->pixels);
        return;
    }
    for (size_t start = 0; start < row->pixels; start += PIECE) {
        size_t pixels = min_size(row->pixels - start, PIECE);
        uint8_t before[3 * PIECE];
        uint8_t after[3 * PIECE];

        row->dsp->pixel.map_channels(before, src + 4 * start, pixels, &drop_alpha, SAMPLE_U8);
        map(row, after, before, pixels);
        row->dsp->pixel.map_channels(dst + 4 * start, after, pixels, &add_alpha, SAMPLE_U8);
    }
    samples_copy_alpha(dst, src, row->pixels, row->in);
}

#endif
