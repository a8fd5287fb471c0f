/* What an epoch's threads do: survey the items if need be, and loop over them into a ring. */
#ifndef BATCH_LOADER_PRODUCER_H
#define BATCH_LOADER_PRODUCER_H

#include "batch/loader/collation.h"
#include "batch/loader/feed.h"

/* Set the first group, and zero the rest. */
struct producer {
    struct imgpre_loader *loader;
    struct imgpre_place start;
    struct turn turn;
    struct ring *ring;
    struct feed *feed;
    struct notes *notes;

    struct batch_options options;
    struct batch items; /* a shallow copy of the loader's */
    struct survey *own_survey;
    struct schedule schedule;
    struct collation collation;
};

/* Returns when the epoch has all its batches, or fails, or is closed. */
enum imgpre_status producer_run(struct producer *producer, struct imgpre_error *error);

void producer_free(struct producer *producer);

#endif
