/* The mean, spread and range of each channel, on a scale of 0..1, over any number of pixels. */
#ifndef JOBS_STATS_CHANNEL_SUMS_H
#define JOBS_STATS_CHANNEL_SUMS_H

#include "base/wide.h"
#include "engine/engine.h"
#include "jobs/stats/value_counts.h"
#include "tensor/moments.h"

/* Zeroed sums are empty. */
struct channel_sums {
    /* Integer samples, exactly, as 16-bit levels. */
    uint64_t count, sum;
    struct wide squares;

    struct moments reals; /* the other samples */
    double min, max;      /* unless it is empty */
    uint64_t missing;     /* the samples that were left out, for their no-data value */
};

/* What a channel of one image gives. Its value_counts follow it. */
struct channel_record {
    struct channel_sums sums;
    size_t values;
};

/* Runs the open image, and adds a record for each channel. Undeclared NaN and infinity fail. */
enum imgpre_status channel_sums_measure(struct buffer *records, struct plan *plan);

static inline bool channel_sums_are_empty(const struct channel_sums *sums)
{
    return sums->count == 0 && sums->reals.count == 0;
}

void channel_sums_add(struct channel_sums *total, const struct channel_sums *more);

/* NaN if the sums are empty. The variance divides by the count. */
double channel_sums_mean(const struct channel_sums *sums);
double channel_sums_std(const struct channel_sums *sums);

#endif
