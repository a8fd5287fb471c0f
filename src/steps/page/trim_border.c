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

/* Goes inward from each side, so that only the border is read. */
struct search {
    const struct view *pixels;
    struct shape shape;
    struct border border;
    uint8_t *low, *high; /* for u8: a row of each of the border's limits */
    uint32_t *counts;    /* of the outliers so far, for each sample of a row */
    uint64_t allowed;    /* in a row or column of the border */
};

static void set_limits(const struct search *search)
{
    const struct border *border = &search->border;
    size_t channels = (size_t)search->shape.channels;

    for (size_t c = 0; c < channels; c++) {
        bool is_free = border->is_clear && c + 1 < channels;
        double reach = is_free ? UINT8_MAX : border->tolerance;

        sample_store(search->low, c, SAMPLE_U8, ceil(border->color[c] - reach));
        sample_store(search->high, c, SAMPLE_U8, floor(border->color[c] + reach));
    }
    for (size_t i = channels; i < shape_row_size(search->shape); i++) {
        search->low[i] = search->low[i - channels];
        search->high[i] = search->high[i - channels];
    }
}

/* Adds those of row y, from `left` up to `right`, to the counts. Gives how many there are. */
static uint32_t count_in_row(const struct search *search, int y, int left, int right)
{
    struct shape shape = search->shape;
    const uint8_t *row = view_row(search->pixels, y);
    size_t first = (size_t)left * shape.channels;
    size_t end = (size_t)right * shape.channels;
    uint32_t total = 0;

    if (shape.type == SAMPLE_U8)
        return count_outliers(search->counts + first, row + first, search->low, search->high,
                              end - first);
    for (size_t i = first; i < end;) {
        for (int c = 0; c < shape.channels; c++, i++) {
            bool differs = is_outlier(&search->border, shape, c, sample_load(row, i, shape.type));

            search->counts[i] += differs;
            total += differs;
        }
    }
    return total;
}

static bool is_border_row(const struct search *search, int y)
{
    return count_in_row(search, y, 0, search->shape.width) <= search->allowed;
}

static bool is_border_column(const struct search *search, int x)
{
    const uint32_t *counts = search->counts + (size_t)x * search->shape.channels;
    uint64_t sum = 0;

    for (int c = 0; c < search->shape.channels; c++)
        sum += counts[c];
    return sum <= search->allowed;
}

/* Empty if all is border. */
static struct rect search_inward(const struct search *search)
{
    struct shape shape = search->shape;
    int top = 0, bottom = shape.height;
    int left = shape.width, right = 0;

    while (top < bottom && is_border_row(search, top))
        top++;
    while (top < bottom && is_border_row(search, bottom - 1))
        bottom--;
    memset(search->counts, 0, (size_t)shape.width * shape.channels * sizeof *search->counts);
    for (int y = top; y < bottom; y++) {
        uint32_t found = count_in_row(search, y, 0, left) +
                         count_in_row(search, y, max_int(left, right), shape.width);

        for (int x = 0; found > 0 && x < left; x++)
            left = is_border_column(search, x) ? left : x;
        for (int x = shape.width; found > 0 && x > right; x--)
            right = is_border_column(search, x - 1) ? right : x;
    }
    return (struct rect){ left, top, max_int(right - left, 0), bottom - top };
}

struct rect find_content(struct plan *plan, const struct view *pixels,
                         const struct border_rule *rule)
{
    struct shape shape = plan->shape;
    size_t samples = (size_t)shape.width * shape.channels;
    struct search search = { .pixels = pixels,
                             .shape = shape,
                             .low = plan_alloc(plan, samples, 1),
                             .high = plan_alloc(plan, samples, 1),
                             .counts = plan_alloc(plan, samples, sizeof *search.counts) };

    if (!search.low || !search.high || !search.counts ||
        !choose_border(&search.border, plan, pixels, rule))
        return shape_rect(shape);
    if (shape.type == SAMPLE_U8)
        set_limits(&search);
    memset(search.counts, 0, samples * sizeof *search.counts);
    search.allowed = (uint64_t)rule->specks * (search.border.is_clear ? 1 : shape_colors(shape));

    struct rect kept = search_inward(&search);

    return kept.width > 0 ? kept : shape_rect(shape);
}
