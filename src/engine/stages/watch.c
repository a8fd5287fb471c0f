#include "engine/stages/watch.h"

#include <float.h>
#include <string.h>

#include "engine/stages/pixels.h"
#include "engine/stages/point.h"

struct watch {
    float lowest, highest;
    const char *warning;
    struct warnings *warnings;
};

static void watch_row(const struct point_row *row)
{
    const struct watch watch = *(const struct watch *)row->state;
    const float *samples = row->src;
    size_t count = point_row_samples(row);
    int is_inside = 1;

#pragma omp simd reduction(& : is_inside)
    for (size_t i = 0; i < count; i++)
        is_inside &= (samples[i] >= watch.lowest) & (samples[i] <= watch.highest);
    if (!is_inside)
        warnings_add(watch.warnings, watch.warning);
    memcpy(row->dst, samples, count * sizeof *samples);
}

static void plan_watch(struct plan *plan, float lowest, float highest, const char *warning)
{
    struct watch watch = { lowest, highest, warning, &plan->warnings };

    if (plan->shape.type == SAMPLE_F32)
        plan_points(plan, &(struct point_stage){
                              .map = watch_row, .state = &watch, .state_size = sizeof watch });
}

void plan_watch_range(struct plan *plan)
{
    /* Rounding is no news, and nor is the overshoot of a bicubic or Lanczos kernel. */
    float margin = plan->traits.is_blended ? 0.7F : 0.5F / UINT8_MAX;

    plan_watch(plan, -margin, 1 + margin,
               "floats outside 0..1, or NaN, were clamped; scale them to 0..1 first, as stretch "
               "does, or keep them as floats (-f tiff, -f npy, tensorize --divide)");
}

void plan_clamped_depth(struct plan *plan, enum sample_type type)
{
    if (type != SAMPLE_F32)
        plan_watch_range(plan);
    plan_depth(plan, type);
}

void plan_watch_finite(struct plan *plan)
{
    plan_watch(plan, -FLT_MAX, FLT_MAX,
               "NaN or infinity went into the tensor, and would spoil training; replace such "
               "values first, as with numpy.nan_to_num");
}
