/* The one lock between an epoch's threads and its caller. */
#ifndef BATCH_LOADER_MONITOR_H
#define BATCH_LOADER_MONITOR_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/status.h"

struct monitor {
    pthread_mutex_t lock;
    pthread_cond_t has_event;  /* the caller waits for this */
    pthread_cond_t has_answer; /* and the threads for this */
    atomic_bool is_closing;
};

/* Fails once the epoch is closing, which ends its loop. Nobody sees the message. */
static inline enum imgpre_status monitor_check(const struct monitor *monitor,
                                               struct imgpre_error *error)
{
    return monitor->is_closing ? fail(error, IMGPRE_ERR_IO, "the epoch was closed") : IMGPRE_OK;
}

#endif
