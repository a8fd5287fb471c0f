/* Sharpness. As in Pillow, the pixels on the image's edge stay as they are. */
#include "base/samples.h"
#include "kernels/dsp.h"
#include "steps/tone/adjust.h"

enum { CENTRE_WEIGHT = 5, TOTAL_WEIGHT = 13 };

/* The three rows start a pixel to the left of `dst`, which has at most ADJUST_PIECE pixels. */
static void sharpen_piece(const struct stage *stage, void *dst, const uint8_t *const rows[3],
                          size_t pixels)
{
    double factor = *(const double *)stage->state;
    enum sample_type type = stage->in.type;
    size_t step = (size_t)stage->in.channels;

    if (type == SAMPLE_U8) {
        uint8_t soft[ADJUST_PIECE * MAX_COLOR_CHANNELS];

        stage->dsp->enhance.soften(soft, rows, step, pixels * step);
        stage->dsp->enhance.mix(dst, soft, rows[1] + step, pixels * step, (float)factor);
        return;
    }
    for (size_t i = 0; i < pixels * step; i++) {
        double value = sample_load(rows[1], i + step, type);
        double sum = (CENTRE_WEIGHT - 1) * value;

        for (size_t tap = 0; tap < 9; tap++)
            sum += sample_load(rows[tap / 3], i + tap % 3 * step, type);

        double soft = sum / TOTAL_WEIGHT;

        sample_store(dst, i, type, sample_clamp(soft + factor * (value - soft), sample_max(type)));
    }
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    int left = max_int(dst->rect.x, 1);
    int right = min_int(rect_right(dst->rect), stage->in.width - 1);
    int bottom = min_int(rect_bottom(dst->rect), stage->in.height - 1);

    (void)scratch;
    view_copy(dst, src);
    for (int y = max_int(dst->rect.y, 1); y < bottom; y++) {
        for (int x = left; x < right; x += ADJUST_PIECE) {
            const uint8_t *rows[3] = { view_at(src, x - 1, y - 1), view_at(src, x - 1, y),
                                       view_at(src, x - 1, y + 1) };
            size_t pixels = min_size(ADJUST_PIECE, right - x);

            sharpen_piece(stage, view_at(dst, x, y), rows, pixels);
            samples_copy_alpha(view_at(dst, x, y), view_at(src, x, y), pixels, stage->in);
        }
    }
}

void plan_sharpness(struct plan *plan, double factor)
{
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .radius = { 1, 1 },
                       .state = &factor,
                       .state_size = sizeof factor,
                       .run = run,
                   });
    plan->traits.is_binary = false;
}
