/* Where Pillow's affine transform samples, and how it blends. */
#ifndef ENGINE_STAGES_WARP_PILLOW_H
#define ENGINE_STAGES_WARP_PILLOW_H

#include "engine/plan.h"
#include "kernels/warp.h"

struct pillow_warp {
    struct matrix inverse; /* with (0, 0) at the corner of a pixel */
    /*
     * For the nearest pixel, a position along axis i is (columns[i][x] + rows[i][y]) >> shift, with
     * x and y counted in the region. NULL if that would overflow, or there is blending.
     */
    int32_t *columns[2], *rows[2];
    int shift;
};

/* `inverse` has pixel centres at whole numbers, and no perspective. */
void pillow_warp_prepare(struct pillow_warp *warp, const struct matrix *inverse, int taps,
                         const struct stage *stage, struct plan *plan);

/* Makes one row of pixels. The source has a fill. */
void pillow_warp_sample(const struct pillow_warp *warp, const struct stage *stage,
                        const struct warp_source *source, uint8_t *dst, struct rect row);

#endif
