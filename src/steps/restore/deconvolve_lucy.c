/*
 * The Richardson-Lucy iteration.
 *
 * Light from outside the frame was blurred into it, so the estimate reaches as far as the PSF does,
 * and each pixel's correction is divided by the share of its light that the image covers. Nothing
 * is assumed about the outside, so the edges do not ring. Inside, that share is 1.
 */
#include <float.h>
#include <math.h>

#include "base/parallel.h"
#include "kernels/dsp.h"
#include "steps/restore/convolution.h"
#include "steps/restore/deconvolve.h"

struct lucy {
    const struct spectral_kernels *kernels;
    int threads, iterations;
    struct psf turned;
    struct view estimate, sums, coverage;
    struct view padded_ratios; /* zero outside the image */
    struct view ratios;        /* the part inside it */
    struct convolution blur;   /* from the estimate to the ratios */
    struct convolution gather; /* from the ratios to the sums */
    bool has_coverage;

    /* Of the plane in hand. */
    const struct view *seen;
    float least_divisor, least_estimate;
};

static void *lucy_create(struct plan *plan, const struct restoration *restoration,
                         struct rect image, struct view *planes, int count)
{
    struct rect scene = psf_sources(&restoration->psf, image);
    struct lucy *lucy = plan_alloc(plan, 1, sizeof *lucy);

    if (!lucy)
        return NULL;
    *lucy = (struct lucy){ .kernels = &plan->dsp->spectral,
                           .threads = plan->threads,
                           .iterations = restoration->iterations };
    for (int i = 0; i < count; i++)
        plan_alloc_view(plan, &planes[i], image, sizeof(float));
    plan_alloc_view(plan, &lucy->estimate, scene, sizeof(float));
    plan_alloc_view(plan, &lucy->sums, scene, sizeof(float));
    plan_alloc_view(plan, &lucy->coverage, scene, sizeof(float));
    if (!psf_turn(&lucy->turned, &restoration->psf, plan) ||
        !plan_alloc_view(plan, &lucy->padded_ratios, psf_sources(&lucy->turned, scene),
                         sizeof(float)))
        return NULL;
    lucy->ratios = view_part(&lucy->padded_ratios, image);
    convolution_create(&lucy->blur, plan, &restoration->psf, lucy->ratios, lucy->estimate);
    convolution_create(&lucy->gather, plan, &lucy->turned, lucy->sums, lucy->padded_ratios);
    return lucy;
}

static void fill(const struct view *plane, float value)
{
    for (int y = plane->rect.y; y < rect_bottom(plane->rect); y++) {
        float *row = view_row(plane, y);

        for (int i = 0; i < plane->rect.width; i++)
            row[i] = value;
    }
}

static void measure_coverage(struct lucy *lucy)
{
    fill(&lucy->padded_ratios, 0);
    fill(&lucy->ratios, 1);
    convolution_run(&lucy->gather);
    view_copy(&lucy->coverage, &lucy->sums);
    lucy->has_coverage = true;
}

/* The method counts light, of which there is never less than none. Returns the largest sample. */
static float clip_negatives(const struct view *plane)
{
    float peak = 0;

    for (int y = 0; y < plane->rect.height; y++) {
        float *row = view_row(plane, y);

        for (int x = 0; x < plane->rect.width; x++) {
            row[x] = row[x] > 0 ? row[x] : 0;
            peak = row[x] > peak ? row[x] : peak;
        }
    }
    return peak;
}

static void compare_row(void *context, size_t index, int thread)
{
    const struct lucy *lucy = context;
    int y = (int)index;

    (void)thread;
    lucy->kernels->lucy_ratio(view_row(&lucy->ratios, y), view_row(lucy->seen, y),
                              lucy->ratios.rect.width, lucy->least_divisor);
}

static void update_row(void *context, size_t index, int thread)
{
    const struct lucy *lucy = context;
    int y = lucy->estimate.rect.y + (int)index;

    (void)thread;
    lucy->kernels->lucy_update(view_row(&lucy->estimate, y), view_row(&lucy->sums, y),
                               view_row(&lucy->coverage, y), lucy->estimate.rect.width,
                               lucy->least_estimate);
}

static void lucy_restore(void *work, const struct view *plane)
{
    struct lucy *lucy = work;
    float peak = clip_negatives(plane);

    lucy->seen = plane;
    /* Never divide by rounding noise, of which a transform leaves far more. */
    lucy->least_divisor = fmaxf(peak * (lucy->blur.gains ? 1e-6F : 1e-12F), FLT_MIN);
    /* Dark pixels shrink without end, and denormal numbers are slow. */
    lucy->least_estimate = peak * 1e-18F;

    if (!lucy->has_coverage)
        measure_coverage(lucy);
    fill(&lucy->estimate, peak / 2);
    for (int i = 0; i < lucy->iterations; i++) {
        convolution_run(&lucy->blur);
        parallel_for(lucy->threads, plane->rect.height, compare_row, lucy);
        convolution_run(&lucy->gather);
        parallel_for(lucy->threads, lucy->estimate.rect.height, update_row, lucy);
    }
    view_copy(plane, &lucy->estimate);
}

const struct restorer lucy_restorer = { lucy_create, lucy_restore };
