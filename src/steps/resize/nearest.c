/* Resizing by copying pixels. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/dsp.h"
#include "steps/resize/stages.h"

struct nearest {
    struct axes axes;
    const int32_t *columns, *rows; /* the input of each output in the stage's region */
};

static int inside(const struct axis *axis, double position)
{
    return clamp_int((int)position, 0, axis->inputs - 1);
}

static double position_of(const struct axis *axis, int output)
{
    if (axis->filter == AXIS_TORCH_NEAREST)
        return fmaf((float)axis->step, (float)output + 0.5f, (float)axis->start - 0.5f) + 0.5f;
    return axis_source(axis, axis->filter == AXIS_NEAREST ? output + 0.5 : output);
}

static struct tap_span picked_span(const struct axis *axis, int first, int count)
{
    bool is_pillows = axis->filter == AXIS_NEAREST;
    /* The most that Pillow's running sum strays from the product. */
    double drift = is_pillows ? DBL_EPSILON * axis->inputs * (axis->outputs + 1.0) : 0;
    int low = inside(axis, position_of(axis, first) - drift);
    int high = inside(axis, position_of(axis, first + count - 1) + drift);

    return (struct tap_span){ low, high - low + 1 };
}

static const int32_t *pick_inputs(struct plan *plan, const struct axis *axis, int first, int count)
{
    int32_t *inputs = plan_alloc(plan, (size_t)count, sizeof *inputs);
    double sum = axis_source(axis, 0.5);

    for (int i = 0; inputs && i < first + count; i++) {
        if (i >= first)
            inputs[i - first] =
                inside(axis, axis->filter == AXIS_NEAREST ? sum : position_of(axis, i));
        sum += axis->step;
    }
    return inputs;
}

static struct rect needs(const struct stage *stage, struct rect out)
{
    const struct nearest *nearest = stage->state;
    struct tap_span columns = picked_span(&nearest->axes.x, out.x, out.width);
    struct tap_span rows = picked_span(&nearest->axes.y, out.y, out.height);

    return (struct rect){ columns.first, rows.first, columns.count, rows.count };
}

static void prepare(struct stage *stage, struct plan *plan)
{
    struct nearest *nearest = stage->state;

    nearest->columns = pick_inputs(plan, &nearest->axes.x, stage->region.x, stage->region.width);
    nearest->rows = pick_inputs(plan, &nearest->axes.y, stage->region.y, stage->region.height);
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct nearest *nearest = stage->state;
    size_t width = (size_t)dst->rect.width;

    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        const int32_t *row = nearest->rows + (y - stage->region.y);

        if (y > dst->rect.y && row[0] == row[-1])
            memcpy(view_row(dst, y), view_row(dst, y - 1), width * dst->pixel_size);
        else
            stage->dsp->warp.pick(view_row(dst, y), view_at(src, nearest->columns[0], *row),
                                  nearest->columns, width, dst->pixel_size);
    }
}

void plan_resize_nearest(struct plan *plan, const struct axes *axes)
{
    struct nearest nearest = { .axes = *axes };
    struct stage stage = {
        .access = ACCESS_WINDOW,
        .out = resized_shape(plan->shape, axes),
        .state = &nearest,
        .state_size = sizeof nearest,
        .needs = needs,
        .prepare = prepare,
        .run = run,
    };

    plan_add(plan, &stage);
}
