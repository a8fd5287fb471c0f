#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands/stats_text.h"
#include "cli/table.h"

enum { CHART_ROWS = 3, EIGHTHS = 8, CHART_INDENT = 7 };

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

static const char *channel_name(const struct statistics *statistics, int channel)
{
    static const char *const names[] = { "red", "green", "blue", "alpha" };

    return statistics->channels == 1 ? "gray" : names[channel];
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

static void add_chart(struct buffer *out, const char *name, const uint64_t *histogram, int width)
{
    static const char *const blocks[] = { " ",      "\u2581", "\u2582", "\u2583", "\u2584",
                                          "\u2585", "\u2586", "\u2587", "\u2588" };
    static const char *const plain[] = { " ", "_", ".", ".", ":", ":", ":", "#", "#" };
    const char *const *marks = locale_is_utf8() ? blocks : plain;
    double bars[HISTOGRAM_COLUMNS] = { 0 };

    for (int column = 0; column < HISTOGRAM_COLUMNS; column++)
        bars[column * width / HISTOGRAM_COLUMNS] += (double)histogram[column];

    double top = chart_top(bars, width);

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
        add_chart(out, channel_name(statistics, c), statistics->sums[c].histogram, width);
    buffer_printf(out, "%*s0%*s%*s\n", CHART_INDENT, "", width / 2 + 1, "0.5", width / 2 - 2, "1");
}

/* Six decimals, and more where a narrow range of 16-bit levels or floats needs them. */
static struct cell value_of(double value)
{
    return cell_of(fabs(value) >= 0.001 && fabs(value) < 1000 ? "%.6f" : "%.4g", value);
}

static void add_channels(struct buffer *out, const struct statistics *statistics)
{
    static const struct column columns[] = {
        { "mean", 10, true }, { "std", 10, true }, { "per image", 10, true }, { "channel" }
    };
    struct table table = begin_table(out, columns);

    for (int c = 0; c < statistics->channels; c++) {
        struct cell mean = value_of(channel_sums_mean(&statistics->sums[c]));
        struct cell std = value_of(channel_sums_std(&statistics->sums[c]));
        struct cell own = value_of(statistics->image_stds[c] / (double)statistics->count);
        const char *const cells[] = { mean.text, std.text, own.text, channel_name(statistics, c) };

        table_add_row(out, &table, cells, STYLE_PLAIN);
    }
}

static void add_options_to_paste(struct buffer *out, const struct statistics *statistics)
{
    buffer_add_text(out, statistics->channels == 4 ? "\n--channels 4 " : "\n");
    for (int c = 0; c < statistics->channels; c++)
        buffer_printf(out, "%s%s", c ? "," : "--mean ",
                      value_of(channel_sums_mean(&statistics->sums[c])).text);
    for (int c = 0; c < statistics->channels; c++) {
        double std = channel_sums_std(&statistics->sums[c]);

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
    add_channels(out, statistics);
    add_options_to_paste(out, statistics);
}
