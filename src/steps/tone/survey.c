#include "steps/tone/survey.h"

#include <float.h>

#include "base/samples.h"
#include "kernels/dsp.h"

enum {
    SHORTEST_RUN = 512,
    /* A float is found by its upper half, and then among its like by the lower. */
    HALF_BITS = 16,
    HALF_KEYS = 1 << HALF_BITS,
    RANKS = 4, /* each percentile lies between two samples */
};

#define SIGN_BIT UINT32_C(0x80000000)

size_t samples_per_run(struct shape shape)
{
    return size_round_up(SHORTEST_RUN, (size_t)shape.channels * RANGE_BLOCK);
}

static bool takes_extremes(const struct range_survey *survey)
{
    return survey->percentiles[0] == 0 && survey->percentiles[1] == 100;
}

bool range_survey_alloc(struct range_survey *survey, struct plan *plan, struct shape shape)
{
    survey->shape = shape;
    survey->dsp = plan->dsp;
    if (takes_extremes(survey)) {
        survey->lows = plan_alloc(plan, samples_per_run(shape), sample_size(shape.type));
        survey->highs = plan_alloc(plan, samples_per_run(shape), sample_size(shape.type));
    } else if (shape.type == SAMPLE_F32) {
        survey->counts = plan_alloc(plan, (size_t)RANKS * HALF_KEYS, sizeof *survey->counts);
    } else if (histogram_alloc(&survey->histogram, plan, shape)) {
        survey->counts = plan_alloc(plan, (size_t)survey->histogram.bins, sizeof *survey->counts);
    }
    return plan->status == IMGPRE_OK;
}

static void fill_lanes(const struct range_survey *survey, const struct view *image)
{
    struct shape shape = survey->shape;
    size_t lanes = samples_per_run(shape);
    size_t size = sample_size(shape.type);
    size_t count = (size_t)shape.width * (size_t)shape.channels;

    for (size_t lane = 0; lane < lanes; lane++) {
        sample_store(survey->lows, lane, shape.type, INFINITY);
        sample_store(survey->highs, lane, shape.type, -INFINITY);
    }
    for (int y = 0; y < shape.height; y++) {
        const uint8_t *row = view_row(image, y);

        for (size_t done = 0; done < count; done += lanes)
            survey->dsp->range.widen(survey->lows, survey->highs, row + done * size,
                                     min_size(lanes, count - done), shape.type, survey->no_data);
    }
}

/* Channels `first` up to `end`, taken together. */
struct group {
    const struct range_survey *survey;
    const struct view *image;
    int first, end;
};

static struct sample_range extremes_of(const struct group *group)
{
    const struct range_survey *survey = group->survey;
    struct shape shape = survey->shape;
    struct sample_range range = { INFINITY, -INFINITY };

    for (size_t pixel = 0; pixel < samples_per_run(shape); pixel += (size_t)shape.channels) {
        for (size_t lane = pixel + (size_t)group->first; lane < pixel + (size_t)group->end;
             lane++) {
            range.low = fmin(range.low, sample_load(survey->lows, lane, shape.type));
            range.high = fmax(range.high, sample_load(survey->highs, lane, shape.type));
        }
    }
    return range;
}

static void count_levels(const struct group *group, int threads)
{
    const struct range_survey *survey = group->survey;
    const struct histogram *histogram = &survey->histogram;
    struct view view = *group->image;
    int end = group->end;

    /* All channels at once are one long row. */
    if (group->end - group->first == survey->shape.channels) {
        view.rect.width *= survey->shape.channels;
        view.pixel_size = sample_size(survey->shape.type);
        end = 1;
    }
    memset(survey->counts, 0, (size_t)histogram->bins * sizeof *survey->counts);
    for (int channel = group->first; channel < end; channel++) {
        histogram_count(histogram, &view, channel, threads);
        for (int level = 0; level < histogram->bins; level++)
            survey->counts[level] += histogram->counts[level];
    }
    if (!isnan(survey->no_data))
        survey->counts[(int)survey->no_data] = 0;
}

/* Keys are in the order of their floats. */
static uint32_t key_of(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static float float_of(uint32_t key)
{
    uint32_t bits = key & SIGN_BIT ? key ^ SIGN_BIT : ~key;
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Counts upper halves; or, given some, the lower halves that follow each, in a table for each. */
static void count_floats(const struct group *group, const uint32_t *uppers)
{
    const struct range_survey *survey = group->survey;
    struct shape shape = survey->shape;
    uint64_t *counts = survey->counts;

    memset(counts, 0, (size_t)(uppers ? RANKS : 1) * HALF_KEYS * sizeof *counts);
    for (int y = 0; y < shape.height; y++) {
        const float *pixel = view_row(group->image, y);

        for (int x = 0; x < shape.width; x++, pixel += shape.channels) {
            for (int c = group->first; c < group->end; c++) {
                uint32_t key = key_of(pixel[c]);

                if (!(fabsf(pixel[c]) <= FLT_MAX) || pixel[c] == survey->no_data)
                    continue;
                if (!uppers)
                    counts[key >> HALF_BITS]++;
                for (size_t i = 0; uppers && i < RANKS; i++) {
                    if (key >> HALF_BITS == uppers[i])
                        counts[i * HALF_KEYS + key % HALF_KEYS]++;
                }
            }
        }
    }
}

/* The bin of the sample with this rank, from 0. *rank becomes its rank in that bin. */
static uint32_t find_rank(const uint64_t *counts, uint64_t *rank)
{
    uint32_t bin = 0;

    for (; *rank >= counts[bin]; bin++)
        *rank -= counts[bin];
    return bin;
}

static struct sample_range percentiles_of(const struct group *group, int threads)
{
    const struct range_survey *survey = group->survey;
    bool has_floats = survey->shape.type == SAMPLE_F32;
    uint64_t total = 0;
    uint64_t ranks[RANKS];
    uint32_t bins[RANKS];
    double values[RANKS];
    double fractions[2];

    if (has_floats)
        count_floats(group, NULL);
    else
        count_levels(group, threads);
    for (int bin = 0; bin < histogram_bins(survey->shape.type); bin++)
        total += survey->counts[bin];
    if (total == 0)
        return (struct sample_range){ INFINITY, -INFINITY };

    for (int i = 0; i < RANKS; i++) {
        double place = survey->percentiles[i / 2] / 100 * (double)(total - 1);

        fractions[i / 2] = place - floor(place);
        ranks[i] = (uint64_t)(i % 2 ? ceil(place) : floor(place));
        values[i] = bins[i] = find_rank(survey->counts, &ranks[i]);
    }
    if (has_floats)
        count_floats(group, bins);
    for (size_t i = 0; has_floats && i < RANKS; i++)
        values[i] =
            float_of(bins[i] << HALF_BITS | find_rank(survey->counts + i * HALF_KEYS, &ranks[i]));
    return (struct sample_range){ values[0] + fractions[0] * (values[1] - values[0]),
                                  values[2] + fractions[1] * (values[3] - values[2]) };
}

void range_survey_take(const struct range_survey *survey, const struct view *image, int threads,
                       struct sample_range *ranges)
{
    int colors = shape_colors(survey->shape);
    int width = survey->per_channel ? 1 : colors;

    if (takes_extremes(survey))
        fill_lanes(survey, image);
    for (int first = 0; first < colors; first += width) {
        struct group group = { survey, image, first, first + width };
        struct sample_range range =
            takes_extremes(survey) ? extremes_of(&group) : percentiles_of(&group, threads);

        for (int channel = group.first; channel < group.end; channel++)
            ranges[channel] = range;
    }
}
