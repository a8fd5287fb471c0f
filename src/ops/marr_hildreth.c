/*
 * Zero crossings of the Laplacian of Gaussian.
 *
 * The Laplacian comes first. The two commute, and in this order flat and evenly sloping areas give
 * exactly zero, so rounding cannot make edges there.
 */
#include <math.h>

#include "kernels/dsp.h"
#include "ops/op.h"
#include "ops/pixels.h"
#include "ops/stencil.h"

static const float DEFAULT_SHARE_OF_PEAK = 0.04F;

struct marr_hildreth {
    double sigma, min_slope;
    bool has_min_slope;
    int radius;
    struct sparse_tap *taps; /* the Gaussian, along a row */
};

static const struct param params[] = {
    { .name = "sigma",
      .letter = 's',
      .type = PARAM_REAL,
      .offset = offsetof(struct marr_hildreth, sigma),
      .value_name = "S",
      .help = "the Gaussian's standard deviation, in pixels",
      .default_text = "2",
      .max = 100,
      .positive = true },
    { .name = "min-slope",
      .type = PARAM_REAL,
      .offset = offsetof(struct marr_hildreth, min_slope),
      .value_name = "V",
      .help = "keep crossings where the response changes by more than this",
      .max = 1e9 },
    { 0 },
};

static double bell(int offset, double sigma)
{
    return exp(-(offset / sigma) * (offset / sigma) / 2);
}

static enum imgpre_status marr_hildreth_setup(void *args, const struct op_setup *setup)
{
    struct marr_hildreth *marr = args;
    int radius = (int)lround(4 * marr->sigma);
    double sum = 0;

    marr->has_min_slope = param_given(setup->options, "min-slope");
    marr->radius = radius;
    marr->taps = arena_alloc(setup->arena, 2 * radius + 1, sizeof *marr->taps);
    if (!marr->taps)
        return fail_memory(setup->error);
    for (int i = -radius; i <= radius; i++)
        sum += bell(i, marr->sigma);
    for (int i = -radius; i <= radius; i++)
        marr->taps[radius + i] = (struct sparse_tap){ i, (float)(bell(i, marr->sigma) / sum) };
    return IMGPRE_OK;
}

static void laplacian_run(const struct stage *stage, const struct view *dst, const struct view *src,
                          void *scratch)
{
    struct stencil_reader reader =
        stencil_reader_at(stage, src, scratch, dst->rect.y, BORDER_REFLECT);

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        struct stencil rows = stencil_read(&reader);

        if (stage->in.type == SAMPLE_U8)
            stage->dsp->edge.laplacian_u8(view_row(dst, y), &rows, dst->rect.width);
        else
            stage->dsp->edge.laplacian_f32(view_row(dst, y), &rows, dst->rect.width);
    }
}

static size_t tap_count(const struct stage *stage)
{
    return 2 * (size_t)stage->radius.width + 1;
}

/* The scratch holds the taps down a column, and then a padded row. */
static void blur_prepare(struct stage *stage, struct plan *plan)
{
    (void)plan;
    stage->scratch_size =
        tap_count(stage) * sizeof(struct sparse_tap) + window_padded_width(stage) * sizeof(float);
}

static void blur_run(const struct stage *stage, const struct view *dst, const struct view *src,
                     void *scratch)
{
    const struct sparse_tap *across = stage->state;
    struct sparse_tap *down = scratch;
    size_t count = tap_count(stage);
    float *padded = (float *)(down + count);
    struct window_span span = window_span(stage);

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        const float *middle = view_at(src, span.x, y);

        for (size_t i = 0; i < count; i++) {
            const float *row =
                window_at(stage, src, span.x, y + (int)across[i].offset, BORDER_REFLECT);

            down[i] = (struct sparse_tap){ row - middle, across[i].weight };
        }
        stage->dsp->spectral.convolve(padded + span.margin, middle, span.width, down, count);
        window_fill_margins(stage, padded, sizeof(float), BORDER_REFLECT);
        stage->dsp->spectral.convolve(view_row(dst, y), padded + stage->radius.width,
                                      dst->rect.width, across, count);
    }
}

static void crossings_run(const struct stage *stage, const struct view *dst, const struct view *src,
                          void *scratch)
{
    const float *min_slope = stage->state;
    struct stencil_reader reader =
        stencil_reader_at(stage, src, scratch, dst->rect.y, BORDER_REFLECT);

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        struct stencil rows = stencil_read(&reader);

        stage->dsp->edge.zero_crossings(view_row(dst, y), &rows, dst->rect.width, *min_slope);
    }
}

static void find_min_slope(const struct stage *stage, const struct view *src, int threads)
{
    float *min_slope = stage->state;
    float peak = 0;

    (void)threads;
    for (int y = 0; y < stage->in.height; y++)
        peak = fmaxf(peak, stage->dsp->edge.peak(view_at(src, 0, y), stage->in.width));
    *min_slope = DEFAULT_SHARE_OF_PEAK * peak;
}

static void marr_hildreth_plan(struct plan *plan, const void *args)
{
    const struct marr_hildreth *marr = args;
    struct shape in = plan->shape;
    float min_slope = (float)marr->min_slope;

    plan_channels(plan, 1);
    if (in.type != SAMPLE_U8)
        plan_to_float(plan);
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .out = { in.width, in.height, 1, SAMPLE_F32 },
                       .radius = { 1, 1 },
                       .prepare = stencil_prepare,
                       .run = laplacian_run,
                   });
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .state = marr->taps,
                       .radius = { marr->radius, marr->radius },
                       .prepare = blur_prepare,
                       .run = blur_run,
                   });
    plan_add(plan, &(struct stage){
                       .access = marr->has_min_slope ? ACCESS_WINDOW : ACCESS_WHOLE,
                       .out = { in.width, in.height, 1, SAMPLE_U8 },
                       .state = &min_slope,
                       .state_size = sizeof min_slope,
                       .radius = { 1, 1 },
                       .prepare = stencil_prepare,
                       .analyse = marr->has_min_slope ? NULL : find_min_slope,
                       .run = crossings_run,
                   });
    plan_depth(plan, in.type);
    plan->traits.is_binary = true;
    plan->traits.is_signed = false;
}

static const char description[] =
    "Runs gray. The response is the Laplacian (the four neighbours, less four times the centre), "
    "blurred by a Gaussian that is cut off at 4 S. Where it changes sign between two pixels side "
    "by side or one above the other, and by more than V, the one nearer to zero is an edge. Edges "
    "are white on black, in the input's depth. Borders reflect (cb|abc).\n\n"
    "V is in the image's own levels. Without --min-slope it is 4% of the largest response, which "
    "needs the whole image in memory; with it, rows stream.";

static const char *const examples[] = {
    "imgpre marr-hildreth photo.jpg -o edges.png",
    "imgpre marr-hildreth -s 4 --min-slope 0 photo.jpg -o contours.png",
    NULL,
};

const struct op op_marr_hildreth = {
    .name = "marr-hildreth",
    .manual = { .summary = "find the zero crossings of the Laplacian of Gaussian",
                .description = description, .examples = examples, },
    .params = params,
    .args_size = sizeof(struct marr_hildreth),
    .setup = marr_hildreth_setup,
    .plan = marr_hildreth_plan,
};
