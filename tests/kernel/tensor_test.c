#include "base/dtype.h"
#include "harness.h"
#include "kernels/half.h"

static enum imgpre_dtype random_dtype(void)
{
    return (enum imgpre_dtype)random_int(IMGPRE_F32, IMGPRE_BF16);
}

static void *random_row(const struct dsp *c, size_t count, enum imgpre_dtype dtype)
{
    void *row = random_bytes(count * dtype_size(dtype));

    c->tensor.narrow(row, random_floats(count, -100, 300), count, dtype);
    return row;
}

/* Random bits include NaNs, infinities and subnormals. */
static void check_widen(const struct dsp *c, const struct dsp *simd)
{
    enum imgpre_dtype dtype = random_dtype();
    size_t count = (size_t)random_length(0);
    const void *src = random_bytes(count * dtype_size(dtype));
    float *expected = random_floats(count, 0, 1);
    float *actual = guarded_copy(expected, count * sizeof(float));

    c->tensor.widen(expected, src, count, dtype);
    simd->tensor.widen(actual, src, count, dtype);
    expect_same(expected, actual, count * sizeof(float));
}

/* Any bits, or else on or beside the tie between two neighbours of the narrower type. */
static float hard_to_narrow(float any, enum imgpre_dtype dtype)
{
    uint16_t below = (uint16_t)random_int(0, 0x7bfe);
    uint16_t pair[] = { below, (uint16_t)(below + 1) };

    if (dtype == IMGPRE_F32 || random_int(0, 2) == 0)
        return any;

    float tie = float_load(pair, 0, dtype) / 2 + float_load(pair, 1, dtype) / 2;

    return float_from_bits(float_to_bits(random_int(0, 1) ? tie : -tie) + random_int(-1, 1));
}

static void check_narrow(const struct dsp *c, const struct dsp *simd)
{
    enum imgpre_dtype dtype = random_dtype();
    size_t count = (size_t)random_length(0);
    size_t size = count * dtype_size(dtype);
    float *src = random_bytes(count * sizeof(float));
    void *expected = random_bytes(size);
    void *actual = guarded_copy(expected, size);

    for (size_t i = 0; i < count; i++)
        src[i] = hard_to_narrow(src[i], dtype);
    c->tensor.narrow(expected, src, count, dtype);
    simd->tensor.narrow(actual, src, count, dtype);
    expect_same(expected, actual, size);
}

static void check_quick_sums(const struct dsp *c, const struct dsp *simd)
{
    enum imgpre_dtype dtype = random_dtype();
    size_t count = (size_t)random_int(0, 64) * QUICK_SUM_LANES;
    const void *src = random_row(c, count, dtype);
    struct sums expected = c->tensor.quick_sums(src, count, dtype);
    struct sums actual = simd->tensor.quick_sums(src, count, dtype);

    expect_same(&expected, &actual, sizeof expected);
}

static void check_careful_sums(const struct dsp *c, const struct dsp *simd)
{
    size_t count = (size_t)random_length(0);
    const float *src = random_floats(count, -100, 300);
    double centre = random_float(-1, 1) / 3.0;
    struct sums expected = c->tensor.careful_sums(src, count, centre);
    struct sums actual = simd->tensor.careful_sums(src, count, centre);

    expect_same(&expected, &actual, sizeof expected);
}

static void check_normalise(const struct dsp *c, const struct dsp *simd)
{
    enum imgpre_dtype dtype = random_dtype();
    size_t count = (size_t)random_length(0);
    size_t size = count * dtype_size(dtype);
    void *src = random_row(c, count, dtype);
    void *expected = random_bytes(size);
    void *actual = random_int(0, 1) ? src : guarded_copy(expected, size);
    struct normalisation how = {
        .centre = random_float(0, 200),
        .scale = random_float(-2, 2),
        .bias = random_float(-2, 2),
        .upcoming = src,
        .bypass_cache = random_int(0, 1),
    };

    if (random_int(0, 3) == 0) {
        /* Short numbers, whose results often fall on ties. */
        how.centre = (float)random_int(0, 200);
        how.scale = (float)random_int(-3, 3);
        how.bias = (float)random_int(-8, 8) / 4;
    } else if (random_int(0, 9) == 0) {
        how.bias = float_from_bits(UINT32_MAX);
    }
    c->tensor.normalise(expected, src, count, &how, dtype);
    simd->tensor.normalise(actual, src, count, &how, dtype);
    expect_same(expected, actual, size);
}

static struct cubic_taps random_taps(int source_pixels)
{
    size_t count = (size_t)random_length(0);
    int *first = random_bytes(count * sizeof *first);

    for (size_t i = 0; i < count; i++)
        first[i] = random_int(0, source_pixels - CUBIC_TAPS);
    return (struct cubic_taps){ first, random_floats(count * CUBIC_TAPS, -1, 1), count };
}

static void check_cubic_plane(const struct dsp *c, const struct dsp *simd)
{
    int pixels = random_length(CUBIC_TAPS);
    struct cubic_taps taps = random_taps(pixels);
    const float *src = random_floats((size_t)pixels, -10, 10);
    float *expected = random_floats(taps.count, 0, 1);
    float *actual = guarded_copy(expected, taps.count * sizeof(float));

    c->tensor.cubic_plane(expected, src, &taps);
    simd->tensor.cubic_plane(actual, src, &taps);
    expect_same(expected, actual, taps.count * sizeof(float));
}

static void check_cubic_pixels(const struct dsp *c, const struct dsp *simd)
{
    size_t channels = (size_t)random_int(1, random_int(0, 1) ? 4 : 20);
    int pixels = random_length(CUBIC_TAPS);
    struct cubic_taps taps = random_taps(pixels);
    size_t count = taps.count * channels;
    const float *src = random_floats(pixels * channels + CUBIC_SLACK, -10, 10);
    float *expected = random_floats(count, 0, 1);
    float *actual = random_floats(count + CUBIC_SLACK, 0, 1);

    c->tensor.cubic_pixels(expected, src, &taps, channels);
    simd->tensor.cubic_pixels(actual, src, &taps, channels);
    expect_same(expected, actual, count * sizeof(float));
}

static void check_cubic_rgb(const struct dsp *c, const struct dsp *simd)
{
    int pixels = random_length(CUBIC_TAPS);
    struct cubic_taps taps = random_taps(pixels);
    size_t count = 3 * taps.count;
    const uint8_t *src = random_bytes(3 * (size_t)pixels + CUBIC_SLACK);
    float *expected = random_floats(count, 0, 1);
    float *actual = random_floats(count + CUBIC_SLACK, 0, 1);

    c->tensor.cubic_rgb(expected, src, &taps, src);
    simd->tensor.cubic_rgb(actual, src, &taps, src);
    expect_same(expected, actual, count * sizeof(float));
}

static void check_cubic_blend(const struct dsp *c, const struct dsp *simd)
{
    size_t count = (size_t)random_length(0);
    const float *weights = random_floats(CUBIC_TAPS, -1, 1);
    const float *rows[CUBIC_TAPS];
    float *expected = random_floats(count, 0, 1);
    float *actual = guarded_copy(expected, count * sizeof(float));

    for (int tap = 0; tap < CUBIC_TAPS; tap++)
        rows[tap] = random_floats(count, -10, 10);
    c->tensor.cubic_blend(expected, rows, weights, count);
    simd->tensor.cubic_blend(actual, rows, weights, count);
    expect_same(expected, actual, count * sizeof(float));
}

static void check_cubic_blend_u8(const struct dsp *c, const struct dsp *simd)
{
    size_t count = (size_t)random_length(0);
    const float *weights = random_floats(CUBIC_TAPS, -0.25f, 0.75f);
    const float *rows[CUBIC_TAPS];
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = guarded_copy(expected, count);

    for (int tap = 0; tap < CUBIC_TAPS; tap++)
        rows[tap] = random_floats(count, -50, 300);
    c->tensor.cubic_blend_u8(expected, rows, weights, count);
    simd->tensor.cubic_blend_u8(actual, rows, weights, count);
    expect_same(expected, actual, count);
}

const struct kernel_check kernel_checks[] = {
    { "tensor widen", check_widen },
    { "tensor narrow", check_narrow },
    { "quick_sums", check_quick_sums },
    { "careful_sums", check_careful_sums },
    { "normalise", check_normalise },
    { "cubic_plane", check_cubic_plane },
    { "cubic_pixels", check_cubic_pixels },
    { "cubic_rgb", check_cubic_rgb },
    { "cubic_blend", check_cubic_blend },
    { "cubic_blend_u8", check_cubic_blend_u8 },
    { 0 },
};
