#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/samples.h"
#include "cli/commands/stats_text.h"
#include "cli/table.h"

enum { HISTOGRAM_COLUMNS = 64, CHART_ROWS = 3, EIGHTHS = 8, CHART_INDENT = 7 };

struct cell {
    char text[32];
};

static struct cell cell_of(const char *format, ...) PRINTF_LIKE(1, 2);

static struct cell cell_of(const char *format, ...)
{
    struct cell cell;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cell.text, sizeof cell.text, format, arguments);
    va_end(arguments);
    return cell;
}

static struct cell share_of(uint64_t part, uint64_t whole)
{
    return cell_of("%.2f%%", 100 * (double)part / (double)whole);
}

static struct table begin_table(struct buffer *out, const struct column *columns)
{
    struct table table = table_of(columns);

    buffer_add_char(out, '\n');
    table_add_heading(out, &table);
    return table;
}

static struct cell channel_name(const struct statistics *statistics, int channel)
{
    static const char *const names[] = { "red", "green", "blue", "alpha" };

    if (statistics->has_bands)
        return cell_of("%d", channel);
    return cell_of("%s", statistics->channels == 1 ? "gray" : names[channel]);
}

static void add_side(struct buffer *out, const char *key, struct side_range range, uint64_t count)
{
    if (range.min == range.max)
        table_add_field(out, key, "%d", range.min);
    else
        table_add_field(out, key, "%d to %d, mean %.1f", range.min, range.max,
                        (double)range.sum / (double)count);
}

static void add_classes(struct buffer *out, const struct statistics *statistics,
                        const struct labels *labels)
{
    static const struct column columns[] = {
        { "label", 6, true }, { "count", 9, true }, { "share", 7, true }, { "class" }
    };
    const struct label_count *entries = statistics->classes.data;
    struct table table = begin_table(out, columns);

    for (size_t i = 0; i < label_counts_size(&statistics->classes); i++) {
        const char *name = class_name_of(labels, entries[i].label);
        struct cell label = cell_of("%" PRId64, entries[i].label);
        struct cell count = cell_of("%" PRIu64, entries[i].images);
        struct cell share = share_of(entries[i].images, statistics->count);
        const char *const cells[] = { label.text, count.text, share.text, name ? name : "-" };

        table_add_row(out, &table, cells, STYLE_PLAIN);
    }
}

static void add_label_values(struct buffer *out, const struct buffer *values)
{
    static const struct column columns[] = { { "min", 12, true },
                                             { "max", 12, true },
                                             { "mean", 12, true },
                                             { "std", 12, true },
                                             { "value" } };
    const struct value_range *ranges = values->data;
    struct table table = begin_table(out, columns);

    for (size_t i = 0; i < value_ranges_size(values); i++) {
        const struct cell texts[] = { cell_of("%g", ranges[i].min), cell_of("%g", ranges[i].max),
                                      cell_of("%g", ranges[i].mean),
                                      cell_of("%g", value_range_std(&ranges[i])),
                                      cell_of("%zu", i) };
        const char *const cells[] = { texts[0].text, texts[1].text, texts[2].text, texts[3].text,
                                      texts[4].text };

        table_add_row(out, &table, cells, STYLE_PLAIN);
    }
}

static void add_object_row(struct buffer *out, const struct table *table,
                           const struct object_count *count, const char *label, const char *name)
{
    const uint64_t values[] = { count->objects, count->images, count->by_size[OBJECT_SMALL],
                                count->by_size[OBJECT_MEDIUM], count->by_size[OBJECT_LARGE] };
    struct cell numbers[COUNT_OF(values)];
    const char *cells[COUNT_OF(values) + 2] = { label, [COUNT_OF(values) + 1] = name };

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        numbers[i] = cell_of("%" PRIu64, values[i]);
        cells[i + 1] = numbers[i].text;
    }
    table_add_row(out, table, cells, STYLE_PLAIN);
}

static void add_objects(struct buffer *out, const struct object_counts *counts)
{
    static const struct column columns[] = {
        { "label", 6, true }, { "objects", 9, true }, { "images", 9, true },
        { "small", 8, true }, { "medium", 8, true },  { "large", 8, true },
        { "class" }
    };
    struct table table = begin_table(out, columns);

    for (size_t i = 0; i < categories_count(&counts->categories); i++) {
        const struct object_count *count = object_counts_at(counts, i);
        const char *name = count->category->name;

        add_object_row(out, &table, count, cell_of("%" PRId64, count->category->id).text,
                       name ? name : "-");
    }
    add_object_row(out, &table, &counts->total, "", "total");
}

static void add_mask_labels(struct buffer *out, const struct statistics *statistics)
{
    static const struct column columns[] = {
        { "count", 9, true }, { "pixels", 15, true }, { "share", 7, true }, { "label" }
    };
    const struct label_count *entries = statistics->mask_labels.data;
    struct table table = begin_table(out, columns);

    for (size_t i = 0; i < label_counts_size(&statistics->mask_labels); i++) {
        struct cell count = cell_of("%" PRIu64, entries[i].images);
        struct cell pixels = cell_of("%" PRIu64, entries[i].pixels);
        struct cell share = share_of(entries[i].pixels, statistics->pixels);
        struct cell label = cell_of("%" PRId64, entries[i].label);
        const char *const cells[] = { count.text, pixels.text, share.text, label.text };

        table_add_row(out, &table, cells, STYLE_PLAIN);
    }
}

static bool locale_is_utf8(void)
{
    static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);

        if (locale && *locale)
            return strstr(locale, "UTF") || strstr(locale, "utf");
    }
    return false;
}

/* A spike, as of a white background, is cut off: it would flatten the rest. */
static double chart_top(const double *bars, int count)
{
    double highest = 0;
    double second = 0;

    for (int i = 0; i < count; i++) {
        second = fmax(second, fmin(highest, bars[i]));
        highest = fmax(highest, bars[i]);
    }
    return second > 0 ? fmin(highest, 2 * second) : highest;
}

static void add_chart(struct buffer *out, const char *name, const struct value_counts *values,
                      int width)
{
    static const char *const blocks[] = { " ",      "\u2581", "\u2582", "\u2583", "\u2584",
                                          "\u2585", "\u2586", "\u2587", "\u2588" };
    static const char *const plain[] = { " ", "_", ".", ".", ":", ":", ":", "#", "#" };
    const char *const *marks = locale_is_utf8() ? blocks : plain;
    double bars[HISTOGRAM_COLUMNS] = { 0 };
    struct buffer list = { 0 };

    value_counts_list(values, &list);
    for (size_t i = 0; i < list.size / sizeof(struct value_count); i++) {
        const struct value_count *entry = (const struct value_count *)list.data + i;

        bars[(int)sample_clamp(value_of_key(entry->key) * width, width - 1)] +=
            (double)entry->count;
    }
    out->failed |= list.failed;
    buffer_free(&list);

    double top = fmax(chart_top(bars, width), 1);

    for (int row = CHART_ROWS - 1; row >= 0; row--) {
        buffer_printf(out, "%-*s", CHART_INDENT, row == 0 ? name : "");
        for (int i = 0; i < width; i++) {
            int height = (int)ceil(fmin(bars[i] / top, 1) * CHART_ROWS * EIGHTHS);

            buffer_add_text(out, marks[clamp_int(height - row * EIGHTHS, 0, EIGHTHS)]);
        }
        buffer_add_char(out, '\n');
    }
}

static void add_histograms(struct buffer *out, const struct statistics *statistics)
{
    int width = HISTOGRAM_COLUMNS;

    while (width > 8 && CHART_INDENT + width >= terminal_width(stdout))
        width /= 2;
    buffer_add_char(out, '\n');
    for (int c = 0; c < statistics->channels; c++)
        add_chart(out, channel_name(statistics, c).text, &statistics->by_channel[c].values, width);
    buffer_printf(out, "%*s0%*s%*s\n", CHART_INDENT, "", width / 2 + 1, "0.5", width / 2 - 2, "1");
}

/* Six decimals; or all of a float's digits, where the values are very small or large. */
static struct cell value_of(double value)
{
    return cell_of(fabs(value) >= 0.001 && fabs(value) < 1000 ? "%.6f" : "%.7g", value);
}

/* In the images' own levels, if they agree on those. */
static struct cell level_of(const struct statistics *statistics, double value)
{
    return cell_of("%.6g", statistics->white ? value * statistics->white : value);
}

static void add_ranges(struct buffer *out, const struct statistics *statistics)
{
    int count = statistics->percents.count + 2;
    struct cell texts[MAX_PERCENTILES + 3] = { cell_of("min") };
    struct column columns[COUNT_OF(texts)] = { [0] = { "min", 10, true } };
    const char *cells[COUNT_OF(texts)];

    for (int i = 1; i < count; i++) {
        texts[i] =
            i + 1 < count ? cell_of("%g%%", statistics->percents.values[i - 1]) : cell_of("max");
        columns[i] = (struct column){ texts[i].text, 8, true };
    }
    columns[count] = (struct column){ "channel" };

    struct table table = begin_table(out, columns);

    for (int c = 0; c < statistics->channels; c++) {
        const struct channel_statistics *channel = &statistics->by_channel[c];

        texts[0] = level_of(statistics, channel->sums.min);
        for (int i = 1; i < count; i++)
            texts[i] = level_of(statistics,
                                i + 1 < count ? channel->percentiles[i - 1] : channel->sums.max);
        texts[count] = channel_name(statistics, c);
        for (int i = 0; i <= count; i++)
            cells[i] = texts[i].text;
        table_add_row(out, &table, cells, STYLE_PLAIN);
    }
}

static void add_channels(struct buffer *out, const struct statistics *statistics)
{
    static const struct column columns[] = {
        { "mean", 10, true }, { "std", 10, true }, { "per image", 10, true }, { "channel" }
    };
    struct table table = begin_table(out, columns);

    for (int c = 0; c < statistics->channels; c++) {
        const struct channel_statistics *channel = &statistics->by_channel[c];
        struct cell mean = value_of(channel_sums_mean(&channel->sums));
        struct cell std = value_of(channel_sums_std(&channel->sums));
        struct cell own = value_of(mean_image_std(channel));
        struct cell name = channel_name(statistics, c);
        const char *const cells[] = { mean.text, std.text, own.text, name.text };

        table_add_row(out, &table, cells, STYLE_PLAIN);
    }
}

/* A channel that never varies gets the whole range, which leaves it as it is. */
static void add_range_to_paste(struct buffer *out, const struct statistics *statistics)
{
    buffer_add_text(out, "\n--range ");
    for (int c = 0; c < statistics->channels; c++) {
        const double *found = statistics->by_channel[c].percentiles;
        const double ends[] = { found[0] < found[1] ? found[0] : 0,
                                found[0] < found[1] ? found[1] : 1 };

        for (int i = 0; i < 2; i++)
            buffer_printf(out, "%s%.7g%s", c || i ? "," : "",
                          ends[i] * (statistics->white ? statistics->white : 100),
                          statistics->white ? "" : "%");
    }
}

static void add_options_to_paste(struct buffer *out, const struct statistics *statistics)
{
    if (statistics->percents.count == 2)
        add_range_to_paste(out, statistics);
    if (statistics->has_bands)
        buffer_add_text(out, "\n--channels all ");
    else
        buffer_add_text(out, statistics->channels == 4 ? "\n--channels 4 " : "\n");
    for (int c = 0; c < statistics->channels; c++) {
        double mean = channel_sums_mean(&statistics->by_channel[c].sums);

        buffer_printf(out, "%s%s", c ? "," : "--mean ", isnan(mean) ? "0" : value_of(mean).text);
    }
    for (int c = 0; c < statistics->channels; c++) {
        double std = channel_sums_std(&statistics->by_channel[c].sums);

        /* Nothing divides by the 0 of a channel that never varies. */
        buffer_printf(out, "%s%s", c ? "," : " --std ", std > 0 ? value_of(std).text : "1");
    }
    buffer_add_char(out, '\n');
}

void stats_add_tables(struct buffer *out, const struct statistics *statistics,
                      const struct batch *batch)
{
    table_add_field(out, "count", "%" PRIu64, statistics->count);
    if (batch->tally.failed)
        table_add_field(out, "failed", "%zu", batch->tally.failed);
    if (statistics->count == 0)
        return;
    add_side(out, "width", statistics->width, statistics->count);
    add_side(out, "height", statistics->height, statistics->count);
    if (batch->labels && labels_type(batch->labels) == LABEL_FLOAT)
        add_label_values(out, &statistics->label_values);
    else if (batch->labels)
        add_classes(out, statistics, batch->labels);
    if (statistics->objects.annotated_images)
        add_objects(out, &statistics->objects);
    if (batch->chain->options.plan.mask) {
        add_mask_labels(out, statistics);
        return;
    }
    if (statistics->wants_histogram)
        add_histograms(out, statistics);
    add_ranges(out, statistics);
    add_channels(out, statistics);
    add_options_to_paste(out, statistics);
}
