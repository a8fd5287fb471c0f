#include "engine/stages/morphology.h"

#include <limits.h>
#include <math.h>

#include "base/samples.h"
#include "kernels/dsp.h"

/* The head of the scratch. */
struct progress {
    bool is_laid_out;
    struct extreme_filter first, second;
    uint8_t *results[2]; /* for the operations that subtract */

    /* Rows from the first filter for the second, when they follow each other. */
    struct cyclic_rows between;
    int between_end, next_row;
};

static bool has_two_in_a_row(enum morph_op op)
{
    return op != MORPH_ERODE && op != MORPH_DILATE && op != MORPH_GRADIENT;
}

/* How far the shape reaches to each side, `row` rows from its middle. */
static int half_width(enum morph_shape shape, struct extent radius, int row)
{
    double squared = (double)radius.height * radius.height;

    if (shape == MORPH_DISC)
        return squared ? (int)lrint(radius.width * sqrt((squared - row * row) * (1 / squared))) : 0;
    return shape == MORPH_SQUARE || row == 0 ? radius.width : 0;
}

/* What lies further away than the image is long is left out. */
static struct footprint make_footprint(struct plan *plan, enum morph_shape shape,
                                       struct extent size)
{
    struct extent radius = { size.width / 2, size.height / 2 };
    int last_row = min_int(radius.height, plan->shape.height - 1);
    struct rect *layers = plan_alloc(plan, (size_t)last_row + 1, sizeof *layers);
    int count = 0;

    for (int row = 0; layers && row <= last_row; row++) {
        int left = min_int(half_width(shape, radius, row), plan->shape.width - 1);
        /* An even size has one column less after the middle, and one row less below it. */
        struct rect layer = { -left, -row, min_int(2 * left + 1, size.width),
                              min_int(2 * row + 1, size.height) };

        if (count == 0 || layer.width < layers[count - 1].width)
            count++;
        layers[count - 1] = layer;
    }
    return (struct footprint){ layers, count };
}

struct morphology morphology_plan(struct plan *plan, struct stage *stage, enum morph_op op,
                                  enum morph_shape shape, struct extent size)
{
    struct footprint footprint = make_footprint(plan, shape, size);
    int passes = has_two_in_a_row(op) ? 2 : 1;

    stage->access = ACCESS_WINDOW;
    if (footprint.count > 0)
        stage->radius = (struct extent){ passes * -footprint.layers[0].x,
                                         passes * -footprint.layers[footprint.count - 1].y };
    /* One thread carries its work from strip to strip; several start it afresh for each. */
    stage->min_strip_rows = plan->threads > 1 ? 4 * stage->radius.height : 0;
    return (struct morphology){ op, footprint };
}

/* Gives the size of the scratch. */
static size_t lay_out(struct progress *progress, const struct stage *stage,
                      const struct morphology *morphology, void *scratch)
{
    enum morph_op op = morphology->op;
    struct footprint footprint = morphology->footprint;
    bool erodes_first = op == MORPH_ERODE || op == MORPH_OPEN || op == MORPH_TOPHAT;
    struct scratch_layout layout = { scratch };
    size_t pixel_size = shape_pixel_size(stage->in);
    struct rect columns = stage->region;

    scratch_claim(&layout, sizeof *progress);
    for (int i = 0; i < 2; i++)
        progress->results[i] = scratch_claim(&layout, size_mul(columns.width, pixel_size));
    if (op != MORPH_ERODE && op != MORPH_DILATE)
        extreme_filter_init(&progress->second, stage, erodes_first ? EXTREME_MAX : EXTREME_MIN,
                            footprint, columns, &layout);
    if (has_two_in_a_row(op)) {
        int count = min_int(footprint.layers[footprint.count - 1].height, stage->in.height);
        size_t stride = view_stride(progress->second.in.width, pixel_size);

        columns = progress->second.in;
        progress->between = (struct cyclic_rows){ scratch_claim(&layout, size_mul(count, stride)),
                                                  (ptrdiff_t)stride, 0, count };
    }
    extreme_filter_init(&progress->first, stage, erodes_first ? EXTREME_MIN : EXTREME_MAX,
                        footprint, columns, &layout);
    progress->is_laid_out = true;
    return layout.used;
}

size_t morphology_scratch_size(const struct stage *stage, const struct morphology *morphology)
{
    struct progress progress;

    return lay_out(&progress, stage, morphology, NULL);
}

static void filter_source(struct extreme_filter *filter, void *dst, const struct view *src, int y)
{
    struct cyclic_rows rows = { view_at(src, filter->in.x, src->rect.y), src->stride, src->rect.y,
                                INT_MAX };

    extreme_filter_row(filter, dst, &rows, y);
}

static void filter_twice(struct progress *progress, void *dst, const struct view *src, int y)
{
    struct footprint footprint = progress->second.footprint;
    struct rect tallest = footprint.layers[footprint.count - 1];
    int bottom = min_int(y + rect_bottom(tallest), progress->second.shape.height);

    if (y != progress->next_row)
        progress->between_end = max_int(y + tallest.y, 0);
    for (; progress->between_end < bottom; progress->between_end++)
        filter_source(&progress->first, cyclic_rows_at(&progress->between, progress->between_end),
                      src, progress->between_end);
    extreme_filter_row(&progress->second, dst, &progress->between, y);
    progress->next_row = y + 1;
}

static void subtract_row(const struct stage *stage, enum morph_op op, struct progress *progress,
                         void *dst, const struct view *src, int y)
{
    const void *own = view_at(src, stage->region.x, y);
    size_t pixels = (size_t)stage->region.width;
    const void *high = op == MORPH_TOPHAT ? own : progress->results[0];
    const void *low = op == MORPH_BLACKHAT ? own : progress->results[op == MORPH_GRADIENT];

    if (op == MORPH_GRADIENT) {
        filter_source(&progress->first, progress->results[0], src, y);
        filter_source(&progress->second, progress->results[1], src, y);
    } else {
        filter_twice(progress, progress->results[0], src, y);
    }
    stage->dsp->extreme.subtract(dst, high, low, pixels * stage->in.channels, stage->in.type);
    samples_copy_alpha(dst, own, pixels, stage->in);
}

void morphology_row(const struct stage *stage, const struct morphology *morphology, void *dst,
                    const struct view *src, int y, void *scratch)
{
    struct progress *progress = scratch;
    enum morph_op op = morphology->op;

    if (!progress->is_laid_out)
        lay_out(progress, stage, morphology, scratch);
    if (op == MORPH_ERODE || op == MORPH_DILATE)
        filter_source(&progress->first, dst, src, y);
    else if (op == MORPH_OPEN || op == MORPH_CLOSE)
        filter_twice(progress, dst, src, y);
    else
        subtract_row(stage, op, progress, dst, src, y);
}
