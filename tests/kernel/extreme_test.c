#include "harness.h"

/* As floats, random bytes include NaN, and bytes of only 0 and 255 give many. */
static void check_of_rows(const struct dsp *c, const struct dsp *simd)
{
    enum sample_type type = random_int(SAMPLE_U8, SAMPLE_F32);
    int extreme = random_int(EXTREME_MIN, EXTREME_MAX);
    int row_count = random_int(1, EXTREME_MOST_ROWS);
    size_t count = random_length(0);
    size_t size = count * sample_size(type);
    uint8_t *expected = random_bytes(size);
    uint8_t *actual = random_bytes(size);
    const void *rows[EXTREME_MOST_ROWS];

    for (int i = 0; i < row_count; i++)
        rows[i] = i == 0 && random_int(0, 1) ? actual : random_bytes(size);
    c->extreme.of_rows[type][extreme](expected, rows, row_count, count);
    simd->extreme.of_rows[type][extreme](actual, rows, row_count, count);
    expect_same(expected, actual, size);
}

static void check_subtract(const struct dsp *c, const struct dsp *simd)
{
    enum sample_type type = random_int(SAMPLE_U8, SAMPLE_F32);
    size_t count = random_length(0);
    size_t size = count * sample_size(type);
    void *high = type == SAMPLE_F32 ? random_floats(count, -1, 1) : random_bytes(size);
    void *low = type == SAMPLE_F32 ? random_floats(count, -1, 1) : random_bytes(size);
    uint8_t *expected = random_bytes(size);
    uint8_t *actual = random_bytes(size);

    c->extreme.subtract(expected, high, low, count, type);
    simd->extreme.subtract(actual, high, low, count, type);
    expect_same(expected, actual, size);
}

const struct kernel_check kernel_checks[] = {
    { "of_rows", check_of_rows },
    { "subtract", check_subtract },
    { 0 },
};
