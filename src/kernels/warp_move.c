/* Copying whole pixels. The common sizes get loops of their own, in which a copy is one move. */
#include <string.h>

#include "kernels/warp_forms.h"

/* A transpose reads this many rows side by side, so that their cache lines last. */
enum { TRANSPOSE_BAND = 16 };

static ALWAYS_INLINE void pack_pixels_loop(uint8_t *restrict dst, const uint8_t *src,
                                           ptrdiff_t step, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(dst + i * size, src + (ptrdiff_t)i * step, size);
}

/* Packs together `count` pixels that lie `step` bytes apart. */
static ALWAYS_INLINE void pack_pixels(uint8_t *dst, const uint8_t *src, ptrdiff_t step,
                                      size_t count, size_t size)
{
    switch (size) {
    case 1:
        pack_pixels_loop(dst, src, step, count, 1);
        break;
    case 2:
        pack_pixels_loop(dst, src, step, count, 2);
        break;
    case 3:
        pack_pixels_loop(dst, src, step, count, 3);
        break;
    case 4:
        pack_pixels_loop(dst, src, step, count, 4);
        break;
    case 6:
        pack_pixels_loop(dst, src, step, count, 6);
        break;
    case 12:
        pack_pixels_loop(dst, src, step, count, 12);
        break;
    default:
        pack_pixels_loop(dst, src, step, count, size);
    }
}

void warp_mirror_c(uint8_t *dst, const uint8_t *src, size_t count, size_t pixel_size)
{
    if (count > 0)
        pack_pixels(dst, src + (count - 1) * pixel_size, -(ptrdiff_t)pixel_size, count, pixel_size);
}

void warp_transpose_c(struct rows dst, struct rows src, int width, int height, size_t pixel_size)
{
    ptrdiff_t size = (ptrdiff_t)pixel_size;

    for (int y = 0; y < height; y += TRANSPOSE_BAND) {
        size_t count = (size_t)min_int(TRANSPOSE_BAND, height - y);

        for (int x = 0; x < width; x++)
            pack_pixels(rows_at(dst, y * size, x).data, rows_at(src, x * size, y).data, src.stride,
                        count, pixel_size);
    }
}

/* Each move copies `moved` bytes, which may reach into the next pixel. */
static ALWAYS_INLINE void pick_loop(uint8_t *restrict dst, const uint8_t *src,
                                    const int32_t *columns, size_t count, size_t size, size_t moved)
{
    size_t roomy = count;

    while (moved > size && roomy > 0 && columns[roomy - 1] == columns[count - 1])
        roomy--;
#pragma GCC unroll 4
    for (size_t x = 0; x < roomy; x++)
        memcpy(dst + x * size, src + (size_t)(columns[x] - columns[0]) * size, moved);
    for (size_t x = roomy; x < count; x++)
        memcpy(dst + x * size, src + (size_t)(columns[x] - columns[0]) * size, size);
}

void warp_pick_c(uint8_t *dst, const uint8_t *src, const int32_t *columns, size_t count,
                 size_t pixel_size)
{
    if (pixel_size == 1)
        pick_loop(dst, src, columns, count, 1, 1);
    else if (pixel_size == 2)
        pick_loop(dst, src, columns, count, 2, 2);
    else if (pixel_size == 3)
        pick_loop(dst, src, columns, count, 3, 4);
    else if (pixel_size == 4)
        pick_loop(dst, src, columns, count, 4, 4);
    else if (pixel_size == 6)
        pick_loop(dst, src, columns, count, 6, 8);
    else if (pixel_size == 12)
        pick_loop(dst, src, columns, count, 12, 16);
    else
        pick_loop(dst, src, columns, count, pixel_size, pixel_size);
}
