#include "engine/look.h"

#include "engine/engine.h"

const struct view *plan_look(struct plan *plan)
{
    if (plan->follows_image)
        return NULL;
    *plan->sighting = (struct sighting){ .content = shape_rect(plan->shape) };
    if (plan->options->mask)
        plan_fail(plan, IMGPRE_ERR_SHAPE,
                  "a mask does not show what its image does; run on the images, with --masks");
    return engine_run_so_far(plan);
}
