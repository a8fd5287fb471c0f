/*
 * Medians of any size in constant time, after Perreault and Hebert: a window's histogram is the sum
 * of its columns'. Only the coarse counts follow the window at every step; the fine counts of a bin
 * catch up when the median falls in it.
 *
 * The including file first defines `tally`, MEDIAN_BINS counts of 16 bits, with tally_fill,
 * tally_add and tally_subtract (of a column), tally_raise (of each count) and tally_negatives.
 */
#ifndef KERNELS_MEDIAN_HISTOGRAM_H
#define KERNELS_MEDIAN_HISTOGRAM_H

#include <string.h>

#include "kernels/median.h"

/* What one sample adds to cumulative counts. */
static const median_counts bin_steps[MEDIAN_BINS] = {
    { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1 },
    { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1 },
};

static void columns_add(struct median_columns *columns, const uint8_t *row, const int *offsets,
                        size_t count)
{
    for (size_t x = 0; x < count; x++) {
        size_t in = row[offsets[x]];

        columns->coarse[x] += bin_steps[in / MEDIAN_BINS];
        columns->fine[in / MEDIAN_BINS][x] += bin_steps[in % MEDIAN_BINS];
    }
}

static void columns_slide(struct median_columns *columns, const uint8_t *entering,
                          const uint8_t *leaving, const int *offsets, size_t count)
{
    for (size_t x = 0; x < count; x++) {
        size_t in = entering[offsets[x]];
        size_t out = leaving[offsets[x]];

        columns->coarse[x] += bin_steps[in / MEDIAN_BINS] - bin_steps[out / MEDIAN_BINS];
        columns->fine[in / MEDIAN_BINS][x] += bin_steps[in % MEDIAN_BINS];
        columns->fine[out / MEDIAN_BINS][x] -= bin_steps[out % MEDIAN_BINS];
    }
}

static inline tally tally_of(const median_counts *columns, int count, int start)
{
    tally sum = tally_fill(start);

    for (int i = 0; i < count; i++)
        sum = tally_add(sum, &columns[i]);
    return sum;
}

/*
 * The first pass finds each median's coarse bin, and the second its level, so that neither waits
 * for the other. Counts start at minus the median's rank: those of the bins below it stay negative.
 */
static inline void find_bins(uint8_t *bins, int16_t *shortfalls, const median_counts *coarse,
                             int size, int count)
{
    int start = -(size * size / 2 + 1);
    tally window = tally_of(coarse, size - 1, start);
    _Alignas(64) int16_t before[1 + MEDIAN_BINS] = { (int16_t)start };

    for (ptrdiff_t x = 0; x < count; x++) {
        window = tally_add(window, &coarse[x + size - 1]);
        memcpy(before + 1, &window, sizeof window);

        size_t bin = tally_negatives(window);

        bins[x] = (uint8_t)bin;
        shortfalls[x] = before[bin];
        window = tally_subtract(window, &coarse[x]);
    }
}

/* The fine counts of one bin, in the columns from x up to the last but one of that window. */
struct fine_window {
    tally counts;
    ptrdiff_t x;
};

static inline tally catch_up(const struct fine_window *window, const median_counts *fine,
                             ptrdiff_t x, int size)
{
    if (2 * (x - window->x) >= size)
        return tally_of(fine + x, size - 1, 0);

    tally counts = window->counts;

    for (ptrdiff_t i = window->x; i < x; i++)
        counts = tally_subtract(tally_add(counts, &fine[i + size - 1]), &fine[i]);
    return counts;
}

static void columns_medians(uint8_t *dst, size_t step, const struct median_columns *columns,
                            int size, int count)
{
    uint8_t bins[MEDIAN_COLUMNS + 1];
    int16_t shortfalls[MEDIAN_COLUMNS];
    struct fine_window windows[MEDIAN_BINS];

    for (int bin = 0; bin < MEDIAN_BINS; bin++)
        windows[bin] = (struct fine_window){ tally_fill(0), -size };
    find_bins(bins, shortfalls, columns->coarse, size, count);
    bins[count] = MEDIAN_BINS;

    for (ptrdiff_t x = 0; bins[x] < MEDIAN_BINS;) {
        size_t bin = bins[x];
        const median_counts *fine = columns->fine[bin];
        tally counts = catch_up(&windows[bin], fine, x, size);

        do {
            counts = tally_add(counts, &fine[x + size - 1]);
            dst[x * step] =
                (uint8_t)(bin * MEDIAN_BINS + tally_negatives(tally_raise(counts, shortfalls[x])));
            counts = tally_subtract(counts, &fine[x]);
        } while (bins[++x] == bin);
        windows[bin] = (struct fine_window){ counts, x };
    }
}

#endif
