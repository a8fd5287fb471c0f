#include "harness.h"

static void check_add_to_columns(const struct dsp *c, const struct dsp *simd)
{
    size_t count = (size_t)random_length(1);
    size_t size = count * sizeof(uint32_t);
    const uint8_t *src = random_bytes(count);
    uint32_t *expected = random_bytes(size);
    uint32_t *actual = guarded_copy(expected, size);

    c->sums.add_to_columns(expected, src, count);
    simd->sums.add_to_columns(actual, src, count);
    expect_same(expected, actual, size);
}

const struct kernel_check kernel_checks[] = {
    { "add_to_columns", check_add_to_columns },
    { 0 },
};
