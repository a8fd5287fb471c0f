/*
 * Zero crossings of the Laplacian of Gaussian.
 *
 * The Laplacian comes first. The two commute, and in this order flat and evenly sloping areas give
 * exactly zero, so rounding cannot make edges there.
 */
#include <math.h>

#include "engine/stages/gaussian.h"
#include "engine/stages/pixels.h"
#include "engine/stages/stencil.h"
#include "kernels/dsp.h"
#include "steps/step.h"

static const float DEFAULT_SHARE_OF_PEAK = 0.04F;

struct marr_hildreth {
    double sigma, min_slope;
    bool has_min_slope;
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

static enum imgpre_status marr_hildreth_setup(void *args, const struct step_setup *setup)
{
    struct marr_hildreth *marr = args;

    marr->has_min_slope = param_given(setup->options, "min-slope");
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
    struct gaussian gaussian = { 2 * (int)lround(4 * marr->sigma) + 1, marr->sigma };
    struct float_taps taps;

    if (!gaussian_float_taps(plan, gaussian, &taps))
        return;

    struct stage blur = gaussian_stage(&taps);

    blur.min_strip_rows = 32;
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
    plan_add(plan, &blur);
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

static const char *const examples[] = {
    "imgpre marr-hildreth photo.jpg -o edges.png",
    "imgpre marr-hildreth -s 4 --min-slope 0 photo.jpg -o contours.png",
    NULL,
};

const struct step_type step_marr_hildreth = {
    .name = "marr-hildreth",
    .manual = {
        .summary = "find thin edges by the Laplacian of Gaussian",
        .description =
            "Runs gray. The response is the Laplacian (the four neighbours, less four times the "
            "centre), blurred by a Gaussian that is cut off at 4 S. Where it changes sign between "
            "two pixels side by side or one above the other, and by more than V, the one nearer to "
            "zero is an edge. Edges are white on black, in the input's depth. Borders reflect "
            "(cb|abc).\n\n"
            "V is in the image's own levels. Without --min-slope it is 4% of the largest response, "
            "which needs the whole image in memory; with it, rows stream.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct marr_hildreth),
    .setup = marr_hildreth_setup,
    .plan = marr_hildreth_plan,
};
