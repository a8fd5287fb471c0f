/* One item on its way through a run, and the job that a command does with each. */
#ifndef BATCH_TASK_H
#define BATCH_TASK_H

#include "chain/worker.h"
#include "items/items.h"
#include "jobs/output/output.h"

enum { TASK_NOTICES = 2 };

struct task {
    /* Set before `process`. */
    size_t position;              /* in the whole job, across its parts */
    struct item item;             /* a stream's lasts only as long as the task: copy what is kept */
    int64_t label;                /* -1 without labels */
    struct imgpre_worker *worker; /* only during `process` */

    /* What came of it. */
    enum imgpre_status status;
    struct imgpre_error error; /* without the item's name */
    bool stops_run;            /* the failure is not the item's fault: a write error, say */
    bool skipped;              /* by --resume */
    char warning[128];
    const char *notices[TASK_NOTICES]; /* constant texts, each shown once a run */

    /* For the manifest. */
    struct extent source_size; /* zero if no image was opened */
    struct matrix transform;
    int64_t row;          /* -1 unless it went into a tensor */
    struct buffer stored; /* where it went: a file's name, or a shard's; may stay empty */

    /* The job's own. The buffers are emptied for each item, and `result` is zeroed. */
    struct buffer data;
    struct output output; /* discarded if the job leaves it open */
    void *result;

    /* The batch's own. */
    bool is_fed;          /* the item's bytes are already in the worker's buffer */
    struct member member; /* of a stream's item, with its texts */
    struct arena texts;

    /* The loop's own. */
    bool is_processed;
    size_t held_bytes;
    struct task *next;
};

struct job {
    void *context;
    size_t result_size;
    /* On any thread, in any order. A failure leaves the item out, unless it sets `stops_run`. */
    enum imgpre_status (*process)(void *context, struct task *task);
    /*
     * The next two are optional, report in task->error, and stop the run if they fail.
     * `commit` sees every task, failed ones too, in order and one at a time: keep it short.
     * `store` then sees those that succeeded, on any thread.
     */
    enum imgpre_status (*commit)(void *context, struct task *task);
    enum imgpre_status (*store)(void *context, struct task *task);
};

#endif
