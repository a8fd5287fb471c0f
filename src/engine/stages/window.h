/*
 * Borders, for window stages that declare a `radius`.
 *
 * A padded row holds the columns of the stage's region and radius.width more on each side. Those
 * outside the image are its margins, which the border rule fills.
 */
#ifndef ENGINE_STAGES_WINDOW_H
#define ENGINE_STAGES_WINDOW_H

#include "base/border.h"
#include "engine/plan.h"

/* The columns of a padded row that lie inside the image. */
struct window_span {
    int x, width;
    int margin; /* how many pixels of the padded row come before them */
};

struct window_span window_span(const struct stage *stage);

static inline int window_padded_width(const struct stage *stage)
{
    return stage->region.width + 2 * stage->radius.width;
}

/* Where to put a padded row in scratch, at or after `start`, so that its span is aligned. */
size_t window_row_offset(const struct stage *stage, size_t start, size_t pixel_size);

/* Column x of input row y. The row may lie outside the image; the column may not. */
static inline const void *window_at(const struct stage *stage, const struct view *src, int x, int y,
                                    enum border border)
{
    return view_at(src, x, border_index(y, stage->in.height, border));
}

/* Points `rows` at the span's first column in the 2 * radius.height + 1 input rows around y. */
void window_rows(const struct stage *stage, const void **rows, const struct view *src, int y,
                 enum border border);

/* Fills the margins of a padded row whose span is filled, with input or with column results. */
void window_fill_margins(const struct stage *stage, void *padded, size_t pixel_size,
                         enum border border);

/* Fills a whole padded row from input row y, which may lie outside the image. */
void window_pad_row(const struct stage *stage, void *padded, const struct view *src, int y,
                    enum border border);

#endif
