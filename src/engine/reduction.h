/* --fast-decode: a decoder that can give fewer pixels does the first part of a shrinking. */
#ifndef ENGINE_REDUCTION_H
#define ENGINE_REDUCTION_H

#include "engine/plan.h"

/*
 * For a step that is about to shrink the image to `target`. If plan->may_reduce, this has the
 * source decoded smaller, and rewrites the stages so far to suit. Returns the part of the new
 * plan->shape that stands for the whole of the old one.
 */
struct area plan_reduce(struct plan *plan, struct extent target);

#endif
