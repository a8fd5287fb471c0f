/* Items that the caller gives: asked for ahead, and queued until the loop fetches them. */
#ifndef BATCH_LOADER_FEED_H
#define BATCH_LOADER_FEED_H

#include "batch/loader/monitor.h"
#include "batch/loader/schedule.h"

/* Set the first two, and zero the rest. */
struct feed {
    struct monitor *monitor;
    size_t room; /* in items */

    const struct schedule *schedule; /* NULL for the order of the list */
    size_t asked, end;               /* positions in it */
    struct fed_item *first, *last;
    size_t count, bytes; /* of those */
};

/* For the epoch's threads. These take the lock. */

/* Once all earlier items are fetched: asks for those at these positions. */
void feed_start(struct feed *feed, const struct schedule *schedule, size_t first, size_t end);

/* A job's `fetch`. */
enum imgpre_status feed_fetch(struct feed *feed, struct task *task, struct buffer *bytes);

/* For the caller's thread, which holds the lock. */

bool feed_wants(const struct feed *feed, uint64_t *index);

/* NULL bytes end the feed. */
enum imgpre_status feed_add(struct feed *feed, const void *bytes, size_t size,
                            struct imgpre_error *error);

void feed_free(struct feed *feed);

#endif
