#include "engine/stages/labels.h"

#include "engine/stages/pixels.h"

static int highest_label(const struct plan *plan)
{
    return max_int(plan->traits.labels.highest,
                   plan->traits.is_filled ? plan->options->mask_fill : 0);
}

enum sample_type labels_narrowest_type(const struct plan *plan)
{
    const struct label_range *range = &plan->traits.labels;

    if (plan->shape.type != SAMPLE_F32)
        return plan->shape.type;
    if (range->has_others || range->lowest < 0 || range->highest > UINT16_MAX)
        return SAMPLE_F32;
    return highest_label(plan) > UINT8_MAX ? SAMPLE_U16 : SAMPLE_U8;
}

bool plan_check_labels(struct plan *plan)
{
    if (plan->traits.labels.has_others)
        plan_fail(plan, IMGPRE_ERR_SHAPE,
                  "labels are whole numbers below 16777216, but this mask has other values; only "
                  "floats (tiff, npy) can keep them");
    return plan->status == IMGPRE_OK;
}

void plan_labels(struct plan *plan, enum sample_type type, const char *remedy)
{
    int lowest = plan->traits.labels.lowest;

    if (plan->shape.type != SAMPLE_F32 || !plan_check_labels(plan))
        return;
    if (labels_narrowest_type(plan) > type)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "%s cannot hold the label %d; %s", sample_name(type),
                  lowest < 0 ? lowest : highest_label(plan), remedy);
    plan_from_float(plan, type);
}
