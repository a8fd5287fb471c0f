#include "steps/step.h"

#include "engine/stages/no_data.h"
#include "engine/stages/pixels.h"

static bool has_mixed_samples(const struct step_type *type, const struct plan *plan)
{
    return !type->minds_no_data && (plan->traits.is_blended || !type->geometric);
}

/* Integers have no NaN, so missing ones are mixed in as the numbers that they are. */
static void plan_around_no_data(const struct step_type *type, struct plan *plan, const void *args)
{
    plan_hide_no_data(plan);
    type->plan(plan, args);
    plan_restore_no_data(plan);
    if (plan->shape.type != SAMPLE_F32 && has_mixed_samples(type, plan))
        plan_warn(plan, "the no-data value is mixed into the samples around it; put 'convert "
                        "--depth f32' first to prevent that, or take --filter nearest");
}

void step_plan(const struct step_type *type, struct plan *plan, const void *args)
{
    if (!type->takes_bands)
        plan_colors(plan);
    if (!type->takes_bands && !type->geometric) {
        plan->traits.is_remapped = true;
        plan_lose_no_data(plan);
    }

    if (plan->traits.no_data.is_declared && !type->minds_no_data && !plan->options->mask)
        plan_around_no_data(type, plan, args);
    else
        type->plan(plan, args);
    if (has_mixed_samples(type, plan))
        plan_warn_of_unsaid_alpha(plan);
}
