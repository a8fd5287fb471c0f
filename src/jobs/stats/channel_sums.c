#include "jobs/stats/channel_sums.h"

#include "engine/stages/histogram.h"
#include "engine/stages/no_data.h"

enum { BYTE_LEVELS = 256, BYTE_TO_LEVEL = 257 };

/* Up to this many levels, twice their sum fits 64 bits. */
#define MOST_LEVELS ((uint64_t)1 << 46)

struct channel {
    struct channel_sums sums;
    uint64_t bytes[BYTE_LEVELS];
    struct value_counts values; /* of the other types */
    bool has_no_data;
    float no_data;
};

struct measurer {
    struct channel *channels;
    struct shape shape;
};

/* These two take one channel of a row, from its first sample. */
static bool count_levels(struct channel *channel, const uint16_t *samples, struct shape shape)
{
    for (int x = 0; x < shape.width; x++) {
        if (!value_counts_add(&channel->values, samples[x * shape.channels], 1))
            return false;
    }
    return true;
}

static bool is_missing(const struct channel *channel, float value)
{
    return channel->has_no_data && (value == channel->no_data || isnan(value));
}

/* Row by row, so that the sums do not depend on how the image is cut into strips. */
static enum imgpre_status add_reals(struct channel *channel, const float *samples,
                                    struct shape shape, struct imgpre_error *error)
{
    struct channel_sums row = { .min = INFINITY, .max = -INFINITY };

    for (int x = 0; x < shape.width; x++) {
        float value = samples[x * shape.channels];

        if (is_missing(channel, value)) {
            row.missing++;
            continue;
        }
        if (!isfinite(value))
            return fail(error, IMGPRE_ERR_DATA,
                        "it has samples that are NaN or infinite, and so no mean");
        if (!value_counts_add(&channel->values, value_key(value), 1))
            return fail_memory(error);
        row.reals.mean += value;
        row.min = value < row.min ? value : row.min;
        row.max = value > row.max ? value : row.max;
    }
    row.reals.count = shape.width - (double)row.missing;
    row.reals.mean /= fmax(row.reals.count, 1);
    for (int x = 0; x < shape.width; x++) {
        float value = samples[x * shape.channels];
        double distance = is_missing(channel, value) ? 0 : value - row.reals.mean;

        row.reals.spread += distance * distance;
    }
    channel_sums_add(&channel->sums, &row);
    return IMGPRE_OK;
}

static enum imgpre_status put(void *context, const struct view *rows, struct imgpre_error *error)
{
    const struct measurer *measurer = context;
    struct shape shape = measurer->shape;

    for (int c = 0; c < shape.channels; c++) {
        struct channel *channel = &measurer->channels[c];

        if (shape.type == SAMPLE_U8) {
            histogram_add(channel->bytes, rows, SAMPLE_U8, c);
            continue;
        }
        for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
            if (shape.type == SAMPLE_F32)
                TRY(add_reals(channel, (const float *)view_row(rows, y) + c, shape, error));
            else if (!count_levels(channel, (const uint16_t *)view_row(rows, y) + c, shape))
                return fail_memory(error);
        }
    }
    return IMGPRE_OK;
}

/* The sums of integers follow from their counts, which come in rising order. */
static void sum_levels(struct channel_sums *sums, struct value_count *levels, size_t count,
                       double no_data)
{
    for (struct value_count *at = levels; at < levels + count; at++) {
        if ((double)at->key == no_data) {
            sums->missing = at->count;
            at->count = 0;
            continue;
        }
        sums->max = value_of_key(at->key);
        sums->min = sums->count ? sums->min : sums->max;
        sums->count += at->count;
        sums->sum += at->count * at->key;
        sums->squares =
            wide_add(sums->squares, wide_product(at->count, (uint32_t)(at->key * at->key)));
    }
}

static void add_record(struct buffer *records, const struct channel *channel, enum sample_type type)
{
    size_t start = records->size;

    buffer_add(records, &(struct channel_record){ channel->sums }, sizeof(struct channel_record));
    for (uint64_t level = 0; level < BYTE_LEVELS; level++) {
        struct value_count entry = { level * BYTE_TO_LEVEL, channel->bytes[level] };

        if (entry.count)
            buffer_add(records, &entry, sizeof entry);
    }
    value_counts_list(&channel->values, records);
    if (records->failed)
        return;

    struct channel_record *record = (void *)((uint8_t *)records->data + start);

    record->values = (records->size - start - sizeof *record) / sizeof(struct value_count);
    if (type != SAMPLE_F32)
        sum_levels(&record->sums, (struct value_count *)(record + 1), record->values,
                   channel->no_data * (UINT16_MAX / sample_max(type)));
}

enum imgpre_status channel_sums_measure(struct buffer *records, struct plan *plan)
{
    struct shape shape = plan->shape;
    struct channel *channels = arena_zalloc(plan->arena, (size_t)shape.channels, sizeof *channels);
    struct measurer measurer = { channels, shape };
    uint32_t keys = shape.type == SAMPLE_F32 ? VALUE_KEYS : FIRST_WHOLE_KEY;

    if (!channels)
        return fail_memory(plan->error);
    for (int c = 0; c < shape.channels; c++) {
        struct no_data no_data =
            c < shape_colors(shape) ? plan->traits.no_data : (struct no_data){ 0 };

        channels[c].has_no_data = no_data.is_declared;
        channels[c].no_data = no_data_or_nan(no_data);
        if (shape.type != SAMPLE_U8 && !value_counts_init(&channels[c].values, keys, plan->arena))
            return fail_memory(plan->error);
    }
    TRY(engine_run(plan, &(struct target){ .put = put, .context = &measurer }));
    plan_warn_of_lost_no_data(plan);
    for (int c = 0; c < shape.channels; c++)
        add_record(records, &channels[c], shape.type);
    if (plan->traits.no_data.is_declared)
        plan_warn(plan, "samples with the declared no-data value are left out of the statistics");
    return buffer_status(records, plan->error);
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
    total->missing += more->missing;
    if (channel_sums_are_empty(more))
        return;
    total->min = channel_sums_are_empty(total) ? more->min : fmin(total->min, more->min);
    total->max = channel_sums_are_empty(total) ? more->max : fmax(total->max, more->max);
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
}

double channel_sums_mean(const struct channel_sums *sums)
{
    return channel_sums_are_empty(sums) ? NAN : moments_of_sums(sums).mean;
}

double channel_sums_std(const struct channel_sums *sums)
{
    struct moments moments = moments_of_sums(sums);

    return sqrt(fmax(moments.spread, 0) / moments.count);
}
