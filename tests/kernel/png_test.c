#include <stdlib.h>

#include "harness.h"

struct row_case {
    enum row_filter filter;
    size_t pixel_size, size;
    uint8_t *src, *above;
};

static struct row_case random_row(int largest_pixel)
{
    struct row_case row = { .filter = (enum row_filter)random_int(0, ROW_FILTER_COUNT - 1),
                            .pixel_size = (size_t)random_int(1, largest_pixel) };

    row.size = row.pixel_size * (size_t)random_length(1);
    row.src = random_bytes(row.size);
    row.above = random_bytes(row.size);

    /* Close values make Paeth's ties, which noise over the whole range rarely does. */
    if (random_int(0, 1)) {
        for (size_t i = 0; i < row.size; i++) {
            row.src[i] &= 7;
            row.above[i] &= 7;
        }
    }
    return row;
}

/* In the words of the PNG standard. */
static int standard_prediction(enum row_filter filter, int a, int b, int c)
{
    int p = a + b - c;
    int paeth = abs(p - b) <= abs(p - c) ? b : c;

    if (abs(p - a) <= abs(p - b) && abs(p - a) <= abs(p - c))
        paeth = a;
    return (const int[]){ 0, a, b, (a + b) / 2, paeth }[filter];
}

static uint8_t *standard_filter(const struct row_case *row)
{
    uint8_t *filtered = random_bytes(row->size);

    for (size_t i = 0; i < row->size; i++) {
        int left = i < row->pixel_size ? 0 : row->src[i - row->pixel_size];
        int corner = i < row->pixel_size ? 0 : row->above[i - row->pixel_size];

        filtered[i] =
            (uint8_t)(row->src[i] - standard_prediction(row->filter, left, row->above[i], corner));
    }
    return filtered;
}

static void check_filter(const struct dsp *c, const struct dsp *simd)
{
    struct row_case row = random_row(8);
    const uint8_t *expected = standard_filter(&row);

    for (int form = 0; form < 2; form++) {
        uint8_t *actual = random_bytes(row.size);

        (form ? simd : c)
            ->png.filter(row.filter, actual, row.src, row.above, row.size, row.pixel_size);
        expect_same(expected, actual, row.size);
    }
}

static void check_unfilter(const struct dsp *c, const struct dsp *simd)
{
    struct row_case row = random_row(4);
    const uint8_t *filtered = standard_filter(&row);

    for (int form = 0; form < 2; form++) {
        uint8_t *actual = random_bytes(row.size);

        (form ? simd : c)
            ->png.unfilter(row.filter, actual, filtered, row.above, row.size, row.pixel_size);
        expect_same(row.src, actual, row.size);
    }
}

const struct kernel_check kernel_checks[] = {
    { "png filter", check_filter },
    { "png unfilter", check_unfilter },
    { 0 },
};
