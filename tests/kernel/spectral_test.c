#include "harness.h"

enum { REACH = 20, MOST_TAPS = 30 };

static void check_convolve(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    size_t count = random_int(0, MOST_TAPS);
    const float *src = random_floats(n + REACH + REACH, -255, 255) + REACH;
    float *expected = random_floats(n, 0, 1);
    float *actual = guarded_copy(expected, n * sizeof *actual);
    struct sparse_tap taps[MOST_TAPS];

    for (size_t t = 0; t < count; t++)
        taps[t] = (struct sparse_tap){ random_int(-REACH, REACH), random_float(-1, 1) };
    c->spectral.convolve(expected, src, n, taps, count);
    simd->spectral.convolve(actual, src, n, taps, count);
    expect_same(expected, actual, n * sizeof *actual);
}

const struct kernel_check kernel_checks[] = {
    { "convolve", check_convolve },
    { 0 },
};
