/* For a geometric step that decides by the pixels, which a mask's plan does not have. */
#ifndef ENGINE_LOOK_H
#define ENGINE_LOOK_H

#include "engine/plan.h"

/*
 * Gives the image so far, for the step to fill in plan->sighting. The step then plans from that
 * alone, even if this gives NULL: a mask's plan finds there what was seen in its image, and any
 * other a sighting that changes nothing.
 */
const struct view *plan_look(struct plan *plan);

#endif
