/* What the levels of an integer image become in a tensor. */
#ifndef STEPS_TENSOR_LEVELS_H
#define STEPS_TENSOR_LEVELS_H

#include "engine/plan.h"
#include "steps/tensor/settings.h"

/* Fills tensorize->levels, for floats. Its scaling must not hold --offset and --std-twice yet. */
void levels_fill(struct tensorize *tensorize);

/* --reduce-labels, on a mask. */
void plan_reduce_labels(struct plan *plan);

#endif
