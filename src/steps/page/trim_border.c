/* Finding an even border: its colour and its noise show along the image's edges. */
#include <string.h>

#include "base/samples.h"
#include "engine/stages/fill.h"
#include "kernels/page.h"
#include "steps/page/median_color.h"
#include "steps/page/trim.h"

enum { EDGE_COUNT = 4, MOST_PICKED = 255, RANGE_GRID = 64 };

/* The default tolerance, as shares of the image's range. */
#define LEAST_TOLERANCE 0.04
#define MOST_TOLERANCE 0.16

/* In median steps between neighbours, which are about one deviation: few of millions go further. */
#define NOISE_REACH 6

struct border {
    double color[MAX_CHANNELS];
    double tolerance;
    bool is_clear; /* transparent, so that its colour means nothing */
};

struct edge {
    const uint8_t *first;
    ptrdiff_t step;
    int length;
};

static bool is_outlier(const struct border *border, struct shape shape, int channel, double value)
{
    double own = border->color[channel];

    if (border->is_clear && channel < shape_colors(shape))
        return false;
    if (isnan(own) || isnan(value))
        return !isnan(own) || !isnan(value);
    return fabs(value - own) > border->tolerance;
}

static bool is_even(const struct edge *edge, const struct border *border, struct shape shape,
                    int specks)
{
    int64_t outliers = 0;

    for (int i = 0; i < edge->length; i++) {
        for (int c = 0; c < shape.channels; c++)
            outliers += is_outlier(border, shape, c,
                                   sample_load(edge->first + i * edge->step, c, shape.type));
    }
    return outliers <= (int64_t)specks * shape.channels;
}

/* Wider samples seldom use all of their type's range. */
static double find_range(const struct view *pixels, struct shape shape)
{
    double least = INFINITY;
    double most = -INFINITY;

    if (shape.type == SAMPLE_U8)
        return UINT8_MAX;
    for (int y = 0; y < shape.height; y += divide_up(shape.height, RANGE_GRID)) {
        for (size_t i = 0; i < (size_t)shape.width * shape.channels; i++) {
            double value = sample_load(view_row(pixels, y), i, shape.type);

            least = isfinite(value) ? fmin(least, value) : least;
            most = isfinite(value) ? fmax(most, value) : most;
        }
    }
    return fmax(most - least, 0);
}

/* The median step between the picked pixels, in the channel where that is greatest. */
static double find_noise(const struct picked_pixels *picked, struct shape shape)
{
    double steps[MOST_PICKED];
    double noise = 0;

    for (int c = 0; c < shape.channels && picked->count > 1; c++) {
        for (int i = 1; i < picked->count; i++)
            steps[i - 1] = fabs(sample_load(picked->at[i], c, shape.type) -
                                sample_load(picked->at[i - 1], c, shape.type));
        noise = fmax(noise, median_of(steps, picked->count - 1));
    }
    return noise;
}

static struct border border_along(const struct edge *edge, struct plan *plan,
                                  const struct border_rule *rule, double range)
{
    struct shape shape = plan->shape;
    struct picked_pixels picked = { .count = min_int(edge->length, MOST_PICKED) };
    struct border border = { 0 };

    for (int i = 0; i < picked.count; i++)
        picked.at[i] = edge->first + (int64_t)i * edge->length / picked.count * edge->step;
    median_color(border.color, &picked, shape);
    if (rule->color.count) {
        union pixel typed = plan_fill(plan, rule->color);

        for (int c = 0; c < shape.channels; c++)
            border.color[c] = sample_load(&typed, c, shape.type);
    }

    double reach = NOISE_REACH * find_noise(&picked, shape);

    /* An edge that is rougher than any noise is part of the picture. */
    border.tolerance = fmax(reach <= MOST_TOLERANCE * range ? reach : 0, LEAST_TOLERANCE * range);
    if (rule->tolerance.count)
        border.tolerance = numbers_level(rule->tolerance, 0, sample_max(shape.type));
    border.is_clear = shape.has_alpha && border.color[shape.channels - 1] == 0;
    return border;
}

/* The one that makes the most edges even. False if there is none. */
static bool choose_border(struct border *best, struct plan *plan, const struct view *pixels,
                          const struct border_rule *rule)
{
    struct shape shape = plan->shape;
    ptrdiff_t across = (ptrdiff_t)pixels->pixel_size;
    const struct edge edges[EDGE_COUNT] = {
        { view_at(pixels, 0, 0), across, shape.width },
        { view_at(pixels, 0, 0), pixels->stride, shape.height },
        { view_at(pixels, 0, shape.height - 1), across, shape.width },
        { view_at(pixels, shape.width - 1, 0), pixels->stride, shape.height },
    };
    double range = find_range(pixels, shape);
    int most_even = 0;

    for (int i = 0; i < EDGE_COUNT && most_even < EDGE_COUNT; i++) {
        struct border border = border_along(&edges[i], plan, rule, range);
        int even = 0;

        for (int j = 0; j < EDGE_COUNT; j++)
            even += is_even(&edges[j], &border, shape, rule->specks);
        if (even > most_even) {
            most_even = even;
            *best = border;
        }
    }
    return most_even > 0;
}

/* How many samples differ from the border. */
struct outliers {
    uint32_t *rows;
    uint32_t *columns; /* for each channel of each */
};

static void count_bytes(struct outliers *outliers, struct plan *plan, const struct view *pixels,
                        const struct border *border)
{
    struct shape shape = plan->shape;
    size_t count = shape_row_size(shape);
    uint8_t *low = plan_alloc(plan, count, 1);
    uint8_t *high = plan_alloc(plan, count, 1);

    if (!low || !high)
        return;
    for (size_t i = 0; i < count; i++) {
        int c = (int)(i % (size_t)shape.channels);
        double reach = border->is_clear && c < shape_colors(shape) ? UINT8_MAX : border->tolerance;

        sample_store(low, i, SAMPLE_U8, ceil(border->color[c] - reach));
        sample_store(high, i, SAMPLE_U8, floor(border->color[c] + reach));
    }
    for (int y = 0; y < shape.height; y++)
        outliers->rows[y] =
            count_outliers(outliers->columns, view_row(pixels, y), low, high, count);
}

static void count_samples(struct outliers *outliers, struct shape shape, const struct view *pixels,
                          const struct border *border)
{
    for (int y = 0; y < shape.height; y++) {
        const void *row = view_row(pixels, y);

        outliers->rows[y] = 0;
        for (size_t i = 0; i < (size_t)shape.width * shape.channels;) {
            for (int c = 0; c < shape.channels; c++, i++) {
                bool differs = is_outlier(border, shape, c, sample_load(row, i, shape.type));

                outliers->rows[y] += differs;
                outliers->columns[i] += differs;
            }
        }
    }
}

static uint64_t sum_of(const uint32_t *counts, int count)
{
    uint64_t sum = 0;

    for (int i = 0; i < count; i++)
        sum += counts[i];
    return sum;
}

/* Takes the lines with no more than `allowed` off both ends. Each has `step` counts. */
static void narrow(int *first, int *count, const uint32_t *counts, int step, uint64_t allowed)
{
    while (*count > 0 && sum_of(counts + (size_t)(*first + *count - 1) * step, step) <= allowed)
        --*count;
    while (*count > 0 && sum_of(counts + (size_t)*first * step, step) <= allowed) {
        ++*first;
        --*count;
    }
}

struct rect find_content(struct plan *plan, const struct view *pixels,
                         const struct border_rule *rule)
{
    struct shape shape = plan->shape;
    struct rect kept = shape_rect(shape);
    size_t samples = (size_t)shape.width * shape.channels;
    struct outliers outliers = { plan_alloc(plan, (size_t)shape.height, sizeof(uint32_t)),
                                 plan_alloc(plan, samples, sizeof(uint32_t)) };
    struct border border = { 0 };

    if (!outliers.rows || !outliers.columns || !choose_border(&border, plan, pixels, rule))
        return kept;
    memset(outliers.columns, 0, samples * sizeof(uint32_t));
    if (shape.type == SAMPLE_U8)
        count_bytes(&outliers, plan, pixels, &border);
    else
        count_samples(&outliers, shape, pixels, &border);
    if (plan->status != IMGPRE_OK)
        return kept;

    uint64_t allowed =
        (uint64_t)rule->specks * (uint64_t)(border.is_clear ? 1 : shape_colors(shape));

    narrow(&kept.x, &kept.width, outliers.columns, shape.channels, allowed);
    narrow(&kept.y, &kept.height, outliers.rows, 1, allowed);
    return kept.width > 0 && kept.height > 0 ? kept : shape_rect(shape);
}
