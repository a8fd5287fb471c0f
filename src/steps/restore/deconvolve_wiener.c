/*
 * Wiener's filter, with the Laplacian as its measure of roughness.
 *
 * The transform joins the image's opposite edges, and a step between them would ring through the
 * result. So a margin leads from each edge to the other. For most blurs a straight ramp will do.
 * One that erases low frequencies, as motion does, rings at any margin that it could not have made
 * itself; then the margin is treated as unknown, and solved for.
 */
#include "steps/restore/deconvolve.h"

#ifdef HAVE_KISSFFT

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "kernels/dsp.h"
#include "steps/restore/fourier.h"

enum {
    LEAST_MARGIN = 32,
    RINGING_GAIN = 16, /* a filter that amplifies no frequency more than this is happy with ramps */
    MARGIN_ROUNDS = 12,
};

struct wiener {
    const struct restoration *restoration;
    const struct spectral_kernels *kernels;
    int threads;
    struct rect image;
    struct fourier fourier;

    bool has_gains;
    struct phasor *gains;
    float *roughness_down;
    int *excesses; /* for each column, how many gains exceed RINGING_GAIN */
    bool rings;

    /* Touched only if it rings. The vectors hold the margin's samples, row by row. */
    struct phasor *misfit_gains;
    struct view trial;
    size_t margin_count;
    float *margin, *residual, *direction, *response;
};

static int margin_for(int psf_side)
{
    return max_int(LEAST_MARGIN, psf_side + min_int(psf_side, 256));
}

static void *wiener_create(struct plan *plan, const struct restoration *restoration,
                           struct rect image, struct view *planes, int count)
{
    struct extent least = { image.width + margin_for(restoration->psf.rect.width),
                            image.height + margin_for(restoration->psf.rect.height) };
    struct wiener *wiener = plan_alloc(plan, 1, sizeof *wiener);
    struct fourier fourier;

    if (!wiener || !fourier_create(&fourier, plan, least))
        return NULL;

    struct rect torus = { 0, 0, fourier.size.width, fourier.size.height };
    size_t margin_count = (size_t)torus.width * torus.height - (size_t)image.width * image.height;

    *wiener = (struct wiener){
        .restoration = restoration,
        .kernels = &plan->dsp->spectral,
        .threads = plan->threads,
        .image = image,
        .fourier = fourier,
        .gains = fourier_alloc_gains(&fourier, plan),
        .roughness_down = plan_alloc(plan, torus.height, sizeof(float)),
        .excesses = plan_alloc(plan, fourier.columns, sizeof(int)),
        .misfit_gains = fourier_alloc_gains(&fourier, plan),
        .margin_count = margin_count,
        .margin = plan_alloc(plan, margin_count, sizeof(float)),
        .residual = plan_alloc(plan, margin_count, sizeof(float)),
        .direction = plan_alloc(plan, margin_count, sizeof(float)),
        .response = plan_alloc(plan, margin_count, sizeof(float)),
    };
    plan_alloc_view(plan, &wiener->trial, torus, sizeof(float));
    for (int i = 0; i < count; i++)
        plan_alloc_view(plan, &planes[i], torus, sizeof(float));
    return wiener;
}

/* The response of the filter -1, 2, -1 to `cycles` waves in `length` samples. */
static float second_difference(int cycles, int length)
{
    double sine = sin(M_PI * cycles / length);

    return (float)(4 * sine * sine);
}

static struct roughness column_roughness(const struct wiener *wiener, size_t column)
{
    return (struct roughness){ second_difference((int)column, wiener->fourier.size.width),
                               wiener->roughness_down, (float)wiener->restoration->balance };
}

static void make_gains_column(void *context, size_t column, int thread)
{
    const struct wiener *wiener = context;

    (void)thread;
    wiener->excesses[column] = wiener->kernels->wiener_gains(
        fourier_column(&wiener->fourier, wiener->gains, column), wiener->fourier.size.height,
        column_roughness(wiener, column), RINGING_GAIN);
}

static void make_misfit_column(void *context, size_t column, int thread)
{
    const struct wiener *wiener = context;

    (void)thread;
    wiener->kernels->misfit_gains(fourier_column(&wiener->fourier, wiener->misfit_gains, column),
                                  wiener->fourier.size.height, column_roughness(wiener, column));
}

static void make_gains(struct wiener *wiener)
{
    const struct fourier *fourier = &wiener->fourier;

    for (int v = 0; v < fourier->size.height; v++)
        wiener->roughness_down[v] = second_difference(v, fourier->size.height);
    fourier_response(fourier, wiener->gains, &wiener->restoration->psf);
    parallel_for(wiener->threads, fourier->columns, make_gains_column, wiener);
    for (int u = 0; u < fourier->columns; u++)
        wiener->rings |= wiener->excesses[u] > 0;
    if (wiener->rings) {
        fourier_response(fourier, wiener->misfit_gains, &wiener->restoration->psf);
        parallel_for(wiener->threads, fourier->columns, make_misfit_column, wiener);
    }
    wiener->has_gains = true;
}

static void ramp_margin(const struct view *plane, struct rect image)
{
    struct rect torus = plane->rect;
    const float *top = view_row(plane, 0);
    const float *bottom = view_row(plane, image.height - 1);

    for (int y = 0; y < image.height; y++) {
        float *row = view_row(plane, y);
        float last = row[image.width - 1];
        float slope = (row[0] - last) / (float)(torus.width - image.width + 1);

        for (int x = image.width; x < torus.width; x++)
            row[x] = last + slope * (float)(x - image.width + 1);
    }
    for (int y = image.height; y < torus.height; y++) {
        float *row = view_row(plane, y);
        float way = (float)(y - image.height + 1) / (float)(torus.height - image.height + 1);

        for (int x = 0; x < torus.width; x++)
            row[x] = bottom[x] + (top[x] - bottom[x]) * way;
    }
}

enum copy { TO_VECTOR, TO_PLANE };

static void copy_margin(const struct wiener *wiener, const struct view *plane, float *vector,
                        enum copy copy)
{
    for (int y = 0; y < plane->rect.height; y++) {
        int x = y < wiener->image.height ? wiener->image.width : 0;
        size_t count = plane->rect.width - x;

        if (copy == TO_PLANE)
            memcpy(view_at(plane, x, y), vector, count * sizeof *vector);
        else
            memcpy(vector, view_at(plane, x, y), count * sizeof *vector);
        vector += count;
    }
}

static double dot(const float *a, const float *b, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* The part of the margin of `plane` that the result would leave unexplained. */
static void find_misfit(const struct wiener *wiener, float *misfit, const struct view *plane)
{
    fourier_filter(&wiener->fourier, &wiener->trial, plane, wiener->misfit_gains);
    copy_margin(wiener, &wiener->trial, misfit, TO_VECTOR);
}

/* Drives that misfit, which is linear in the margin, towards zero by conjugate gradients. */
static void solve_margin(const struct wiener *wiener, const struct view *plane)
{
    size_t count = wiener->margin_count;

    copy_margin(wiener, plane, wiener->margin, TO_VECTOR);
    find_misfit(wiener, wiener->residual, plane);
    memcpy(wiener->direction, wiener->residual, count * sizeof(float));

    double error = dot(wiener->residual, wiener->residual, count);

    for (int round = 0; round < MARGIN_ROUNDS && error > 0; round++) {
        memset(wiener->trial.data, 0, (size_t)wiener->trial.stride * plane->rect.height);
        copy_margin(wiener, &wiener->trial, wiener->direction, TO_PLANE);
        find_misfit(wiener, wiener->response, &wiener->trial);

        double curvature = dot(wiener->direction, wiener->response, count);
        double previous = error;

        if (!(curvature > 0))
            break;

        float step = (float)(error / curvature);

        for (size_t i = 0; i < count; i++) {
            wiener->margin[i] -= step * wiener->direction[i];
            wiener->residual[i] -= step * wiener->response[i];
        }
        error = dot(wiener->residual, wiener->residual, count);

        float kept = (float)(error / previous);

        for (size_t i = 0; i < count; i++)
            wiener->direction[i] = wiener->residual[i] + kept * wiener->direction[i];
    }
    copy_margin(wiener, plane, wiener->margin, TO_PLANE);
}

static void wiener_restore(void *work, const struct view *plane)
{
    struct wiener *wiener = work;
    struct view result = view_part(plane, wiener->image);

    if (!wiener->has_gains)
        make_gains(wiener);
    ramp_margin(plane, wiener->image);
    if (wiener->rings)
        solve_margin(wiener, plane);
    fourier_filter(&wiener->fourier, &result, plane, wiener->gains);
}

const struct restorer wiener_restorer = { wiener_create, wiener_restore };

#endif
