#include "batch/loader/ring.h"

#include <stdlib.h>
#include <string.h>

#include "base/size.h"

enum imgpre_status ring_open(struct ring *ring, struct monitor *monitor, size_t batch_size,
                             size_t tray_count, uint64_t first_batch, struct imgpre_error *error)
{
    *ring = (struct ring){ .monitor = monitor,
                           .batch_size = batch_size,
                           .tray_count = tray_count,
                           .trays = calloc(tray_count, sizeof *ring->trays),
                           .is_claimed = calloc(tray_count, batch_size * sizeof(bool)),
                           .taken = first_batch,
                           .filling = first_batch };
    return ring->trays && ring->is_claimed ? IMGPRE_OK : fail_memory(error);
}

void ring_free(struct ring *ring)
{
    for (size_t i = 0; ring->trays && i < ring->tray_count; i++)
        tray_free(&ring->trays[i]);
    free(ring->trays);
    free(ring->is_claimed);
}

/* NULL if an earlier batch still has it. */
static struct tray *tray_of(const struct ring *ring, uint64_t batch)
{
    return batch - ring->taken < ring->tray_count ? &ring->trays[batch % ring->tray_count] : NULL;
}

static bool *claims_of(const struct ring *ring, const struct tray *tray)
{
    return ring->is_claimed + (size_t)(tray - ring->trays) * ring->batch_size;
}

void *ring_claim(struct ring *ring, uint64_t results_before, size_t size)
{
    char *room = NULL;

    pthread_mutex_lock(&ring->monitor->lock);

    uint64_t guess = results_before - ring->lost_rows;
    size_t row = (size_t)(guess % ring->batch_size);
    struct tray *tray = tray_of(ring, guess / ring->batch_size);

    if (size == ring->row_sizes[0] && tray && tray->at[0].memory && !claims_of(ring, tray)[row]) {
        claims_of(ring, tray)[row] = true;
        room = (char *)tray->at[0].memory + row * size;
    }
    pthread_mutex_unlock(&ring->monitor->lock);
    return room;
}

void ring_lay_out(struct ring *ring, const size_t row_sizes[MAX_ARRAYS], uint64_t expected)
{
    pthread_mutex_lock(&ring->monitor->lock);
    memcpy(ring->row_sizes, row_sizes, sizeof ring->row_sizes);
    ring->expected = expected;
    pthread_mutex_unlock(&ring->monitor->lock);
}

struct tray *ring_started_tray(struct ring *ring)
{
    pthread_mutex_lock(&ring->monitor->lock);

    struct tray *tray = tray_of(ring, ring->filling);

    pthread_mutex_unlock(&ring->monitor->lock);
    return tray && tray->count ? tray : NULL;
}

void ring_align(struct ring *ring, uint64_t results_before)
{
    const struct tray *tray = ring_started_tray(ring);

    pthread_mutex_lock(&ring->monitor->lock);
    ring->lost_rows = results_before - ring->filling * ring->batch_size - (tray ? tray->count : 0);
    pthread_mutex_unlock(&ring->monitor->lock);
}

/* An array that is filled in place and has no memory yet, or -1. */
static int find_lack(const struct ring *ring, const struct tray *tray)
{
    for (int i = 0; i < MAX_ARRAYS; i++) {
        if (ring->row_sizes[i] && !tray->at[i].memory)
            return i;
    }
    return -1;
}

enum imgpre_status ring_await_tray(struct ring *ring, struct tray **tray,
                                   struct imgpre_error *error)
{
    struct monitor *monitor = ring->monitor;

    pthread_mutex_lock(&monitor->lock);
    if (ring->expected <= ring->filling)
        ring->expected = ring->filling + 1;
    while (!monitor->is_closing) {
        *tray = tray_of(ring, ring->filling);
        if (*tray && find_lack(ring, *tray) < 0)
            break;
        pthread_cond_signal(&monitor->has_event);
        pthread_cond_wait(&monitor->has_answer, &monitor->lock);
    }
    pthread_mutex_unlock(&monitor->lock);
    return monitor_check(monitor, error);
}

void ring_advance(struct ring *ring)
{
    pthread_mutex_lock(&ring->monitor->lock);
    ring->filling++;
    pthread_cond_signal(&ring->monitor->has_event);
    pthread_mutex_unlock(&ring->monitor->lock);
}

struct tray *ring_whole_tray(struct ring *ring)
{
    return ring->taken < ring->filling ? tray_of(ring, ring->taken) : NULL;
}

void **ring_wanted_memory(struct ring *ring, size_t *size)
{
    struct tray *tray;

    for (uint64_t batch = ring->filling; batch < ring->expected; batch++) {
        tray = tray_of(ring, batch);
        if (!tray)
            break;

        int lack = find_lack(ring, tray);

        if (lack >= 0) {
            *size = size_mul(ring->row_sizes[lack], ring->batch_size);
            return &tray->at[lack].memory;
        }
    }
    tray = ring_whole_tray(ring);
    for (int i = 0; tray && i < tray->arrays.count; i++) {
        if (!tray->at[i].memory) {
            *size = max_size(tensor_shape_bytes(&tray->arrays.at[i].shape, 0), 1);
            return &tray->at[i].memory;
        }
    }
    return NULL;
}

void ring_release(struct ring *ring)
{
    struct tray *tray = tray_of(ring, ring->taken);

    ring->taken++;
    tray_clear(tray);
    for (int i = 0; i < MAX_ARRAYS; i++)
        tray->at[i].memory = NULL;
    memset(claims_of(ring, tray), 0, ring->batch_size * sizeof(bool));
    pthread_cond_broadcast(&ring->monitor->has_answer);
}
