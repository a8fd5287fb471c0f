/* The range and spread of float labels: one for each of a label's values. */
#ifndef JOBS_STATS_VALUE_RANGES_H
#define JOBS_STATS_VALUE_RANGES_H

#include "items/labels/label.h"

/* Kept in a buffer. */
struct value_range {
    uint64_t count;
    double min, max, mean;
    double squares; /* of the distances from the mean */
};

static inline size_t value_ranges_size(const struct buffer *ranges)
{
    return ranges->size / sizeof(struct value_range);
}

/* Running out of memory sticks to the buffer. */
void value_ranges_add(struct buffer *ranges, const struct label_vector *floats);

double value_range_std(const struct value_range *range);

#endif
