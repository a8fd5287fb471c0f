#include "base/number.h"
#include "cli/commands/stats_text.h"
#include "io/text/json_writer.h"

static void add_percentiles(struct json_writer *json, const struct statistics *statistics)
{
    json_begin_object(json, "percentiles", JSON_TALL);
    for (int i = 0; i < statistics->percents.count; i++) {
        json_begin_array(json, number_format(statistics->percents.values[i]).text, JSON_INLINE);
        for (int c = 0; c < statistics->channels; c++)
            json_add_number(json, NULL, statistics->by_channel[c].percentiles[i]);
        json_end(json);
    }
    json_end(json);
}

static void add_channels(struct json_writer *json, const struct statistics *statistics)
{
    static const char *const keys[] = { "mean", "std", "mean_image_std", "min", "max" };

    json_add_integer(json, "channels", statistics->channels);
    for (size_t key = 0; key < COUNT_OF(keys); key++) {
        json_begin_array(json, keys[key], JSON_INLINE);
        for (int c = 0; c < statistics->channels; c++) {
            const struct channel_statistics *channel = &statistics->by_channel[c];
            const double values[] = { channel_sums_mean(&channel->sums),
                                      channel_sums_std(&channel->sums), mean_image_std(channel),
                                      channel->sums.min, channel->sums.max };

            json_add_number(json, NULL, values[key]);
        }
        json_end(json);
    }
    json_begin_array(json, "missing", JSON_INLINE);
    for (int c = 0; c < statistics->channels; c++)
        json_add_count(json, NULL, statistics->by_channel[c].sums.missing);
    json_end(json);
    add_percentiles(json, statistics);
    json_add_number(json, "white", statistics->white ? statistics->white : NAN);
}

static void add_side(struct json_writer *json, const char *key, struct side_range range,
                     uint64_t count)
{
    if (count == 0) {
        json_add_null(json, key);
        return;
    }
    json_begin_object(json, key, JSON_INLINE);
    json_add_integer(json, "min", range.min);
    json_add_integer(json, "max", range.max);
    json_add_number(json, "mean", (double)range.sum / (double)count);
    json_end(json);
}

/* `labels` names them, unless they are a mask's. */
static void add_label_counts(struct json_writer *json, const char *key, const struct buffer *counts,
                             const struct labels *labels)
{
    const struct label_count *entries = counts->data;

    json_begin_array(json, key, JSON_TALL);
    for (size_t i = 0; i < label_counts_size(counts); i++) {
        json_begin_object(json, NULL, JSON_INLINE);
        json_add_integer(json, "label", entries[i].label);
        if (labels)
            json_add_name(json, "name", class_name_of(labels, entries[i].label));
        json_add_count(json, "count", entries[i].images);
        json_add_count(json, "pixels", entries[i].pixels);
        json_end(json);
    }
    json_end(json);
}

static void add_label_values(struct json_writer *json, const struct buffer *values)
{
    const struct value_range *ranges = values->data;

    json_begin_array(json, "label_values", JSON_TALL);
    for (size_t i = 0; i < value_ranges_size(values); i++) {
        json_begin_object(json, NULL, JSON_INLINE);
        json_add_number(json, "min", ranges[i].min);
        json_add_number(json, "max", ranges[i].max);
        json_add_number(json, "mean", ranges[i].mean);
        json_add_number(json, "std", value_range_std(&ranges[i]));
        json_end(json);
    }
    json_end(json);
}

static void add_object_count(struct json_writer *json, const struct object_count *count)
{
    json_add_count(json, "count", count->objects);
    json_add_count(json, "images", count->images);
    for (enum object_size size = 0; size < OBJECT_SIZES; size++)
        json_add_count(json, object_size_names[size], count->by_size[size]);
}

static void add_objects(struct json_writer *json, const struct object_counts *counts)
{
    json_begin_object(json, "objects", JSON_TALL);
    add_object_count(json, &counts->total);
    json_begin_array(json, "classes", JSON_TALL);
    for (size_t i = 0; i < categories_count(&counts->categories); i++) {
        const struct object_count *count = object_counts_at(counts, i);

        json_begin_object(json, NULL, JSON_INLINE);
        json_add_integer(json, "label", count->category->id);
        json_add_name(json, "name", count->category->name);
        add_object_count(json, count);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

void stats_add_json(struct buffer *out, const struct statistics *statistics,
                    const struct batch *batch)
{
    struct json_writer json = { .out = out };

    json_begin_object(&json, NULL, JSON_TALL);
    json_add_count(&json, "count", statistics->count);
    json_add_count(&json, "failed", batch->tally.failed);
    json_add_count(&json, "pixels", statistics->pixels);
    add_side(&json, "width", statistics->width, statistics->count);
    add_side(&json, "height", statistics->height, statistics->count);
    if (batch->chain->options.plan.mask)
        add_label_counts(&json, "mask_labels", &statistics->mask_labels, NULL);
    else
        add_channels(&json, statistics);
    if (batch->labels && labels_type(batch->labels) == LABEL_FLOAT)
        add_label_values(&json, &statistics->label_values);
    else if (batch->labels)
        add_label_counts(&json, "classes", &statistics->classes, batch->labels);
    if (statistics->objects.annotated_images)
        add_objects(&json, &statistics->objects);
    json_end(&json);
}
