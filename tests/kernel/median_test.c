#include <string.h>

#include "harness.h"

enum { MOST_ROWS = 9 };

typedef void network_kernel(const struct median_band *band);

static void run_network(network_kernel *kernel, struct median_band band, uint8_t *dst)
{
    uint8_t *outputs[MOST_ROWS + 1];

    for (int y = 0; y <= band.height; y++)
        outputs[y] = dst + min_int(y, band.height - 1) * band.length;
    band.dst = outputs;
    kernel(&band);
}

/* Random bytes, read as floats, include negative numbers and NaNs of both signs. */
static void check_network(network_kernel *c, network_kernel *simd, size_t sample_bytes)
{
    size_t pixel_size = sample_bytes * random_int(1, MAX_CHANNELS);
    const void *rows[MOST_ROWS + MEDIAN_MAX_NETWORK];
    struct median_band band = {
        .rows = rows,
        .length = sample_bytes * random_length(1),
        .height = random_int(1, MOST_ROWS),
        .size = 2 * random_int(1, MEDIAN_MAX_NETWORK / 2) + 1,
    };
    size_t size = band.length * band.height;
    uint8_t *expected = random_bytes(size);
    uint8_t *actual = guarded_copy(expected, size);

    for (int i = 0; i < band.height + band.size - 1; i++)
        rows[i] = random_bytes(band.length + (band.size - 1) * pixel_size);
    for (int i = 0; i < band.size; i++)
        band.offsets[i] = i * (ptrdiff_t)pixel_size;
    rows[band.height + band.size - 1] = rows[band.height + band.size - 2];
    run_network(c, band, expected);
    run_network(simd, band, actual);
    expect_same(expected, actual, size);
}

static void check_network_u8(const struct dsp *c, const struct dsp *simd)
{
    check_network(c->median.network_u8, simd->median.network_u8, 1);
}

static void check_network_f32(const struct dsp *c, const struct dsp *simd)
{
    check_network(c->median.network_f32, simd->median.network_f32, sizeof(float));
}

/* Counts the first `size` rows, moves down by one, and finds the medians. */
static void find_medians(const struct median_kernels *kernels, uint8_t *dst, size_t step,
                         const uint8_t *rows, int size, int count)
{
    static struct median_columns columns;
    size_t width = (size_t)count + size - 1;
    int offsets[MEDIAN_COLUMNS];

    for (size_t i = 0; i < width; i++)
        offsets[i] = (int)i;
    memset(&columns, 0, sizeof columns);
    for (int y = 0; y < size; y++)
        kernels->columns_add(&columns, rows + y * width, offsets, width);
    kernels->columns_slide(&columns, rows + size * width, rows, offsets, width);
    kernels->columns_medians(dst, step, &columns, size, count);
}

static void check_columns(const struct dsp *c, const struct dsp *simd)
{
    int size = 2 * random_int(1, random_int(0, 15) ? 10 : MEDIAN_MAX_SIZE / 2) + 1;
    int count = random_length(1);
    size_t step = random_int(1, MAX_CHANNELS);
    const uint8_t *rows = random_bytes((size_t)(size + 1) * (count + size - 1));
    size_t length = (count - 1) * step + 1;
    uint8_t *expected = random_bytes(length);
    uint8_t *actual = guarded_copy(expected, length);

    find_medians(&c->median, expected, step, rows, size, count);
    find_medians(&simd->median, actual, step, rows, size, count);
    expect_same(expected, actual, length);
}

const struct kernel_check kernel_checks[] = {
    { "network_u8", check_network_u8 },
    { "network_f32", check_network_f32 },
    { "columns_add, columns_slide and columns_medians", check_columns },
    { 0 },
};
