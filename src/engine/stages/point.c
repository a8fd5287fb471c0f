#include "engine/stages/point.h"

#include <stdalign.h>
#include <string.h>

struct point_state {
    void (*map)(const struct point_row *row);
    const void *state;
    alignas(max_align_t) uint8_t copy[];
};

void points_map(const struct stage *stage, void (*map)(const struct point_row *row),
                const void *state, const struct view *dst, const struct view *src)
{
    struct point_row row = {
        .pixels = (size_t)dst->rect.width,
        .in = stage->in,
        .dsp = stage->dsp,
        .state = state,
    };

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        row.dst = view_row(dst, y);
        row.src = view_at(src, dst->rect.x, y);
        map(&row);
    }
}

static void run_points(const struct stage *stage, const struct view *dst, const struct view *src,
                       void *scratch)
{
    const struct point_state *point = stage->state;

    (void)scratch;
    points_map(stage, point->map, point->state, dst, src);
}

static void reduce(struct stage *stage, int factor, struct area *picture)
{
    (void)factor;
    (void)picture;
    stage->out = shape_with_size(stage->out, stage->in.width, stage->in.height);
}

void plan_points(struct plan *plan, const struct point_stage *point)
{
    struct point_state *state = plan_alloc(plan, 1, size_add(sizeof *state, point->state_size));

    if (!state)
        return;
    state->map = point->map;
    state->state = point->state;
    if (point->state_size)
        state->state = memcpy(state->copy, point->state, point->state_size);
    plan_add(plan, &(struct stage){
                       .access = ACCESS_POINT,
                       .out = point->out,
                       .state = state,
                       .run = run_points,
                       .reduce = reduce,
                   });
}

void *plan_last_point_state(const struct plan *plan, void (*map)(const struct point_row *row))
{
    if (!plan->last || plan->last->run != run_points)
        return NULL;

    struct point_state *point = plan->last->state;

    return point->map == map ? point->copy : NULL;
}
