/* Brightness, contrast and autocontrast: a straight line for each channel. */
#include <string.h>

#include "base/samples.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "kernels/dsp.h"
#include "steps/tone/adjust.h"

enum { LEVELS = 256 };

/* Takes `from` to `to`. */
struct line {
    double from, to, slope;
};

/* u8 uses the tables, and other types the lines. */
struct levels {
    double factor; /* for scale_levels */
    struct line lines[MAX_COLOR_CHANNELS];
    struct byte_tables tables;
};

static struct levels unchanged_levels(double factor)
{
    struct levels levels = { .factor = factor };

    for (int c = 0; c < MAX_COLOR_CHANNELS; c++) {
        levels.lines[c].slope = 1;
        for (int level = 0; level < LEVELS; level++)
            levels.tables.channel[c][level] = (uint8_t)level;
    }
    return levels;
}

/* Makes unchanged levels multiply their distance from `pivot`. */
static void scale_levels(struct levels *levels, double pivot, struct shape shape,
                         const struct dsp *dsp)
{
    uint8_t base[LEVELS];
    uint8_t table[LEVELS];

    memset(base, shape.type == SAMPLE_U8 ? (int)pivot : 0, sizeof base);
    dsp->enhance.mix(table, base, levels->tables.channel[0], LEVELS, (float)levels->factor);
    for (int c = 0; c < shape_colors(shape); c++) {
        levels->lines[c] = (struct line){ pivot, pivot, levels->factor };
        memcpy(levels->tables.channel[c], table, sizeof table);
    }
}

static void lines_row(const struct point_row *row)
{
    const struct line *lines = row->state;
    enum sample_type type = row->in.type;

    for (int c = 0; c < shape_colors(row->in); c++) {
        for (size_t i = c; i < point_row_samples(row); i += row->in.channels) {
            double distance = sample_load(row->src, i, type) - lines[c].from;

            sample_store(row->dst, i, type,
                         sample_clamp(lines[c].to + lines[c].slope * distance, sample_max(type)));
        }
    }
    samples_copy_alpha(row->dst, row->src, row->pixels, row->in);
}

void plan_brightness(struct plan *plan, double factor)
{
    struct levels levels = unchanged_levels(factor);

    scale_levels(&levels, 0, plan->shape, plan->dsp);
    if (plan->shape.type == SAMPLE_U8)
        plan_byte_tables(plan, &levels.tables);
    else
        plan_points(plan, &(struct point_stage){
                              .map = lines_row,
                              .state = levels.lines,
                              .state_size = sizeof levels.lines,
                          });
}

static void run_measured(const struct stage *stage, const struct view *dst, const struct view *src,
                         void *scratch)
{
    const struct levels *levels = stage->state;

    (void)scratch;
    if (stage->in.type == SAMPLE_U8)
        points_map(stage, byte_tables_row, &levels->tables, dst, src);
    else
        points_map(stage, lines_row, levels->lines, dst, src);
}

/* `measure` sets the levels from the whole image. */
static void plan_measured(struct plan *plan, double factor,
                          void (*measure)(const struct stage *, const struct view *, int))
{
    struct levels levels = unchanged_levels(factor);

    plan_add(plan, &(struct stage){
                       .access = ACCESS_WHOLE,
                       .state = &levels,
                       .state_size = sizeof levels,
                       .analyse = measure,
                       .run = run_measured,
                   });
}

/* Of at most ADJUST_PIECE pixels. */
static double gray_sum(const struct stage *stage, const void *src, size_t pixels)
{
    struct shape in = stage->in;
    double sum = 0;

    if (in.type == SAMPLE_U8 && !in.has_alpha) {
        uint8_t converted[ADJUST_PIECE];
        const uint8_t *grays = in.channels == 1 ? src : converted;
        uint32_t total = 0;

        if (in.channels != 1)
            stage->dsp->pixel.gray_u8(converted, src, pixels, pillow_gray_weights.fixed);
#pragma omp simd reduction(+ : total)
        for (size_t i = 0; i < pixels; i++)
            total += grays[i];
        return total;
    }
    for (size_t i = 0; i < pixels * in.channels; i += in.channels) {
        double gray = shape_colors(in) == 3 ? gray_of(src, i, in.type, &pillow_gray_weights)
                                            : sample_load(src, i, in.type);

        sum += sample_clamp(gray, sample_max(in.type));
    }
    return sum;
}

static void measure_mean(const struct stage *stage, const struct view *src, int threads)
{
    struct shape in = stage->in;
    double sum = 0;

    (void)threads;
    for (int y = 0; y < in.height; y++) {
        for (int x = 0; x < in.width; x += ADJUST_PIECE)
            sum += gray_sum(stage, view_at(src, x, y), min_size(ADJUST_PIECE, in.width - x));
    }

    double mean = sum / ((double)in.width * in.height);

    scale_levels(stage->state, in.type == SAMPLE_U8 ? floor(mean + 0.5) : mean, in, stage->dsp);
}

void plan_contrast(struct plan *plan, double factor)
{
    plan_measured(plan, factor, measure_mean);
}

/* The least or greatest sample of each channel; NaN if it has no number. */
static void find_extremes(double found[MAX_COLOR_CHANNELS], const struct stage *stage,
                          const struct view *src, enum extreme extreme)
{
    struct shape in = stage->in;
    extreme_kernel *of_rows = stage->dsp->extreme.of_rows[in.type][extreme];
    float columns[ADJUST_PIECE * MAX_COLOR_CHANNELS];
    size_t pixel_size = src->pixel_size;
    size_t width = min_size(ADJUST_PIECE, in.width);

    memcpy(columns, view_at(src, 0, 0), width * pixel_size);
    for (int y = 0; y < in.height; y++) {
        for (int x = 0; x < in.width; x += ADJUST_PIECE)
            of_rows(columns, (const void *[]){ columns, view_at(src, x, y) }, 2,
                    min_size(ADJUST_PIECE, in.width - x) * in.channels);
    }
    /* The right half folds onto the left, until one pixel remains. */
    for (; width > 1; width -= width / 2) {
        const void *right = (uint8_t *)columns + (width - width / 2) * pixel_size;

        of_rows(columns, (const void *[]){ columns, right }, 2, width / 2 * in.channels);
    }
    for (int c = 0; c < in.channels; c++)
        found[c] = sample_load(columns, c, in.type);
}

static void measure_ranges(const struct stage *stage, const struct view *src, int threads)
{
    struct levels *levels = stage->state;
    double lowest[MAX_COLOR_CHANNELS] = { 0 };
    double highest[MAX_COLOR_CHANNELS] = { 0 };

    (void)threads;
    find_extremes(lowest, stage, src, EXTREME_MIN);
    find_extremes(highest, stage, src, EXTREME_MAX);
    for (int c = 0; c < shape_colors(stage->in); c++) {
        if (!(highest[c] > lowest[c]))
            continue;

        double slope = sample_max(stage->in.type) / (highest[c] - lowest[c]);

        levels->lines[c] = (struct line){ lowest[c], 0, slope };
        for (int level = 0; stage->in.type == SAMPLE_U8 && level < LEVELS; level++)
            levels->tables.channel[c][level] =
                (uint8_t)sample_clamp(level * slope - lowest[c] * slope, UINT8_MAX);
    }
}

void plan_autocontrast(struct plan *plan)
{
    plan_measured(plan, 1, measure_ranges);
}
