#include "jobs/stats/value_counts.h"

#include <stdlib.h>

bool value_counts_init(struct value_counts *counts, uint32_t keys, struct arena *arena)
{
    size_t page_count = size_round_up(keys, PAGE_KEYS) / PAGE_KEYS;

    *counts = (struct value_counts){ arena_zalloc(arena, page_count, sizeof *counts->pages),
                                     page_count, arena };
    return counts->pages != NULL;
}

void value_counts_list(const struct value_counts *counts, struct buffer *list)
{
    for (size_t page = 0; page < counts->page_count; page++) {
        for (size_t i = 0; counts->pages[page] && i < PAGE_KEYS; i++) {
            struct value_count entry = { page * PAGE_KEYS + i, counts->pages[page][i] };

            if (entry.count)
                buffer_add(list, &entry, sizeof entry);
        }
    }
}

double value_of_key(uint64_t key)
{
    if (key < FIRST_WHOLE_KEY)
        return (double)key / UINT16_MAX;
    if (key < FIRST_REAL_KEY)
        return (double)key - ZERO_KEY;

    /* The middle of the floats that share the key. */
    uint32_t bits = (uint32_t)(key - FIRST_REAL_KEY) << DROPPED_BITS | 1U << (DROPPED_BITS - 1);
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static int compare_values(const void *a, const void *b)
{
    double first = value_of_key(((const struct value_count *)a)->key);
    double second = value_of_key(((const struct value_count *)b)->key);

    return (first > second) - (first < second);
}

static double value_at_rank(const struct value_count *entry, uint64_t rank)
{
    for (; rank >= entry->count; entry++)
        rank -= entry->count;
    return value_of_key(entry->key);
}

static double percentile_of(const struct value_count *sorted, uint64_t total, double percent)
{
    double place = percent / 100 * (double)(total - 1);
    double below = value_at_rank(sorted, (uint64_t)floor(place));
    double above = value_at_rank(sorted, (uint64_t)ceil(place));

    return below + (place - floor(place)) * (above - below);
}

bool value_counts_percentiles(const struct value_counts *counts, const double *percents, int count,
                              double *values)
{
    struct buffer list = { 0 };
    uint64_t total = 0;

    value_counts_list(counts, &list);

    struct value_count *entries = list.data;
    size_t size = list.size / sizeof *entries;
    bool is_whole = !list.failed;

    for (size_t i = 0; i < size; i++)
        total += entries[i].count;
    if (total)
        qsort(entries, size, sizeof *entries, compare_values);
    for (int i = 0; i < count; i++)
        values[i] = total ? percentile_of(entries, total, percents[i]) : NAN;
    buffer_free(&list);
    return is_whole;
}
