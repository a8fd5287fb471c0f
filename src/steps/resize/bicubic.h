/* The bicubic operator as a step, for tensorize and for the command's form on tensor files. */
#ifndef STEPS_RESIZE_BICUBIC_H
#define STEPS_RESIZE_BICUBIC_H

#include "imgpre_tensor.h"
#include "steps/step.h"

/* The arguments of step_resize_bicubic. Exactly one of `size` and `scale` is set. */
struct resize_bicubic_args {
    struct extent size;
    struct numbers scale;
    bool align_corners;
};

/* What those ask of the operator for an input of this size. The caller sets `x`. */
struct imgpre_bicubic resize_bicubic_resolve(const struct resize_bicubic_args *args, int64_t width,
                                             int64_t height);

/* A constant text if `resize` shrinks such an input enough to alias, else NULL. */
const char *resize_bicubic_warning(const struct imgpre_bicubic *resize, int64_t width,
                                   int64_t height);

/*
 * Resizes an f32 image channel by channel, unclamped and with no weighting by alpha; or a --mask
 * of any type. Records the move, and the warning.
 */
void plan_bicubic(struct plan *plan, struct extent size, bool align_corners);

#endif
