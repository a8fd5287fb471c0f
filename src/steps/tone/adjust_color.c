/* Saturation and hue. */
#include "base/samples.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "kernels/dsp.h"
#include "steps/tone/adjust.h"

struct recoloring {
    double amount;
    /* For at most ADJUST_PIECE pixels of 8-bit RGB. */
    void (*bytes)(uint8_t *dst, const uint8_t *src, size_t pixels, double amount,
                  const struct dsp *dsp);
    /* For one pixel of any other type. */
    void (*reals)(double rgb[3], double amount);
};

static void saturate_bytes(uint8_t *dst, const uint8_t *src, size_t pixels, double factor,
                           const struct dsp *dsp)
{
    static const struct channel_map repeat = { 1, 3, { 0, 0, 0 } };
    uint8_t grays[ADJUST_PIECE];
    uint8_t base[3 * ADJUST_PIECE];

    dsp->pixel.gray_u8(grays, src, pixels, pillow_gray_weights.fixed);
    dsp->pixel.map_channels(base, grays, pixels, &repeat, SAMPLE_U8);
    dsp->enhance.mix(dst, base, src, 3 * pixels, (float)factor);
}

static void saturate_reals(double rgb[3], double factor)
{
    const double *weights = pillow_gray_weights.real;
    double gray = weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];

    for (int c = 0; c < 3; c++)
        rgb[c] = gray + factor * (rgb[c] - gray);
}

static void turn_bytes(uint8_t *dst, const uint8_t *src, size_t pixels, double turn,
                       const struct dsp *dsp)
{
    dsp->enhance.turn_hue(dst, src, pixels, (uint8_t)(int)(turn * UINT8_MAX));
}

/* Hues are in sixths of the circle here, so that channel c is at its brightest at 2 c. */
static void turn_reals(double rgb[3], double turn)
{
    int top = rgb[1] > rgb[0] ? 1 : 0;

    top = rgb[2] > rgb[top] ? 2 : top;

    double value = rgb[top];
    double next = rgb[(top + 1) % 3];
    double previous = rgb[(top + 2) % 3];
    double chroma = value - fmin(next, previous);

    if (chroma == 0)
        return;

    double hue = 2 * top + (next - previous) / chroma + 6 * turn;

    for (int c = 0; c < 3; c++) {
        double distance = fabs(remainder(hue - 2 * c, 6));

        rgb[c] = value - chroma * sample_clamp(distance - 1, 1);
    }
}

static void bytes_row(const struct point_row *row)
{
    static const struct channel_map drop_alpha = { 4, 3, { 0, 1, 2 } };
    static const struct channel_map add_alpha = { 3, 4, { 0, 1, 2, CHANNEL_OPAQUE } };
    const struct recoloring *recoloring = row->state;

    for (size_t x = 0; x < row->pixels; x += ADJUST_PIECE) {
        size_t pixels = min_size(ADJUST_PIECE, row->pixels - x);
        const uint8_t *src = (const uint8_t *)row->src + x * row->in.channels;
        uint8_t *dst = (uint8_t *)row->dst + x * row->in.channels;
        uint8_t before[3 * ADJUST_PIECE];
        uint8_t after[3 * ADJUST_PIECE];

        if (!row->in.has_alpha) {
            recoloring->bytes(dst, src, pixels, recoloring->amount, row->dsp);
            continue;
        }
        row->dsp->pixel.map_channels(before, src, pixels, &drop_alpha, SAMPLE_U8);
        recoloring->bytes(after, before, pixels, recoloring->amount, row->dsp);
        row->dsp->pixel.map_channels(dst, after, pixels, &add_alpha, SAMPLE_U8);
    }
    samples_copy_alpha(row->dst, row->src, row->pixels, row->in);
}

static void reals_row(const struct point_row *row)
{
    const struct recoloring *recoloring = row->state;
    enum sample_type type = row->in.type;
    double white = sample_max(type);

    for (size_t i = 0; i < point_row_samples(row); i += row->in.channels) {
        double rgb[3];

        for (int c = 0; c < 3; c++)
            rgb[c] = sample_clamp(sample_load(row->src, i + c, type), white);
        recoloring->reals(rgb, recoloring->amount);
        for (int c = 0; c < 3; c++)
            sample_store(row->dst, i + c, type, sample_clamp(rgb[c], white));
    }
    samples_copy_alpha(row->dst, row->src, row->pixels, row->in);
}

static void plan_recoloring(struct plan *plan, const struct recoloring *recoloring)
{
    if (shape_colors(plan->shape) == 3)
        plan_points(plan, &(struct point_stage){
                              .map = plan->shape.type == SAMPLE_U8 ? bytes_row : reals_row,
                              .state = recoloring,
                              .state_size = sizeof *recoloring,
                          });
}

void plan_saturation(struct plan *plan, double factor)
{
    plan_recoloring(plan, &(struct recoloring){ factor, saturate_bytes, saturate_reals });
}

void plan_hue(struct plan *plan, double turn)
{
    plan_recoloring(plan, &(struct recoloring){ turn, turn_bytes, turn_reals });
}
