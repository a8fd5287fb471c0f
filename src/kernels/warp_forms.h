/* The portable warp kernels, which the SIMD forms call for edges and for wide pixels. */
#ifndef KERNELS_WARP_FORMS_H
#define KERNELS_WARP_FORMS_H

#include "kernels/warp.h"

void warp_mirror_c(uint8_t *dst, const uint8_t *src, size_t count, size_t pixel_size);
void warp_transpose_c(struct rows dst, struct rows src, int width, int height, size_t pixel_size);
void warp_pick_c(uint8_t *dst, const uint8_t *src, const int32_t *columns, size_t count,
                 size_t pixel_size);
void warp_sample_c(uint8_t *dst, const struct warp_source *source,
                   const struct warp_positions *positions);

void warp_move_kernels_avx2(struct warp_kernels *kernels);
void warp_sample_kernels_avx2(struct warp_kernels *kernels);

/*
 * Added before truncating to a byte. Bilinear results are multiples of 1/1024, so the excess over a
 * half changes none of them; it keeps a tie rounding up after colour is divided by alpha.
 */
#define WARP_ROUNDING (0.5f + 0x1p-12f)

static inline int32_t round_position(double position)
{
    position = position > -WARP_FARTHEST ? position : -WARP_FARTHEST;
    position = position < WARP_FARTHEST ? position : WARP_FARTHEST;
    /* The addition pushes the fraction out, without a library call. */
    return (int32_t)(position + 0x1.8p52 - 0x1.8p52);
}

static inline void project_loop(int32_t *restrict xs, int32_t *restrict ys, int first, int count,
                                const struct warp_projection *projection)
{
    for (int i = 0; i < count; i++) {
        double x = first + i;
        double scale = projection->scale / (projection->at[2] * x + projection->start[2]);

        xs[i] = round_position((projection->at[0] * x + projection->start[0]) * scale);
        ys[i] = round_position((projection->at[1] * x + projection->start[1]) * scale);
    }
}

#endif
