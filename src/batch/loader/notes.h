/* Failures and warnings, which wait to be told just before the batch that they belong with. */
#ifndef BATCH_LOADER_NOTES_H
#define BATCH_LOADER_NOTES_H

#include "batch/loader/monitor.h"
#include "imgpre_loader.h"

/* Set the first, and zero the rest. */
struct notes {
    struct monitor *monitor;
    struct note *first, *last;
    struct note *told; /* kept until the next is */
};

/* For the epoch's threads. Takes the lock, and copies the event's texts. */
enum imgpre_status notes_add(struct notes *notes, uint64_t batch, struct imgpre_event event,
                             struct imgpre_error *error);

/* For the caller's thread, which holds the lock. False if none is due before this batch. */
bool notes_take(struct notes *notes, uint64_t batch, struct imgpre_event *event);

void notes_free(struct notes *notes);

#endif
