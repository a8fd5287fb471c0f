/*
 * Down the image, van Herk's method takes three operations a row for a window of any height.
 * Across, where that method would not vectorise, the window grows fivefold with each operation.
 * A footprint of several layers is worked from the widest: what has been gathered is spread by the
 * difference to the next layer's width, and that layer's new rows join it.
 */
#include "engine/stages/extreme_filter.h"

#include <string.h>

#include "kernels/dsp.h"

/* Up to this height, reading every row again is cheaper than van Herk's method. */
enum { TALLEST_DIRECT = 2 * EXTREME_MOST_ROWS - 1 };

uint8_t *scratch_claim(struct scratch_layout *layout, size_t size)
{
    size_t offset = layout->used;

    layout->used = size_add(offset, size_round_up(size, ARENA_ALIGNMENT));
    return layout->memory ? layout->memory + offset : NULL;
}

/* The columns that a layer reads for the filter's output, inside the image or not. */
static struct rect layer_columns(const struct extreme_filter *filter, struct rect layer)
{
    return (struct rect){ filter->out.x + layer.x, 0, filter->out.width + layer.width - 1, 1 };
}

void extreme_filter_init(struct extreme_filter *filter, const struct stage *stage,
                         enum extreme extreme, struct footprint footprint, struct rect out,
                         struct scratch_layout *layout)
{
    struct rect widest = footprint.layers[0];
    size_t pixel_size = shape_pixel_size(stage->in);

    *filter = (struct extreme_filter){
        .of_rows = stage->dsp->extreme.of_rows[stage->in.type][extreme],
        .footprint = footprint,
        .shape = stage->in,
        .out = out,
        .absent = extreme == EXTREME_MIN || stage->in.type == SAMPLE_F32 ? UINT8_MAX : 0,
    };

    struct rect padded = layer_columns(filter, widest);

    filter->in = rect_clamp(padded, stage->in);

    size_t row_size = view_stride(filter->in.width, pixel_size);
    /* The first buffer starts so that the columns inside the image are aligned. */
    size_t shift = -((filter->in.x - padded.x) * pixel_size) % ARENA_ALIGNMENT;

    filter->padded[0] = scratch_claim(layout, size_add(size_mul(padded.width, pixel_size), shift));
    filter->padded[1] = scratch_claim(layout, size_mul(padded.width, pixel_size));
    if (layout->memory)
        filter->padded[0] += shift;
    if (widest.height > TALLEST_DIRECT) {
        filter->tails.count = min_int(widest.height, stage->in.height);
        filter->tails.stride = (ptrdiff_t)row_size;
        filter->tails.data = scratch_claim(layout, size_mul(filter->tails.count, row_size));
        filter->head = scratch_claim(layout, row_size);
    }
}

/* Collects rows until the kernel can take no more. */
struct gathering {
    extreme_kernel *of_rows;
    void *dst;
    size_t samples;
    const void *rows[EXTREME_MOST_ROWS];
    int count;
};

static void gather_finish(struct gathering *gathering)
{
    gathering->of_rows(gathering->dst, gathering->rows, gathering->count, gathering->samples);
    gathering->rows[0] = gathering->dst;
    gathering->count = 1;
}

/* Rows `top` up to `bottom`, from `offset` bytes into each. */
static void gather_rows(struct gathering *gathering, const struct cyclic_rows *rows, int top,
                        int bottom, size_t offset)
{
    for (int y = top; y < bottom; y++) {
        if (gathering->count == EXTREME_MOST_ROWS)
            gather_finish(gathering);
        gathering->rows[gathering->count++] = cyclic_rows_at(rows, y) + offset;
    }
}

static void make_tails(struct extreme_filter *filter, const struct cyclic_rows *rows, int top,
                       int bottom, size_t samples)
{
    const void *pair[2] = { NULL, NULL };

    filter->tails.first = top;
    filter->split = filter->head_end = bottom;
    for (int y = bottom - 1; y >= top; y--) {
        uint8_t *tail = cyclic_rows_at(&filter->tails, y);

        pair[0] = cyclic_rows_at(rows, y);
        filter->of_rows(tail, pair, pair[1] ? 2 : 1, samples);
        pair[1] = tail;
    }
}

/* Over rows `top` up to `bottom`, in the filter's input columns. */
static void filter_down(struct extreme_filter *filter, void *dst, const struct cyclic_rows *rows,
                        int top, int bottom)
{
    size_t samples = (size_t)filter->in.width * filter->shape.channels;

    if (!filter->head) {
        struct gathering all = { filter->of_rows, dst, samples };

        gather_rows(&all, rows, top, bottom, 0);
        gather_finish(&all);
        return;
    }
    if (top >= filter->split || top < filter->tails.first || bottom < filter->head_end)
        make_tails(filter, rows, top, bottom, samples);
    if (bottom > filter->head_end) {
        struct gathering head = { filter->of_rows,
                                  filter->head,
                                  samples,
                                  { filter->head },
                                  filter->head_end > filter->split };

        gather_rows(&head, rows, filter->head_end, bottom, 0);
        gather_finish(&head);
        filter->head_end = bottom;
    }
    filter->of_rows(dst, (const void *[]){ cyclic_rows_at(&filter->tails, top), filter->head },
                    bottom > filter->split ? 2 : 1, samples);
}

/*
 * For each of `pixels`, gathers `width` pixels of `from`, which is a padded buffer. The last
 * operation, whose result is for the other buffer, is left to the caller to add to and finish.
 */
static struct gathering gather_across(const struct extreme_filter *filter, uint8_t *from,
                                      int pixels, int width)
{
    size_t pixel_size = shape_pixel_size(filter->shape);

    for (int window = 1;; window *= EXTREME_MOST_ROWS) {
        int wider = min_int(width, window * EXTREME_MOST_ROWS);
        struct gathering all = { filter->of_rows, filter->padded[from == filter->padded[0]],
                                 (size_t)(pixels + width - wider) * filter->shape.channels };

        for (int start = 0; start < wider; start += window)
            all.rows[all.count++] = from + min_int(start, wider - window) * pixel_size;
        if (wider == width)
            return all;
        gather_finish(&all);
        from = all.dst;
    }
}

/* The rows of the image that a layer covers around row y. */
static struct rect layer_rows(const struct extreme_filter *filter, struct rect layer, int y)
{
    return rect_clamp((struct rect){ 0, y + layer.y, 1, layer.height }, filter->shape);
}

/* Puts the columns of the first layer into `padded`. */
static void start_row(struct extreme_filter *filter, uint8_t *padded,
                      const struct cyclic_rows *rows, int y)
{
    size_t pixel_size = shape_pixel_size(filter->shape);
    struct rect columns = layer_columns(filter, filter->footprint.layers[0]);
    struct rect covered = layer_rows(filter, filter->footprint.layers[0], y);
    size_t before = (filter->in.x - columns.x) * pixel_size;

    memset(padded, filter->absent, before);
    filter_down(filter, padded + before, rows, covered.y, rect_bottom(covered));
    memset(padded + before + filter->in.width * pixel_size, filter->absent,
           (rect_right(columns) - rect_right(filter->in)) * pixel_size);
}

/* Gathers the rows that `layer` has and the one before it lacks, from column x on. */
static void gather_layer(struct gathering *gathering, const struct extreme_filter *filter,
                         const struct rect *layer, const struct cyclic_rows *rows, int x, int y)
{
    struct rect had = layer_rows(filter, layer[-1], y);
    struct rect has = layer_rows(filter, *layer, y);
    size_t offset = (x - filter->in.x) * shape_pixel_size(filter->shape);

    gather_rows(gathering, rows, has.y, had.y, offset);
    gather_rows(gathering, rows, rect_bottom(had), rect_bottom(has), offset);
}

/* Joins the new rows of `layer` to the part of `padded` that lies inside the image. */
static void add_layer(const struct extreme_filter *filter, uint8_t *padded,
                      const struct rect *layer, const struct cyclic_rows *rows, int y)
{
    struct rect columns = layer_columns(filter, *layer);
    struct rect inside = rect_clamp(columns, filter->shape);
    uint8_t *first = padded + (inside.x - columns.x) * shape_pixel_size(filter->shape);
    struct gathering all = {
        filter->of_rows, first, (size_t)inside.width * filter->shape.channels, { first }, 1
    };

    gather_layer(&all, filter, layer, rows, inside.x, y);
    gather_finish(&all);
}

void extreme_filter_row(struct extreme_filter *filter, void *dst, const struct cyclic_rows *rows,
                        int y)
{
    const struct rect *layer = filter->footprint.layers;
    const struct rect *last = layer + filter->footprint.count - 1;
    /* A last layer one pixel wide has no margins, so its rows can join the final operation. */
    bool ends_in_line = last > layer && last->width == 1;
    uint8_t *padded = filter->padded[0];

    start_row(filter, padded, rows, y);
    for (; layer < last - ends_in_line; layer++) {
        struct gathering spread =
            gather_across(filter, padded, layer_columns(filter, layer[1]).width,
                          layer->width - layer[1].width + 1);

        gather_finish(&spread);
        padded = spread.dst;
        add_layer(filter, padded, layer + 1, rows, y);
    }

    struct gathering all = gather_across(filter, padded, filter->out.width, layer->width);

    all.dst = dst;
    if (ends_in_line)
        gather_layer(&all, filter, last, rows, filter->out.x, y);
    gather_finish(&all);
}
