/*
 * Small medians by sorting networks, for any vector type. The including file first defines
 * `lanes`, with lanes_load, lanes_store, lanes_min and lanes_max.
 *
 * It walks down a column of vectors, two rows at a time. Each row of a window is sorted once, and
 * each pair of rows is merged once; the two windows share the merge of all their rows but one.
 * Every loop over a network unrolls, and the compiler drops what cannot reach a median.
 */
#ifndef KERNELS_MEDIAN_NETWORK_H
#define KERNELS_MEDIAN_NETWORK_H

#include "kernels/median.h"
#include "kernels/rows.h"

/* Given a count, clang unrolls a loop before it learns the bounds, and then never in full. */
#ifdef __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 64")
#endif

enum {
    MAX_PAIRS = MEDIAN_MAX_NETWORK / 2,
    /* Hardware does not foresee a walk down columns. */
    PREFETCH_DISTANCE = 128,
};

static ALWAYS_INLINE void copy_lanes(lanes *dst, const lanes *src, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        dst[i] = src[i];
}

static ALWAYS_INLINE void order_lanes(lanes *low, lanes *high)
{
    lanes least = lanes_min(*low, *high);

    *high = lanes_max(*low, *high);
    *low = least;
}

/* One round of a merge. Its network has its middle, `half`, at v[first]. */
static ALWAYS_INLINE void merge_round(lanes *v, int first, int count, int half, int distance)
{
    UNROLL
    for (int i = 0; i < count; i++) {
        if (i + distance < count && (distance == half || ((i + half - first) & distance)))
            order_lanes(&v[i], &v[i + distance]);
    }
}

/*
 * Batcher's odd-even merge of the sorted runs before and from v[first]. They stand in the middle of
 * a network for a power of two, whose other places would hold values that never move.
 */
static ALWAYS_INLINE void merge_lanes(lanes *v, int first, int count)
{
    int longer = first > count - first ? first : count - first;
    int levels = (longer > 1) + (longer > 2) + (longer > 4) + (longer > 8) + (longer > 16);

    UNROLL
    for (int level = levels; level >= 0; level--)
        merge_round(v, first, count, 1 << levels, 1 << level);
}

static ALWAYS_INLINE void load_sorted(lanes *v, const uint8_t *row, const ptrdiff_t *offsets,
                                      int size)
{
    UNROLL
    for (int i = 0; i < size; i++)
        v[i] = lanes_load(row + offsets[i]);
    UNROLL
    for (int i = 0; i < size - 1; i += 2)
        order_lanes(&v[i], &v[i + 1]);
    merge_lanes(v, 2, size == 3 ? 3 : 4);
    if (size == 7)
        merge_lanes(v + 4, 2, 3);
    if (size > 3)
        merge_lanes(v, 4, size);
}

/* The median of a window, from one row and from all the others, both sorted. */
static ALWAYS_INLINE lanes select_median(const lanes *others, const lanes *row, int size)
{
    int rank = size * size / 2;
    lanes median = others[rank];

    UNROLL
    for (int i = 0; i < size; i++)
        median = lanes_min(median, lanes_max(others[rank - 1 - i], row[i]));
    return median;
}

/* Sorted parts of the next two windows. */
struct walk {
    lanes pairs[MAX_PAIRS][2 * MEDIAN_MAX_NETWORK]; /* rows 1 and 2, 3 and 4, ... */
    lanes evens[MAX_PAIRS + 1][MEDIAN_MAX_NETWORK]; /* rows 0, 2, ... */
    lanes odd[MEDIAN_MAX_NETWORK];                  /* the latest odd row, not yet paired */
};

/* Takes in the even row that completes a pair, and the odd row after it. */
static ALWAYS_INLINE void walk_take(struct walk *walk, int pair, const uint8_t *even,
                                    const uint8_t *odd, const ptrdiff_t *offsets, int size)
{
    load_sorted(walk->evens[pair + 1], even, offsets, size);
    copy_lanes(walk->pairs[pair], walk->odd, size);
    copy_lanes(walk->pairs[pair] + size, walk->evens[pair + 1], size);
    merge_lanes(walk->pairs[pair], size, 2 * size);
    load_sorted(walk->odd, odd, offsets, size);
}

/* Gives the two medians, and moves down two rows. */
static ALWAYS_INLINE void walk_advance(struct walk *walk, lanes medians[2], int size)
{
    lanes shared[MAX_PAIRS * 2 * MEDIAN_MAX_NETWORK];
    int pairs = size / 2;

    copy_lanes(shared, walk->pairs[0], 2 * size);
    UNROLL
    for (int pair = 1; pair < pairs; pair++) {
        copy_lanes(shared + pair * 2 * size, walk->pairs[pair], 2 * size);
        merge_lanes(shared, pair * 2 * size, (pair + 1) * 2 * size);
        copy_lanes(walk->pairs[pair - 1], walk->pairs[pair], 2 * size);
    }
    medians[0] = select_median(shared, walk->evens[0], size);
    medians[1] = select_median(shared, walk->odd, size);
    UNROLL
    for (int pair = 0; pair < pairs; pair++)
        copy_lanes(walk->evens[pair], walk->evens[pair + 1], size);
}

static ALWAYS_INLINE void walk_column(const struct median_band *band, size_t x, int size)
{
    const void *const *rows = band->rows;
    int height = band->height;
    uint8_t *const *dst = band->dst;
    size_t ahead = min_size(x + PREFETCH_DISTANCE, band->length);
    ptrdiff_t offsets[MEDIAN_MAX_NETWORK];
    struct walk walk;

    UNROLL
    for (int i = 0; i < size; i++)
        offsets[i] = band->offsets[i] + (ptrdiff_t)x;
    load_sorted(walk.evens[0], rows[0], offsets, size);
    load_sorted(walk.odd, rows[1], offsets, size);
    UNROLL
    for (int pair = 0; pair < size / 2 - 1; pair++)
        walk_take(&walk, pair, rows[2 * pair + 2], rows[2 * pair + 3], offsets, size);

    for (ptrdiff_t y = 0; y < height; y += 2) {
        const uint8_t *even = rows[y + size - 1];
        const uint8_t *odd = rows[y + size];
        uint8_t *upper = dst[y];
        uint8_t *lower = dst[y + 1];
        lanes medians[2];

        __builtin_prefetch(even + ahead);
        __builtin_prefetch(odd + ahead);
        __builtin_prefetch(upper + ahead);
        __builtin_prefetch(lower + ahead);
        walk_take(&walk, size / 2 - 1, even, odd, offsets, size);
        walk_advance(&walk, medians, size);
        lanes_store(lower + x, medians[1]);
        lanes_store(upper + x, medians[0]);
    }
}

/* The band must be at least one vector long. */
static inline void median_network(const struct median_band *band)
{
    for (size_t start = 0; start < band->length; start += sizeof(lanes)) {
        size_t x = min_size(start, band->length - sizeof(lanes));

        if (band->size == 3)
            walk_column(band, x, 3);
        else if (band->size == 5)
            walk_column(band, x, 5);
        else
            walk_column(band, x, 7);
    }
}

#endif
