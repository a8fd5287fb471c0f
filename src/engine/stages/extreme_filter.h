/* The least or greatest sample around each one, row by row. Pixels outside take no part. */
#ifndef ENGINE_STAGES_EXTREME_FILTER_H
#define ENGINE_STAGES_EXTREME_FILTER_H

#include "engine/plan.h"
#include "kernels/extreme.h"

/* Rectangles around (0, 0), each taller and narrower than the last. Their union is the window. */
struct footprint {
    const struct rect *layers;
    int count;
};

/* Input rows: row y is number (y - first) % count. */
struct cyclic_rows {
    uint8_t *data;
    ptrdiff_t stride;
    int first, count;
};

static inline uint8_t *cyclic_rows_at(const struct cyclic_rows *ring, int y)
{
    return ring->data + (y - ring->first) % ring->count * ring->stride;
}

/* Hands out a stage's scratch; or only counts it, if there is no memory yet. */
struct scratch_layout {
    uint8_t *memory;
    size_t used;
};

uint8_t *scratch_claim(struct scratch_layout *layout, size_t size);

struct extreme_filter {
    extreme_kernel *of_rows;
    struct footprint footprint;
    struct shape shape;
    struct rect in, out; /* their columns */
    uint8_t absent;      /* a sample made of this byte never wins */
    uint8_t *padded[2];

    /* A tall window is the tail of the rows before `split`, and the head of those from it on. */
    struct cyclic_rows tails;
    uint8_t *head;
    int split, head_end;
};

/* For the columns of `out`, in an image of stage->in. */
void extreme_filter_init(struct extreme_filter *filter, const struct stage *stage,
                         enum extreme extreme, struct footprint footprint, struct rect out,
                         struct scratch_layout *layout);

/*
 * Makes row y from `rows`, which start at column in.x. Rows are cheap in rising order; any other
 * costs the window's height.
 */
void extreme_filter_row(struct extreme_filter *filter, void *dst, const struct cyclic_rows *rows,
                        int y);

#endif
