#include "batch/loader/epoch.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/team.h"

/* However small the batches, each thread should find given items waiting. */
enum { QUEUED_ITEMS_PER_THREAD = 4 };

static void *produce(void *context)
{
    struct epoch *epoch = context;

    epoch->status = producer_run(&epoch->producer, &epoch->error);
    pthread_mutex_lock(&epoch->monitor.lock);
    epoch->has_ended = true;
    pthread_cond_signal(&epoch->monitor.has_event);
    pthread_mutex_unlock(&epoch->monitor.lock);
    return NULL;
}

enum imgpre_status epoch_open(struct epoch *epoch, struct imgpre_loader *loader,
                              struct imgpre_place place, struct turn turn,
                              struct imgpre_error *error)
{
    size_t batch_size = (size_t)loader->options.batch_size;
    size_t prefetch = (size_t)loader->options.prefetch;
    size_t threads = (size_t)loader_threads(loader, (int)turn.workers);
    struct monitor *monitor = &epoch->monitor;

    *monitor = (struct monitor){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                 PTHREAD_COND_INITIALIZER };
    epoch->feed = (struct feed){ monitor, max_size(prefetch * batch_size,
                                                   QUEUED_ITEMS_PER_THREAD * threads) };
    epoch->notes = (struct notes){ monitor };
    epoch->producer =
        (struct producer){ loader, place, turn, &epoch->ring, &epoch->feed, &epoch->notes };
    /* The tray that the caller has just emptied gets no memory until its next call. */
    TRY(ring_open(&epoch->ring, monitor, batch_size, prefetch + 1, place.batch, error));
    epoch->delivery.texts = calloc(batch_size, ROW_TEXTS * sizeof *epoch->delivery.texts);
    if (!epoch->delivery.texts)
        return fail_memory(error);
    epoch->has_thread = thread_start(&epoch->thread, produce, epoch);
    return epoch->has_thread ? IMGPRE_OK
                             : fail(error, IMGPRE_ERR_MEMORY, "the system would start no thread");
}

void epoch_close(struct epoch *epoch)
{
    struct monitor *monitor = &epoch->monitor;

    pthread_mutex_lock(&monitor->lock);
    monitor->is_closing = true;
    pthread_cond_broadcast(&monitor->has_answer);
    pthread_mutex_unlock(&monitor->lock);
    if (epoch->has_thread)
        pthread_join(epoch->thread, NULL);

    producer_free(&epoch->producer);
    ring_free(&epoch->ring);
    feed_free(&epoch->feed);
    notes_free(&epoch->notes);
    free(epoch->delivery.texts);
    buffer_free(&epoch->delivery.characters);
    pthread_cond_destroy(&monitor->has_answer);
    pthread_cond_destroy(&monitor->has_event);
    pthread_mutex_destroy(&monitor->lock);
}

static void empty_tray(struct tray *tray, struct delivery *delivery)
{
    struct buffer spare = delivery->characters;
    const char *text = tray->texts.data;

    tray_finish(tray);
    delivery->characters = tray->texts;
    tray->texts = spare;
    for (size_t i = 0; i < tray->count; i++) {
        for (size_t kind = 0; kind < ROW_TEXTS; kind++, text += strlen(text) + 1)
            delivery->texts[kind * tray->count + i] = text;
    }
    for (int i = 0; i < tray->arrays.count; i++)
        delivery->data[i] = tray->at[i].memory;
    delivery->arrays = tray->arrays;
    delivery->count = tray->count;
    delivery->is_repeat = tray->is_repeat;
}

static void deliver(struct epoch *epoch, struct tray *tray, struct imgpre_event *event)
{
    *event = (struct imgpre_event){ .kind = IMGPRE_EVENT_BATCH, .place = tray->place };
    pthread_mutex_unlock(&epoch->monitor.lock);
    empty_tray(tray, &epoch->delivery);
    pthread_mutex_lock(&epoch->monitor.lock);
    ring_release(&epoch->ring);
}

/* Requests come before a batch, so that the threads have work while the caller is away. */
static bool find_event(struct epoch *epoch, struct imgpre_event *event)
{
    struct tray *whole = ring_whole_tray(&epoch->ring);
    size_t size;

    if (notes_take(&epoch->notes, epoch->ring.taken, event))
        return true;
    if (!whole && epoch->has_ended) {
        event->kind = IMGPRE_EVENT_END;
        return true;
    }
    epoch->wanted_memory = ring_wanted_memory(&epoch->ring, &size);
    if (epoch->wanted_memory) {
        *event = (struct imgpre_event){ .kind = IMGPRE_EVENT_WANTS_MEMORY, .number = size };
        return true;
    }
    epoch->wants_item = !epoch->has_ended && feed_wants(&epoch->feed, &event->number);
    if (epoch->wants_item)
        event->kind = IMGPRE_EVENT_WANTS_ITEM;
    else if (whole)
        deliver(epoch, whole, event);
    return epoch->wants_item || whole;
}

static struct timespec time_in(int milliseconds)
{
    struct timespec time;

    clock_gettime(CLOCK_REALTIME, &time);

    int64_t nanoseconds = time.tv_nsec + (int64_t)milliseconds * 1000000;

    time.tv_sec += (time_t)(nanoseconds / 1000000000);
    time.tv_nsec = (long)(nanoseconds % 1000000000);
    return time;
}

enum imgpre_status epoch_next(struct epoch *epoch, int milliseconds, struct imgpre_event *event,
                              struct imgpre_error *error)
{
    struct monitor *monitor = &epoch->monitor;
    const struct timespec deadline = time_in(max_int(milliseconds, 0));

    *event = (struct imgpre_event){ .kind = IMGPRE_EVENT_TIMEOUT };
    epoch->wanted_memory = NULL;
    epoch->wants_item = false;
    pthread_mutex_lock(&monitor->lock);
    while (!find_event(epoch, event)) {
        if (milliseconds < 0)
            pthread_cond_wait(&monitor->has_event, &monitor->lock);
        else if (pthread_cond_timedwait(&monitor->has_event, &monitor->lock, &deadline) != 0)
            break;
    }
    pthread_mutex_unlock(&monitor->lock);
    if (event->kind == IMGPRE_EVENT_END && epoch->status != IMGPRE_OK)
        return fail(error, epoch->status, "%s", epoch->error.message);
    return IMGPRE_OK;
}

void epoch_give_memory(struct epoch *epoch, void *memory)
{
    pthread_mutex_lock(&epoch->monitor.lock);
    *epoch->wanted_memory = memory;
    pthread_cond_broadcast(&epoch->monitor.has_answer);
    pthread_mutex_unlock(&epoch->monitor.lock);
    epoch->wanted_memory = NULL;
}

enum imgpre_status epoch_give_item(struct epoch *epoch, const void *bytes, size_t size,
                                   struct imgpre_error *error)
{
    pthread_mutex_lock(&epoch->monitor.lock);

    enum imgpre_status status = feed_add(&epoch->feed, bytes, size, error);

    pthread_mutex_unlock(&epoch->monitor.lock);
    epoch->wants_item = false;
    return status;
}
