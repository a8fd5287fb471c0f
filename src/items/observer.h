/* How a batch tells the program what happens. Calls never overlap, and must not fail. */
#ifndef ITEMS_OBSERVER_H
#define ITEMS_OBSERVER_H

#include "base/status.h"

struct task;

struct tally {
    size_t total; /* SIZE_MAX for a stream */
    size_t done, skipped, failed;
    size_t passed_over; /* by the chain */
};

static inline size_t tally_ended(const struct tally *tally)
{
    return tally->done + tally->skipped + tally->failed + tally->passed_over;
}

struct observer {
    void *context;
    /* `subject` may be NULL. */
    void (*warn)(void *context, const char *subject, const char *text);
    /* An item has ended, in the order of the list. */
    void (*finished)(void *context, const struct task *task, const struct tally *tally);
    /* --dry-run: `input` would go into `output`. */
    void (*planned)(void *context, const char *input, const char *output);
    /* --in-place: the files that are changed from now on are noted in the record at this path. */
    void (*changing)(void *context, const char *record);
};

void observer_warn(const struct observer *observer, const char *subject, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* For a run that is no dry one, and changes nothing in place. */
extern const struct observer silent_observer;

#endif
