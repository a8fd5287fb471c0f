/* The job of stats: what a set of images adds up to, after a chain. */
#ifndef JOBS_STATS_STATS_JOB_H
#define JOBS_STATS_STATS_JOB_H

#include "jobs/output/runner.h"
#include "jobs/stats/channel_sums.h"
#include "jobs/stats/label_counts.h"
#include "jobs/stats/object_counts.h"
#include "jobs/stats/value_ranges.h"

struct side_range {
    int min, max;
    uint64_t sum;
};

/* Set the first three, and zero the rest. */
struct statistics {
    int channels; /* 0 becomes 3 if any image has colour, else 1; it stays 0 for masks */
    bool wants_histogram;
    bool turns_sizes; /* the chain leaves out the orientation, which changes no sum */

    uint64_t count, pixels;
    struct side_range width, height;
    struct channel_sums sums[MAX_CHANNELS];
    double image_stds[MAX_CHANNELS]; /* the sum of each image's own std */
    struct buffer classes;           /* label counts; every named class is there */
    struct buffer label_values;      /* value ranges, under --label-type float */
    struct buffer mask_labels;       /* label counts */
    struct object_counts objects;
};

/* Call statistics_free whatever the result. */
enum imgpre_status statistics_gather(struct statistics *statistics, struct runner *runner,
                                     struct imgpre_error *error);
void statistics_free(struct statistics *statistics);

#endif
