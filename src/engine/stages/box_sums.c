/*
 * Integers are summed exactly, so their column sums can slide. Float sums would drift, and keep a
 * NaN for ever. For them each axis is cut into blocks of the box's size, fixed to the image: a
 * window is the tail of one block and the head of the next, and both are built by adding alone.
 */
#include <string.h>

#include "base/samples.h"
#include "engine/stages/box.h"

struct box_scratch {
    int next_row; /* the row that the kept sums lead to; 0 at first, when there are none */
    double rows[];
};

/* Where the rows of the scratch start. All but `sums` and `padded` cover the span. */
struct layout {
    size_t step, span_length;
    size_t sums, padded, running, tails, end;
};

static struct layout lay_out(const struct stage *stage, struct box box)
{
    struct layout layout = { .step = (size_t)stage->in.channels * (box.with_squares ? 2 : 1) };
    /* The last of the tails is the empty one, and stays zero. */
    size_t tail_count = stage->in.type == SAMPLE_F32 ? (size_t)box.size + 1 : 0;

    layout.span_length = layout.step * window_span(stage).width;
    layout.padded = layout.sums + layout.step * stage->region.width;
    layout.running = layout.padded + layout.step * window_padded_width(stage);
    layout.tails = layout.running + layout.span_length;
    layout.end = size_add(layout.tails, size_mul(tail_count, layout.span_length));
    return layout;
}

size_t box_sums_scratch_size(const struct stage *stage, struct box box)
{
    return size_add(sizeof(struct box_scratch), size_mul(lay_out(stage, box).end, sizeof(double)));
}

struct columns {
    const struct stage *stage;
    const struct view *src;
    struct box box;
    size_t length;
};

/* dst = base + sign * (input row y). */
static void add_row(const struct columns *columns, double *dst, const double *base, int y,
                    double sign)
{
    const struct stage *stage = columns->stage;
    const void *row = window_at(stage, columns->src, window_span(stage).x, y, columns->box.border);
    enum sample_type type = stage->in.type;

    if (!columns->box.with_squares) {
        for (size_t i = 0; i < columns->length; i++)
            dst[i] = base[i] + sign * sample_load(row, i, type);
        return;
    }
    for (size_t i = 0; i < columns->length; i += 2) {
        double value = sample_load(row, i / 2, type);

        dst[i] = base[i] + sign * value;
        dst[i + 1] = base[i + 1] + sign * value * value;
    }
}

static void slide_columns(const struct columns *columns, double *running, int y, bool continues)
{
    int radius = columns->box.size / 2;

    if (continues)
        add_row(columns, running, running, y - radius - 1, -1);
    else
        memset(running, 0, columns->length * sizeof *running);
    for (int row = continues ? y + radius : y - radius; row <= y + radius; row++)
        add_row(columns, running, running, row, 1);
}

static void block_columns(const struct columns *columns, double *dst, double *head, double *tails,
                          int y, bool continues)
{
    int size = columns->box.size;
    int phase = y % size;
    int top = y - phase - size / 2; /* of the block in which the window starts */
    int head_rows = phase - 1;
    size_t length = columns->length;

    if (!continues || phase == 0) {
        for (int i = size - 1; i >= phase; i--)
            add_row(columns, tails + i * length, tails + (i + 1) * length, top + i, 1);
        memset(head, 0, length * sizeof *head);
        head_rows = 0;
    }
    for (; head_rows < phase; head_rows++)
        add_row(columns, head, head, top + size + head_rows, 1);
    for (size_t i = 0; i < length; i++)
        dst[i] = tails[phase * length + i] + head[i];
}

/* One channel of the windows that start in the block at `start`, which may be negative. */
static void sum_block(double *sums, const double *padded, size_t step, int start, int size,
                      int width)
{
    int first = max_int(start, 0);
    int end = min_int(start + size, width);
    double tail = 0;
    double head = 0;

    for (int x = start + size - 1; x >= first; x--) {
        tail += padded[x * step];
        if (x < end)
            sums[x * step] = tail;
    }
    for (int x = start + 1; x < end; x++) {
        head += padded[(x + size - 1) * step];
        if (x >= first)
            sums[x * step] += head;
    }
}

const double *box_sums_row(const struct stage *stage, struct box box, const struct view *src, int y,
                           void *scratch)
{
    struct box_scratch *kept = scratch;
    struct layout layout = lay_out(stage, box);
    struct columns columns = { stage, src, box, layout.span_length };
    double *sums = kept->rows + layout.sums;
    double *padded = kept->rows + layout.padded;
    double *span = padded + layout.step * window_span(stage).margin;
    double *running = kept->rows + layout.running;
    bool continues = y > 0 && y == kept->next_row;

    if (stage->in.type == SAMPLE_F32) {
        block_columns(&columns, span, running, kept->rows + layout.tails, y, continues);
    } else {
        slide_columns(&columns, running, y, continues);
        memcpy(span, running, layout.span_length * sizeof *span);
    }
    kept->next_row = y + 1;
    window_fill_margins(stage, padded, layout.step * sizeof *padded, box.border);

    for (int start = -(stage->region.x % box.size); start < stage->region.width;
         start += box.size) {
        for (size_t c = 0; c < layout.step; c++)
            sum_block(sums + c, padded + c, layout.step, start, box.size, stage->region.width);
    }
    return sums;
}
