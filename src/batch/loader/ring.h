/*
 * The few trays that an epoch's threads fill while the caller takes the whole ones.
 *
 * Rows are added in order, so a result's row is sure only once all before it have ended. To decode
 * straight into the batch, a thread claims the row that its result has if no more items fail. A
 * failure only moves rows forward, into places that earlier results have left, so the few wrong
 * guesses are simply copied when their turn comes.
 */
#ifndef BATCH_LOADER_RING_H
#define BATCH_LOADER_RING_H

#include "batch/loader/monitor.h"
#include "batch/loader/tray.h"

struct ring {
    struct monitor *monitor;
    size_t batch_size, tray_count;
    struct tray *trays;
    bool *is_claimed; /* for each row of each tray */

    /* Numbers of batches. */
    uint64_t taken;    /* the next for the caller */
    uint64_t filling;  /* those before it are whole */
    uint64_t expected; /* memory for those before it is asked for ahead */

    size_t row_sizes[MAX_ARRAYS]; /* the most bytes in a row; 0 for an array that is gathered */
    uint64_t lost_rows;           /* that a guess must take off; it may wrap */
};

/* Given a zeroed ring. Call ring_free whatever the result. */
enum imgpre_status ring_open(struct ring *ring, struct monitor *monitor, size_t batch_size,
                             size_t tray_count, uint64_t first_batch, struct imgpre_error *error);
void ring_free(struct ring *ring);

/* For any of the epoch's threads. All of these take the lock. */

/* Room for `size` bytes of pixels, of the result that has so many before it; or NULL. */
void *ring_claim(struct ring *ring, uint64_t results_before, size_t size);

/* For the one thread that commits. */

void ring_lay_out(struct ring *ring, const size_t row_sizes[MAX_ARRAYS], uint64_t expected);

/* Says how many results come before the next row, were none of them lost. */
void ring_align(struct ring *ring, uint64_t results_before);

/* NULL if the tray that is being filled is empty. */
struct tray *ring_started_tray(struct ring *ring);

/* The tray to add to, once it is free and has its memory. */
enum imgpre_status ring_await_tray(struct ring *ring, struct tray **tray,
                                   struct imgpre_error *error);

/* That tray is whole. */
void ring_advance(struct ring *ring);

/* For the caller's thread, which holds the lock. */

/* NULL, or where to put the address of `size` bytes. */
void **ring_wanted_memory(struct ring *ring, size_t *size);

/* NULL unless the next batch is whole. It is the caller's until ring_release. */
struct tray *ring_whole_tray(struct ring *ring);
void ring_release(struct ring *ring);

#endif
