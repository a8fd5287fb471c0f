/* Threads that wait to help the one that made them. Use them through base/parallel.h. */
#ifndef BASE_TEAM_H
#define BASE_TEAM_H

#include <pthread.h>
#include <stdbool.h>

struct team;

/* It must return only when no work is left for a thread that comes later. */
typedef void team_work(void *context, int thread);

/* It has no threads yet. NULL if memory is short. */
struct team *team_new(void);

/*
 * Runs `work` as thread 0, and on each of the threads 1 to `threads` - 1 that starts and wakes
 * before that has returned. Then waits for those.
 */
void team_run(struct team *team, int threads, team_work *work, void *context);

/* Ends its threads. Takes NULL too. */
void team_free(struct team *team);

/* One thread outside any team, with a stack of their size. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
