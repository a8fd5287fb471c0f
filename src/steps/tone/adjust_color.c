/* Saturation and hue. */
#include "engine/stages/pixels.h"
#include "steps/color/rgb_bytes.h"
#include "steps/color/spaces.h"
#include "steps/tone/adjust.h"

struct recoloring {
    double amount;
    rgb_function *bytes;
    void (*reals)(double rgb[3], double amount); /* for one pixel of any other type */
};

static void saturate_bytes(const struct point_row *row, uint8_t *dst, const uint8_t *src,
                           size_t pixels)
{
    static const struct channel_map repeat = { 1, 3, { 0, 0, 0 } };
    const struct recoloring *recoloring = row->state;

    for (size_t x = 0; x < pixels; x += ADJUST_PIECE) {
        size_t count = min_size(ADJUST_PIECE, pixels - x);
        uint8_t grays[ADJUST_PIECE];
        uint8_t base[3 * ADJUST_PIECE];

        row->dsp->pixel.gray_u8(grays, src + 3 * x, count, pillow_gray_weights.fixed);
        row->dsp->pixel.map_channels(base, grays, count, &repeat, SAMPLE_U8);
        row->dsp->enhance.mix(dst + 3 * x, base, src + 3 * x, 3 * count, (float)recoloring->amount);
    }
}

static void saturate_reals(double rgb[3], double factor)
{
    const double *weights = pillow_gray_weights.real;
    double gray = weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];

    for (int c = 0; c < 3; c++)
        rgb[c] = gray + factor * (rgb[c] - gray);
}

static void turn_bytes(const struct point_row *row, uint8_t *dst, const uint8_t *src, size_t pixels)
{
    const struct recoloring *recoloring = row->state;

    row->dsp->enhance.turn_hue(dst, src, pixels, (uint8_t)(int)(recoloring->amount * UINT8_MAX));
}

static void turn_reals(double pixel[3], double turn)
{
    hsv_from_rgb(pixel);
    pixel[0] += turn;
    rgb_from_hsv(pixel);
}

static void bytes_row(const struct point_row *row)
{
    const struct recoloring *recoloring = row->state;

    map_rgb_bytes(row, recoloring->bytes);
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
