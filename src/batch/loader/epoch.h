/* One pass over a loader's items, as the caller's thread sees it: a series of events. */
#ifndef BATCH_LOADER_EPOCH_H
#define BATCH_LOADER_EPOCH_H

#include "batch/loader/producer.h"

/* A whole batch, as it is handed over. */
struct delivery {
    struct array_set arrays;
    void *data[MAX_ARRAYS];
    size_t count;
    const char **texts; /* `count` of each of a row's, one kind after another */
    bool is_repeat;
    struct buffer characters;
};

/* Zero it. It must not move. */
struct epoch {
    struct monitor monitor;
    struct ring ring;
    struct feed feed;
    struct notes notes;
    struct producer producer;
    pthread_t thread;
    bool has_thread;

    bool has_ended; /* under the lock; then the next two hold */
    enum imgpre_status status;
    struct imgpre_error error;

    /* The caller's thread's own. */
    void **wanted_memory; /* NULL unless the last event asked for it */
    bool wants_item;
    struct delivery delivery;
};

/* Call epoch_close whatever the result. */
enum imgpre_status epoch_open(struct epoch *epoch, struct imgpre_loader *loader,
                              struct imgpre_place place, struct turn turn,
                              struct imgpre_error *error);
void epoch_close(struct epoch *epoch);

/* For a batch, this fills the delivery, and leaves event->batch to the caller. */
enum imgpre_status epoch_next(struct epoch *epoch, int milliseconds, struct imgpre_event *event,
                              struct imgpre_error *error);

/* Only what was asked for. */
void epoch_give_memory(struct epoch *epoch, void *memory);
enum imgpre_status epoch_give_item(struct epoch *epoch, const void *bytes, size_t size,
                                   struct imgpre_error *error);

#endif
