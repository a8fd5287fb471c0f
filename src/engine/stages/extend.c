#include "engine/stages/extend.h"

#include <string.h>

struct extension {
    struct rect frame; /* in the input */
    enum border border;
};

struct range {
    int first, end;
};

/*
 * The inputs, of `size`, that the places in `part` of `whole` read. Rows must be needed in order,
 * so whatever a mirror shows is needed from its end of the image to the mirror's last use.
 */
static struct range range_needed(struct range part, struct range whole, int size, bool mirrors)
{
    int first = part.first;
    int end = part.end;

    if (mirrors) {
        first = min_int(first, size - 1 - (whole.end - size));
        end = max_int(end, 1 - whole.first);
    }
    return (struct range){ clamp_int(first, 0, size - 1), clamp_int(end, 1, size) };
}

static struct rect needs(const struct stage *stage, struct rect out)
{
    const struct extension *extension = stage->state;
    struct rect frame = extension->frame;
    bool mirrors = extension->border != BORDER_REPLICATE;
    struct range x =
        range_needed((struct range){ frame.x + out.x, frame.x + rect_right(out) },
                     (struct range){ frame.x, rect_right(frame) }, stage->in.width, mirrors);
    struct range y =
        range_needed((struct range){ frame.y + out.y, frame.y + rect_bottom(out) },
                     (struct range){ frame.y, rect_bottom(frame) }, stage->in.height, mirrors);

    return (struct rect){ x.first, y.first, x.end - x.first, y.end - y.first };
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct extension *extension = stage->state;
    struct rect frame = extension->frame;
    int width = stage->in.width;
    int end = frame.x + rect_right(dst->rect);

    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        int row = border_index(frame.y + y, stage->in.height, extension->border);

        for (int x = frame.x + dst->rect.x; x < end;) {
            int count = x >= 0 && x < width ? min_int(width, end) - x : 1;

            memcpy(view_at(dst, x - frame.x, y),
                   view_at(src, border_index(x, width, extension->border), row),
                   (size_t)count * dst->pixel_size);
            x += count;
        }
    }
}

void plan_extend(struct plan *plan, struct rect frame, enum border border)
{
    struct extension extension = { frame, border };
    struct stage stage = {
        .access = ACCESS_WINDOW,
        .out = shape_with_size(plan->shape, frame.width, frame.height),
        .state = &extension,
        .state_size = sizeof extension,
        .needs = needs,
        .run = run,
    };

    if (frame.width == plan->shape.width && frame.height == plan->shape.height)
        return;
    plan_add(plan, &stage);
    plan_move(plan, matrix_translate(-frame.x, -frame.y));
}
