#include "batch/loader/feed.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_QUEUED_BYTES = 256 << 20, LONGEST_INDEX = 20 };

struct fed_item {
    size_t index;
    struct buffer bytes;
    struct fed_item *next;
};

void feed_start(struct feed *feed, const struct schedule *schedule, size_t first, size_t end)
{
    pthread_mutex_lock(&feed->monitor->lock);
    feed->schedule = schedule;
    feed->asked = first;
    feed->end = end;
    pthread_cond_signal(&feed->monitor->has_event);
    pthread_mutex_unlock(&feed->monitor->lock);
}

static struct fed_item *pop(struct feed *feed)
{
    struct fed_item *item = feed->first;

    if (item) {
        feed->first = item->next;
        feed->count--;
        feed->bytes -= item->bytes.size;
    }
    return item;
}

/* NULL at the end. */
static struct fed_item *await_item(struct feed *feed)
{
    struct monitor *monitor = feed->monitor;

    pthread_mutex_lock(&monitor->lock);
    while (!feed->first && feed->asked < feed->end && !monitor->is_closing)
        pthread_cond_wait(&monitor->has_answer, &monitor->lock);

    struct fed_item *item = pop(feed);

    /* Not for each item: the caller would do little but wake. */
    if (feed->count <= feed->room / 2)
        pthread_cond_signal(&monitor->has_event);
    pthread_mutex_unlock(&monitor->lock);
    return item;
}

enum imgpre_status feed_fetch(struct feed *feed, struct task *task, struct buffer *bytes)
{
    struct fed_item *item = await_item(feed);
    char name[LONGEST_INDEX + 1];

    task->item = (struct item){ 0 };
    if (!item)
        return monitor_check(feed->monitor, &task->error);

    int length = snprintf(name, sizeof name, "%zu", item->index);

    buffer_free(bytes);
    *bytes = item->bytes;
    free(item);
    task->fetched = bytes;
    task->item.name = arena_text(&task->texts, name, (size_t)length);
    return task->item.name ? IMGPRE_OK : fail_memory(&task->error);
}

static size_t next_index(const struct feed *feed)
{
    return feed->schedule ? schedule_index(feed->schedule, feed->asked) : feed->asked;
}

bool feed_wants(const struct feed *feed, uint64_t *index)
{
    if (feed->asked == feed->end || feed->count == feed->room || feed->bytes >= MOST_QUEUED_BYTES)
        return false;
    *index = next_index(feed);
    return true;
}

enum imgpre_status feed_add(struct feed *feed, const void *bytes, size_t size,
                            struct imgpre_error *error)
{
    pthread_cond_broadcast(&feed->monitor->has_answer);
    if (!bytes) {
        feed->end = feed->asked;
        return IMGPRE_OK;
    }

    struct fed_item *item = calloc(1, sizeof *item);

    if (item)
        buffer_add(&item->bytes, bytes, size);
    if (!item || item->bytes.failed) {
        free(item);
        return fail_memory(error);
    }
    item->index = next_index(feed);
    *(feed->first ? &feed->last->next : &feed->first) = item;
    feed->last = item;
    feed->asked++;
    feed->count++;
    feed->bytes += size;
    return IMGPRE_OK;
}

void feed_free(struct feed *feed)
{
    for (struct fed_item *item = pop(feed); item; item = pop(feed)) {
        buffer_free(&item->bytes);
        free(item);
    }
}
