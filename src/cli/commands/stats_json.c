#include <inttypes.h>

#include "base/escape.h"
#include "base/number.h"
#include "cli/commands/stats_text.h"

static void add_numbers(struct buffer *out, const char *key, const double *values, int count)
{
    buffer_printf(out, ",\n  \"%s\": [", key);
    for (int i = 0; i < count; i++)
        buffer_printf(out, "%s%s", i ? ", " : "", number_format(values[i]).text);
    buffer_add_char(out, ']');
}

static void add_channels(struct buffer *out, const struct statistics *statistics)
{
    double means[MAX_CHANNELS];
    double stds[MAX_CHANNELS];
    double image_stds[MAX_CHANNELS];

    for (int c = 0; c < statistics->channels; c++) {
        means[c] = channel_sums_mean(&statistics->sums[c]);
        stds[c] = channel_sums_std(&statistics->sums[c]);
        image_stds[c] = statistics->image_stds[c] / (double)statistics->count;
    }
    buffer_printf(out, ",\n  \"channels\": %d", statistics->channels);
    add_numbers(out, "mean", means, statistics->channels);
    add_numbers(out, "std", stds, statistics->channels);
    add_numbers(out, "mean_image_std", image_stds, statistics->channels);
}

static void add_side(struct buffer *out, const char *key, struct side_range range, uint64_t count)
{
    buffer_printf(out, ",\n  \"%s\": ", key);
    if (count == 0)
        buffer_add_text(out, "null");
    else
        buffer_printf(out, "{\"min\": %d, \"max\": %d, \"mean\": %s}", range.min, range.max,
                      number_format((double)range.sum / (double)count).text);
}

/* `labels` names them, unless they are a mask's. */
static void add_label_counts(struct buffer *out, const char *key, const struct buffer *counts,
                             const struct labels *labels)
{
    const struct label_count *entries = counts->data;

    buffer_printf(out, ",\n  \"%s\": [", key);
    for (size_t i = 0; i < label_counts_size(counts); i++) {
        const char *name = labels ? class_name_of(labels, entries[i].label) : NULL;

        buffer_printf(out, "%s\n    {\"label\": %" PRId64 ", ", i ? "," : "", entries[i].label);
        if (name)
            escape_json_name(out, "name", name);
        if (labels)
            buffer_add_text(out, name ? ", " : "\"name\": null, ");
        buffer_printf(out, "\"count\": %" PRIu64 ", \"pixels\": %" PRIu64 "}", entries[i].images,
                      entries[i].pixels);
    }
    buffer_add_text(out, counts->size ? "\n  ]" : "]");
}

void stats_add_json(struct buffer *out, const struct statistics *statistics,
                    const struct batch *batch)
{
    buffer_printf(out, "{\n  \"count\": %" PRIu64 ",\n  \"failed\": %zu,\n  \"pixels\": %" PRIu64,
                  statistics->count, batch->tally.failed, statistics->pixels);
    add_side(out, "width", statistics->width, statistics->count);
    add_side(out, "height", statistics->height, statistics->count);
    if (batch->chain->options.plan.mask)
        add_label_counts(out, "mask_labels", &statistics->mask_labels, NULL);
    else
        add_channels(out, statistics);
    if (batch->labels)
        add_label_counts(out, "classes", &statistics->classes, batch->labels);
    buffer_add_text(out, "\n}\n");
}
