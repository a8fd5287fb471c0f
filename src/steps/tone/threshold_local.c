/* A threshold for each pixel, from the block around it. */
#include "base/samples.h"
#include "engine/stages/box.h"
#include "engine/stages/gaussian.h"
#include "engine/stages/pixels.h"
#include "kernels/dsp.h"
#include "kernels/pixel_loops.h"
#include "steps/tone/threshold.h"

/* Settling one doubt costs as much as a block has pixels, and an image may be full of doubts. */
enum { MAX_SETTLED_BLOCK = 151 };

/* Replaces row y of the region's means, which have the input's type, by its levels. */
static void compare_with_means(const struct stage *stage, const struct adaptive_threshold *rule,
                               void *means, const struct view *src, int y)
{
    const void *samples = view_at(src, stage->region.x, y);
    size_t count = (size_t)stage->region.width;
    enum sample_type type = stage->in.type;

    if (type == SAMPLE_U8) {
        stage->dsp->smooth.threshold_means(means, samples, (int)rule->offset,
                                           threshold_byte_levels(rule->levels), count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        double excess = sample_load(samples, i, type) - sample_load(means, i, type);

        threshold_store(means, i, type, rule->levels, excess > -rule->offset);
    }
}

static struct box mean_box(const struct adaptive_threshold *rule)
{
    return (struct box){ .size = rule->block, .border = BORDER_REPLICATE };
}

static void prepare_mean(struct stage *stage, struct plan *plan)
{
    (void)plan;
    stage->scratch_size = box_means_scratch_size(stage, mean_box(stage->state));
}

static void run_mean(const struct stage *stage, const struct view *dst, const struct view *src,
                     void *scratch)
{
    const struct adaptive_threshold *rule = stage->state;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        box_means_row(stage, mean_box(rule), view_row(dst, y), src, y, scratch);
        compare_with_means(stage, rule, view_row(dst, y), src, y);
    }
}

void plan_mean_threshold(struct plan *plan, struct adaptive_threshold rule)
{
    struct stage stage = box_stage(mean_box(&rule));

    stage.state = &rule;
    stage.state_size = sizeof rule;
    stage.prepare = prepare_mean;
    stage.run = run_mean;
    plan_add(plan, &stage);
}

struct gauss_threshold {
    struct adaptive_threshold rule;
    struct float_taps taps;
    bool is_widened; /* the f32 samples stand for u16 ones */
};

/* The scratch holds a row of means, and then what gaussian_row needs. */
static size_t means_size(const struct stage *stage)
{
    return size_round_up(stage->region.width * sizeof(float), ARENA_ALIGNMENT);
}

static void prepare_gauss(struct stage *stage, struct plan *plan)
{
    (void)plan;
    stage->scratch_size = size_add(means_size(stage), gaussian_scratch_size(stage));
}

static float fused_row_mean(const struct stage *stage, struct float_taps taps,
                            const struct view *src, int x, int y)
{
    const uint8_t *centre = window_at(stage, src, x, y, BORDER_REPLICATE);
    float sum = 0;

    for (int i = -taps.radius; i <= taps.radius; i++) {
        int column = border_index(x + i, stage->in.width, BORDER_REPLICATE);

        sum = fmaf(centre[column - x], taps.weights[max_int(i, -i)], sum);
    }
    return sum;
}

/* The mean as OpenCV rounds it: rows before columns, and by fused multiply-adds. */
static float fused_mean(const struct stage *stage, struct float_taps taps, const struct view *src,
                        int x, int y)
{
    float sum = fused_row_mean(stage, taps, src, x, y) * taps.weights[0];

    for (int i = 1; i <= taps.radius; i++) {
        float pair =
            fused_row_mean(stage, taps, src, x, y - i) + fused_row_mean(stage, taps, src, x, y + i);

        sum = fmaf(pair, taps.weights[i], sum);
    }
    return sum;
}

/* For a few u8 pixels in a million, the last bits of the mean decide. Those are done again. */
static void settle_doubts(const struct stage *stage, float *means, const struct view *src, int y)
{
    const struct gauss_threshold *state = stage->state;
    const uint8_t *samples = view_at(src, stage->region.x, y);
    int block = state->rule.block;
    float edge = (float)state->rule.offset - 0.5f;
    float doubt = 5e-5f * sqrtf((float)block); /* rounding errors add up as a random walk */

    if (block <= GAUSSIAN_MAX_TABULATED || block > MAX_SETTLED_BLOCK ||
        !stage->dsp->smooth.any_near_edge(means, samples, edge, doubt, stage->region.width))
        return;
    for (int i = 0; i < stage->region.width; i++) {
        if (is_near_edge(means[i], samples[i], edge, doubt))
            means[i] = fused_mean(stage, state->taps, src, stage->region.x + i, y);
    }
}

static void run_gauss(const struct stage *stage, const struct view *dst, const struct view *src,
                      void *scratch)
{
    const struct gauss_threshold *state = stage->state;
    void *filter_scratch = (uint8_t *)scratch + means_size(stage);
    size_t count = (size_t)dst->rect.width;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        void *row = view_row(dst, y);
        float *means = stage->in.type == SAMPLE_U8 ? scratch : row;

        gaussian_row(stage, state->taps, BORDER_REPLICATE, means, src, y, filter_scratch);
        if (stage->in.type == SAMPLE_U8) {
            settle_doubts(stage, means, src, y);
            stage->dsp->pixel.float_to_u8(row, means, count, 1);
        } else if (state->is_widened) {
            for (size_t i = 0; i < count; i++)
                means[i] = (float)round_level(means[i], UINT16_MAX);
        }
        compare_with_means(stage, &state->rule, row, src, y);
    }
}

void plan_gauss_threshold(struct plan *plan, struct adaptive_threshold rule)
{
    enum sample_type type = plan->shape.type;
    struct gauss_threshold state = { .rule = rule, .is_widened = type == SAMPLE_U16 };

    if (!gaussian_float_taps(plan, (struct gaussian){ .size = rule.block }, &state.taps))
        return;
    if (state.is_widened)
        plan_to_float(plan);
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .state = &state,
                       .state_size = sizeof state,
                       .radius = { state.taps.radius, state.taps.radius },
                       .prepare = prepare_gauss,
                       .run = run_gauss,
                   });
    plan_from_float(plan, type);
}

struct sauvola {
    struct box box;
    double sensitivity;
    struct threshold_levels levels;
};

/* The scratch holds a row of limits, and then what box_sums_row needs. */
static void prepare_sauvola(struct stage *stage, struct plan *plan)
{
    const struct sauvola *sauvola = stage->state;

    (void)plan;
    stage->scratch_size = size_add(size_mul(stage->region.width, sizeof(double)),
                                   box_sums_scratch_size(stage, sauvola->box));
}

static void run_sauvola(const struct stage *stage, const struct view *dst, const struct view *src,
                        void *scratch)
{
    const struct sauvola sauvola = *(const struct sauvola *)stage->state;
    enum sample_type type = stage->in.type;
    size_t count = (size_t)dst->rect.width;
    double *limits = scratch;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        const double *sums = box_sums_row(stage, sauvola.box, src, y, limits + count);
        const void *in = view_at(src, dst->rect.x, y);
        void *out = view_row(dst, y);

        stage->dsp->smooth.sauvola_limits(limits, sums, sauvola.box.size * sauvola.box.size,
                                          sauvola.sensitivity, sample_max(type) / 2, count);
        for (size_t i = 0; i < count; i++)
            threshold_store(out, i, type, sauvola.levels, sample_load(in, i, type) > limits[i]);
    }
}

void plan_sauvola_threshold(struct plan *plan, int block, double sensitivity,
                            struct threshold_levels levels)
{
    struct sauvola sauvola = {
        .box = { .size = block, .border = BORDER_REFLECT, .with_squares = true },
        .sensitivity = sensitivity,
        .levels = levels,
    };
    struct stage stage = box_stage(sauvola.box);

    stage.state = &sauvola;
    stage.state_size = sizeof sauvola;
    stage.prepare = prepare_sauvola;
    stage.run = run_sauvola;
    plan_add(plan, &stage);
}
