/* Three rows that move down a strip: what 3x3 kernels read. */
#ifndef ENGINE_STAGES_STENCIL_H
#define ENGINE_STAGES_STENCIL_H

#include "engine/stages/window.h"
#include "kernels/edge.h"

struct row_ring {
    void *above, *middle, *below;
};

/* The bytes that a ring of rows of `size` bytes takes, all of them aligned. */
static inline size_t row_ring_size(size_t size)
{
    return 3 * size_round_up(size, ARENA_ALIGNMENT);
}

static inline struct row_ring row_ring_in(void *memory, size_t size)
{
    size_t stride = row_ring_size(size) / 3;

    return (struct row_ring){ memory, (uint8_t *)memory + stride, (uint8_t *)memory + 2 * stride };
}

/* Moves down a row. `below` is then the caller's to fill. */
static inline void row_ring_turn(struct row_ring *ring)
{
    *ring = (struct row_ring){ ring->middle, ring->below, ring->above };
}

static inline struct stencil row_ring_stencil(const struct row_ring *ring)
{
    return (struct stencil){ ring->above, ring->middle, ring->below };
}

/* Reads a stage's input as padded rows, and pads each only once. */
struct stencil_reader {
    const struct stage *stage;
    const struct view *src;
    enum border border;
    struct row_ring ring;
    int y; /* of the next stencil's middle row */
};

/* The scratch that a reader needs. */
size_t stencil_reader_size(const struct stage *stage);

/* For a stage whose only scratch is a reader's. */
void stencil_prepare(struct stage *stage, struct plan *plan);

struct stencil_reader stencil_reader_at(const struct stage *stage, const struct view *src,
                                        void *scratch, int y, enum border border);

/* Valid until the next call. */
struct stencil stencil_read(struct stencil_reader *reader);

#endif
