/*
 * The loop over items. Threads take items as they come free, and tasks are committed in order from
 * a queue that is bounded in both tasks and bytes.
 */
#ifndef BATCH_LOOP_H
#define BATCH_LOOP_H

#include "batch/task.h"

struct loop {
    struct job job; /* here `commit` is required, and a failed `process` is left to it to judge */
    size_t count;   /* of items */
    int threads;
    bool splits_items; /* one item at a time gets all the threads */
    /*
     * Comes before `process`, on its thread, and finds item `index` for the task. With `in_turn`,
     * calls come in order and one at a time, and may read the item's bytes into `bytes`.
     * It may fail the item in task->status, or leave it no name, to end a loop whose count is
     * SIZE_MAX.
     */
    enum imgpre_status (*fetch)(void *context, size_t index, struct task *task,
                                struct buffer *bytes);
    bool in_turn;
};

enum imgpre_status loop_run(const struct loop *loop, struct imgpre_error *error);

#endif
