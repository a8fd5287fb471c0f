#include "jobs/stats/value_ranges.h"

#include <math.h>

/* By Welford's method, which keeps its digits when the values are far from zero. */
static void add_value(struct value_range *range, double value)
{
    double step = value - range->mean;

    range->count++;
    range->min = fmin(range->min, value);
    range->max = fmax(range->max, value);
    range->mean += step / (double)range->count;
    range->squares += step * (value - range->mean);
}

void value_ranges_add(struct buffer *ranges, const struct label_vector *floats)
{
    const struct value_range empty = { .min = INFINITY, .max = -INFINITY };

    while (!ranges->failed && value_ranges_size(ranges) < floats->count)
        buffer_add(ranges, &empty, sizeof empty);
    for (size_t i = 0; !ranges->failed && i < floats->count; i++)
        add_value((struct value_range *)ranges->data + i, floats->values[i]);
}

double value_range_std(const struct value_range *range)
{
    return sqrt(range->squares / (double)range->count);
}
