/* The usual colour among some of an image's pixels. */
#ifndef STEPS_PAGE_MEDIAN_COLOR_H
#define STEPS_PAGE_MEDIAN_COLOR_H

#include "base/image.h"

enum { MOST_PICKED_PIXELS = 1024 };

struct picked_pixels {
    const void *at[MOST_PICKED_PIXELS];
    int count; /* at least 1 */
};

/* Sorts the values. NaN counts as the greatest. */
double median_of(double *values, int count);

/* The median of each channel. */
void median_color(double *color, const struct picked_pixels *pixels, struct shape shape);

#endif
