/* Moving 32 bytes at a time, and widening and packing them. */
#ifndef KERNELS_X86_BYTES_AVX2_H
#define KERNELS_X86_BYTES_AVX2_H

#include <immintrin.h>

#include "base/size.h"

enum { BLOCK = 32 };

/* Where the block at `index` starts. The last overlaps the one before it, which spares a tail. */
static inline size_t block_start(size_t index, size_t count)
{
    return min_size(index, count - BLOCK);
}

static inline __m256i load_block(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

static inline void store_block(void *bytes, __m256i block)
{
    _mm256_storeu_si256(bytes, block);
}

static inline __m256i load_lanes(const void *low, const void *high)
{
    return _mm256_loadu2_m128i(high, low);
}

/* The low lane is stored first, so the high one may overlap its end. */
static inline void store_lanes(void *low, void *high, __m256i lanes)
{
    _mm_storeu_si128(low, _mm256_castsi256_si128(lanes));
    _mm_storeu_si128(high, _mm256_extracti128_si256(lanes, 1));
}

/* The same 16 bytes in both lanes. */
static inline __m256i load_twice(const void *bytes)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(bytes));
}

/* Eight bytes as floats: each of `places`, plus `offset`, names a byte of its own lane. */
static inline __m256 pick_floats(__m256i bytes, __m256i places, int offset)
{
    __m256i shuffle = _mm256_add_epi32(places, _mm256_set1_epi32((int)0x80808000 + offset));

    return _mm256_cvtepi32_ps(_mm256_shuffle_epi8(bytes, shuffle));
}

/* A pack works lane by lane. These put in order the result of one, and that of two in a row. */
static inline __m256i order_pack(__m256i packed)
{
    return _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0));
}

static inline __m256i order_two_packs(__m256i packed)
{
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/* Four vectors of 32-bit integers, saturated to bytes: each lane gets four from each in turn. */
static inline __m256i pack_by_lanes(const __m256i words[4])
{
    return _mm256_packus_epi16(_mm256_packs_epi32(words[0], words[1]),
                               _mm256_packs_epi32(words[2], words[3]));
}

static inline __m256i pack_in_order(const __m256i words[4])
{
    return order_two_packs(pack_by_lanes(words));
}

/* Half of each lane, widened. Packing half 0 with half 1 restores the order. */
static inline __m256i widen_bytes(__m256i bytes, int half)
{
    __m256i zero = _mm256_setzero_si256();

    return half ? _mm256_unpackhi_epi8(bytes, zero) : _mm256_unpacklo_epi8(bytes, zero);
}

static inline __m256i widen_shorts(__m256i shorts, int half)
{
    __m256i zero = _mm256_setzero_si256();

    return half ? _mm256_unpackhi_epi16(shorts, zero) : _mm256_unpacklo_epi16(shorts, zero);
}

/* Two 16-bit factors, for _mm256_madd_epi16. */
static inline __m256i factor_pair(int first, int second)
{
    return _mm256_set1_epi32((int)((uint32_t)second << 16 | (uint16_t)first));
}

/* round_level, for eight. */
static inline __m256i round_levels(__m256 values, float max)
{
    __m256 positive = _mm256_max_ps(values, _mm256_setzero_ps());

    return _mm256_cvtps_epi32(_mm256_min_ps(positive, _mm256_set1_ps(max)));
}

#endif
