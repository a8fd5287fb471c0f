/*
 * The loop over items. Threads take items as they come free, and results are committed in order
 * through a window that is bounded in both tasks and bytes.
 */
#ifndef BATCH_LOOP_H
#define BATCH_LOOP_H

#include "batch/task.h"

struct loop {
    struct job job; /* here `commit` is required, and a failed `process` is left to it to judge */
    size_t count;   /* `process` finds the item's index in task->position */
    int threads;
    /*
     * Optional. Comes before `process`, on its thread, in order and one at a time. It may fail the
     * item in task->status, or clear *exists to end a loop whose count is SIZE_MAX.
     */
    enum imgpre_status (*fetch)(void *context, struct task *task, bool *exists);
};

enum imgpre_status loop_run(const struct loop *loop, struct imgpre_error *error);

#endif
