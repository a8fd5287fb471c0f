#include <immintrin.h>

#include "kernels/median.h"

typedef __m256i lanes;

static inline __m256i flip(__m256i bits)
{
    return _mm256_xor_si256(bits, _mm256_srli_epi32(_mm256_srai_epi32(bits, 31), 1));
}

static inline lanes lanes_load(const uint8_t *address)
{
    __m256 values = _mm256_loadu_ps((const float *)address);
    __m256 nan = _mm256_castsi256_ps(_mm256_set1_epi32(FLOAT_NAN_BITS));

    values = _mm256_blendv_ps(values, nan, _mm256_cmp_ps(values, values, _CMP_UNORD_Q));
    return flip(_mm256_castps_si256(values));
}

static inline void lanes_store(uint8_t *address, lanes keys)
{
    _mm256_storeu_si256((__m256i *)address, flip(keys));
}

static inline lanes lanes_min(lanes a, lanes b)
{
    return _mm256_min_epi32(a, b);
}

static inline lanes lanes_max(lanes a, lanes b)
{
    return _mm256_max_epi32(a, b);
}

#include "kernels/median_network.h"

void median_network_f32_avx2(const struct median_band *band)
{
    if (band->length < sizeof(lanes))
        median_network_f32_c(band);
    else
        median_network(band);
}
