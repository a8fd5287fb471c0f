#include "harness.h"

static struct planes planes_in(uint8_t *data, size_t pixels, int channels, bool is_planar)
{
    struct planes planes = { .step = is_planar ? 1 : (size_t)channels, .channels = channels };

    for (int channel = 0; channel < channels; channel++)
        planes.channel[channel] = data + (size_t)channel * (is_planar ? pixels : 1);
    return planes;
}

static void check_split_8(const struct dsp *c, const struct dsp *simd)
{
    size_t pixels = (size_t)random_length(1);
    int channels = random_int(1, 4);
    bool is_planar = random_int(0, 3) > 0;
    size_t size = pixels * (size_t)channels;
    const uint8_t *src = random_bytes(size);
    uint8_t *expected = random_bytes(size);
    uint8_t *actual = random_bytes(size);
    struct planes expected_planes = planes_in(expected, pixels, channels, is_planar);
    struct planes actual_planes = planes_in(actual, pixels, channels, is_planar);

    c->planar.split_8(&expected_planes, src, pixels);
    simd->planar.split_8(&actual_planes, src, pixels);
    expect_same(expected, actual, size);
}

const struct kernel_check kernel_checks[] = {
    { "split_8", check_split_8 },
    { 0 },
};
