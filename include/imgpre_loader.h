/*
 * libimgpre's loader: batches for training, made ahead in threads of its own.
 *
 * A loader lists its items once. Each epoch over them is a series of events, which the caller
 * takes one by one. Some ask for something: all memory for arrays is the caller's, and so may the
 * items be. No code of the caller's ever runs on the loader's threads.
 *
 * Threads may share a loader, and an epoch is for one thread at a time. After fork, the child may
 * use a loader, but must not touch an epoch that was open. Only `error` may be NULL unless stated.
 */
#ifndef IMGPRE_LOADER_H
#define IMGPRE_LOADER_H

#include "imgpre.h"

#ifdef __cplusplus
extern "C" {
#endif

struct imgpre_loader;
struct imgpre_epoch;

/* The library owns this struct, and those of batches and events. It may add to their ends. */
struct imgpre_loader_info {
    const char *const *classes; /* their names, by id */
    size_t class_count;
    const char *warnings; /* what the user should hear about the inputs: whole lines, or NULL */
    uint64_t fingerprint; /* of all that a place depends on, but for the K of --part K/N */
    bool reads_headers;   /* those of all items, before the first epoch can be counted */
};

struct imgpre_batch {
    size_t size; /* its results: an item gives one, or one for each tile and copy */
    /* For each, as in a manifest. The last two are empty where that has none. */
    const char *const *names, *const *suffixes, *const *drawn;
    const struct imgpre_array *arrays; /* each `data` is memory that the caller gave */
    int array_count;
    bool is_repeat; /* of items that have had their turn: it evens out the parts */
};

/* Where an epoch goes on. With all but the first zero, that is its start. */
struct imgpre_place {
    uint64_t epoch;
    uint64_t batch; /* the number of those before it */
    uint64_t item, result;
};

enum imgpre_event_kind {
    IMGPRE_EVENT_END = 0,
    IMGPRE_EVENT_TIMEOUT = 1,
    IMGPRE_EVENT_COUNT = 2,   /* the whole epoch has `number` batches; without --part, at most */
    IMGPRE_EVENT_BATCH = 3,   /* `batch`, and the `place` after it */
    IMGPRE_EVENT_FAILURE = 4, /* the item `name` is left out, for `status` and `message` */
    IMGPRE_EVENT_WARNING = 5, /* `message`, about the item `name` unless that is NULL */
    IMGPRE_EVENT_WANTS_MEMORY = 6, /* `number` bytes, for imgpre_epoch_give_memory */
    IMGPRE_EVENT_WANTS_ITEM = 7,   /* the one of index `number`, for imgpre_epoch_give_item */
};

struct imgpre_event {
    enum imgpre_event_kind kind;
    enum imgpre_status status;
    uint64_t number;
    const char *name, *message;
    const struct imgpre_batch *batch;
    struct imgpre_place place;
};

/*
 * Lists the items. `chain` is as for imgpre_chain_parse, and may cut tiles and make copies.
 * `words` end with NULL: inputs and options as on the command line, such as
 * { "train/", "--labels", "dirs", "--shuffle", "--batch-size", "256", NULL }. libimgpre(3) lists
 * them. On failure *loader is NULL.
 */
IMGPRE_API enum imgpre_status imgpre_loader_new(const char *chain, const char *const *words,
                                                struct imgpre_loader **loader,
                                                struct imgpre_error *error);

/* Close its epochs first. NULL is allowed. */
IMGPRE_API void imgpre_loader_free(struct imgpre_loader *loader);

/* The result lives as long as the loader. */
IMGPRE_API const struct imgpre_loader_info *
imgpre_loader_describe(const struct imgpre_loader *loader);

/*
 * Starts the threads. Where several processes serve one part, each is `worker` of `workers`, and
 * they take the batches in turn; else it is 0 of 1. On failure *epoch is NULL.
 */
IMGPRE_API enum imgpre_status imgpre_epoch_open(struct imgpre_loader *loader,
                                                const struct imgpre_place *place, int worker,
                                                int workers, struct imgpre_epoch **epoch,
                                                struct imgpre_error *error);

/* Stops the threads, at any time, and lets go of all memory that was given. NULL is allowed. */
IMGPRE_API void imgpre_epoch_close(struct imgpre_epoch *epoch);

/*
 * Waits for the next event, for ever if `milliseconds` is negative. *event lives until the next
 * call of this function. A request comes again until it is met. A failure ends the epoch, once the
 * batches before it are taken.
 */
IMGPRE_API enum imgpre_status imgpre_epoch_next(struct imgpre_epoch *epoch, int milliseconds,
                                                const struct imgpre_event **event,
                                                struct imgpre_error *error);

/* `memory` is aligned to 8 bytes, and is the epoch's until a batch has it as an array's `data`. */
IMGPRE_API enum imgpre_status imgpre_epoch_give_memory(struct imgpre_epoch *epoch, void *memory,
                                                       struct imgpre_error *error);

/* Copies the bytes of an image file. Under --stream, NULL says that there are no more. */
IMGPRE_API enum imgpre_status imgpre_epoch_give_item(struct imgpre_epoch *epoch, const void *bytes,
                                                     size_t size, struct imgpre_error *error);

#ifdef __cplusplus
}
#endif

#endif
