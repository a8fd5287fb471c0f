#include "harness.h"

enum { MOST_RADIUS = 20, MOST_TAPS = 2 * MOST_RADIUS + 1 };

/* Two guarded outputs with the same contents. */
struct outputs {
    void *expected, *actual;
    size_t size;
};

static struct outputs make_outputs(size_t size)
{
    void *expected = random_bytes(size);

    return (struct outputs){ expected, guarded_copy(expected, size), size };
}

static void expect_same_outputs(struct outputs outputs)
{
    expect_same(outputs.expected, outputs.actual, outputs.size);
}

static struct fixed_taps random_fixed_taps(void)
{
    int radius = random_int(1, random_int(0, 1) ? 2 : MOST_RADIUS);
    uint16_t weights[MOST_RADIUS + 1];
    int left = GAUSS_UNIT / 2;

    for (int i = 1; i <= radius; i++) {
        weights[i] = (uint16_t)random_int(i == 1, min_int(left, i == 1 ? 127 : 64));
        left -= weights[i];
    }
    weights[0] = (uint16_t)left;
    return (struct fixed_taps){ guarded_copy(weights, (radius + 1) * sizeof *weights), radius };
}

static struct float_taps random_float_taps(void)
{
    int radius = random_int(0, MOST_RADIUS);

    return (struct float_taps){ random_floats((size_t)radius + 1, 0, 0.5f), radius };
}

static void fill_byte_rows(const void **rows, int radius, size_t count)
{
    for (int i = 0; i <= 2 * radius; i++)
        rows[i] = random_bytes(count);
}

/* Sums of `size` bytes each. */
static uint16_t *random_sums(size_t count, int size)
{
    uint16_t *sums = random_bytes(count * sizeof *sums);

    for (size_t i = 0; i < count; i++)
        sums[i] = (uint16_t)(sums[i] * (255u * size) / UINT16_MAX);
    return sums;
}

static struct byte_levels random_levels(void)
{
    return (struct byte_levels){ (uint8_t)random_int(0, 255), (uint8_t)random_int(0, 255) };
}

static void check_gauss_down(const struct dsp *c, const struct dsp *simd)
{
    struct fixed_taps taps = random_fixed_taps();
    size_t count = random_length(1);
    struct outputs out = make_outputs(count * sizeof(int16_t));
    const void *rows[MOST_TAPS];

    fill_byte_rows(rows, taps.radius, count);
    c->smooth.gauss_down(out.expected, rows, taps, count);
    simd->smooth.gauss_down(out.actual, rows, taps, count);
    expect_same_outputs(out);
}

static void check_gauss_across(const struct dsp *c, const struct dsp *simd)
{
    struct fixed_taps taps = random_fixed_taps();
    size_t step = random_int(1, MAX_CHANNELS);
    size_t count = random_length(1);
    const int16_t *padded = random_bytes((count + step * 2 * taps.radius) * sizeof *padded);
    struct outputs out = make_outputs(count);

    c->smooth.gauss_across(out.expected, padded, step, taps, count);
    simd->smooth.gauss_across(out.actual, padded, step, taps, count);
    expect_same_outputs(out);
}

static void check_gauss_f32(const struct dsp *c, const struct dsp *simd)
{
    struct float_taps taps = random_float_taps();
    size_t count = random_length(1);
    struct outputs out = make_outputs(count * sizeof(float));
    const void *rows[MOST_TAPS];

    for (int i = 0; i <= 2 * taps.radius; i++)
        rows[i] = random_floats(count, -1000, 1000);
    c->smooth.gauss_f32(out.expected, rows, taps, count);
    simd->smooth.gauss_f32(out.actual, rows, taps, count);
    expect_same_outputs(out);
}

static void check_gauss_u8_f32(const struct dsp *c, const struct dsp *simd)
{
    struct float_taps taps = random_float_taps();
    size_t count = random_length(1);
    struct outputs out = make_outputs(count * sizeof(float));
    const void *rows[MOST_TAPS];

    fill_byte_rows(rows, taps.radius, count);
    c->smooth.gauss_u8_f32(out.expected, rows, taps, count);
    simd->smooth.gauss_u8_f32(out.actual, rows, taps, count);
    expect_same_outputs(out);
}

static void check_box_columns(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(1);
    const uint8_t *entering = random_bytes(count);
    const uint8_t *leaving = random_bytes(count);
    struct outputs out = make_outputs(count * sizeof(uint16_t));

    c->smooth.box_add(out.expected, leaving, count);
    simd->smooth.box_add(out.actual, leaving, count);
    expect_same_outputs(out);
    c->smooth.box_slide(out.expected, entering, leaving, count);
    simd->smooth.box_slide(out.actual, entering, leaving, count);
    expect_same_outputs(out);
}

static void check_box_mean_direct(const struct dsp *c, const struct dsp *simd)
{
    int size = 2 * random_int(1, BOX_MAX_DIRECT / 2) + 1;
    size_t step = random_int(1, MAX_CHANNELS);
    size_t count = random_length(1);
    const uint16_t *padded = random_sums(count + (size - 1) * step, size);
    struct outputs out = make_outputs(count);

    c->smooth.box_mean_direct(out.expected, padded, step, size, count);
    simd->smooth.box_mean_direct(out.actual, padded, step, size, count);
    expect_same_outputs(out);
}

static void check_box_totals(const struct dsp *c, const struct dsp *simd)
{
    int size = 2 * random_int(1, BOX_MAX_U8 / 2) + 1;
    size_t step = random_int(1, MAX_CHANNELS);
    size_t width = random_length(1);
    size_t pixels = width + size - 1;
    const uint16_t *sums = random_sums(pixels * step + 1, size);
    struct outputs totals = make_outputs(((pixels + 1) * step + 1) * sizeof(uint32_t));
    struct outputs out = make_outputs(width * step);

    c->smooth.box_totals(totals.expected, sums, step, pixels);
    simd->smooth.box_totals(totals.actual, sums, step, pixels);
    expect_same(totals.expected, totals.actual, totals.size - sizeof(uint32_t));
    c->smooth.box_mean_totals(out.expected, totals.expected, step, size, out.size);
    simd->smooth.box_mean_totals(out.actual, totals.actual, step, size, out.size);
    expect_same_outputs(out);
}

static void check_thresholds(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(1);
    const uint8_t *src = random_bytes(count);
    struct byte_levels levels = random_levels();
    int offset = random_int(-256, 256);
    uint8_t limit = (uint8_t)random_int(0, 255);
    struct outputs out = make_outputs(count);

    c->smooth.threshold_means(out.expected, src, offset, levels, count);
    simd->smooth.threshold_means(out.actual, src, offset, levels, count);
    expect_same_outputs(out);
    c->smooth.threshold(out.expected, src, limit, levels, count);
    simd->smooth.threshold(out.actual, src, limit, levels, count);
    expect_same_outputs(out);
}

static void check_any_near_edge(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(1);
    const float *means = random_floats(count, 0, 255);
    const uint8_t *src = random_bytes(count);
    bool expected = c->smooth.any_near_edge(means, src, 9.5f, 1, count);
    bool actual = simd->smooth.any_near_edge(means, src, 9.5f, 1, count);

    expect_same(&expected, &actual, sizeof actual);
}

static void check_sauvola_limits(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(1);
    double *sums = random_bytes(2 * count * sizeof *sums);
    struct outputs out = make_outputs(count * sizeof(double));

    for (size_t i = 0; i < count; i++) {
        sums[2 * i] = random_int(0, 9 * 255);
        sums[2 * i + 1] = random_int(0, 9 * 255 * 255);
    }
    c->smooth.sauvola_limits(out.expected, sums, 9, 0.2, 127.5, count);
    simd->smooth.sauvola_limits(out.actual, sums, 9, 0.2, 127.5, count);
    expect_same_outputs(out);
}

const struct kernel_check kernel_checks[] = {
    { "gauss_down", check_gauss_down },
    { "gauss_across", check_gauss_across },
    { "gauss_f32", check_gauss_f32 },
    { "gauss_u8_f32", check_gauss_u8_f32 },
    { "box_add and box_slide", check_box_columns },
    { "box_mean_direct", check_box_mean_direct },
    { "box_totals and box_mean_totals", check_box_totals },
    { "threshold and threshold_means", check_thresholds },
    { "any_near_edge", check_any_near_edge },
    { "sauvola_limits", check_sauvola_limits },
    { 0 },
};
