/* One threshold for a whole image: typed, or chosen from its histogram. */
#include <float.h>

#include "base/samples.h"
#include "engine/stages/histogram.h"
#include "engine/stages/point.h"
#include "engine/stages/watch.h"
#include "kernels/dsp.h"
#include "steps/tone/threshold.h"

/* The order of operations is OpenCV's, because rounding decides between tied levels. */
int otsu_threshold(const uint64_t *counts, int bins)
{
    double total = 0;
    double mean = 0;

    for (int i = 0; i < bins; i++) {
        total += (double)counts[i];
        mean += i * (double)counts[i];
    }

    double scale = 1 / total;
    double low_share = 0;
    double low_mean = 0;
    double best_variance = 0;
    int best = 0;

    mean *= scale;
    for (int i = 0; i < bins; i++) {
        double share = (double)counts[i] * scale;

        low_mean *= low_share;
        low_share += share;

        double high_share = 1 - low_share;

        if (low_share < FLT_EPSILON || high_share < FLT_EPSILON)
            continue;
        low_mean = (low_mean + i * share) / low_share;

        double gap = low_mean - (mean - low_share * low_mean) / high_share;
        double variance = low_share * high_share * gap * gap;

        if (variance > best_variance) {
            best_variance = variance;
            best = i;
        }
    }
    return best;
}

int triangle_threshold(const uint64_t *counts, int bins)
{
    int left = 0;
    int right = bins - 1;
    int peak = 0;

    while (left < bins - 1 && counts[left] == 0)
        left++;
    while (right > 0 && counts[right] == 0)
        right--;
    left = max_int(left - 1, 0);
    right = min_int(right + 1, bins - 1);
    for (int i = 1; i < bins; i++)
        peak = counts[i] > counts[peak] ? i : peak;

    /* The search climbs the longer side, so it sees the histogram mirrored if that is the right. */
    bool mirrored = peak - left < right - peak;
    int foot = mirrored ? bins - 1 - right : left;
    int top = mirrored ? bins - 1 - peak : peak;
    double best_distance = 0;
    int best = foot;

    for (int i = foot + 1; i <= top; i++) {
        double count = (double)counts[mirrored ? bins - 1 - i : i];
        double distance = (double)counts[peak] * i + (foot - top) * count;

        if (distance > best_distance) {
            best_distance = distance;
            best = i;
        }
    }
    return mirrored ? bins - best : best - 1;
}

static void threshold_bytes(const struct dsp *dsp, uint8_t *dst, const uint8_t *src, double limit,
                            struct threshold_levels levels, size_t count)
{
    if (limit < 0)
        levels.below = levels.above;
    dsp->smooth.threshold(dst, src, (uint8_t)sample_clamp(limit, UINT8_MAX),
                          threshold_byte_levels(levels), count);
}

struct fixed_threshold {
    double value;
    struct threshold_levels levels;
};

static void fixed_row(const struct point_row *row)
{
    const struct fixed_threshold fixed = *(const struct fixed_threshold *)row->state;
    enum sample_type type = row->in.type;

    if (type == SAMPLE_U8) {
        threshold_bytes(row->dsp, row->dst, row->src, fixed.value, fixed.levels, row->pixels);
        return;
    }
    for (size_t i = 0; i < row->pixels; i++)
        threshold_store(row->dst, i, type, fixed.levels,
                        sample_load(row->src, i, type) > fixed.value);
}

void plan_fixed_threshold(struct plan *plan, double value, struct threshold_levels levels)
{
    struct fixed_threshold fixed = { value, levels };

    plan_points(plan, &(struct point_stage){
                          .map = fixed_row,
                          .state = &fixed,
                          .state_size = sizeof fixed,
                      });
}

struct histogram_threshold {
    threshold_chooser *choose;
    struct threshold_levels levels;
    struct histogram histogram;
    int chosen_bin;
};

static void analyse_histogram(const struct stage *stage, const struct view *src, int threads)
{
    struct histogram_threshold *state = stage->state;

    histogram_count(&state->histogram, src, 0, threads);
    state->chosen_bin = state->choose(state->histogram.counts, state->histogram.bins);
}

static void run_histogram(const struct stage *stage, const struct view *dst, const struct view *src,
                          void *scratch)
{
    const struct histogram_threshold state = *(const struct histogram_threshold *)stage->state;
    enum sample_type type = stage->in.type;
    size_t count = (size_t)dst->rect.width;

    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        const void *in = view_at(src, dst->rect.x, y);
        void *out = view_row(dst, y);

        if (type == SAMPLE_U8) {
            threshold_bytes(stage->dsp, out, in, state.chosen_bin, state.levels, count);
            continue;
        }
        for (size_t i = 0; i < count; i++)
            threshold_store(out, i, type, state.levels,
                            histogram_bin(in, i, type) > state.chosen_bin &&
                                !isnan(sample_load(in, i, type)));
    }
}

void plan_histogram_threshold(struct plan *plan, threshold_chooser *choose,
                              struct threshold_levels levels)
{
    struct histogram_threshold state = { .choose = choose, .levels = levels };

    if (!histogram_alloc(&state.histogram, plan, plan->shape))
        return;
    plan_watch_range(plan);
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WHOLE,
                       .state = &state,
                       .state_size = sizeof state,
                       .analyse = analyse_histogram,
                       .run = run_histogram,
                   });
}
