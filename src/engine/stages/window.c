#include "engine/stages/window.h"

#include <string.h>

struct window_span window_span(const struct stage *stage)
{
    int left = stage->region.x - stage->radius.width;
    int x = max_int(left, 0);
    int right = min_int(left + window_padded_width(stage), stage->in.width);

    return (struct window_span){ .x = x, .width = right - x, .margin = x - left };
}

size_t window_row_offset(const struct stage *stage, size_t start, size_t pixel_size)
{
    size_t margin_size = window_span(stage).margin * pixel_size;

    return size_round_up(start + margin_size, ARENA_ALIGNMENT) - margin_size;
}

void window_rows(const struct stage *stage, const void **rows, const struct view *src, int y,
                 enum border border)
{
    int x = window_span(stage).x;
    int radius = stage->radius.height;

    for (int i = 0; i <= 2 * radius; i++)
        rows[i] = window_at(stage, src, x, y - radius + i, border);
}

/* Fills pixels `first` up to `end` of a padded row. */
static inline void fill_margin(const struct stage *stage, uint8_t *padded, size_t pixel_size,
                               enum border border, int first, int end)
{
    int left = stage->region.x - stage->radius.width;
    int width = stage->in.width;

    for (int i = first; i < end; i++) {
        int x = left + i;
        int mirrored = x < 0 ? -x : 2 * (width - 1) - x;
        /* One reflection nearly always lands inside, and spares border_index its divisions. */
        int source = border_index(border == BORDER_REFLECT ? mirrored : x, width, border);

        memcpy(padded + i * pixel_size, padded + (source - left) * pixel_size, pixel_size);
    }
}

static inline void fill_margins(const struct stage *stage, void *padded, size_t pixel_size,
                                enum border border)
{
    struct window_span span = window_span(stage);

    fill_margin(stage, padded, pixel_size, border, 0, span.margin);
    fill_margin(stage, padded, pixel_size, border, span.margin + span.width,
                window_padded_width(stage));
}

void window_fill_margins(const struct stage *stage, void *padded, size_t pixel_size,
                         enum border border)
{
    /* This runs for every row, and a constant size turns each copy into a move. */
    if (pixel_size == 2)
        fill_margins(stage, padded, 2, border);
    else if (pixel_size == 4)
        fill_margins(stage, padded, 4, border);
    else if (pixel_size == 6)
        fill_margins(stage, padded, 6, border);
    else
        fill_margins(stage, padded, pixel_size, border);
}

void window_pad_row(const struct stage *stage, void *padded, const struct view *src, int y,
                    enum border border)
{
    struct window_span span = window_span(stage);

    memcpy((uint8_t *)padded + span.margin * src->pixel_size,
           window_at(stage, src, span.x, y, border), span.width * src->pixel_size);
    window_fill_margins(stage, padded, src->pixel_size, border);
}
