/* The Gaussian passes on bytes, by the same products as with AVX2. */
#include <immintrin.h>

#include "kernels/smooth_loops.h"

enum { BLOCK = 64, WORDS = 32 };

/* Sums in types of their own width: gcc copies an __m512i that a loop carries, in every round. */
typedef uint16_t words __attribute__((vector_size(64)));
typedef int32_t dwords __attribute__((vector_size(64)));

/* What an unpack makes of two vectors: each 128-bit lane is split between `low` and `high`. */
struct halves {
    words low, high;
};

struct wide_halves {
    dwords low, high;
};

static inline void add_bytes(struct halves *sums, const uint8_t *a, const uint8_t *b,
                             __m512i weights)
{
    __m512i first = _mm512_loadu_si512(a);
    __m512i second = _mm512_loadu_si512(b);

    sums->low += (words)_mm512_maddubs_epi16(_mm512_unpacklo_epi8(first, second), weights);
    sums->high += (words)_mm512_maddubs_epi16(_mm512_unpackhi_epi8(first, second), weights);
}

static void gauss_down(int16_t *dst, const void *const *rows, struct fixed_taps taps, size_t count)
{
    const __m512i first_lanes = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
    const __m512i last_lanes = _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15);
    const void *const *centre = rows + taps.radius;
    words bias = (words)_mm512_set1_epi16(GAUSS_BIAS);
    __m512i inner = _mm512_set1_epi16((int16_t)(taps.weights[1] | taps.weights[0] << 8));

    if (count < BLOCK) {
        gauss_down_c(dst, rows, taps, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, BLOCK, count)) {
        const uint8_t *middle = (const uint8_t *)centre[0] + i;
        struct halves sums = { bias, bias };

        add_bytes(&sums, (const uint8_t *)centre[-1] + i, middle, inner);
        add_bytes(&sums, (const uint8_t *)centre[1] + i, middle, inner);
        for (ptrdiff_t tap = 2; tap <= taps.radius; tap++)
            add_bytes(&sums, (const uint8_t *)centre[-tap] + i, (const uint8_t *)centre[tap] + i,
                      _mm512_set1_epi8((char)taps.weights[tap]));

        __m512i low = (__m512i)sums.low;
        __m512i high = (__m512i)sums.high;

        _mm512_storeu_si512(dst + i, _mm512_permutex2var_epi64(low, first_lanes, high));
        _mm512_storeu_si512(dst + i + WORDS, _mm512_permutex2var_epi64(low, last_lanes, high));
    }
}

static inline void add_words(struct wide_halves *sums, const int16_t *a, const int16_t *b,
                             __m512i weights)
{
    __m512i first = _mm512_loadu_si512(a);
    __m512i second = _mm512_loadu_si512(b);

    sums->low = (dwords)_mm512_dpwssd_epi32((__m512i)sums->low,
                                            _mm512_unpacklo_epi16(first, second), weights);
    sums->high = (dwords)_mm512_dpwssd_epi32((__m512i)sums->high,
                                             _mm512_unpackhi_epi16(first, second), weights);
}

static inline __m512i top_words(struct wide_halves sums)
{
    return _mm512_packs_epi32((__m512i)(sums.low >> 16), (__m512i)(sums.high >> 16));
}

static void gauss_across(uint8_t *dst, const int16_t *padded, size_t step, struct fixed_taps taps,
                         size_t count)
{
    const __m512i in_order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);

    if (count < BLOCK) {
        gauss_across_c(dst, padded, step, taps, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, BLOCK, count)) {
        const int16_t *centre = padded + i + taps.radius * step;
        struct wide_halves sums[2] = { 0 };

        for (size_t tap = 0; tap <= (size_t)taps.radius; tap++) {
            __m512i weights = _mm512_set1_epi16((int16_t)taps.weights[tap]);

            for (size_t v = 0; v < 2; v++)
                add_words(&sums[v], centre - tap * step + WORDS * v,
                          centre + tap * step + WORDS * v, weights);
        }

        __m512i biased = _mm512_packs_epi16(top_words(sums[0]), top_words(sums[1]));

        _mm512_storeu_si512(dst + i, _mm512_xor_si512(_mm512_permutexvar_epi64(in_order, biased),
                                                      _mm512_set1_epi8(-128)));
    }
}

void smooth_kernels_avx512(struct smooth_kernels *kernels)
{
    kernels->gauss_down = gauss_down;
    kernels->gauss_across = gauss_across;
}
