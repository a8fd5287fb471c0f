/* The rows of the bicubic step on bytes. */
#include <immintrin.h>

#include "kernels/tensor_loops.h"

enum { LANES = 16, PIXELS = 4 };

/* Each 128-bit lane has the four taps of one pixel, and makes its three samples. */
static void cubic_rgb(float *dst, const uint8_t *src, const struct cubic_taps *table,
                      const uint8_t *upcoming)
{
    /* Widens the first tap's three bytes to words. */
    const __m512i first_tap =
        _mm512_broadcast_i32x4(_mm_setr_epi32(~0xff | 0, ~0xff | 1, ~0xff | 2, ~0xff | 0x80));
    const __m512i closing = _mm512_setr_epi32(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    struct cubic_taps taps = *table;
    size_t i = 0;

    for (; i + PIXELS <= taps.count; i += PIXELS) {
        __m512 weights = _mm512_loadu_ps(taps.weights + i * CUBIC_TAPS);
        __m512i bytes = _mm512_setzero_si512();
        __m512 tap[CUBIC_TAPS];

        __builtin_prefetch(upcoming + 3 * (size_t)taps.first[i]);
        for (int lane = 0; lane < PIXELS; lane++) {
            __m128i pixels =
                _mm_loadu_si128((const void *)(src + 3 * (size_t)taps.first[i + lane]));

            bytes = _mm512_mask_broadcast_i32x4(bytes, (__mmask16)(0xf << 4 * lane), pixels);
        }
        for (int k = 0; k < CUBIC_TAPS; k++) {
            __m512i words =
                _mm512_shuffle_epi8(bytes, _mm512_add_epi32(first_tap, _mm512_set1_epi32(3 * k)));

            tap[k] =
                _mm512_cvtepi32_ps(words) * _mm512_permutevar_ps(weights, _mm512_set1_epi32(k));
        }
        _mm512_storeu_ps(dst + 3 * i,
                         _mm512_permutexvar_ps(closing, (tap[0] + tap[1]) + (tap[2] + tap[3])));
    }
    cubic_rgb_from(dst, src, table, i);
}

static inline __m512i blend_levels(const float *const rows[CUBIC_TAPS],
                                   const float weights[CUBIC_TAPS], size_t i)
{
    __m512 tap[CUBIC_TAPS];

    for (int k = 0; k < CUBIC_TAPS; k++)
        tap[k] = _mm512_loadu_ps(rows[k] + i) * weights[k];
    return _mm512_cvtps_epi32((tap[0] + tap[1]) + (tap[2] + tap[3]));
}

static void cubic_blend_u8(uint8_t *restrict dst, const float *const rows[CUBIC_TAPS],
                           const float weights[CUBIC_TAPS], size_t count)
{
    const __m512i in_order =
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    size_t i = 0;

    for (; i + 4 * LANES <= count; i += 4 * LANES) {
        __m512i levels[4];

        for (size_t part = 0; part < 4; part++)
            levels[part] = blend_levels(rows, weights, i + part * LANES);

        __m512i bytes = _mm512_packus_epi16(_mm512_packs_epi32(levels[0], levels[1]),
                                            _mm512_packs_epi32(levels[2], levels[3]));

        _mm512_storeu_si512((void *)(dst + i), _mm512_permutexvar_epi32(in_order, bytes));
    }
    cubic_blend_u8_from(dst, rows, weights, i, count);
}

void tensor_kernels_avx512(struct tensor_kernels *kernels)
{
    kernels->cubic_rgb = cubic_rgb;
    kernels->cubic_blend_u8 = cubic_blend_u8;
}
