#include "engine/stages/no_data.h"

#include "base/samples.h"
#include "engine/stages/point.h"

void plan_lose_no_data(struct plan *plan)
{
    if (plan->traits.no_data.is_declared)
        plan->traits.no_data = (struct no_data){ .is_lost = true };
}

void plan_warn_of_lost_no_data(struct plan *plan)
{
    if (plan->traits.no_data.is_lost)
        plan_warn(plan, "a step has changed the no-data value, which now counts as data; "
                        "geometry, filters and stretch, with its --depth, keep it");
}

void plan_warn_of_zero_fill(struct plan *plan, struct numbers fill)
{
    struct no_data no_data = plan->traits.no_data;
    bool is_zero = fill.count == 0 || (fill.count == 1 && fill.values[0] == 0);

    if (is_zero && no_data.is_declared && no_data.value != 0 && !plan->options->mask)
        plan_warn(plan, "what lies outside the image becomes 0, which counts as data; give pad or "
                        "affine the no-data value as --fill");
}

struct replacement {
    float from, to; /* NaN is replaced too */
};

static void replace_row(const struct point_row *row)
{
    const struct replacement replacement = *(const struct replacement *)row->state;
    const float *src = row->src;
    float *dst = row->dst;
    size_t count = point_row_samples(row);

#pragma omp simd
    for (size_t i = 0; i < count; i++)
        dst[i] = src[i] < replacement.from || src[i] > replacement.from ? src[i] : replacement.to;
    samples_copy_alpha(dst, src, row->pixels, row->in);
}

static void plan_replacement(struct plan *plan, float to)
{
    struct replacement replacement = { no_data_or_nan(plan->traits.no_data), to };

    if (plan->shape.type == SAMPLE_F32 && !isnan(replacement.from))
        plan_points(plan, &(struct point_stage){ .map = replace_row,
                                                 .state = &replacement,
                                                 .state_size = sizeof replacement });
}

void plan_hide_no_data(struct plan *plan)
{
    plan_replacement(plan, NAN);
}

void plan_restore_no_data(struct plan *plan)
{
    plan_replacement(plan, no_data_or_nan(plan->traits.no_data));
}
