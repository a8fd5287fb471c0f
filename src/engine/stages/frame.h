/* Cropping and padding are one move: a new frame around the same pixels. */
#ifndef ENGINE_STAGES_FRAME_H
#define ENGINE_STAGES_FRAME_H

#include "engine/options/param.h"
#include "engine/plan.h"

/* The image becomes what lies in `frame`, which must overlap it; the rest is `fill`. */
void plan_frame(struct plan *plan, struct rect frame, struct numbers fill);

#endif
