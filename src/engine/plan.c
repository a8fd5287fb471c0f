#include "engine/plan.h"

#include <stdatomic.h>

void warnings_add(struct warnings *warnings, const char *text)
{
    for (int i = 0; i < MAX_WARNINGS && text; i++) {
        const char *found = warnings->texts[i];

        if (!found && atomic_compare_exchange_strong(&warnings->texts[i], &found, text))
            return;
        if (found == text)
            return;
    }
}

void plan_fail(struct plan *plan, enum imgpre_status status, const char *format, ...)
{
    va_list arguments;

    if (plan->status != IMGPRE_OK)
        return;
    plan->status = status;
    va_start(arguments, format);
    error_set_list(plan->error, format, arguments);
    va_end(arguments);
}

void *plan_alloc(struct plan *plan, size_t count, size_t size)
{
    if (plan->status != IMGPRE_OK)
        return NULL;

    void *memory = arena_alloc(plan->arena, count, size);

    if (!memory)
        plan->status = fail_memory(plan->error);
    return memory;
}

bool plan_check_pixels(struct plan *plan, int width, int height)
{
    if (plan->status == IMGPRE_OK)
        plan->status = check_shape_size(shape_with_size(plan->shape, width, height),
                                        plan->options->max_pixels, plan->error);
    return plan->status == IMGPRE_OK;
}

bool plan_alloc_view(struct plan *plan, struct view *view, struct rect rect, size_t pixel_size)
{
    if (plan_check_pixels(plan, rect.width, rect.height))
        plan->status = view_alloc(view, plan->arena, rect, pixel_size, plan->error);
    return plan->status == IMGPRE_OK;
}

bool plan_check_size(struct plan *plan, double width, double height)
{
    if (!(width <= MAX_SIDE && height <= MAX_SIDE))
        plan_fail(plan, IMGPRE_ERR_LIMIT, "%.10gx%.10g is past the limit of %d pixels a side",
                  width, height, MAX_SIDE);
    return plan->status == IMGPRE_OK;
}

void plan_add(struct plan *plan, const struct stage *stage)
{
    struct stage *added = plan_alloc(plan, 1, sizeof *added);

    if (!added)
        return;
    *added = *stage;
    if (stage->state_size) {
        added->state = arena_copy(plan->arena, stage->state, stage->state_size);
        if (!added->state) {
            plan->status = fail_memory(plan->error);
            return;
        }
    }
    if (added->out.channels == 0)
        added->out = plan->shape;
    added->in = plan->shape;
    added->dsp = plan->dsp;
    added->previous = plan->last;

    if (plan->last)
        plan->last->next = added;
    else
        plan->first = added;
    plan->last = added;
    plan->shape = added->out;
    plan->may_reduce &= added->reduce != NULL;
    if (plan->shape.channels > MAX_COLOR_CHANNELS)
        plan->status = check_shape_size(plan->shape, UINT64_MAX, plan->error);
}

void plan_blend(struct plan *plan)
{
    plan->traits.is_binary = false;
    plan->traits.is_blended = true;
    if (plan->traits.is_palette)
        plan_warn(plan,
                  "the colours of a palette image were blended; if they are labels, add --mask");
}

void plan_move(struct plan *plan, struct matrix step)
{
    plan->transform = matrix_then(plan->transform, step);
}

void plan_clip(struct plan *plan)
{
    struct clip *clip = plan_alloc(plan, 1, sizeof *clip);

    if (!clip)
        return;
    *clip =
        (struct clip){ plan->transform, { plan->shape.width, plan->shape.height }, plan->clips };
    plan->clips = clip;
}

struct rect stage_needs(const struct stage *stage, struct rect out)
{
    if (stage->needs)
        return rect_clamp(stage->needs(stage, out), stage->in);
    if (stage->access == ACCESS_WHOLE)
        return shape_rect(stage->in);
    return rect_clamp(rect_grow(out, stage->radius.width, stage->radius.height), stage->in);
}
