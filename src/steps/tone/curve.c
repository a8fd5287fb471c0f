#include "steps/tone/curve.h"

#include <string.h>

#include "base/samples.h"
#include "engine/stages/histogram.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "engine/stages/watch.h"
#include "kernels/dsp.h"

enum { U16_LEVELS = UINT16_MAX + 1 };

static size_t inputs_below(const struct curve *curve, double value)
{
    size_t low = 0;
    size_t high = curve->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (curve->inputs[middle * curve->stride] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double output_at(const struct curve *curve, size_t index, int channel)
{
    return curve->outputs[index * curve->stride + (curve->per_channel ? channel : 0)];
}

/* The output `part` / `whole` of the way from one entry to the next. */
static double output_after(const struct curve *curve, size_t index, int channel, double part,
                           double whole)
{
    double from = output_at(curve, index, channel);

    if (index + 1 == curve->count)
        return from;
    return from + (output_at(curve, index + 1, channel) - from) * part / whole;
}

static double tabled_value(const struct curve *curve, double value, double max, int channel)
{
    if (curve->kind == CURVE_ENTRIES) {
        double place = sample_clamp(value, max) * (double)(curve->count - 1);
        double index = floor(place / max);

        return output_after(curve, (size_t)index, channel, place - index * max, max);
    }

    size_t below = inputs_below(curve, value);

    if (curve->kind == CURVE_STEPS || below == 0)
        return output_at(curve, below, channel);
    if (below == curve->count)
        return output_at(curve, below - 1, channel);

    double from = curve->inputs[(below - 1) * curve->stride];
    double to = curve->inputs[below * curve->stride];

    return output_after(curve, below - 1, channel, value - from, to - from);
}

/* An integer loses its low bits. Floats have as many even steps, of which white is in the last. */
static double posterized(double value, double max, int bits)
{
    double steps = 1 << bits;
    double step = (max == 1 ? max : max + 1) / steps;

    return sample_clamp(floor(value / step), steps - 1) * step;
}

static double curve_value(const struct curve *curve, double value, double max, int channel)
{
    if (curve->kind == CURVE_INVERT)
        return max - value;
    if (curve->kind == CURVE_SOLARIZE)
        return value < curve->inputs[0] ? value : max - value;
    if (curve->kind == CURVE_POSTERIZE)
        return posterized(value, max, curve->bits);
    if (curve->kind == CURVE_GAMMA)
        return max * pow(sample_clamp(value, INFINITY) / max, curve->gamma);
    if (curve->kind == CURVE_LOG)
        return max * log2(1 + 255 * sample_clamp(value, INFINITY) / max) / 8;

    double output = tabled_value(curve, value, max, channel);

    return curve->white ? output * max / curve->white : output;
}

static void fill_table(void *table, enum sample_type type, const struct curve *curve, int channel)
{
    double max = sample_max(type);

    for (int level = 0; level < histogram_bins(type); level++)
        sample_store(table, level, type, curve_value(curve, level, max, channel));
}

static void paint_row(const struct point_row *row)
{
    row->dsp->tone.paint(row->dst, row->src, row->pixels, row->state);
}

/* From u8 gray straight to RGB. */
static void plan_paint(struct plan *plan, const struct curve *curve)
{
    uint32_t colors[256] = { 0 };

    for (int c = 0; c < 3; c++) {
        uint8_t table[256];

        fill_table(table, SAMPLE_U8, curve, c);
        for (int level = 0; level < 256; level++)
            colors[level] |= (uint32_t)table[level] << 8 * c;
    }
    plan->traits.color_changed = true;
    plan_points(plan, &(struct point_stage){
                          .map = paint_row,
                          .out = shape_with_channels(plan->shape, 3),
                          .state = colors,
                          .state_size = sizeof colors,
                      });
}

static void plan_u8_curve(struct plan *plan, const struct curve *curve)
{
    struct byte_tables tables = { 0 };

    for (int c = 0; c < shape_colors(plan->shape); c++) {
        if (c == 0 || curve->per_channel)
            fill_table(tables.channel[c], SAMPLE_U8, curve, c);
        else
            memcpy(tables.channel[c], tables.channel[0], sizeof tables.channel[0]);
    }
    if (plan->shape.has_alpha) {
        for (int level = 0; level < 256; level++)
            tables.channel[plan->shape.channels - 1][level] = (uint8_t)level;
    }
    plan_byte_tables(plan, &tables);
}

struct u16_tables {
    const uint16_t *channel[3];
};

static void u16_tables_row(const struct point_row *row)
{
    const struct u16_tables *tables = row->state;
    const uint16_t *src = row->src;
    uint16_t *dst = row->dst;
    size_t count = point_row_samples(row);
    size_t step = (size_t)row->in.channels;

    for (int c = 0; c < shape_colors(row->in); c++) {
        for (size_t i = c; i < count; i += step)
            dst[i] = tables->channel[c][src[i]];
    }
    samples_copy_alpha(dst, src, row->pixels, row->in);
}

static void plan_u16_curve(struct plan *plan, const struct curve *curve)
{
    size_t count = curve->per_channel ? 3 : 1;
    uint16_t *levels = plan_alloc(plan, count * U16_LEVELS, sizeof *levels);
    struct u16_tables tables;

    if (!levels)
        return;
    for (size_t c = 0; c < count; c++)
        fill_table(levels + c * U16_LEVELS, SAMPLE_U16, curve, (int)c);
    for (size_t c = 0; c < 3; c++)
        tables.channel[c] = levels + c % count * U16_LEVELS;
    plan_points(plan, &(struct point_stage){
                          .map = u16_tables_row,
                          .state = &tables,
                          .state_size = sizeof tables,
                      });
}

static void general_row(const struct point_row *row)
{
    enum sample_type type = row->in.type;

    for (int c = 0; c < shape_colors(row->in); c++) {
        for (size_t i = c; i < point_row_samples(row); i += row->in.channels) {
            double value = sample_load(row->src, i, type);

            sample_store(row->dst, i, type, curve_value(row->state, value, sample_max(type), c));
        }
    }
    samples_copy_alpha(row->dst, row->src, row->pixels, row->in);
}

void plan_curve(struct plan *plan, const struct curve *curve)
{
    struct shape shape = plan->shape;

    if (curve->per_channel && shape.channels == 1 && shape.type == SAMPLE_U8) {
        plan_paint(plan, curve);
        return;
    }
    if (curve->kind == CURVE_ENTRIES)
        plan_watch_range(plan);
    if (curve->per_channel)
        plan_channels(plan, shape.has_alpha ? 4 : 3);

    /* A table repays its making only when there are more pixels than entries. */
    if (shape.type == SAMPLE_U8)
        plan_u8_curve(plan, curve);
    else if (shape.type == SAMPLE_U16 && size_mul(shape.width, shape.height) >= U16_LEVELS)
        plan_u16_curve(plan, curve);
    else
        plan_points(plan, &(struct point_stage){ .map = general_row, .state = curve });
}
