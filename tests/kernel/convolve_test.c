#include "harness.h"

enum { MOST_TAPS = 20, FARTHEST = 50 };

static void check_pair_up(const struct dsp *c, const struct dsp *simd)
{
    size_t step = random_int(1, 4);
    size_t count = random_length(0);
    size_t size = count * sizeof(struct sample_pair);
    uint8_t *src = random_bytes(count + step);
    struct sample_pair *expected = random_bytes(size);
    struct sample_pair *actual = random_bytes(size);

    c->convolve.pair_up(expected, src, step, count);
    simd->convolve.pair_up(actual, src, step, count);
    expect_same(expected, actual, size);
}

static void check_sum_pairs(const struct dsp *c, const struct dsp *simd)
{
    size_t count = random_length(0);
    struct sample_pair *src = random_bytes((count + FARTHEST) * sizeof *src);
    struct pair_tap taps[MOST_TAPS];
    int shift = random_int(1, 15);
    int heaviest = (1 << shift) - 1;
    struct pair_filter filter = { taps, random_int(0, MOST_TAPS), random_int(0, 255 << shift),
                                  shift };
    uint8_t *expected = random_bytes(count);
    uint8_t *actual = random_bytes(count);

    c->convolve.pair_up(src, random_bytes(count + FARTHEST + 1), 1, count + FARTHEST);
    for (size_t i = 0; i < filter.count; i++) {
        taps[i].offset = random_int(0, FARTHEST);
        taps[i].weights.own = (int16_t)random_int(-heaviest, heaviest);
        taps[i].weights.next = (int16_t)random_int(-heaviest, heaviest);
    }
    c->convolve.sum_pairs(expected, src, count, &filter);
    simd->convolve.sum_pairs(actual, src, count, &filter);
    expect_same(expected, actual, count);
}

const struct kernel_check kernel_checks[] = {
    { "pair_up", check_pair_up },
    { "sum_pairs", check_sum_pairs },
    { 0 },
};
