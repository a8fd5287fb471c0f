/*
 * How often each value occurs in one channel, for its percentiles. Levels are counted exactly, and
 * so are floats that are whole and within 65535 of zero; other floats are rounded to 13 bits.
 */
#ifndef JOBS_STATS_VALUE_COUNTS_H
#define JOBS_STATS_VALUE_COUNTS_H

#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "base/image.h"

enum {
    /* Keys start with the 16-bit levels. */
    FIRST_WHOLE_KEY = 1 << 16,
    ZERO_KEY = FIRST_WHOLE_KEY + (1 << 16),
    FIRST_REAL_KEY = ZERO_KEY + (1 << 16),
    DROPPED_BITS = 11,
    VALUE_KEYS = FIRST_REAL_KEY + (1 << (32 - DROPPED_BITS)),
    PAGE_KEYS = 512,
};

/* Few keys ever occur, so a page of counts is made when it is first needed. */
struct value_counts {
    uint64_t **pages;
    size_t page_count;
    struct arena *arena;
};

struct value_count {
    uint64_t key, count;
};

/* Of a finite float. */
static inline uint32_t value_key(float value)
{
    uint32_t bits;

    if (fabsf(value) <= UINT16_MAX && value == (float)(int32_t)value)
        return (uint32_t)(ZERO_KEY + (int32_t)value);
    memcpy(&bits, &value, sizeof bits);
    return FIRST_REAL_KEY + (bits >> DROPPED_BITS);
}

/* For the keys below `keys`. Here and below, false means that memory ran out. */
bool value_counts_init(struct value_counts *counts, uint32_t keys, struct arena *arena);

static inline bool value_counts_add(struct value_counts *counts, uint32_t key, uint64_t count)
{
    uint64_t **page = &counts->pages[key / PAGE_KEYS];

    if (!*page)
        *page = arena_zalloc(counts->arena, PAGE_KEYS, sizeof **page);
    if (!*page)
        return false;
    (*page)[key % PAGE_KEYS] += count;
    return true;
}

/* Adds a value_count for each key that occurs. */
void value_counts_list(const struct value_counts *counts, struct buffer *list);

/* The value that a key stands for, where white is 1. */
double value_of_key(uint64_t key);

/* As numpy.percentile; NaN if nothing was counted. */
bool value_counts_percentiles(const struct value_counts *counts, const double *percents, int count,
                              double *values);

#endif
