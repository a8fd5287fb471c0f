#include <math.h>

#include "base/samples.h"
#include "harness.h"

static void *random_samples(size_t count, enum sample_type type)
{
    if (type != SAMPLE_F32)
        return random_bytes(count * sample_size(type));

    const float odd[] = { NAN, INFINITY, -INFINITY, 0, 255 };
    float *samples = random_floats(count, -300, 300);

    for (size_t i = 0; i < count; i += (size_t)random_int(1, 20))
        samples[i] = odd[random_int(0, COUNT_OF(odd) - 1)];
    return samples;
}

static float random_no_data(void)
{
    return random_int(0, 1) ? NAN : (float)(255 * random_int(0, 1));
}

static void check_widen(const struct dsp *c, const struct dsp *simd)
{
    enum sample_type type = (enum sample_type)random_int(SAMPLE_U8, SAMPLE_F32);
    size_t count = (size_t)random_length(1);
    size_t size = count * sample_size(type);
    const void *src = random_samples(count, type);
    float no_data = random_no_data();
    void *expected[] = { random_samples(count, type), random_samples(count, type) };
    void *actual[] = { guarded_copy(expected[0], size), guarded_copy(expected[1], size) };

    c->range.widen(expected[0], expected[1], src, count, type, no_data);
    simd->range.widen(actual[0], actual[1], src, count, type, no_data);
    expect_same(expected[0], actual[0], size);
    expect_same(expected[1], actual[1], size);
}

static void check_map(const struct dsp *c, const struct dsp *simd)
{
    size_t count = (size_t)random_length(1);
    struct range_map map = { (enum sample_type)random_int(SAMPLE_U8, SAMPLE_F32),
                             (enum sample_type)random_int(SAMPLE_U8, SAMPLE_F32),
                             random_floats(count, -100, 200),
                             random_floats(count, 0.001f, random_int(0, 3) ? 2 : 1e30f),
                             random_int(0, 1),
                             random_no_data() };
    size_t size = count * sample_size(map.to);
    const void *src = random_samples(count, map.from);
    void *expected = random_bytes(size);
    void *actual = guarded_copy(expected, size);

    c->range.map(expected, src, count, &map);
    simd->range.map(actual, src, count, &map);
    expect_same(expected, actual, size);
}

const struct kernel_check kernel_checks[] = {
    { "widen", check_widen },
    { "map", check_map },
    { 0 },
};
