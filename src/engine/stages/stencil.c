#include "engine/stages/stencil.h"

static size_t padded_row_size(const struct stage *stage)
{
    return (size_t)window_padded_width(stage) * shape_pixel_size(stage->in);
}

size_t stencil_reader_size(const struct stage *stage)
{
    return row_ring_size(padded_row_size(stage));
}

void stencil_prepare(struct stage *stage, struct plan *plan)
{
    (void)plan;
    stage->scratch_size = stencil_reader_size(stage);
}

struct stencil_reader stencil_reader_at(const struct stage *stage, const struct view *src,
                                        void *scratch, int y, enum border border)
{
    struct row_ring ring = row_ring_in(scratch, padded_row_size(stage));

    window_pad_row(stage, ring.middle, src, y - 1, border);
    window_pad_row(stage, ring.below, src, y, border);
    return (struct stencil_reader){ stage, src, border, ring, y };
}

struct stencil stencil_read(struct stencil_reader *reader)
{
    reader->y++;
    row_ring_turn(&reader->ring);
    window_pad_row(reader->stage, reader->ring.below, reader->src, reader->y, reader->border);
    return row_ring_stencil(&reader->ring);
}
