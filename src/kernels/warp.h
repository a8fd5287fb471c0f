/* Moving pixels: mirrors, transposes and picks. A pixel is 1 to 4 samples of any type. */
#ifndef KERNELS_WARP_H
#define KERNELS_WARP_H

#include "base/cpu.h"
#include "kernels/rows.h"

struct warp_kernels {
    void (*mirror)(uint8_t *dst, const uint8_t *src, size_t count, size_t pixel_size);
    /* `width` and `height` are the source's. */
    void (*transpose)(struct rows dst, struct rows src, int width, int height, size_t pixel_size);
    /* Copies the pixels of `columns`, which never decrease. `src` points at the first of them. */
    void (*pick)(uint8_t *dst, const uint8_t *src, const int32_t *columns, size_t count,
                 size_t pixel_size);
};

void warp_kernels_init(struct warp_kernels *kernels, enum cpu cpu);

#endif
