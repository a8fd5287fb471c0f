#include "engine/stages/frame.h"

#include <math.h>
#include <string.h>

#include "engine/stages/fill.h"
#include "engine/stages/no_data.h"

struct frame {
    int x, y; /* of its corner, in the input */
    union pixel fill;
};

static struct rect needs(const struct stage *stage, struct rect out)
{
    const struct frame *frame = stage->state;

    return (struct rect){ out.x + frame->x, out.y + frame->y, out.width, out.height };
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct frame *frame = stage->state;
    struct rect from = needs(stage, dst->rect);
    size_t size = dst->pixel_size;
    size_t width = (size_t)from.width;
    size_t start = (size_t)clamp_int(-from.x, 0, from.width);
    size_t end = (size_t)clamp_int(stage->in.width - from.x, 0, from.width);

    (void)scratch;
    for (int y = from.y; y < rect_bottom(from); y++) {
        uint8_t *row = view_row(dst, y - frame->y);

        if (y < 0 || y >= stage->in.height || start == end) {
            fill_pixels(row, &frame->fill, width, size);
            continue;
        }
        fill_pixels(row, &frame->fill, start, size);
        memcpy(row + start * size, view_at(src, from.x + (int)start, y), (end - start) * size);
        fill_pixels(row + end * size, &frame->fill, width - end, size);
    }
}

/* Keeps every smaller pixel that the frame touches. */
static void reduce(struct stage *stage, int factor, struct area *picture)
{
    struct frame *frame = stage->state;
    double x = picture->x + (double)frame->x / factor;
    double y = picture->y + (double)frame->y / factor;

    frame->x = (int)x;
    frame->y = (int)y;
    *picture = (struct area){ x - frame->x, y - frame->y, (double)stage->out.width / factor,
                              (double)stage->out.height / factor };
    stage->out = shape_with_size(stage->out, (int)ceil(picture->x + picture->width),
                                 (int)ceil(picture->y + picture->height));
}

void plan_frame(struct plan *plan, struct rect frame, struct numbers fill)
{
    struct shape in = plan->shape;
    bool is_inside = frame.x >= 0 && frame.y >= 0 && rect_right(frame) <= in.width &&
                     rect_bottom(frame) <= in.height;
    struct frame state = { .x = frame.x, .y = frame.y };
    struct stage stage = {
        .access = ACCESS_WINDOW,
        .out = shape_with_size(in, frame.width, frame.height),
        .state = &state,
        .state_size = sizeof state,
        .needs = needs,
        .run = run,
        .reduce = is_inside ? reduce : NULL,
    };

    if (is_inside && frame.width == in.width && frame.height == in.height)
        return;
    if (!is_inside) {
        state.fill = plan_fill(plan, fill);
        plan_warn_of_zero_fill(plan, fill);
    }
    plan_add(plan, &stage);
    plan_move(plan, matrix_translate(-frame.x, -frame.y));
    plan_clip(plan);
}
