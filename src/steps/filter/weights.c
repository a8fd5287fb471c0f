#include "steps/filter/weights.h"

#include <math.h>

enum {
    LONGEST_SIDE = 255,
    PASS_COST = 4, /* of a second pass over a row, in taps */
    FINEST_SHIFT = 21,
};

#define HEAVIEST_WEIGHT 1e12
#define FIXED_TOLERANCE (1.0 / 16)

struct survey {
    double sum, magnitude;
    size_t used;     /* the weights that are not zero */
    size_t heaviest; /* its index */
};

static struct survey survey_table(const struct number_table *table)
{
    struct survey survey = { 0 };

    for (size_t i = 0; i < table->rows * table->columns; i++) {
        survey.sum += table->values[i];
        survey.magnitude += fabs(table->values[i]);
        survey.used += table->values[i] != 0;
        if (fabs(table->values[i]) > fabs(table->values[survey.heaviest]))
            survey.heaviest = i;
    }
    return survey;
}

/* The weights in one rectangle of the table, times `scale`. */
static void list_reals(struct weight_list *list, const struct number_table *table, struct rect part,
                       double scale)
{
    for (int y = 0; y < part.height; y++) {
        const double *row = table->values + (part.y + y) * table->columns + part.x;

        for (int x = 0; x < part.width; x++) {
            if (row[x] != 0)
                list->at[list->count++] = (struct weight){ x, y, .real = (float)(row[x] * scale) };
        }
    }
}

/* Whether the row and column of the heaviest weight give every other, as well as f32 can. */
static bool is_separable(const struct number_table *table, const struct survey *survey)
{
    const double *pivot = table->values + survey->heaviest;
    const double *row = pivot - survey->heaviest % table->columns;
    const double *column = table->values + survey->heaviest % table->columns;
    double error = 0;

    for (size_t i = 0; i < table->rows * table->columns; i++) {
        size_t x = i % table->columns;

        error += fabs(table->values[i] - row[x] / *pivot * column[i - x]);
    }
    return error <= 0x1p-22 * survey->magnitude;
}

/* The most bits of fraction with which each weight fits 16 bits, and each sum 31; or 0. */
static int finest_shift(double heaviest, double magnitude)
{
    int shift = FINEST_SHIFT;

    while (shift > 0 && (ldexp(heaviest, shift) > INT16_MAX ||
                         ldexp(UINT8_MAX * magnitude + WEIGHTS_HEADROOM + 2, shift) > INT32_MAX))
        shift--;
    return shift;
}

/* Gives the most that rounding the weights can change a result, in levels. */
static double list_pairs(struct weights *weights, const struct number_table *table, double scale)
{
    struct weight_list *list = &weights->pairs;
    double error = 0;

    for (int y = 0; y < weights->size.height; y++) {
        struct weight *open = NULL; /* the pair that starts at the column before */

        for (int x = 0; x < weights->size.width; x++) {
            double exact = ldexp(table->values[y * table->columns + x] * scale, weights->shift);
            int16_t fixed = (int16_t)lrint(exact);

            error += fabs(exact - fixed);
            if (open) {
                open->fixed.next = fixed;
                open = NULL;
            } else if (fixed) {
                open = &list->at[list->count++];
                *open = (struct weight){ x, y, .fixed = { fixed, 0 } };
            }
        }
    }
    return UINT8_MAX * ldexp(error, -weights->shift);
}

static void list_weights(struct weights *weights, const struct number_table *table,
                         const struct survey *survey, double scale)
{
    struct extent size = weights->size;
    double heaviest = table->values[survey->heaviest];
    struct rect row = { 0, (int)(survey->heaviest / table->columns), size.width, 1 };
    struct rect column = { (int)(survey->heaviest % table->columns), 0, 1, size.height };

    if (survey->used > table->rows + table->columns + PASS_COST && is_separable(table, survey)) {
        list_reals(&weights->across, table, row, 1 / heaviest);
        list_reals(&weights->rest, table, column, scale);
        return;
    }
    list_reals(&weights->rest, table, (struct rect){ 0, 0, size.width, size.height }, scale);
    weights->shift = finest_shift(fabs(heaviest * scale), survey->magnitude * fabs(scale));
    if (weights->shift && list_pairs(weights, table, scale) > FIXED_TOLERANCE)
        weights->shift = 0;
}

enum imgpre_status weights_init(struct weights *weights, const struct number_table *table,
                                bool normalize, struct arena *arena, struct imgpre_error *error)
{
    if (table->rows > LONGEST_SIDE || table->columns > LONGEST_SIDE)
        return fail(error, IMGPRE_ERR_ARGUMENT, "is %zux%zu, and a kernel at most %dx%d",
                    table->columns, table->rows, LONGEST_SIDE, LONGEST_SIDE);

    struct survey survey = survey_table(table);

    if (fabs(table->values[survey.heaviest]) > HEAVIEST_WEIGHT)
        return fail(error, IMGPRE_ERR_ARGUMENT, "line %zu: a weight is beyond %g",
                    table->lines[survey.heaviest / table->columns], HEAVIEST_WEIGHT);
    if (normalize && !(fabs(survey.sum) > 1e-6 * survey.magnitude && isfinite(1 / survey.sum)))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "the weights sum to 0, so --normalize cannot divide by it");
    *weights = (struct weights){
        .size = { (int)table->columns, (int)table->rows },
        .across.at = arena_alloc(arena, table->columns, sizeof(struct weight)),
        .rest.at = arena_alloc(arena, survey.used + 1, sizeof(struct weight)),
        .pairs.at = arena_alloc(arena, survey.used + 1, sizeof(struct weight)),
    };
    if (!weights->across.at || !weights->rest.at || !weights->pairs.at)
        return fail_memory(error);
    list_weights(weights, table, &survey, normalize ? 1 / survey.sum : 1);
    return IMGPRE_OK;
}
