#include "engine/stages/gaussian.h"

#include <float.h>
#include <math.h>

#include "kernels/dsp.h"

/* In 256ths, by radius, from the centre outwards. */
static const int tabulated[][GAUSSIAN_MAX_TABULATED / 2 + 1] = {
    { 256 }, { 128, 64 }, { 96, 64, 16 }, { 72, 56, 28, 8 }, { 60, 51, 30, 13, 4 },
};

/* From the centre outwards; the whole kernel sums to 1. NULL if the plan has failed. */
static double *make_weights(struct plan *plan, struct gaussian gaussian)
{
    int radius = gaussian.size / 2;
    double *weights = plan_alloc(plan, (size_t)radius + 1, sizeof *weights);
    double sigma = gaussian.sigma > 0 ? gaussian.sigma : 0.15 * gaussian.size + 0.35;
    bool is_tabulated = gaussian.sigma == 0 && gaussian.size <= GAUSSIAN_MAX_TABULATED;
    double side = 0;

    if (!weights)
        return NULL;
    weights[0] = is_tabulated ? tabulated[radius][0] : 1;
    for (int i = radius; i > 0; i--) {
        weights[i] = is_tabulated ? tabulated[radius][i] : exp(i * i * (-0.5 / (sigma * sigma)));
        side += weights[i];
    }

    double scale = 1 / (2 * side + weights[0]);

    for (int i = 0; i <= radius; i++)
        weights[i] *= scale;
    return weights;
}

bool gaussian_fixed_taps(struct plan *plan, struct gaussian gaussian, struct fixed_taps *taps)
{
    int radius = gaussian.size / 2;
    const double *real = make_weights(plan, gaussian);
    uint16_t *weights = plan_alloc(plan, (size_t)radius + 1, sizeof *weights);
    double carry = 0;

    if (!real || !weights)
        return false;
    /* From the edge inwards, each weight takes over the rounding error of the one before. */
    weights[0] = GAUSS_UNIT / 2;
    for (int i = radius; i > 0; i--) {
        double exact = real[i] * GAUSS_UNIT + carry;

        weights[i] = (uint16_t)lrint(exact);
        carry = exact - weights[i];
        weights[0] -= weights[i];
    }
    while (radius > 0 && weights[radius] == 0)
        radius--;
    *taps = (struct fixed_taps){ weights, radius };
    return true;
}

bool gaussian_float_taps(struct plan *plan, struct gaussian gaussian, struct float_taps *taps)
{
    int radius = gaussian.size / 2;
    const double *real = make_weights(plan, gaussian);
    float *weights = plan_alloc(plan, (size_t)radius + 1, sizeof *weights);

    if (!real || !weights)
        return false;
    while (radius > 0 && real[radius] < FLT_MIN)
        radius--;
    for (int i = 0; i <= radius; i++)
        weights[i] = (float)real[i];
    *taps = (struct float_taps){ weights, radius };
    return true;
}

/* The scratch holds a pointer for each tap, and then a padded row. */
static size_t padded_offset(const struct stage *stage)
{
    return window_row_offset(stage, (2 * stage->radius.height + 1) * sizeof(void *),
                             stage->in.channels * sizeof(float));
}

size_t gaussian_scratch_size(const struct stage *stage)
{
    return size_add(padded_offset(stage),
                    size_mul(window_padded_width(stage), stage->in.channels * sizeof(float)));
}

void gaussian_row(const struct stage *stage, struct float_taps taps, enum border border, float *dst,
                  const struct view *src, int y, void *scratch)
{
    const struct smooth_kernels *kernels = &stage->dsp->smooth;
    const void **rows = scratch;
    float *padded = (float *)((uint8_t *)scratch + padded_offset(stage));
    struct window_span span = window_span(stage);
    size_t step = (size_t)stage->in.channels;

    window_rows(stage, rows, src, y, border);
    if (stage->in.type == SAMPLE_U8)
        kernels->gauss_u8_f32(padded + span.margin * step, rows, taps, span.width * step);
    else
        kernels->gauss_f32(padded + span.margin * step, rows, taps, span.width * step);
    window_fill_margins(stage, padded, step * sizeof *padded, border);

    /* Along the row, each tap reads the padded row from one pixel further on. */
    for (int i = 0; i <= 2 * taps.radius; i++)
        rows[i] = padded + i * step;
    kernels->gauss_f32(dst, rows, taps, stage->region.width * step);
}

static void prepare(struct stage *stage, struct plan *plan)
{
    (void)plan;
    stage->scratch_size = gaussian_scratch_size(stage);
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct float_taps *taps = stage->state;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++)
        gaussian_row(stage, *taps, BORDER_REFLECT, view_row(dst, y), src, y, scratch);
}

struct stage gaussian_stage(struct float_taps *taps)
{
    return (struct stage){
        .access = ACCESS_WINDOW,
        .state = taps,
        .state_size = sizeof *taps,
        .radius = { taps->radius, taps->radius },
        .prepare = prepare,
        .run = run,
    };
}
