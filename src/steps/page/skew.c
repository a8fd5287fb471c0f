/*
 * Summed along the lines of a page, the edges of its print add up; along any other slope they
 * cancel. The page is cut into narrow strips, so that a slope is only a shift of each.
 */
#include "steps/page/skew.h"

#include <math.h>
#include <string.h>

#include "kernels/page.h"
#include "steps/page/median_color.h"

enum {
    STRIP_WIDTH = 8,
    ZONE_STRIPS = 40, /* are summed together, so that a peak is wide enough for the sweep to meet */
    LEAST_PRINT = 12, /* in cells; less may be a hair or a staple's holes */
    SOME_PRINT = 150, /* a short paragraph */
    MUCH_PRINT = 400, /* in cells; with less, the gaps between words would pass for gutters */
    /* In strips. Those of a table are narrower, and have their rows in line. */
    NARROWEST_COLUMN = 12,
    THICKEST_STROKE = 32, /* a power of two */
    SWEEP_STEPS = 33,     /* to either side, of SWEEP_STEP */
    /* Text has peaks of 10 to 50, or 4 in heavy speckle; speckle alone has under 2. */
    FAINT_PEAK = 3,
    CLEAR_PEAK = 7,
    /* Holds a zone's greatest shift, and the taps. */
    MARGIN = 56,
};

#define SWEEP_STEP 0.009 /* half a degree */
#define GUTTER_SHARE 0.5

/* The steps in darkness from each row to the next, with two zeros before and after. */
struct strip {
    float *edges;
    int first, end; /* the rows that have any */
};

struct strips {
    struct strip *at;
    int count, length;
    float *sums; /* with MARGIN on both sides */
};

/* The page's rows run along these bytes, or across them if it lies on its side. */
struct reading {
    const struct sketch *sketch;
    bool is_sideways;
};

static void sum_strip(int16_t *sums, int length, const struct reading *reading, int strip)
{
    const struct view *gray = &reading->sketch->gray;
    ptrdiff_t across = reading->is_sideways ? gray->stride : 1;
    ptrdiff_t down = reading->is_sideways ? 1 : gray->stride;
    const uint8_t *pixels = gray->data + strip * STRIP_WIDTH * across;

    for (int y = 0; y < length; y++, pixels += down) {
        int sum = 0;

#pragma GCC unroll 8
        for (int x = 0; x < STRIP_WIDTH; x++)
            sum += pixels[x * across];
        sums[y] = (int16_t)sum;
    }
}

static bool is_print(const struct reading *reading, int strip, int y)
{
    const struct sketch *sketch = reading->sketch;
    size_t along = (size_t)strip * STRIP_WIDTH / CELL_SIDE;
    size_t down = (size_t)y / CELL_SIDE;
    size_t width = (size_t)sketch->grid.width;

    return sketch->cells[reading->is_sideways ? along * width + down : down * width + along] ==
           CELL_PRINT;
}

/*
 * A closing, which fills in the strokes and leaves the paper. What is thicker stays, and so is no
 * ink; nor is a scanner's border, however thin, because it runs into the black beyond the ends.
 * `paper` has that room before and after, and gets the result at its start.
 */
static void find_paper(int16_t *paper, int16_t *spare, const int16_t *sums, size_t length)
{
    size_t count = length + 2 * (THICKEST_STROKE - 1);

    memset(paper, 0, count * sizeof *paper);
    memcpy(paper + THICKEST_STROKE - 1, sums, length * sizeof *sums);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t reach = 1; reach < THICKEST_STROKE; reach *= 2) {
            count -= reach;
            memcpy(spare, paper + reach, count * sizeof *paper);
            (pass == 0 ? keep_greater : keep_lesser)(paper, spare, count);
        }
    }
}

static void find_edges(struct strip *strip, int length, const struct reading *reading, int index,
                       int16_t *scratch)
{
    int16_t *sums = scratch;
    int16_t *paper = sums + length;
    int16_t *ink = sums;

    sum_strip(sums, length, reading, index);
    find_paper(paper, paper + length + 2 * THICKEST_STROKE, sums, (size_t)length);
    strip->first = strip->end = 0;
    for (int y = 0; y < length; y++)
        ink[y] = (int16_t)(paper[y] - sums[y]);
    /* A step over several rows, since the finest detail is more the scanner's than the page's. */
    for (int y = 2; y < length - 1; y++) {
        if (!is_print(reading, index, y) && !is_print(reading, index, y - 1))
            continue;
        strip->edges[y] = (float)(ink[y + 1] + ink[y] - ink[y - 1] - ink[y - 2]);
        strip->first = strip->end ? strip->first : y;
        strip->end = y + 1;
    }
}

static bool cut_strips(struct strips *strips, struct plan *plan, const struct reading *reading)
{
    struct rect rect = reading->sketch->gray.rect;

    strips->count = (reading->is_sideways ? rect.height : rect.width) / STRIP_WIDTH;
    strips->length = reading->is_sideways ? rect.width : rect.height;

    size_t length = (size_t)strips->length;
    size_t room = length + 4;
    float *edges = plan_alloc(plan, (size_t)strips->count * room, sizeof *edges);
    int16_t *scratch = plan_alloc(plan, 3 * (length + 2 * THICKEST_STROKE), sizeof *scratch);

    strips->at = plan_alloc(plan, (size_t)strips->count, sizeof *strips->at);
    strips->sums = plan_alloc(plan, length + 2 * MARGIN, sizeof *strips->sums);
    if (plan->status != IMGPRE_OK)
        return false;
    memset(edges, 0, (size_t)strips->count * room * sizeof *edges);
    for (int i = 0; i < strips->count; i++) {
        strips->at[i].edges = edges + (size_t)i * room + 2;
        find_edges(&strips->at[i], strips->length, reading, i, scratch);
    }
    return true;
}

/* A quadratic spline blurs alike at every fraction of a row, and so favours no slope. */
static void add_shifted(float *sums, const struct strip *strip, double shift)
{
    int whole = (int)lrint(shift);
    float rest = (float)(shift - whole);
    const float weights[] = { (0.5F - rest) * (0.5F - rest) / 2, 0.75F - rest * rest,
                              (0.5F + rest) * (0.5F + rest) / 2 };

    if (strip->end > 0)
        add_three_taps(sums + strip->first - 1 - whole, strip->edges + strip->first - 2, weights,
                       (size_t)(strip->end - strip->first) + 2);
}

/* The energy of the sums along a slope, in zones that start every `spacing` strips. */
static double sharpness(const struct strips *strips, double slope, int spacing)
{
    size_t count = (size_t)strips->length + 2 * MARGIN;
    double energy = 0;

    for (int start = spacing - ZONE_STRIPS; start < strips->count; start += spacing) {
        memset(strips->sums, 0, count * sizeof *strips->sums);
        for (int i = max_int(start, 0); i < min_int(start + ZONE_STRIPS, strips->count); i++)
            add_shifted(strips->sums + MARGIN, &strips->at[i],
                        (i - start - (ZONE_STRIPS - 1) / 2.0) * STRIP_WIDTH * slope);
        for (size_t y = 0; y < count; y++)
            energy += strips->sums[y] * strips->sums[y];
    }
    return energy;
}

/* Climbs to the nearest top, and takes that of a parabola through the last three steps. */
static double refine(const struct strips *strips, double slope)
{
    double step = SWEEP_STEP / 3;
    double below = sharpness(strips, slope - step, ZONE_STRIPS / 2);
    double best = sharpness(strips, slope, ZONE_STRIPS / 2);
    double above = sharpness(strips, slope + step, ZONE_STRIPS / 2);

    if (below > above) {
        double spare = below;

        below = above;
        above = spare;
        step = -step;
    }
    while (above >= best) {
        slope += step;
        if (fabs(slope) > SWEEP_STEPS * SWEEP_STEP)
            return 0;
        below = best;
        best = above;
        above = sharpness(strips, slope + step, ZONE_STRIPS / 2);
    }
    return slope + step * (above - below) / (2 * (2 * best - above - below));
}

/* Where a strip's row lies across the straightened page, in strips from a line left of it all. */
static int place_across(const struct strips *strips, double slope, int strip, int y)
{
    return strip + (int)((y - (slope < 0 ? strips->length : 0)) * slope / STRIP_WIDTH);
}

struct column {
    int first, end;
    double weight;
};

/* A gutter has far less than the places that hold most of the print. */
static struct column find_fullest_column(const double *weights, int count)
{
    struct column best = { 0 };
    struct column current = { 0 };
    double sum = 0;
    double squares = 0;

    for (int i = 0; i < count; i++) {
        sum += weights[i];
        squares += weights[i] * weights[i];
    }
    for (int i = 0; i < count; i++) {
        if (weights[i] * sum < GUTTER_SHARE * squares)
            current = (struct column){ i + 1 };
        else
            current = (struct column){ current.first, i + 1, current.weight + weights[i] };
        best = current.weight > best.weight ? current : best;
    }
    return best;
}

/* The lines of two columns need not be level with each other, and would pull the slope aside. */
static bool keep_one_column(struct strips *strips, struct plan *plan, double slope)
{
    int count = strips->count + strips->length / STRIP_WIDTH;
    double *weights = plan_alloc(plan, (size_t)count, sizeof *weights);

    if (!weights)
        return false;
    memset(weights, 0, (size_t)count * sizeof *weights);
    for (int i = 0; i < strips->count; i++) {
        for (int y = strips->at[i].first; y < strips->at[i].end; y++)
            weights[place_across(strips, slope, i, y)] += fabsf(strips->at[i].edges[y]);
    }

    struct column column = find_fullest_column(weights, count);

    for (int i = 0; i < strips->count && column.end - column.first >= NARROWEST_COLUMN; i++) {
        for (int y = strips->at[i].first; y < strips->at[i].end; y++) {
            int place = place_across(strips, slope, i, y);

            if (place < column.first || place >= column.end)
                strips->at[i].edges[y] = 0;
        }
    }
    return true;
}

/* What one way of reading the page gives. */
struct peak {
    struct strips strips;
    double slope;
    double height; /* over the median of all slopes; 0 if it lies at the end of the sweep */
};

static struct peak sweep(struct plan *plan, const struct sketch *sketch, bool is_sideways)
{
    struct peak peak = { 0 };
    double scores[2 * SWEEP_STEPS + 1];
    int best = 0;

    if (!cut_strips(&peak.strips, plan, &(struct reading){ sketch, is_sideways }))
        return peak;
    for (int i = 0; i < (int)COUNT_OF(scores); i++) {
        scores[i] = sharpness(&peak.strips, (i - SWEEP_STEPS) * SWEEP_STEP, ZONE_STRIPS);
        best = scores[i] > scores[best] ? i : best;
    }
    if (best == 0 || best == 2 * SWEEP_STEPS)
        return peak;
    peak.slope = (best - SWEEP_STEPS) * SWEEP_STEP;
    peak.height = scores[best];
    peak.height /= median_of(scores, COUNT_OF(scores));
    return peak;
}

/*
 * The less of an image is paper, the clearer its lines must be. A photo of shelves or a fence has
 * lines too, but little that passes for paper, and none of it bare.
 */
static double least_height(const struct sketch *sketch)
{
    if (sketch->print_count < LEAST_PRINT)
        return INFINITY;
    if (sketch->paper_share >= 0.85)
        return FAINT_PEAK;

    /* An object on a plain ground has much that is bare, and an edge or two. */
    double least_share = sketch->print_count < SOME_PRINT ? 0.7 : 0.5;

    return sketch->paper_share >= least_share && sketch->bare_share >= 0.1 ? CLEAR_PEAK : INFINITY;
}

bool find_slope(double *slope, struct plan *plan, const struct sketch *sketch)
{
    if (isinf(least_height(sketch)))
        return false;

    struct peak upright = sweep(plan, sketch, false);
    struct peak sideways =
        upright.height < CLEAR_PEAK ? sweep(plan, sketch, true) : (struct peak){ 0 };
    struct peak *peak = sideways.height > upright.height ? &sideways : &upright;

    if (!peak->strips.sums || peak->height < least_height(sketch))
        return false;
    if (sketch->print_count > MUCH_PRINT && !keep_one_column(&peak->strips, plan, peak->slope))
        return false;
    *slope = (peak == &sideways ? -1 : 1) * refine(&peak->strips, peak->slope);
    return true;
}
