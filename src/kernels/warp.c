#include "kernels/warp.h"

#include <string.h>

static void mirror(uint8_t *dst, const uint8_t *src, size_t count, size_t pixel_size)
{
    for (size_t x = 0; x < count; x++)
        memcpy(dst + x * pixel_size, src + (count - 1 - x) * pixel_size, pixel_size);
}

static void transpose(struct rows dst, struct rows src, int width, int height, size_t pixel_size)
{
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            memcpy(rows_at(dst, y * pixel_size, x).data, rows_at(src, x * pixel_size, y).data,
                   pixel_size);
}

static void pick(uint8_t *dst, const uint8_t *src, const int32_t *columns, size_t count,
                 size_t pixel_size)
{
    for (size_t x = 0; x < count; x++)
        memcpy(dst + x * pixel_size, src + (size_t)(columns[x] - columns[0]) * pixel_size,
               pixel_size);
}

void warp_kernels_init(struct warp_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct warp_kernels){ .mirror = mirror, .transpose = transpose, .pick = pick };
    (void)cpu;
}
