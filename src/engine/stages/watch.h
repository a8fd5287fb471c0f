/*
 * Warnings that only the pixels can give, while the plan runs. Each adds a stage to a plan of f32
 * samples, and nothing to any other.
 */
#ifndef ENGINE_STAGES_WATCH_H
#define ENGINE_STAGES_WATCH_H

#include "engine/plan.h"

/* Before something that clamps to 0..1. */
void plan_watch_range(struct plan *plan);

/* plan_depth for samples that the user means to keep. */
void plan_clamped_depth(struct plan *plan, enum sample_type type);

/* Before a tensor, which takes any number. */
void plan_watch_finite(struct plan *plan);

#endif
