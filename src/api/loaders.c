/* The entry points of imgpre_loader.h: they check their arguments, and pass the work on. */
#include <stdlib.h>

#include "api/public.h"
#include "batch/loader/epoch.h"

/* So that the number of their rows cannot overflow. */
#define MOST_BATCHES ((uint64_t)1 << 40)

struct imgpre_epoch {
    struct epoch inner;
    struct imgpre_event event;
    struct imgpre_batch batch;
    struct imgpre_array arrays[MAX_ARRAYS];
};

enum imgpre_status imgpre_loader_new(const char *chain, const char *const *words,
                                     struct imgpre_loader **loader, struct imgpre_error *error)
{
    TRY(require(loader, "loader", error));
    *loader = NULL;
    TRY(require(chain, "chain", error));
    TRY(require(words, "words", error));

    struct imgpre_loader *made = calloc(1, sizeof *made);
    struct imgpre_error cause; /* what reads the inputs counts on having one */
    enum imgpre_status status =
        made ? loader_open(made, chain, words, &cause) : fail_memory(&cause);

    if (status != IMGPRE_OK) {
        imgpre_loader_free(made);
        return fail(error, status, "%s", cause.message);
    }
    *loader = made;
    return IMGPRE_OK;
}

void imgpre_loader_free(struct imgpre_loader *loader)
{
    if (loader)
        loader_close(loader);
    free(loader);
}

const struct imgpre_loader_info *imgpre_loader_describe(const struct imgpre_loader *loader)
{
    return loader ? &loader->info : NULL;
}

enum imgpre_status imgpre_epoch_open(struct imgpre_loader *loader, const struct imgpre_place *place,
                                     int worker, int workers, struct imgpre_epoch **epoch,
                                     struct imgpre_error *error)
{
    TRY(require(epoch, "epoch", error));
    *epoch = NULL;
    TRY(require(loader, "loader", error));
    TRY(require(place, "place", error));
    if (worker < 0 || worker >= workers)
        return fail(error, IMGPRE_ERR_ARGUMENT, "worker must be from 0 to workers - 1");
    if (place->batch > MOST_BATCHES)
        return fail(error, IMGPRE_ERR_ARGUMENT, "place is none that an epoch gave");

    struct imgpre_epoch *made = calloc(1, sizeof *made);

    if (!made)
        return fail_memory(error);

    const struct turn turn = { (size_t)worker, (size_t)workers };
    enum imgpre_status status = epoch_open(&made->inner, loader, *place, turn, error);

    if (status == IMGPRE_OK)
        *epoch = made;
    else
        imgpre_epoch_close(made);
    return status;
}

void imgpre_epoch_close(struct imgpre_epoch *epoch)
{
    if (epoch)
        epoch_close(&epoch->inner);
    free(epoch);
}

static void describe_batch(struct imgpre_epoch *epoch)
{
    const struct delivery *delivery = &epoch->inner.delivery;

    for (int i = 0; i < delivery->arrays.count; i++)
        epoch->arrays[i] = public_array(&delivery->arrays.at[i], delivery->data[i]);
    epoch->batch =
        (struct imgpre_batch){ .size = delivery->count,
                               .names = delivery->texts + ROW_NAME * delivery->count,
                               .suffixes = delivery->texts + ROW_SUFFIX * delivery->count,
                               .drawn = delivery->texts + ROW_DRAWN * delivery->count,
                               .arrays = epoch->arrays,
                               .array_count = delivery->arrays.count,
                               .is_repeat = delivery->is_repeat };
    epoch->event.batch = &epoch->batch;
}

enum imgpre_status imgpre_epoch_next(struct imgpre_epoch *epoch, int milliseconds,
                                     const struct imgpre_event **event, struct imgpre_error *error)
{
    TRY(require(epoch, "epoch", error));
    TRY(require(event, "event", error));
    *event = &epoch->event;
    TRY(epoch_next(&epoch->inner, milliseconds, &epoch->event, error));
    if (epoch->event.kind == IMGPRE_EVENT_BATCH)
        describe_batch(epoch);
    return IMGPRE_OK;
}

enum imgpre_status imgpre_epoch_give_memory(struct imgpre_epoch *epoch, void *memory,
                                            struct imgpre_error *error)
{
    TRY(require(epoch, "epoch", error));
    TRY(require(memory, "memory", error));
    if (!epoch->inner.wanted_memory)
        return fail(error, IMGPRE_ERR_ARGUMENT, "the last event asked for no memory");
    if ((uintptr_t)memory % sizeof(int64_t) != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "memory is not aligned to 8 bytes");
    epoch_give_memory(&epoch->inner, memory);
    return IMGPRE_OK;
}

enum imgpre_status imgpre_epoch_give_item(struct imgpre_epoch *epoch, const void *bytes,
                                          size_t size, struct imgpre_error *error)
{
    TRY(require(epoch, "epoch", error));
    if (!epoch->inner.wants_item)
        return fail(error, IMGPRE_ERR_ARGUMENT, "the last event asked for no item");
    if (!epoch->inner.producer.loader->options.is_stream)
        TRY(require(bytes, "bytes", error));
    return epoch_give_item(&epoch->inner, bytes, size, error);
}
