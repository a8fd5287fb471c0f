#include "jobs/stats/channel_sums.h"

#include <math.h>

#include "base/samples.h"
#include "kernels/dsp.h"

enum {
    BYTE_TO_LEVEL = 257,
    HISTOGRAM_STEP = 4, /* in rows, and in columns */
    LONGEST_RUN = CENSUS_LANES * 1024,
};

/* Up to this many levels, twice their sum fits 64 bits. */
#define MOST_LEVELS ((uint64_t)1 << 46)

struct measurer {
    struct channel_sums *sums;
    struct shape shape;
    const struct sums_kernels *kernels;
    bool wants_histogram;
    struct sums_lanes lanes;
    size_t lane_depth; /* no lane holds more samples than this */
};

static void empty_lanes(struct measurer *measurer)
{
    for (int lane = 0; lane < CENSUS_LANES; lane++) {
        struct channel_sums *sums = &measurer->sums[lane % measurer->shape.channels];
        struct wide squares =
            wide_product(measurer->lanes.squares[lane], BYTE_TO_LEVEL * BYTE_TO_LEVEL);

        sums->sum += (uint64_t)measurer->lanes.sums[lane] * BYTE_TO_LEVEL;
        sums->squares = wide_add(sums->squares, squares);
    }
    measurer->lanes = (struct sums_lanes){ 0 };
    measurer->lane_depth = 0;
}

static void add_bytes(struct measurer *measurer, const uint8_t *row)
{
    size_t count = shape_row_size(measurer->shape);

    for (size_t done = 0; done < count; done += LONGEST_RUN) {
        size_t run = min_size(count - done, LONGEST_RUN);
        size_t depth = run / CENSUS_LANES + 1;

        if (measurer->lane_depth + depth > CENSUS_LANE_DEPTH)
            empty_lanes(measurer);
        measurer->kernels->add_to_lanes(&measurer->lanes, row + done, run);
        measurer->lane_depth += depth;
    }
}

/* These two take one channel of a row, from its first sample. */
static void add_levels(struct channel_sums *sums, const uint16_t *samples, struct shape shape)
{
    uint64_t sum = 0;
    uint64_t squares = 0;

    for (int x = 0; x < shape.width; x++) {
        uint64_t level = samples[x * shape.channels];

        sum += level;
        squares += level * level;
    }
    sums->sum += sum;
    sums->squares = wide_add(sums->squares, (struct wide){ .low = squares });
}

static void add_reals(struct channel_sums *sums, const float *samples, struct shape shape)
{
    struct moments row = { .count = shape.width };

    for (int x = 0; x < shape.width; x++)
        row.mean += samples[x * shape.channels];
    row.mean /= row.count;
    for (int x = 0; x < shape.width; x++) {
        double distance = samples[x * shape.channels] - row.mean;

        row.spread += distance * distance;
    }
    sums->reals = moments_merge(sums->reals, row);
}

static int histogram_column(const void *row, int index, enum sample_type type)
{
    if (type == SAMPLE_U8)
        return ((const uint8_t *)row)[index] / (256 / HISTOGRAM_COLUMNS);

    double share = sample_load(row, (size_t)index, type) / sample_max(type);

    return (int)sample_clamp(share * HISTOGRAM_COLUMNS, HISTOGRAM_COLUMNS - 1);
}

static void add_to_histograms(struct channel_sums *sums, const void *row, struct shape shape)
{
    for (int x = 0; x < shape.width; x += HISTOGRAM_STEP) {
        for (int c = 0; c < shape.channels; c++)
            sums[c].histogram[histogram_column(row, x * shape.channels + c, shape.type)]++;
    }
}

/* Row by row, so that the sums of floats do not depend on how the image is cut into strips. */
static enum imgpre_status put(void *context, const struct view *rows, struct imgpre_error *error)
{
    struct measurer *measurer = context;
    struct shape shape = measurer->shape;

    (void)error;
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        const void *row = view_row(rows, y);

        if (shape.type == SAMPLE_U8)
            add_bytes(measurer, row);
        for (int c = 0; c < shape.channels && shape.type == SAMPLE_U16; c++)
            add_levels(&measurer->sums[c], (const uint16_t *)row + c, shape);
        for (int c = 0; c < shape.channels && shape.type == SAMPLE_F32; c++)
            add_reals(&measurer->sums[c], (const float *)row + c, shape);
        if (measurer->wants_histogram && y % HISTOGRAM_STEP == 0)
            add_to_histograms(measurer->sums, row, shape);
    }
    return IMGPRE_OK;
}

enum imgpre_status channel_sums_measure(struct channel_sums *sums, struct plan *plan,
                                        bool wants_histogram)
{
    struct shape shape = plan->shape;
    struct measurer measurer = { .sums = sums,
                                 .shape = shape,
                                 .kernels = &plan->dsp->sums,
                                 .wants_histogram = wants_histogram };

    TRY(engine_run(plan, &(struct target){ .put = put, .context = &measurer }));
    empty_lanes(&measurer);
    for (int c = 0; c < shape.channels; c++) {
        if (shape.type != SAMPLE_F32)
            sums[c].count = (uint64_t)shape.width * (uint64_t)shape.height;
        if (!isfinite(sums[c].reals.mean))
            return fail(plan->error, IMGPRE_ERR_DATA,
                        "it has samples that are NaN or infinite, and so no mean");
    }
    return IMGPRE_OK;
}

static struct moments moments_of_sums(const struct channel_sums *sums)
{
    const double white = UINT16_MAX;

    if (sums->count == 0)
        return sums->reals;

    /* The squared distances from the level nearest the mean are exact, so little cancels. */
    uint32_t nearest = (uint32_t)((sums->sum + sums->count / 2) / sums->count);
    uint64_t sum_of_nearest = sums->count * nearest;
    struct wide distances =
        wide_subtract(sums->squares, wide_product(2 * sums->sum - sum_of_nearest, nearest));
    double excess = (double)((int64_t)sums->sum - (int64_t)sum_of_nearest);
    double count = (double)sums->count;
    double spread = wide_to_double(distances) - excess * (excess / count);
    struct moments levels = { count, (double)sums->sum / (count * white),
                              spread / (white * white) };

    return moments_merge(sums->reals, levels);
}

void channel_sums_add(struct channel_sums *total, const struct channel_sums *more)
{
    if (total->count > MOST_LEVELS) {
        total->reals = moments_of_sums(total);
        total->count = total->sum = 0;
        total->squares = (struct wide){ 0 };
    }
    total->count += more->count;
    total->sum += more->sum;
    total->squares = wide_add(total->squares, more->squares);
    if (more->reals.count > 0)
        total->reals = moments_merge(total->reals, more->reals);
    for (int column = 0; column < HISTOGRAM_COLUMNS; column++)
        total->histogram[column] += more->histogram[column];
}

double channel_sums_mean(const struct channel_sums *sums)
{
    return moments_of_sums(sums).mean;
}

double channel_sums_std(const struct channel_sums *sums)
{
    struct moments moments = moments_of_sums(sums);

    return sqrt(fmax(moments.spread, 0) / moments.count);
}
