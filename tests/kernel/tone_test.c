#include "harness.h"

static void check_add_change(const struct dsp *c, const struct dsp *simd)
{
    size_t pixels = random_length(0);
    uint8_t *rgb = random_bytes(3 * pixels);
    uint8_t *before = random_bytes(pixels);
    uint8_t *after = random_bytes(pixels);
    uint8_t *expected = random_bytes(3 * pixels);
    uint8_t *actual = random_bytes(3 * pixels);

    c->tone.add_change(expected, rgb, before, after, pixels);
    simd->tone.add_change(actual, rgb, before, after, pixels);
    expect_same(expected, actual, 3 * pixels);
}

static void check_blend_corners(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    uint32_t *corners = random_bytes(count * sizeof *corners);
    float *across = random_floats(count, 0, 1);
    float down = random_float(0, 1);
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = random_bytes(count);

    c->tone.blend_corners(expected, corners, across, down, count);
    simd->tone.blend_corners(actual, corners, across, down, count);
    expect_same(expected, actual, count);
}

static void check_correct(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    uint8_t *src = random_bytes(count);
    uint8_t *flat = random_bytes(count);
    uint8_t *dark = random_int(0, 1) ? random_bytes(count) : NULL;
    float *reference = random_floats(count, random_int(0, 1) ? 0 : 255, 255);
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = random_bytes(count);

    c->tone.correct_u8(expected, src, flat, dark, reference, count);
    simd->tone.correct_u8(actual, src, flat, dark, reference, count);
    expect_same(expected, actual, count);
}

static void check_color_kernel(color_kernel *c, color_kernel *simd)
{
    size_t pixels = random_length(0);
    uint8_t *src = random_bytes(3 * pixels);
    uint8_t *expected = random_bytes(3 * pixels);
    uint8_t *actual = random_bytes(3 * pixels);

    c(expected, src, pixels);
    simd(actual, src, pixels);
    expect_same(expected, actual, 3 * pixels);
}

static void check_hsv(const struct dsp *c, const struct dsp *simd)
{
    check_color_kernel(c->tone.rgb_to_hsv, simd->tone.rgb_to_hsv);
    check_color_kernel(c->tone.hsv_to_rgb, simd->tone.hsv_to_rgb);
}

static void check_ycbcr(const struct dsp *c, const struct dsp *simd)
{
    check_color_kernel(c->tone.rgb_to_ycbcr, simd->tone.rgb_to_ycbcr);
    check_color_kernel(c->tone.ycbcr_to_rgb, simd->tone.ycbcr_to_rgb);
}

static void check_lab_to_linear(const struct dsp *c, const struct dsp *simd)
{
    size_t pixels = random_length(0);
    size_t size = pixels * sizeof(int32_t);
    uint8_t *src = random_bytes(3 * pixels);
    int32_t *expected[3] = { random_bytes(size), random_bytes(size), random_bytes(size) };
    int32_t *actual[3] = { random_bytes(size), random_bytes(size), random_bytes(size) };

    c->tone.lab_to_linear(expected, src, pixels);
    simd->tone.lab_to_linear(actual, src, pixels);
    for (int plane = 0; plane < 3; plane++)
        expect_same(expected[plane], actual[plane], size);
}

const struct kernel_check kernel_checks[] = {
    { "add_change", check_add_change },
    { "blend_corners", check_blend_corners },
    { "correct_u8", check_correct },
    { "hsv", check_hsv },
    { "ycbcr", check_ycbcr },
    { "lab_to_linear", check_lab_to_linear },
    { 0 },
};
