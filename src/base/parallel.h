/*
 * Work shared between POSIX threads. None outlives the call or the scope that started it, so the
 * host may fork or unload the library afterwards, and its own thread pools are never touched.
 */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

#include "base/team.h"

/* `thread` is below the count given to parallel_for, and picks that thread's scratch. */
typedef void parallel_task(void *context, size_t index, int thread);

/*
 * Calls `task` for each index below `count`, handing them out in order as threads come free.
 * The caller is thread 0. If the others cannot start it does their share, so a task must never
 * wait for a later one. A task may call this again, and is a scope for those calls.
 */
void parallel_for(int threads, size_t count, parallel_task *task, void *context);

struct parallel_scope {
    struct team *team; /* NULL until it is needed */
    struct parallel_scope *outer;
};

/* Between these, this thread's calls of parallel_for share their threads, which start once. */
void parallel_enter(struct parallel_scope *scope);
void parallel_leave(struct parallel_scope *scope);

#endif
