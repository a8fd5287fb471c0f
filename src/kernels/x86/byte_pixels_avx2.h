/* Loading, gathering and storing pixels of 1 to 4 bytes, for the resample and warp families. */
#ifndef KERNELS_X86_BYTE_PIXELS_AVX2_H
#define KERNELS_X86_BYTE_PIXELS_AVX2_H

#include "kernels/rows.h"
#include "kernels/x86/bytes_avx2.h"

static inline __m256i repeat_4(const void *src)
{
    return _mm256_broadcastd_epi32(_mm_loadu_si32(src));
}

static inline __m256i repeat_8(const void *src)
{
    return _mm256_broadcastq_epi64(_mm_loadl_epi64(src));
}

/* 8 bytes from each of 4 places. On most CPUs these loads beat the gather instructions. */
static inline __m256i gather_8(const uint8_t *src, const int32_t offsets[4])
{
    __m256i low = _mm256_blend_epi32(repeat_8(src + offsets[0]), repeat_8(src + offsets[1]), 0x0c);
    __m256i high = _mm256_blend_epi32(repeat_8(src + offsets[2]), repeat_8(src + offsets[3]), 0xc0);

    return _mm256_blend_epi32(low, high, 0xf0);
}

/* 4 bytes from each of 8 places. */
static inline __m256i gather_4(const uint8_t *src, const int32_t offsets[8])
{
    __m256i a = _mm256_blend_epi32(repeat_4(src + offsets[0]), repeat_4(src + offsets[1]), 0xaa);
    __m256i b = _mm256_blend_epi32(repeat_4(src + offsets[2]), repeat_4(src + offsets[3]), 0xaa);
    __m256i c = _mm256_blend_epi32(repeat_4(src + offsets[4]), repeat_4(src + offsets[5]), 0xaa);
    __m256i d = _mm256_blend_epi32(repeat_4(src + offsets[6]), repeat_4(src + offsets[7]), 0xaa);

    return _mm256_blend_epi32(_mm256_blend_epi32(a, b, 0xcc), _mm256_blend_epi32(c, d, 0xcc), 0xf0);
}

/* A shuffle that widens two neighbouring pixels, `offset` bytes into a lane, for madd_epi16. */
static inline __m256i pair_shuffle(int offset, int channels)
{
    __m256i second = _mm256_set1_epi32(channels << 16);
    __m256i first = _mm256_setr_epi16(0, 0, 1, 1, 2, 2, 3, 3, 0, 0, 1, 1, 2, 2, 3, 3);

    return _mm256_add_epi16(_mm256_add_epi16(first, second),
                            _mm256_set1_epi16((short)(offset - 0x8000)));
}

/* Eight pixels of `size` bytes, each at the start of a 32-bit word. */
static inline __m256i load_words(const uint8_t *src, size_t size)
{
    if (size == 1)
        return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)src));
    if (size == 2)
        return _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)src));
    if (size == 4)
        return load_block(src);
    return _mm256_shuffle_epi8(load_lanes(src, src + 8),
                               _mm256_setr_epi32(0x020100, 0x050403, 0x080706, 0x0b0a09, 0x060504,
                                                 0x090807, 0x0c0b0a, 0x0f0e0d));
}

/* The reverse. Writes exactly 8 * size bytes. */
static inline void store_words(uint8_t *dst, __m256i words, size_t size)
{
    static const uint8_t closing[3][16] = {
        { 0, 4, 8, 12 },
        { 0, 1, 4, 5, 8, 9, 12, 13 },
        { 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14 },
    };
    static const int32_t joining[3][8] = { { 0, 4 }, { 0, 1, 4, 5 }, { 0, 1, 2, 4, 5, 6 } };

    if (size == 4) {
        store_block(dst, words);
        return;
    }
    words = _mm256_shuffle_epi8(words, load_twice(closing[size - 1]));
    words = _mm256_permutevar8x32_epi32(words, load_block(joining[size - 1]));
    if (size == 1)
        _mm_storel_epi64((void *)dst, _mm256_castsi256_si128(words));
    else
        _mm_storeu_si128((void *)dst, _mm256_castsi256_si128(words));
    if (size == 3)
        _mm_storel_epi64((void *)(dst + 16), _mm256_extracti128_si256(words, 1));
}

/* Interleaves the bytes of the first four vectors with those of the last four, lane by lane. */
static inline void zip_bytes(__m256i vectors[8])
{
    __m256i zipped[8];

    for (int i = 0; i < 4; i++) {
        zipped[2 * i] = _mm256_unpacklo_epi8(vectors[i], vectors[i + 4]);
        zipped[2 * i + 1] = _mm256_unpackhi_epi8(vectors[i], vectors[i + 4]);
    }
    for (int i = 0; i < 8; i++)
        vectors[i] = zipped[i];
}

/* In each lane, 8 rows of 16 bytes become 16 columns of 8. */
static inline void rows_to_columns(__m256i vectors[8])
{
    zip_bytes(vectors);
    zip_bytes(vectors);
    zip_bytes(vectors);
}

/* Each zip rotates a byte's 7-bit place by one bit, so four more undo those three. */
static inline void columns_to_rows(__m256i vectors[8])
{
    rows_to_columns(vectors);
    zip_bytes(vectors);
}

#endif
