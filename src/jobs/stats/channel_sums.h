/* The mean and spread of each channel, on a scale of 0..1, over any number of pixels. */
#ifndef JOBS_STATS_CHANNEL_SUMS_H
#define JOBS_STATS_CHANNEL_SUMS_H

#include "base/wide.h"
#include "engine/engine.h"
#include "tensor/moments.h"

enum { HISTOGRAM_COLUMNS = 64 };

/* Zeroed sums are empty. */
struct channel_sums {
    /* Integer samples, exactly, as 16-bit levels. */
    uint64_t count, sum;
    struct wide squares;

    struct moments reals; /* the other samples */

    /* Of one pixel in 16, which is plenty for a picture. Only filled on request. */
    uint64_t histogram[HISTOGRAM_COLUMNS];
};

/* Runs the open image into empty `sums`, one for each channel. NaN and infinity fail. */
enum imgpre_status channel_sums_measure(struct channel_sums *sums, struct plan *plan,
                                        bool wants_histogram);

void channel_sums_add(struct channel_sums *total, const struct channel_sums *more);

/* The sums must not be empty. The variance divides by the count. */
double channel_sums_mean(const struct channel_sums *sums);
double channel_sums_std(const struct channel_sums *sums);

#endif
