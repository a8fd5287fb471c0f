/* The portable warp kernels, and what the SIMD forms share with them. */
#ifndef KERNELS_WARP_FORMS_H
#define KERNELS_WARP_FORMS_H

#include "kernels/warp.h"

void warp_mirror_c(uint8_t *dst, const uint8_t *src, size_t count, size_t pixel_size);
void warp_transpose_c(struct rows dst, struct rows src, int width, int height, size_t pixel_size);
void warp_pick_c(uint8_t *dst, const uint8_t *src, const int32_t *columns, size_t count,
                 size_t pixel_size);
void warp_project_c(int32_t *xs, int32_t *ys, int first, int count,
                    const struct warp_projection *projection);
void warp_sample_c(uint8_t *dst, const struct warp_source *source,
                   const struct warp_positions *positions);

void warp_move_kernels_avx2(struct warp_kernels *kernels);
void warp_sample_kernels_avx2(struct warp_kernels *kernels);

/*
 * Added before truncating to a byte. Bilinear results are multiples of 1/1024, so the excess over a
 * half changes none of them; it keeps a tie rounding up after colour is divided by alpha.
 */
#define WARP_ROUNDING (0.5f + 0x1p-12f)

#endif
