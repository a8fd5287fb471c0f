/*
 * Which items an epoch takes, in what order, and how many batches that makes.
 *
 * A part's items are cut into runs: results of one size that fill whole batches, but for the last
 * run of each size. Buckets reorder the items so that such runs exist, and workers take the runs in
 * turn. Every process works out the same schedule for all parts, so none needs to ask another.
 */
#ifndef BATCH_LOADER_SCHEDULE_H
#define BATCH_LOADER_SCHEDULE_H

#include "batch/loader/loader.h"
#include "batch/loader/survey.h"

/* One of the processes that serve a part. */
struct turn {
    size_t worker, workers;
};

/* Set the first three, and zero the rest. */
struct schedule {
    const struct imgpre_loader *loader;
    const struct survey *survey; /* NULL unless the loader reads headers */
    struct turn turn;

    /* Indices into the list: this worker's own, and then, if there are parts, all for repeats. */
    size_t *order;
    size_t own_count, count;
    uint64_t batch_count; /* if no item fails; with parts, whatever fails */

    uint64_t *results_before; /* each position in the order, if there is a survey */
};

enum imgpre_status schedule_make(struct schedule *schedule, const struct batch_options *options,
                                 struct imgpre_error *error);
void schedule_free(struct schedule *schedule);

/* The item at this position. A stream's schedule has an answer for any. */
size_t schedule_index(const struct schedule *schedule, size_t position);

/* Whether each item's results have a known number and all one size. Then the next call works. */
bool schedule_foresees_rows(const struct schedule *schedule);

/* If no item fails. */
uint64_t schedule_results_before(const struct schedule *schedule, size_t position);

#endif
