/* Point stages, written as a function of one row. */
#ifndef ENGINE_STAGES_POINT_H
#define ENGINE_STAGES_POINT_H

#include "engine/plan.h"

struct point_row {
    void *dst;
    const void *src;
    size_t pixels;
    struct shape in;
    const struct dsp *dsp;
    const void *state;
};

struct point_stage {
    void (*map)(const struct point_row *row);
    struct shape out; /* if left zero, the same as the input */
    /* plan_points copies `state_size` bytes. With a size of zero it keeps the pointer instead. */
    const void *state;
    size_t state_size;
};

void plan_points(struct plan *plan, const struct point_stage *point);

/* For a stage of another kind: fills `dst` as a point stage with this `map` and `state` would. */
void points_map(const struct stage *stage, void (*map)(const struct point_row *row),
                const void *state, const struct view *dst, const struct view *src);

/* The plan's own copy of the state, if its last stage runs `map`; else NULL. */
void *plan_last_point_state(const struct plan *plan, void (*map)(const struct point_row *row));

static inline size_t point_row_samples(const struct point_row *row)
{
    return row->pixels * (size_t)row->in.channels;
}

#endif
