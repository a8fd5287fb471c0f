/* What mean, median and gauss share: the way into and out of their working type. */
#ifndef STEPS_FILTER_SMOOTHING_H
#define STEPS_FILTER_SMOOTHING_H

#include "engine/stages/pixels.h"

/* Whether a step's 8-bit form can take the image. Weighting by alpha needs more bits. */
static inline bool is_opaque_u8(struct shape shape)
{
    return shape.type == SAMPLE_U8 && !shape.has_alpha;
}

/* Adds a stage that works on f32 samples, with colour weighted by alpha. */
static inline void plan_add_weighted(struct plan *plan, const struct stage *stage)
{
    enum sample_type type = plan->shape.type;

    plan_to_weighted_float(plan);
    plan_add(plan, stage);
    plan_from_weighted_float(plan, type);
}

#endif
