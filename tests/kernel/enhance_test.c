#include "harness.h"

static void check_mix(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    uint8_t *base = random_bytes(count);
    uint8_t *src = random_bytes(count);
    float factor = random_float(0, random_int(0, 1) ? 2 : 1000);
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = random_bytes(count);

    c->enhance.mix(expected, base, src, count, factor);
    simd->enhance.mix(actual, base, src, count, factor);
    expect_same(expected, actual, count);
}

static void check_turn_hue(const struct dsp *c, const struct dsp *simd)
{
    size_t pixels = random_length(0);
    uint8_t *src = random_bytes(3 * pixels);
    uint8_t turn = (uint8_t)random_int(0, UINT8_MAX);
    uint8_t *expected = random_bytes(3 * pixels);
    uint8_t *actual = random_bytes(3 * pixels);

    c->enhance.turn_hue(expected, src, pixels, turn);
    simd->enhance.turn_hue(actual, src, pixels, turn);
    expect_same(expected, actual, 3 * pixels);
}

static void check_soften(const struct dsp *c, const struct dsp *simd)
{
    size_t step = random_int(1, 4);
    size_t count = random_length(0);
    size_t padded = count + 2 * step;
    const uint8_t *rows[3] = { random_bytes(padded), random_bytes(padded), random_bytes(padded) };
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = random_bytes(count);

    c->enhance.soften(expected, rows, step, count);
    simd->enhance.soften(actual, rows, step, count);
    expect_same(expected, actual, count);
}

static void check_slide_box(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    struct box_rows rows = { random_bytes(count), random_bytes(count), random_bytes(count) };
    struct box_weights weights = { random_int(0, 1 << 22), random_int(0, 1 << 22) };
    uint32_t *expected_sums = random_bytes(count * sizeof(uint32_t));
    uint32_t *actual_sums = guarded_copy(expected_sums, count * sizeof(uint32_t));
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = random_bytes(count);

    c->enhance.slide_box(expected, expected_sums, rows, weights, count);
    simd->enhance.slide_box(actual, actual_sums, rows, weights, count);
    expect_same(expected, actual, count);
    expect_same(expected_sums, actual_sums, count * sizeof(uint32_t));
}

static void check_unsharp(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    uint8_t *src = random_bytes(count);
    uint8_t *blurred = random_bytes(count);
    int percent = random_int(0, random_int(0, 1) ? 200 : 100000);
    int threshold = random_int(0, UINT8_MAX);
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = random_bytes(count);

    c->enhance.unsharp(expected, src, blurred, count, percent, threshold);
    simd->enhance.unsharp(actual, src, blurred, count, percent, threshold);
    expect_same(expected, actual, count);
}

const struct kernel_check kernel_checks[] = {
    { "mix", check_mix },         { "turn_hue", check_turn_hue },
    { "soften", check_soften },   { "slide_box", check_slide_box },
    { "unsharp", check_unsharp }, { 0 },
};
