/* OpenCV's linear and cubic resizing of bytes. */
#include <math.h>

#include "kernels/dsp.h"
#include "steps/resize/stages.h"

enum { MOST_TAPS = 4 };

struct short_taps {
    struct axes axes;
    int taps;
    struct filter_bank columns, rows; /* for the stage's region */
    struct rect source;               /* the input that the banks count from */
};

/* The scratch: input rows that are already resized across. Row y has slot y % taps. */
struct resized_rows {
    int held[MOST_TAPS]; /* each slot's row, plus one */
    _Alignas(ARENA_ALIGNMENT) int16_t samples[];
};

static size_t slot_samples(const struct stage *stage)
{
    return size_round_up((size_t)stage->region.width * (size_t)stage->in.channels,
                         ARENA_ALIGNMENT / sizeof(int16_t));
}

static struct rect needs(const struct stage *stage, struct rect out)
{
    const struct short_taps *resize = stage->state;
    struct tap_span columns = axis_needs(&resize->axes.x, out.x, out.width);
    struct tap_span rows = axis_needs(&resize->axes.y, out.y, out.height);

    return (struct rect){ columns.first, rows.first, columns.count, rows.count };
}

static void prepare(struct stage *stage, struct plan *plan)
{
    struct short_taps *resize = stage->state;
    struct rect region = stage->region;
    bool is_cubic = resize->taps == 4;

    resize->source = needs(stage, region);
    resize->columns = axis_bank(plan, &resize->axes.x, region.x, region.width,
                                is_cubic ? WEIGHTS_CUBIC : WEIGHTS_LINEAR);
    if (is_cubic)
        resize->rows = axis_bank(plan, &resize->axes.y, region.y, region.height, WEIGHTS_CUBIC);
    stage->scratch_size =
        size_add(sizeof(struct resized_rows),
                 size_mul(slot_samples(stage), (size_t)resize->taps * sizeof(int16_t)));
}

static const int16_t *resized_row(const struct stage *stage, const struct view *src,
                                  struct resized_rows *cache, int y)
{
    const struct short_taps *resize = stage->state;
    int slot = y % resize->taps;
    int16_t *row = cache->samples + (size_t)slot * slot_samples(stage);

    if (cache->held[slot] != y + 1) {
        stage->dsp->resample.across_s16(row, view_at(src, resize->source.x, y), stage->in.channels,
                                        &resize->columns);
        cache->held[slot] = y + 1;
    }
    return row;
}

/* OpenCV truncates each tap's product, so two taps on the same edge row cannot be merged. */
static void run_linear(const struct stage *stage, const struct view *dst, const struct view *src,
                       void *scratch)
{
    const struct short_taps *resize = stage->state;
    size_t samples = (size_t)dst->rect.width * (size_t)stage->in.channels;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        struct axis_position at = axis_position(&resize->axes.y, y);
        int16_t weights[2] = { (int16_t)lrintf((1 - at.fraction) * (1 << LINEAR_BITS)),
                               (int16_t)lrintf(at.fraction * (1 << LINEAR_BITS)) };
        const int16_t *rows[2];

        for (int tap = 0; tap < 2; tap++) {
            int row = clamp_int(at.index + tap, 0, stage->in.height - 1);

            /* Whole ratios give a row no weight, and so save half the work. */
            rows[tap] = tap && !weights[tap] ? rows[0] : resized_row(stage, src, scratch, row);
        }
        stage->dsp->resample.down_linear(view_row(dst, y), rows, samples, weights);
    }
}

static void run_cubic(const struct stage *stage, const struct view *dst, const struct view *src,
                      void *scratch)
{
    const struct short_taps *resize = stage->state;
    size_t samples = (size_t)dst->rect.width * (size_t)stage->in.channels;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        ptrdiff_t output = y - stage->region.y;
        struct tap_span span = resize->rows.spans[output];
        const int16_t *rows[4];

        for (int tap = 0; tap < 4; tap++) {
            int row = resize->source.y + span.first + min_int(tap, span.count - 1);

            rows[tap] = resized_row(stage, src, scratch, row);
        }
        stage->dsp->resample.down_cubic(view_row(dst, y), rows, samples,
                                        (const int16_t *)resize->rows.weights + 4 * output);
    }
}

static bool is_halved(const struct axis *axis)
{
    return axis->filter == AXIS_CV_LINEAR && axis->step == 2 && axis->inputs == 2 * axis->outputs;
}

static struct rect halving_needs(const struct stage *stage, struct rect out)
{
    (void)stage;
    return (struct rect){ 2 * out.x, 2 * out.y, 2 * out.width, 2 * out.height };
}

static void run_halving(const struct stage *stage, const struct view *dst, const struct view *src,
                        void *scratch)
{
    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        struct rows from = { view_at(src, 2 * dst->rect.x, 2 * y), src->stride };

        stage->dsp->resample.halve(view_row(dst, y), from, (size_t)dst->rect.width,
                                   stage->in.channels);
    }
}

void plan_resize_short_taps(struct plan *plan, const struct axes *axes)
{
    bool is_cubic = axes->x.filter == AXIS_CV_CUBIC;
    struct short_taps resize = { .axes = *axes, .taps = is_cubic ? 4 : 2 };
    struct stage stage = {
        .access = ACCESS_WINDOW,
        .out = resized_shape(plan->shape, axes),
        .state = &resize,
        .state_size = sizeof resize,
        .needs = needs,
        .prepare = prepare,
        .run = is_cubic ? run_cubic : run_linear,
    };

    if (is_halved(&axes->x) && is_halved(&axes->y) && !shape_has_bands(plan->shape)) {
        stage.needs = halving_needs;
        stage.prepare = NULL;
        stage.run = run_halving;
    }
    plan_add(plan, &stage);
}
