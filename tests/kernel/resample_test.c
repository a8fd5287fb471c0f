#include <string.h>

#include "outputs.h"

/* The weights lean positive and sum to about 1, so that some sums need clamping and most do not. */
static int random_weight(int bits, int taps)
{
    return random_int(-(1 << bits) / 3, (int)(1.99 * (1 << bits))) / taps;
}

/* Spans of `taps` inputs, cut short at both ends of the row. The caller adds the weights. */
static struct filter_bank random_bank(int taps)
{
    struct filter_bank bank = { random_length(1), random_length(1), taps };
    struct tap_span *spans = random_bytes((size_t)bank.outputs * sizeof *spans);

    for (int x = 0; x < bank.outputs; x++) {
        int start = x * bank.inputs / bank.outputs - (taps - 1) / 2;
        int first = max_int(start, 0);

        spans[x] = (struct tap_span){ first, min_int(start + taps, bank.inputs) - first };
    }
    bank.spans = spans;
    return bank;
}

static bool is_in_span(const struct filter_bank *bank, int weight)
{
    return weight % bank->taps < bank->spans[weight / bank->taps].count;
}

static struct rows random_rows(size_t row_size, int height)
{
    size_t stride = row_size + 4 * (size_t)random_int(0, 3);

    return (struct rows){ random_bytes(stride * (size_t)(height - 1) + row_size),
                          (ptrdiff_t)stride };
}

static void check_across_u8(const struct dsp *c, const struct dsp *simd)
{
    int channels = random_int(1, random_int(0, 3) ? 4 : 14);
    int height = random_int(1, 19);
    struct filter_bank bank = random_bank(random_int(1, 9));
    int32_t *weights = random_bytes((size_t)bank.outputs * bank.taps * sizeof *weights);
    struct rows src = random_rows((size_t)bank.inputs * channels, height);
    ptrdiff_t stride = bank.outputs * channels + random_int(0, 1);
    struct outputs out = make_outputs((size_t)stride * height);
    size_t scratch_size = size_round_up(resample_scratch_size(&bank, channels), 64);
    void *scratch = memset(random_bytes(scratch_size), 0, scratch_size);

    for (int i = 0; i < bank.outputs * bank.taps; i++)
        weights[i] = is_in_span(&bank, i) ? random_weight(RESAMPLE_BITS, bank.taps) : 0;
    bank.weights = weights;
    c->resample.across_u8((struct rows){ out.c, stride }, src, height, channels, &bank, scratch);
    simd->resample.across_u8((struct rows){ out.simd, stride }, src, height, channels, &bank,
                             scratch);
    expect_equal(out);
}

static void check_down_u8(const struct dsp *c, const struct dsp *simd)
{
    int taps = random_int(1, 9);
    struct outputs out = make_outputs((size_t)random_length(1));
    struct rows src = random_rows(out.size, taps);
    int32_t *weights = random_bytes((size_t)taps * sizeof *weights);

    for (int tap = 0; tap < taps; tap++)
        weights[tap] = random_weight(RESAMPLE_BITS, taps);
    c->resample.down_u8(out.c, src, out.size, weights, taps);
    simd->resample.down_u8(out.simd, src, out.size, weights, taps);
    expect_equal(out);
}

static void check_down_f32(const struct dsp *c, const struct dsp *simd)
{
    int taps = random_int(1, 9);
    size_t count = (size_t)random_length(1);
    struct outputs out = make_outputs(count * sizeof(float));
    struct rows src = { (uint8_t *)random_floats(count * taps, -2, 2), (ptrdiff_t)out.size };
    float *weights = random_floats((size_t)taps, -1, 1);

    c->resample.down_f32(out.c, src, count, weights, taps);
    simd->resample.down_f32(out.simd, src, count, weights, taps);
    expect_equal(out);
}

/* A linear weight is at most half, so that the pair's sum stays within 1. */
static int16_t short_weight(int taps)
{
    return (int16_t)(taps == 2 ? random_int(0, 1 << (LINEAR_BITS - 1))
                               : random_weight(CUBIC_BITS, 4));
}

static void check_across_s16(const struct dsp *c, const struct dsp *simd)
{
    int channels = random_int(1, random_int(0, 3) ? 4 : 14);
    struct filter_bank bank = random_bank(2 * random_int(1, 2));
    int16_t *weights = random_bytes((size_t)bank.outputs * bank.taps * sizeof *weights);
    const uint8_t *src = random_bytes((size_t)bank.inputs * channels);
    struct outputs out = make_outputs((size_t)bank.outputs * channels * sizeof(int16_t));

    for (int i = 0; i < bank.outputs * bank.taps; i++)
        weights[i] = is_in_span(&bank, i) ? short_weight(bank.taps) : 0;
    bank.weights = weights;
    c->resample.across_s16(out.c, src, channels, &bank);
    simd->resample.across_s16(out.simd, src, channels, &bank);
    expect_equal(out);
}

static void check_down_s16(const struct dsp *c, const struct dsp *simd)
{
    int taps = 2 * random_int(1, 2);
    struct outputs out = make_outputs((size_t)random_length(1));
    const int16_t *rows[4];
    int16_t weights[4];

    for (int tap = 0; tap < taps; tap++) {
        rows[tap] = random_bytes(out.size * sizeof(int16_t));
        weights[tap] = short_weight(taps);
    }
    (taps == 2 ? c->resample.down_linear : c->resample.down_cubic)(out.c, rows, out.size, weights);
    (taps == 2 ? simd->resample.down_linear : simd->resample.down_cubic)(out.simd, rows, out.size,
                                                                         weights);
    expect_equal(out);
}

static void check_halve(const struct dsp *c, const struct dsp *simd)
{
    int channels = random_int(1, 4);
    size_t pixels = (size_t)random_length(1);
    struct outputs out = make_outputs(pixels * channels);
    struct rows src = random_rows(2 * out.size, 2);

    c->resample.halve(out.c, src, pixels, channels);
    simd->resample.halve(out.simd, src, pixels, channels);
    expect_equal(out);
}

static void check_alpha(const struct dsp *c, const struct dsp *simd)
{
    int channels = 2 * random_int(1, 2);
    size_t pixels = (size_t)random_length(1);
    struct outputs out = make_outputs(pixels * channels);
    const uint8_t *src = random_bytes(out.size);

    c->resample.premultiply(out.c, src, pixels, channels);
    simd->resample.premultiply(out.simd, src, pixels, channels);
    expect_equal(out);
    c->resample.unpremultiply(out.c, src, pixels, channels);
    simd->resample.unpremultiply(out.simd, src, pixels, channels);
    expect_equal(out);
}

const struct kernel_check kernel_checks[] = {
    { "across_u8", check_across_u8 },
    { "down_u8", check_down_u8 },
    { "down_f32", check_down_f32 },
    { "across_s16", check_across_s16 },
    { "down_linear and down_cubic", check_down_s16 },
    { "halve", check_halve },
    { "premultiply and unpremultiply", check_alpha },
    { 0 },
};
