/* Gaussian blur. */
#include <math.h>

#include "engine/stages/gaussian.h"
#include "kernels/dsp.h"
#include "steps/filter/smoothing.h"
#include "steps/step.h"

enum { MAX_SIGMA = 500, MAX_KERNEL = 4095 };

static const struct param params[] = {
    { .name = "sigma",
      .letter = 's',
      .type = PARAM_REAL,
      .offset = offsetof(struct gaussian, sigma),
      .value_name = "S",
      .positive = true,
      .max = MAX_SIGMA,
      .help = "the standard deviation in pixels, up to 500; 1 if neither option is given" },
    { .name = "kernel",
      .letter = 'k',
      .type = PARAM_INT,
      .offset = offsetof(struct gaussian, size),
      .value_name = "N",
      .min = 1,
      .max = MAX_KERNEL,
      .odd = true,
      .help = "weigh NxN pixels; odd, up to 4095" },
    { 0 },
};

/* The scratch holds a pointer for each tap, and then a padded row of column sums. */
static size_t sums_offset(const struct stage *stage)
{
    return window_row_offset(stage, (2 * stage->radius.height + 1) * sizeof(void *),
                             stage->in.channels * sizeof(int16_t));
}

static void prepare_fixed(struct stage *stage, struct plan *plan)
{
    (void)plan;
    stage->scratch_size =
        size_add(sums_offset(stage),
                 size_mul(window_padded_width(stage), stage->in.channels * sizeof(int16_t)));
}

static void run_fixed(const struct stage *stage, const struct view *dst, const struct view *src,
                      void *scratch)
{
    const struct smooth_kernels *kernels = &stage->dsp->smooth;
    const struct fixed_taps *taps = stage->state;
    const void **rows = scratch;
    int16_t *padded = (int16_t *)((uint8_t *)scratch + sums_offset(stage));
    struct window_span span = window_span(stage);
    size_t step = (size_t)stage->in.channels;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        window_rows(stage, rows, src, y, BORDER_REFLECT);
        kernels->gauss_down(padded + span.margin * step, rows, *taps, span.width * step);
        window_fill_margins(stage, padded, step * sizeof *padded, BORDER_REFLECT);
        kernels->gauss_across(view_row(dst, y), padded, step, *taps, dst->rect.width * step);
    }
}

static void plan_fixed(struct plan *plan, struct gaussian gaussian)
{
    struct fixed_taps taps;

    if (!gaussian_fixed_taps(plan, gaussian, &taps) || taps.radius == 0)
        return;
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .state = &taps,
                       .state_size = sizeof taps,
                       .radius = { taps.radius, taps.radius },
                       .prepare = prepare_fixed,
                       .run = run_fixed,
                   });
    plan->traits.is_binary = false;
}

static void plan_float(struct plan *plan, struct gaussian gaussian)
{
    struct float_taps taps;

    if (!gaussian_float_taps(plan, gaussian, &taps) || taps.radius == 0)
        return;

    struct stage stage = gaussian_stage(&taps);

    plan_add_weighted(plan, &stage);
    plan->traits.is_binary = false;
}

static void plan_gauss(struct plan *plan, const void *args)
{
    struct gaussian gaussian = *(const struct gaussian *)args;

    if (gaussian.size == 0) {
        int sigmas_across = plan->shape.type == SAMPLE_U8 ? 6 : 8;

        if (gaussian.sigma == 0)
            gaussian.sigma = 1;
        gaussian.size = (int)lrint(gaussian.sigma * sigmas_across + 1) | 1;
    }
    if (is_opaque_u8(plan->shape))
        plan_fixed(plan, gaussian);
    else
        plan_float(plan, gaussian);
}

static const char *const examples[] = {
    "imgpre gauss -s 1.5 photo.jpg -o soft.png",
    "imgpre gauss -k 5 photos/ -o soft/",
    "imgpre convert --depth 16 + gauss -s 50 + convert --depth 8 page.png -o lighting.png",
    NULL,
};

const struct step_type step_gauss = {
    .name = "gauss",
    .manual = {
        .summary = "blur with a Gaussian",
        .description =
            "Along each axis, the sample at distance d weighs exp(-d^2 / (2 S^2)), and the N "
            "weights are scaled to sum to 1. Either option follows from the other:\n\n"
            "  N = round(6 S + 1), made odd; 8 S for u16 and f32\n"
            "  S = 0.15 N + 0.35; up to N = 9, OpenCV's fixed kernels\n\n"
            "Beyond its edges the image is mirrored without repeating the edge (cb|abc). Colour "
            "is weighted by alpha, so what is transparent does not bleed.\n\n"
            "For 8 bits without alpha the weights are held to 1/256, which is coarse once S "
            "passes about 20. Convert to 16 bits first for a truer wide blur.",
        .matches = "OpenCV's GaussianBlur, exactly",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct gaussian),
    .takes_bands = true,
    .plan = plan_gauss,
};
