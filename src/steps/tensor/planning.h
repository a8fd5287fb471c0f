/* The stages that tensorize adds to one image's plan. */
#ifndef STEPS_TENSOR_PLANNING_H
#define STEPS_TENSOR_PLANNING_H

#include "engine/plan.h"
#include "steps/tensor/settings.h"

/* `args` is a struct tensorize. */
void tensorize_plan(struct plan *plan, const void *args);

/* The part of that which readies channels and samples for storing. Tiles take it one by one. */
void tensorize_plan_pixels(const struct tensorize *tensorize, struct plan *plan);

/* The typed dtype; without one, a mask keeps its own. */
enum imgpre_dtype tensorize_dtype(const struct tensorize *tensorize, const struct plan *plan);

#endif
