/* Undoes a known blur, one colour channel at a time. */
#include "steps/restore/deconvolve.h"

#include <math.h>

#include "base/parallel.h"
#include "engine/stages/pixels.h"

enum method { METHOD_WIENER, METHOD_LUCY };

static const char *const method_names[] = { "wiener", "lucy", NULL };

static const struct restorer *const restorers[] = {
#ifdef HAVE_KISSFFT
    [METHOD_WIENER] = &wiener_restorer,
#endif
    [METHOD_LUCY] = &lucy_restorer,
};

struct deconvolve {
    const char *psf;
    int method;
    struct restoration restoration;
};

struct deconvolve_state {
    const struct deconvolve *args;
    void *work;
    struct view planes[3];
};

static const struct param params[] = {
    { .name = "psf",
      .type = PARAM_PATH,
      .offset = offsetof(struct deconvolve, psf),
      .value_name = "PSF",
      .help = "the blur to undo: an image or table, gauss:S, disk:R or motion:LEN,DEG" },
    { .name = "method",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct deconvolve, method),
      .help = "Wiener's filter, or the Richardson-Lucy iteration",
      .default_text = "wiener",
      .choices = method_names },
    { .name = "balance",
      .type = PARAM_REAL,
      .offset = offsetof(struct deconvolve, restoration.balance),
      .value_name = "B",
      .help = "for wiener: less is sharper, and noisier",
      .default_text = "0.01",
      .min = 1e-9,
      .max = 1e6 },
    { .name = "iterations",
      .type = PARAM_INT,
      .offset = offsetof(struct deconvolve, restoration.iterations),
      .value_name = "N",
      .help = "for lucy: more is sharper, and noisier",
      .default_text = "30",
      .min = 1,
      .max = 100000 },
    { 0 },
};

static bool has_negative_weights(const struct psf *psf)
{
    for (size_t i = 0; i < psf_area(psf); i++) {
        if (psf->weights[i] < 0)
            return true;
    }
    return false;
}

static enum imgpre_status deconvolve_setup(void *args, const struct step_setup *setup)
{
    struct deconvolve *deconvolve = args;
    bool is_lucy = deconvolve->method == METHOD_LUCY;

    if (!deconvolve->psf)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--psf must name the blur: a file, gauss:S, disk:R or motion:LEN,DEG");
    if (is_lucy && param_given(setup->options, "balance"))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--balance needs --method wiener");
    if (!is_lucy && param_given(setup->options, "iterations"))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--iterations needs --method lucy");
    if (!restorers[deconvolve->method])
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--method wiener needs KISS FFT, which this build lacks; use --method lucy");

    enum imgpre_status status = psf_create(&deconvolve->restoration.psf, deconvolve->psf, setup);

    if (status == IMGPRE_OK && is_lucy && has_negative_weights(&deconvolve->restoration.psf))
        status = fail(setup->error, IMGPRE_ERR_ARGUMENT,
                      "%s: lucy cannot use negative weights; clip them, or use --method wiener",
                      deconvolve->psf);
    if (status != IMGPRE_OK)
        error_prefix(setup->error, "--psf");
    return status;
}

static void deconvolve_prepare(struct stage *stage, struct plan *plan)
{
    struct deconvolve_state *state = stage->state;

    state->work = restorers[state->args->method]->create(plan, &state->args->restoration,
                                                         shape_rect(stage->in), state->planes,
                                                         shape_colors(stage->in));
}

struct split {
    const struct stage *stage;
    const struct view *src;
};

/* A sample that is not finite would spread over the whole result, so it counts as black. */
static void split_row(void *context, size_t y, int thread)
{
    const struct split *split = context;
    const struct deconvolve_state *state = split->stage->state;
    struct shape shape = split->stage->in;

    (void)thread;
    for (int channel = 0; channel < shape_colors(shape); channel++) {
        const float *sample = (const float *)view_at(split->src, 0, (int)y) + channel;
        float *plane = view_at(&state->planes[channel], 0, (int)y);

        for (int x = 0; x < shape.width; x++) {
            float value = sample[x * shape.channels];

            plane[x] = isfinite(value) ? value : 0;
        }
    }
}

static void deconvolve_analyse(const struct stage *stage, const struct view *src, int threads)
{
    const struct deconvolve_state *state = stage->state;
    struct split split = { stage, src };

    parallel_for(threads, stage->in.height, split_row, &split);
    for (int channel = 0; channel < shape_colors(stage->in); channel++)
        restorers[state->args->method]->restore(state->work, &state->planes[channel]);
}

static void deconvolve_run(const struct stage *stage, const struct view *dst,
                           const struct view *src, void *scratch)
{
    const struct deconvolve_state *state = stage->state;
    int channels = stage->in.channels;

    (void)scratch;
    if (channels == 1) {
        view_copy(dst, &state->planes[0]);
        return;
    }
    if (stage->in.has_alpha)
        view_copy(dst, src);
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        float *row = view_row(dst, y);

        for (int channel = 0; channel < shape_colors(stage->in); channel++) {
            const float *plane = view_at(&state->planes[channel], dst->rect.x, y);

            for (int i = 0; i < dst->rect.width; i++)
                row[i * channels + channel] = plane[i];
        }
    }
}

static void deconvolve_plan(struct plan *plan, const void *args)
{
    struct deconvolve_state state = { .args = args };
    enum sample_type type = plan->shape.type;

    plan_to_float(plan);
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WHOLE,
                       .state = &state,
                       .state_size = sizeof state,
                       .prepare = deconvolve_prepare,
                       .analyse = deconvolve_analyse,
                       .run = deconvolve_run,
                   });
    plan_from_float(plan, type);
    plan->traits.is_binary = false;
}

static const char *const examples[] = {
    "imgpre deconvolve --psf gauss:2 blurred.png -o sharp.png",
    "imgpre deconvolve --psf motion:15,30 --method lucy --iterations 50 blurred.png -o steady.png",
    NULL,
};

const struct step_type step_deconvolve = {
    .name = "deconvolve",
    .manual = {
        .summary = "undo a known blur",
        .description =
            "Restores each colour channel, given the blur's point spread function (PSF). Alpha is "
            "left alone. f32 results are not clamped, and samples that are not finite count as "
            "0.\n\n"
            "wiener multiplies the spectrum by conj(H) / (|H|^2 + B |L|^2), where H is the "
            "spectrum of the PSF and L that of the Laplacian. lucy starts from a flat estimate e "
            "of the image v and repeats e = e (P' * (v / (P * e))), where * convolves, P is the "
            "PSF and P' its half turn; negative samples count as 0.\n\n"
            "The PSF is scaled to a sum of 1, and may be larger than the image. Its centre is the "
            "pixel at (width / 2, height / 2), rounded down. It is one of:\n\n"
            "  FILE            an image, or a text table with a line for each row\n"
            "  gauss:S         a Gaussian of sigma S (up to 100), cut off at 3 S\n"
            "  disk:R          a defocus of radius R (up to 300)\n"
            "  motion:LEN,DEG  a streak of LEN pixels (up to 600), DEG degrees\n"
            "                  anticlockwise from level\n\n"
            "Against ringing at the borders, lucy also estimates the scene just outside the image, "
            "and wiener pads it with a ramp from each edge to the opposite one. A filter that "
            "amplifies some frequency more than 16 times, as for motion, would ring even so; "
            "wiener then fits the padding to the blur, at the cost of 13 more passes.",
        .matches = "scikit-image wiener and richardson_lucy, away from the edges",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct deconvolve),
    .setup = deconvolve_setup,
    .plan = deconvolve_plan,
};
