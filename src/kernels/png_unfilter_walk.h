/*
 * Unfiltering is serial from pixel to pixel, so the SIMD forms work on one pixel's channels at a
 * time. This is their walk along a row. The including file first defines `struct neighbours`, whose
 * zeroed value starts a row, and unfilter_pixel(), which takes and gives the channels in a word.
 */
#ifndef KERNELS_PNG_UNFILTER_WALK_H
#define KERNELS_PNG_UNFILTER_WALK_H

#include <string.h>

#include "kernels/png.h"
#include "kernels/rows.h"

static ALWAYS_INLINE void unfilter_at(enum row_filter filter, struct neighbours *neighbours,
                                      uint8_t *dst, const uint8_t *src, const uint8_t *above,
                                      size_t size)
{
    uint32_t difference = 0;
    uint32_t up = 0;

    memcpy(&difference, src, size);
    memcpy(&up, above, size);

    uint32_t pixel = unfilter_pixel(filter, neighbours, difference, up);

    memcpy(dst, &pixel, size);
}

/* A pixel of three bytes moves as four, but for the last. The next one overwrites the extra. */
static ALWAYS_INLINE void unfilter_walk(enum row_filter filter, uint8_t *dst, const uint8_t *src,
                                        const uint8_t *above, size_t size, size_t pixel_size)
{
    struct neighbours neighbours = { 0 };
    size_t i = 0;

    for (; i + 4 <= size; i += pixel_size)
        unfilter_at(filter, &neighbours, dst + i, src + i, above + i, 4);
    if (i < size)
        unfilter_at(filter, &neighbours, dst + i, src + i, above + i, 3);
}

static inline void unfilter_by_pixels(enum row_filter filter, uint8_t *dst, const uint8_t *src,
                                      const uint8_t *above, size_t size, size_t pixel_size)
{
    if (pixel_size < 3 || filter == ROW_FILTER_NONE || filter == ROW_FILTER_UP)
        png_unfilter_c(filter, dst, src, above, size, pixel_size);
    else if (filter == ROW_FILTER_SUB)
        unfilter_walk(ROW_FILTER_SUB, dst, src, above, size, pixel_size);
    else if (filter == ROW_FILTER_AVERAGE)
        unfilter_walk(ROW_FILTER_AVERAGE, dst, src, above, size, pixel_size);
    else
        unfilter_walk(ROW_FILTER_PAETH, dst, src, above, size, pixel_size);
}

#endif
