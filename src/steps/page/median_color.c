#include "steps/page/median_color.h"

#include <stdlib.h>

#include "base/samples.h"

static int compare_values(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;

    return isnan(a) || isnan(b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

double median_of(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_values);
    return values[count / 2];
}

void median_color(double *color, const struct picked_pixels *pixels, struct shape shape)
{
    double values[MOST_PICKED_PIXELS];

    for (int c = 0; c < shape.channels; c++) {
        for (int i = 0; i < pixels->count; i++)
            values[i] = sample_load(pixels->at[i], (size_t)c, shape.type);
        color[c] = median_of(values, pixels->count);
    }
}
