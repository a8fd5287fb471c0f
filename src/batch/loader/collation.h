/* The job that turns items into the rows of batches. */
#ifndef BATCH_LOADER_COLLATION_H
#define BATCH_LOADER_COLLATION_H

#include "batch/loader/notes.h"
#include "batch/loader/ring.h"
#include "batch/loader/schedule.h"
#include "batch/notice_log.h"

/* Set the first group, and zero the rest. */
struct collation {
    const struct batch *items;
    const struct schedule *schedule;
    struct ring *ring;
    struct notes *notes;
    uint64_t epoch;
    uint64_t results_to_skip; /* of the next item: an earlier run has had them */

    bool is_repeating; /* set it once the schedule's own items have ended */
    uint64_t rows_added;
    bool has_all_batches; /* which is why the job has stopped */

    struct array_set first; /* the arrays of the first result, which the others must be like */
    struct extent first_size;
    struct notice_log notices;
};

/* Before each run of the job, whose first item has this position. */
void collation_begin(struct collation *collation, size_t position);

enum imgpre_status collation_process(const struct collation *collation, struct task *task);
enum imgpre_status collation_commit(struct collation *collation, struct task *task);

/* Ends a batch that is not full, if there is one. The next starts at this item and result. */
void collation_end_batch(struct collation *collation, size_t position, size_t result);

#endif
