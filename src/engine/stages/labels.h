/* Masks whose labels come as f32: those stored as floats, or as signed or wide integers. */
#ifndef ENGINE_STAGES_LABELS_H
#define ENGINE_STAGES_LABELS_H

#include "engine/plan.h"

/* The narrowest type for the plan's labels, its fill included. Integer samples keep their own. */
enum sample_type labels_narrowest_type(const struct plan *plan);

/* Fails the plan unless every label is a whole number. False if it has failed. */
bool plan_check_labels(struct plan *plan);

/* Turns f32 labels into u8 or u16 of the same values, or fails with `remedy` in the message. */
void plan_labels(struct plan *plan, enum sample_type type, const char *remedy);

#endif
