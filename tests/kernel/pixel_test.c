#include <math.h>

#include "harness.h"

static void check_integer_depths(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    uint8_t *bytes = random_bytes(count);
    uint16_t *shorts = random_bytes(2 * count);
    void *expected = random_bytes(2 * count);
    void *actual = guarded_copy(expected, 2 * count);

    c->pixel.widen(expected, bytes, count);
    simd->pixel.widen(actual, bytes, count);
    expect_same(expected, actual, 2 * count);

    actual = random_bytes(count);
    c->pixel.narrow(bytes, shorts, count);
    simd->pixel.narrow(actual, shorts, count);
    expect_same(bytes, actual, count);
}

static void check_to_float(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    bool scaled = random_int(0, 1);
    uint8_t *bytes = random_bytes(count);
    uint16_t *shorts = random_bytes(2 * count);
    float *expected = random_floats(count, 0, 1);
    float *actual = random_floats(count, 0, 1);

    c->pixel.u8_to_float(expected, bytes, count, scaled ? 255 : 1);
    simd->pixel.u8_to_float(actual, bytes, count, scaled ? 255 : 1);
    expect_same(expected, actual, count * sizeof *actual);

    c->pixel.u16_to_float(expected, shorts, count, scaled ? 65535 : 1);
    simd->pixel.u16_to_float(actual, shorts, count, scaled ? 65535 : 1);
    expect_same(expected, actual, count * sizeof *actual);
}

/* Mostly in range, among ties and values that no integer holds. */
static float *awkward_floats(size_t count, float white)
{
    static const float odd[] = { NAN, INFINITY, -INFINITY, -0.0f, 0.5f, 1.5f, 254.5f, 3e9f, -3e9f };
    float *values = random_floats(count, -0.1f * white, 1.1f * white);

    for (size_t i = 0; i < count; i++) {
        if (random_int(0, 7) == 0)
            values[i] = odd[random_int(0, COUNT_OF(odd) - 1)];
    }
    return values;
}

static void check_float_to_u8(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    float factor = random_int(0, 1) ? 255 : 1;
    float *src = awkward_floats(count, 255 / factor);
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = random_bytes(count);

    c->pixel.float_to_u8(expected, src, count, factor);
    simd->pixel.float_to_u8(actual, src, count, factor);
    expect_same(expected, actual, count);
}

static void check_float_to_u16(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    float factor = random_int(0, 1) ? 65535 : 1;
    float *src = awkward_floats(count, 65535 / factor);
    uint16_t *expected = random_bytes(2 * count);
    uint16_t *actual = random_bytes(2 * count);

    c->pixel.float_to_u16(expected, src, count, factor);
    simd->pixel.float_to_u16(actual, src, count, factor);
    expect_same(expected, actual, 2 * count);
}

static void check_gray(const struct dsp *c, const struct dsp *simd)
{
    int one = 1 << GRAY_WEIGHT_BITS;
    int grain = random_int(0, 3) ? 1 : one / 2; /* halves and wholes are the extreme cases */
    int first = grain * random_int(0, one / grain);
    int second = grain * random_int(0, (one - first) / grain);
    uint32_t weights[3] = { first, second, one - first - second };
    size_t pixels = random_length(0);
    uint8_t *src = random_bytes(3 * pixels);
    uint8_t *expected = random_bytes(pixels);
    uint8_t *actual = random_bytes(pixels);

    c->pixel.gray_u8(expected, src, pixels, weights);
    simd->pixel.gray_u8(actual, src, pixels, weights);
    expect_same(expected, actual, pixels);
}

static void check_map_channels(const struct dsp *c, const struct dsp *simd)
{
    struct channel_map map = { random_int(1, MAX_CHANNELS), random_int(1, MAX_CHANNELS) };
    enum sample_type type = random_int(SAMPLE_U8, SAMPLE_F32);
    size_t pixels = random_length(0);
    size_t size = pixels * map.out * sample_size(type);
    void *src = random_bytes(pixels * map.in * sample_size(type));
    void *expected = random_bytes(size);
    void *actual = random_bytes(size);

    for (int i = 0; i < map.out; i++)
        map.source[i] = random_int(CHANNEL_OPAQUE, map.in - 1);
    c->pixel.map_channels(expected, src, pixels, &map, type);
    simd->pixel.map_channels(actual, src, pixels, &map, type);
    expect_same(expected, actual, size);
}

static void check_look_up(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    uint8_t *table = random_bytes(256);
    uint8_t *src = random_bytes(count);
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = random_bytes(count);

    c->pixel.look_up(expected, src, count, table);
    simd->pixel.look_up(actual, src, count, table);
    expect_same(expected, actual, count);
}

const struct kernel_check kernel_checks[] = {
    { "widen and narrow", check_integer_depths },
    { "to_float", check_to_float },
    { "float_to_u8", check_float_to_u8 },
    { "float_to_u16", check_float_to_u16 },
    { "gray_u8", check_gray },
    { "map_channels", check_map_channels },
    { "look_up", check_look_up },
    { 0 },
};
