#include <immintrin.h>

#include "kernels/median.h"

typedef __m256i lanes;

static inline lanes lanes_load(const uint8_t *address)
{
    /* lddqu keeps the compiler from loading a vector once for its min and again for its max. */
    return _mm256_lddqu_si256((const __m256i *)address);
}

static inline void lanes_store(uint8_t *address, lanes value)
{
    _mm256_storeu_si256((__m256i *)address, value);
}

static inline lanes lanes_min(lanes a, lanes b)
{
    return _mm256_min_epu8(a, b);
}

static inline lanes lanes_max(lanes a, lanes b)
{
    return _mm256_max_epu8(a, b);
}

typedef __m256i tally;

static inline tally tally_fill(int value)
{
    return _mm256_set1_epi16((int16_t)value);
}

static inline tally tally_raise(tally counts, int amount)
{
    return _mm256_add_epi16(counts, tally_fill(amount));
}

static inline tally tally_add(tally counts, const median_counts *column)
{
    return _mm256_add_epi16(counts, _mm256_cvtepu8_epi16((__m128i)*column));
}

static inline tally tally_subtract(tally counts, const median_counts *column)
{
    return _mm256_sub_epi16(counts, _mm256_cvtepu8_epi16((__m128i)*column));
}

static inline size_t tally_negatives(tally counts)
{
    return (size_t)__builtin_popcount((unsigned)_mm256_movemask_epi8(counts) & 0xaaaaaaaa);
}

#include "kernels/median_histogram.h"
#include "kernels/median_network.h"

static void median_network_u8_avx2(const struct median_band *band)
{
    if (band->length < sizeof(lanes))
        median_network_u8_c(band);
    else
        median_network(band);
}

void median_kernels_avx2(struct median_kernels *kernels)
{
    kernels->network_u8 = median_network_u8_avx2;
    kernels->network_f32 = median_network_f32_avx2;
    kernels->columns_add = columns_add;
    kernels->columns_slide = columns_slide;
    kernels->columns_medians = columns_medians;
}
