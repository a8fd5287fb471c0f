#include <string.h>

#include "base/samples.h"
#include "engine/stages/box.h"
#include "kernels/dsp.h"

/* Followed by a padded row of 16-bit column sums, and then by their running totals. */
struct byte_scratch {
    int next_row; /* the row that the column sums lead to; 0 at first, when there are none */
};

static bool has_byte_form(const struct stage *stage, struct box box)
{
    return stage->in.type == SAMPLE_U8 && box.size <= BOX_MAX_U8;
}

static size_t sums_offset(const struct stage *stage)
{
    return window_row_offset(stage, sizeof(struct byte_scratch),
                             stage->in.channels * sizeof(uint16_t));
}

/* With the spare samples that box_totals needs. */
static size_t row_length(const struct stage *stage)
{
    return ((size_t)window_padded_width(stage) + 1) * stage->in.channels + 1;
}

static size_t totals_offset(const struct stage *stage)
{
    return size_round_up(sums_offset(stage) + row_length(stage) * sizeof(uint16_t),
                         ARENA_ALIGNMENT);
}

size_t box_means_scratch_size(const struct stage *stage, struct box box)
{
    if (!has_byte_form(stage, box))
        return box_sums_scratch_size(stage, box);
    return size_add(totals_offset(stage), size_mul(row_length(stage), sizeof(uint32_t)));
}

static void sum_byte_columns(const struct stage *stage, struct box box, uint16_t *padded,
                             const struct view *src, int y, bool continues)
{
    const struct smooth_kernels *kernels = &stage->dsp->smooth;
    struct window_span span = window_span(stage);
    size_t step = (size_t)stage->in.channels;
    uint16_t *sums = padded + span.margin * step;
    size_t count = span.width * step;
    int radius = box.size / 2;

    if (continues) {
        kernels->box_slide(sums, window_at(stage, src, span.x, y + radius, box.border),
                           window_at(stage, src, span.x, y - radius - 1, box.border), count);
    } else {
        memset(sums, 0, count * sizeof *sums);
        for (int row = y - radius; row <= y + radius; row++)
            kernels->box_add(sums, window_at(stage, src, span.x, row, box.border), count);
    }
    window_fill_margins(stage, padded, step * sizeof *padded, box.border);
}

static void byte_means_row(const struct stage *stage, struct box box, uint8_t *dst,
                           const struct view *src, int y, void *scratch)
{
    const struct smooth_kernels *kernels = &stage->dsp->smooth;
    struct byte_scratch *kept = scratch;
    uint16_t *padded = (uint16_t *)((uint8_t *)scratch + sums_offset(stage));
    size_t step = (size_t)stage->in.channels;
    size_t count = stage->region.width * step;

    sum_byte_columns(stage, box, padded, src, y, y > 0 && y == kept->next_row);
    kept->next_row = y + 1;
    if (box.size <= BOX_MAX_DIRECT) {
        kernels->box_mean_direct(dst, padded, step, box.size, count);
    } else {
        uint32_t *totals = (uint32_t *)((uint8_t *)scratch + totals_offset(stage));

        kernels->box_totals(totals, padded, step, (size_t)window_padded_width(stage));
        kernels->box_mean_totals(dst, totals, step, box.size, count);
    }
}

void box_means_row(const struct stage *stage, struct box box, void *dst, const struct view *src,
                   int y, void *scratch)
{
    if (has_byte_form(stage, box)) {
        byte_means_row(stage, box, dst, src, y, scratch);
        return;
    }

    const double *sums = box_sums_row(stage, box, src, y, scratch);
    size_t count = (size_t)stage->region.width * stage->in.channels;
    enum sample_type type = stage->in.type;
    double area = box.size * box.size;

    for (size_t i = 0; i < count; i++)
        sample_store(dst, i, type, sums[i] / area);
}
