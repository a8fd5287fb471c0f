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

enum { MAX_PERCENTILES = 16, CHANNELS_AUTO = 0, CHANNELS_ALL = -1 };

struct channel_statistics {
    struct channel_sums sums;
    struct value_counts values;
    uint64_t images;   /* that have samples in it */
    double image_stds; /* the sum of their own */
    double percentiles[MAX_PERCENTILES];
};

/* Set the first four, and zero the rest. */
struct statistics {
    int wanted_channels;
    struct numbers percents;
    bool wants_histogram;
    bool turns_sizes; /* the chain leaves out the orientation, which changes no sum */

    uint64_t count, pixels;
    struct side_range width, height;
    int channels;   /* 0 for masks */
    bool has_bands; /* the channels were taken as they are */
    double white;   /* of every image; 0 if their depths differ */
    struct channel_statistics *by_channel;
    struct arena arena;
    struct buffer classes;      /* label counts; every named class is there */
    struct buffer label_values; /* value ranges, under --label-type float */
    struct buffer mask_labels;  /* label counts */
    struct object_counts objects;
};

/* The mean of each image's own std. */
static inline double mean_image_std(const struct channel_statistics *channel)
{
    return channel->images ? channel->image_stds / (double)channel->images : NAN;
}

/* Call statistics_free whatever the result. */
enum imgpre_status statistics_gather(struct statistics *statistics, struct runner *runner,
                                     struct imgpre_error *error);
void statistics_free(struct statistics *statistics);

#endif
