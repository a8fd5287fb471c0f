/* Padding with the image's own pixels. */
#ifndef ENGINE_STAGES_EXTEND_H
#define ENGINE_STAGES_EXTEND_H

#include "base/border.h"
#include "engine/plan.h"

/* The image becomes what lies in `frame`, which must hold it; `border` makes the rest. */
void plan_extend(struct plan *plan, struct rect frame, enum border border);

#endif
