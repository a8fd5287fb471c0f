/* A notice is told once in a run, however many items have it. */
#ifndef BATCH_NOTICE_LOG_H
#define BATCH_NOTICE_LOG_H

#include <stdbool.h>

enum { MOST_NOTICES = 16 };

/* Starts zeroed. Notices are constant texts, which their addresses tell apart. */
struct notice_log {
    const char *told[MOST_NOTICES];
};

/* True if the notice is to be told now. It may be NULL. */
static inline bool notice_log_add(struct notice_log *log, const char *notice)
{
    for (int i = 0; i < MOST_NOTICES && log->told[i] != notice; i++) {
        if (!log->told[i]) {
            log->told[i] = notice;
            return true;
        }
    }
    return false;
}

#endif
