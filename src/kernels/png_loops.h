/* The forward filters, as plain loops that each instruction set's file has vectorised. */
#ifndef KERNELS_PNG_LOOPS_H
#define KERNELS_PNG_LOOPS_H

#include <stdbool.h>
#include <string.h>

#include "kernels/png.h"

static inline uint8_t byte_distance(uint8_t a, uint8_t b)
{
    uint8_t high = a > b ? a : b;
    uint8_t low = a > b ? b : a;

    return (uint8_t)(high - low);
}

/*
 * The neighbour nearest to left + up - corner, found without leaving 8 bits. The corner can only
 * win if it lies between the other two, and its distance is then the difference of theirs.
 */
static inline uint8_t paeth_in_bytes(uint8_t left, uint8_t up, uint8_t corner)
{
    uint8_t from_left = byte_distance(up, corner);
    uint8_t from_up = byte_distance(left, corner);
    uint8_t nearer = from_left <= from_up ? left : up;
    uint8_t from_nearer = from_left <= from_up ? from_left : from_up;
    uint8_t from_corner = byte_distance(from_left, from_up);
    bool is_corner_between = byte_distance(left, up) > (from_left > from_up ? from_left : from_up);

    return (is_corner_between & (from_corner < from_nearer)) ? corner : nearer;
}

static inline void png_filter_loop(enum row_filter filter, uint8_t *restrict dst,
                                   const uint8_t *src, const uint8_t *above, size_t size,
                                   size_t pixel_size)
{
    switch (filter) {
    case ROW_FILTER_SUB:
        memcpy(dst, src, pixel_size);
        for (size_t i = pixel_size; i < size; i++)
            dst[i] = (uint8_t)(src[i] - src[i - pixel_size]);
        break;
    case ROW_FILTER_UP:
        for (size_t i = 0; i < size; i++)
            dst[i] = (uint8_t)(src[i] - above[i]);
        break;
    case ROW_FILTER_AVERAGE:
        for (size_t i = 0; i < pixel_size; i++)
            dst[i] = (uint8_t)(src[i] - above[i] / 2);
        for (size_t i = pixel_size; i < size; i++)
            dst[i] = (uint8_t)(src[i] - (src[i - pixel_size] + above[i]) / 2);
        break;
    case ROW_FILTER_PAETH:
        for (size_t i = 0; i < pixel_size; i++)
            dst[i] = (uint8_t)(src[i] - above[i]);
        for (size_t i = pixel_size; i < size; i++)
            dst[i] = (uint8_t)(src[i] - paeth_in_bytes(src[i - pixel_size], above[i],
                                                       above[i - pixel_size]));
        break;
    default:
        memcpy(dst, src, size);
    }
}

#endif
