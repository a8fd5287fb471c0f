#include "harness.h"

static struct planes planes_in(uint8_t *data, size_t pixels, int channels, bool is_planar,
                               size_t size)
{
    struct planes planes = { .step = is_planar ? 1 : (size_t)channels, .channels = channels };

    for (int channel = 0; channel < channels; channel++)
        planes.channel[channel] = data + (size_t)channel * (is_planar ? pixels : 1) * size;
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
    struct planes expected_planes = planes_in(expected, pixels, channels, is_planar, 1);
    struct planes actual_planes = planes_in(actual, pixels, channels, is_planar, 1);

    c->planar.split_8(&expected_planes, src, pixels);
    simd->planar.split_8(&actual_planes, src, pixels);
    expect_same(expected, actual, size);
}

static void check_look_up_32(const struct dsp *c, const struct dsp *simd)
{
    size_t pixels = (size_t)random_length(1);
    int channels = random_int(0, 1) ? 3 : random_int(1, 4);
    bool is_planar = random_int(0, 3) > 0;
    size_t count = pixels * (size_t)channels;
    const uint8_t *src = random_bytes(count);
    uint8_t *expected = random_bytes(count * sizeof(float));
    uint8_t *actual = random_bytes(count * sizeof(float));
    struct planes expected_planes = planes_in(expected, pixels, channels, is_planar, sizeof(float));
    struct planes actual_planes = planes_in(actual, pixels, channels, is_planar, sizeof(float));
    struct level_tables tables = { .has_formula = true,
                                   .divide = pixels % 2 ? random_float(1, 300) : 1 };

    for (int channel = 0; channel < channels; channel++) {
        tables.mean[channel] = random_float(-1, 1);
        tables.std[channel] = random_float(0.1F, 2);
        for (int level = 0; level < 256; level++)
            tables.channel[channel][level] = level_entry(
                ((float)level / tables.divide - tables.mean[channel]) / tables.std[channel],
                IMGPRE_F32);
    }
    c->planar.look_up_32(&expected_planes, src, pixels, &tables);
    simd->planar.look_up_32(&actual_planes, src, pixels, &tables);
    expect_same(expected, actual, count * sizeof(float));
}

const struct kernel_check kernel_checks[] = {
    { "split_8", check_split_8 },
    { "look_up_32", check_look_up_32 },
    { 0 },
};
