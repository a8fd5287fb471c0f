/* The library's one use of OpenMP. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

/* `thread` is below the count given to parallel_for, and picks that thread's scratch. */
typedef void parallel_task(void *context, size_t index, int thread);

/*
 * Calls `task` for each index below `count`, handing them out in order as threads come free.
 * One thread, or one task, means no parallel region at all.
 */
void parallel_for(int threads, size_t count, parallel_task *task, void *context);

/*
 * Ends the calling thread's OpenMP pool. libgomp's pool does not survive fork(): a child that
 * inherits one hangs in its next parallel region. Library entry points that used threads call this.
 */
void parallel_release(void);

#endif
