/* Cropping and padding are one move: a new frame around the same pixels. */
#ifndef OPS_FRAME_H
#define OPS_FRAME_H

#include "ops/param.h"
#include "ops/plan.h"

/* The image becomes what lies in `frame`, which must overlap it; the rest is `fill`. */
void plan_frame(struct plan *plan, struct rect frame, struct numbers fill);

#endif
