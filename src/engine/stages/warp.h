/* Resampling an image through a matrix, with OpenCV's or Pillow's arithmetic. */
#ifndef ENGINE_STAGES_WARP_H
#define ENGINE_STAGES_WARP_H

#include "engine/options/param.h"
#include "engine/plan.h"

enum warp_filter { WARP_BILINEAR, WARP_NEAREST, WARP_BICUBIC };
enum warp_border { WARP_CONSTANT, WARP_REPLICATE, WARP_REFLECT };
enum warp_peer { WARP_LIKE_OPENCV, WARP_LIKE_PILLOW };

extern const char *const warp_filter_names[];

struct warp_style {
    enum warp_peer like; /* Pillow has no perspective, and only the constant border */
    enum warp_filter filter;
    enum warp_border border;
    struct numbers fill;
};

static inline bool matrix_has_perspective(const struct matrix *matrix)
{
    return matrix->at[2][0] != 0 || matrix->at[2][1] != 0 || matrix->at[2][2] != 1;
}

/* False if the matrix is singular, or too extreme to invert. */
bool warp_invert(const struct matrix *matrix, struct matrix *inverse);

/* `map` goes from source to output, with pixel centres at whole numbers. Records the move. */
void plan_warp(struct plan *plan, struct matrix map, struct extent size,
               const struct warp_style *style);

#endif
