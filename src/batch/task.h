/* One item on its way through a batch, and the job that is done with each. */
#ifndef BATCH_TASK_H
#define BATCH_TASK_H

#include "batch/mask_worker.h"
#include "batch/sample.h"
#include "chain/worker.h"
#include "items/archives/member.h"
#include "items/labels/label.h"
#include "items/list.h"

/* What a thread keeps from one item to the next. */
struct workspace {
    struct worker worker;
    struct source source;
    struct companions companions;
    struct mask_worker mask;
    struct buffer fetched; /* the bytes of an item that had to be read in its turn */
};

/* A file that was read in its turn, for the tasks of all its frames. */
struct held_file {
    _Atomic size_t users;
    const char *name;
    struct member member;
    struct buffer bytes;
    struct arena texts;
    /* Of a stream's. */
    const struct frame_list *frames;
    uint64_t hash;
};

/* The last user frees it. */
void held_file_release(struct held_file *file);

struct task {
    /* Set before `process`. */
    size_t position;  /* in the whole job, across its parts */
    struct item item; /* a stream's lasts only as long as the task: copy what is kept */
    struct label label;
    /* The calling thread's, during `process` and `commit`. They are closed after each. */
    struct worker *worker;
    struct source *source;
    struct companions *companions;
    struct mask_worker *mask;

    /* What came of it. */
    enum imgpre_status status;
    struct imgpre_error error; /* without the item's name */
    bool stops_run;            /* the failure is not the item's fault: a write error, say */
    bool blames_companion;     /* the failure is not the image's own */
    bool is_passed_over;       /* the failure is none: the chain does not want the item */
    bool skipped;              /* by --resume */
    char warning[128];
    struct warnings notices;
    struct dropped dropped;    /* what its results lack */
    struct extent source_size; /* zero if no image was opened */
    struct sample sample;

    /* The job's own. For each item the buffer is emptied, and the state zeroed. */
    struct buffer data;
    void *state;

    /* The batch's own. */
    const struct buffer *fetched; /* the item's bytes, during `process`; or NULL */
    struct held_file *held;       /* what holds those, for a frame; or NULL */
    struct member member;         /* of an item that was fetched */
    struct arena texts;           /* that item's, and any label's vector */

    /* The loop's own. */
    bool is_processed;
    size_t held_bytes;
    struct task *next;
};

struct job {
    void *context;
    size_t state_size;
    /*
     * On any thread, in any order; and once more, alone, if memory ran out. A failure leaves the
     * item out, unless it sets `stops_run`.
     */
    enum imgpre_status (*process)(void *context, struct task *task);
    /*
     * The next two are optional, report in task->error, and stop the run if they fail.
     * `commit` sees every task, failed ones too, in order and one at a time: keep it short.
     * `store` then sees those that succeeded, on any thread.
     */
    enum imgpre_status (*commit)(void *context, struct task *task);
    enum imgpre_status (*store)(void *context, struct task *task);
    /*
     * Optional, for items that come from no list: gives the task the item at its position, and
     * reads that into `bytes`. Calls come in order. No name ends the run.
     */
    enum imgpre_status (*fetch)(void *context, struct task *task, struct buffer *bytes);
};

/* NULL if memory runs out. */
struct task *task_new(size_t state_size);
void task_free(struct task *task);

/* Forgets all that `process` did, and keeps the item. */
void task_undo(struct task *task, size_t state_size);

/* Forgets the item too, and keeps only the memory. */
void task_reset(struct task *task, size_t state_size);

static inline struct result *task_last_result(const struct task *task)
{
    return sample_result(&task->sample, task->sample.result_count - 1);
}

/* The memory that it holds, in bytes. */
static inline size_t task_capacity(const struct task *task)
{
    return task->data.capacity + sample_capacity(&task->sample);
}

#endif
