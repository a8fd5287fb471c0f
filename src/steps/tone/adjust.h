/*
 * The operations of the adjust step. On u8 each has Pillow's arithmetic, and alpha always stays.
 * A factor of 1 changes nothing, 0 leaves only the base, and more moves away from it.
 */
#ifndef STEPS_TONE_ADJUST_H
#define STEPS_TONE_ADJUST_H

#include "engine/plan.h"

enum {
    ADJUST_MOST_FACTOR = 1000,
    /* Rows go through buffers on the stack, in pieces of this many pixels. */
    ADJUST_PIECE = 512,
};

/* The base is black; the mean gray; each pixel's gray; and a softened image. */
void plan_brightness(struct plan *plan, double factor);
void plan_contrast(struct plan *plan, double factor);
void plan_saturation(struct plan *plan, double factor);
void plan_sharpness(struct plan *plan, double factor);

/* By a share of the whole circle. */
void plan_hue(struct plan *plan, double turn);

/* Each channel's own range becomes black to white. */
void plan_autocontrast(struct plan *plan);

#endif
