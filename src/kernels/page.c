#include "kernels/page.h"

uint32_t count_outliers(uint32_t *restrict counts, const uint8_t *restrict src,
                        const uint8_t *restrict low, const uint8_t *restrict high, size_t count)
{
    uint32_t total = 0;
    uint8_t strays = 0;

    /* Most rows of a border have none, which bytes alone can tell. */
    for (size_t i = 0; i < count; i++) {
        uint8_t raised = src[i] > low[i] ? src[i] : low[i];

        strays |= src[i] ^ (raised < high[i] ? raised : high[i]);
    }
    if (strays == 0)
        return 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t is_outside = (src[i] < low[i]) | (src[i] > high[i]);

        counts[i] += is_outside;
        total += is_outside;
    }
    return total;
}

void widen_ranges(uint8_t *restrict least, uint8_t *restrict most, const uint8_t *restrict src,
                  size_t count)
{
    for (size_t i = 0; i < count; i++) {
        least[i] = src[i] < least[i] ? src[i] : least[i];
        most[i] = src[i] > most[i] ? src[i] : most[i];
    }
}

void keep_greater(int16_t *restrict dst, const int16_t *restrict src, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = (int16_t)(src[i] > dst[i] ? src[i] : dst[i]);
}

void keep_lesser(int16_t *restrict dst, const int16_t *restrict src, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = (int16_t)(src[i] < dst[i] ? src[i] : dst[i]);
}

void add_three_taps(float *restrict sums, const float *restrict src, const float weights[3],
                    size_t count)
{
    float first = weights[0], second = weights[1], third = weights[2];

    for (size_t i = 0; i < count; i++)
        sums[i] += first * src[i] + second * src[i + 1] + third * src[i + 2];
}
