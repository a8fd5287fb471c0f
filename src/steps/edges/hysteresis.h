/* Edge linking: the second half of Canny's detector. */
#ifndef STEPS_EDGES_HYSTERESIS_H
#define STEPS_EDGES_HYSTERESIS_H

#include "engine/plan.h"

/* From a u8 image of `enum mark`: 255 at strong marks, and at weak ones 8-connected to them. */
void plan_hysteresis(struct plan *plan);

#endif
