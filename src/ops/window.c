#include "ops/window.h"

#include <string.h>

struct window_span window_span(const struct stage *stage)
{
    int left = stage->region.x - stage->radius.width;
    int x = max_int(left, 0);
    int right = min_int(left + window_padded_width(stage), stage->in.width);

    return (struct window_span){ .x = x, .width = right - x, .margin = x - left };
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
static void fill_margin(const struct stage *stage, uint8_t *padded, size_t pixel_size,
                        enum border border, int first, int end)
{
    int left = stage->region.x - stage->radius.width;

    for (int i = first; i < end; i++) {
        int source = border_index(left + i, stage->in.width, border) - left;

        memcpy(padded + i * pixel_size, padded + source * pixel_size, pixel_size);
    }
}

void window_fill_margins(const struct stage *stage, void *padded, size_t pixel_size,
                         enum border border)
{
    struct window_span span = window_span(stage);

    fill_margin(stage, padded, pixel_size, border, 0, span.margin);
    fill_margin(stage, padded, pixel_size, border, span.margin + span.width,
                window_padded_width(stage));
}

void window_pad_row(const struct stage *stage, void *padded, const struct view *src, int y,
                    enum border border)
{
    struct window_span span = window_span(stage);

    memcpy((uint8_t *)padded + span.margin * src->pixel_size,
           window_at(stage, src, span.x, y, border), span.width * src->pixel_size);
    window_fill_margins(stage, padded, src->pixel_size, border);
}
