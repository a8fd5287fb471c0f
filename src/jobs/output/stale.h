/* The warning for a chain that moves pixels, and leaves their annotations or masks behind. */
#ifndef JOBS_OUTPUT_STALE_H
#define JOBS_OUTPUT_STALE_H

#include "batch/batch.h"

/* Zero it. */
struct stale_watch {
    int items_seen;
    bool has_warned[2]; /* for each kind of neighbour */
};

/* For `commit`. It looks only around the first few items whose pixels moved. */
void stale_watch_item(struct stale_watch *watch, const struct batch *batch, struct task *task);

#endif
