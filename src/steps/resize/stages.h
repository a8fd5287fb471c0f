/* The ways in which `resize` makes its pixels. */
#ifndef STEPS_RESIZE_STAGES_H
#define STEPS_RESIZE_STAGES_H

#include "steps/resize/taps.h"

enum peer { LIKE_PILLOW, LIKE_OPENCV, LIKE_TORCHVISION, LIKE_SKIMAGE };

/* Copies pixels of any type, for the nearest filters. */
void plan_resize_nearest(struct plan *plan, const struct axes *axes);

/* A stage for each axis that changes, for any other filter. u8 is rounded between the two. */
void plan_resize_passes(struct plan *plan, const struct axes *axes, enum peer like);

/* OpenCV's 2 or 4 taps on u8, with 16 bits between the passes. Skips rows that no output reads. */
void plan_resize_short_taps(struct plan *plan, const struct axes *axes);

/* The mean of each block of u8 pixels. Those at the right and the bottom may be smaller. */
void plan_block_means(struct plan *plan, struct extent block);

static inline struct shape resized_shape(struct shape shape, const struct axes *axes)
{
    return shape_with_size(shape, axes->x.outputs, axes->y.outputs);
}

#endif
