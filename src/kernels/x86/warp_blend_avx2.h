/* Interpolating eight u8 pixels whose taps have been found. */
#ifndef KERNELS_X86_WARP_BLEND_AVX2_H
#define KERNELS_X86_WARP_BLEND_AVX2_H

#include "kernels/warp_forms.h"
#include "kernels/x86/byte_pixels_avx2.h"

enum { GROUP = 8 };

struct group {
    _Alignas(32) int32_t offsets[GROUP]; /* of each pixel's first tap */
    int32_t across[GROUP], down[GROUP];  /* phases */
};

/* The bytes that are loaded from each row of taps. */
static inline int load_size(int channels, int taps)
{
    if (taps == 1)
        return 4;
    return taps * channels <= 8 ? 8 : 16;
}

/* Four phases, each repeated over the four 16-bit samples of its pixel. */
static inline __m256i spread_phases(const int32_t phases[4])
{
    return _mm256_shuffle_epi8(load_twice(phases),
                               _mm256_setr_epi64x(0x0100010001000100, 0x0504050405040504,
                                                  0x0908090809080908, 0x0d0c0d0c0d0c0d0c));
}

/* Bilinear without alpha, in 16 bits: four pixels from the 8 bytes of each of their two rows. */
static ALWAYS_INLINE __m256i blend_linear(const __m256i rows[2], const int32_t *across,
                                          const int32_t *down, int channels)
{
    __m256i pairing = _mm256_add_epi16(
        load_twice((const uint8_t[]){ 0, 0, 1, 1, 2, 2, 3, 3, 8, 8, 9, 9, 10, 10, 11, 11 }),
        _mm256_set1_epi16((short)(channels << 8)));
    /* 255 f + 32 holds the bytes 32 - f and f. */
    __m256i weights =
        _mm256_add_epi16(_mm256_mullo_epi16(spread_phases(across), _mm256_set1_epi16(255)),
                         _mm256_set1_epi16(PHASES));
    __m256i upper = _mm256_maddubs_epi16(_mm256_shuffle_epi8(rows[0], pairing), weights);
    __m256i lower = _mm256_maddubs_epi16(_mm256_shuffle_epi8(rows[1], pairing), weights);
    __m256i rise = _mm256_sub_epi16(lower, upper);
    /* Flooring rise * f / 32 here does not change the rounded result. */
    __m256i part = _mm256_mulhi_epi16(_mm256_add_epi16(rise, rise),
                                      _mm256_slli_epi16(spread_phases(down), 15 - PHASE_BITS));

    return _mm256_mulhrs_epi16(_mm256_add_epi16(upper, part),
                               _mm256_set1_epi16(1 << (15 - PHASE_BITS)));
}

/* False if some tap is not opaque. */
static ALWAYS_INLINE bool sample_linear(__m256i *words, struct rows src, const struct group *group,
                                        int channels)
{
    __m256i halves[2];
    __m256i common_bits = _mm256_set1_epi8(-1);

    for (int half = 0; half < 2; half++) {
        const int32_t *offsets = group->offsets + 4 * half;
        __m256i rows[2] = { gather_8(src.data, offsets), gather_8(src.data + src.stride, offsets) };

        common_bits = _mm256_and_si256(common_bits, _mm256_and_si256(rows[0], rows[1]));
        halves[half] =
            blend_linear(rows, group->across + 4 * half, group->down + 4 * half, channels);
    }
    *words = order_pack(_mm256_packus_epi16(halves[0], halves[1]));
    if (channels % 2)
        return true;
    return _mm256_testc_si256(common_bits, channels == 4 ? _mm256_set1_epi32(~0xffffff)
                                                         : _mm256_set1_epi64x(0xff00ff00));
}

/* All bits set in the word that holds alpha, in each lane. */
static inline __m256i alpha_words(int channels)
{
    return _mm256_cmpeq_epi32(_mm256_setr_epi32(1, 2, 3, 4, 1, 2, 3, 4),
                              _mm256_set1_epi32(channels));
}

/* The weighted sums of one row of taps, for a pixel in each lane. */
static ALWAYS_INLINE __m256 sum_across(__m256i bytes, const __m256i weights[2], int channels,
                                       int taps)
{
    bool has_alpha = channels % 2 == 0;
    /* Colour times alpha needs all 16 bits, so 2^15 is taken off each product and put back here. */
    __m256i sums = _mm256_set1_epi32(has_alpha ? PHASE_WEIGHT_ONE << 15 : 0);

    for (int pair = 0; pair < taps / 2; pair++) {
        __m256i shuffle = pair_shuffle(2 * pair * channels, channels);
        __m256i samples = _mm256_shuffle_epi8(bytes, shuffle);

        if (has_alpha) {
            __m256i is_alpha = alpha_words(channels);
            __m256i of_alpha = channels == 4 ? _mm256_shuffle_epi32(shuffle, 0xff)
                                             : _mm256_shuffle_epi32(shuffle, 0x55);
            __m256i factors =
                _mm256_or_si256(_mm256_shuffle_epi8(bytes, _mm256_or_si256(of_alpha, is_alpha)),
                                _mm256_srli_epi16(is_alpha, 15));

            samples = _mm256_xor_si256(_mm256_mullo_epi16(samples, factors),
                                       _mm256_set1_epi16(INT16_MIN));
        }
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(samples, weights[pair]));
    }
    return _mm256_cvtepi32_ps(sums);
}

static ALWAYS_INLINE __m256i to_levels(__m256 sums, int channels)
{
    __m256 levels = _mm256_mul_ps(sums, _mm256_set1_ps(1.0f / PHASE_WEIGHT_ONE));

    if (channels % 2 == 0) {
        __m256 alpha = _mm256_permutevar_ps(sums, _mm256_set1_epi32(channels - 1));
        __m256 shows = _mm256_cmp_ps(alpha, _mm256_set1_ps(0.5f * PHASE_WEIGHT_ONE), _CMP_GE_OQ);

        levels = _mm256_blendv_ps(_mm256_and_ps(_mm256_div_ps(sums, alpha), shows), levels,
                                  _mm256_castsi256_ps(alpha_words(channels)));
    }
    return _mm256_cvttps_epi32(_mm256_add_ps(levels, _mm256_set1_ps(WARP_ROUNDING)));
}

/* Any filter, with or without alpha: pixels i and i + 4 of the group, one in each lane. */
static ALWAYS_INLINE __m256i sample_two(struct rows src, const struct phase *phases,
                                        const struct group *group, int i, int channels, int taps)
{
    __m256i across = _mm256_blend_epi32(repeat_8(phases[group->across[i]].fixed),
                                        repeat_8(phases[group->across[i + 4]].fixed), 0xf0);
    __m256i weights[2] = { _mm256_shuffle_epi32(across, 0x00), _mm256_shuffle_epi32(across, 0x55) };
    __m256 down = _mm256_loadu2_m128(phases[group->down[i + 4]].real, phases[group->down[i]].real);
    __m256 sums = _mm256_setzero_ps();

    for (int row = 0; row < taps; row++) {
        const uint8_t *start = src.data + row * src.stride;
        const uint8_t *low = start + group->offsets[i];
        const uint8_t *high = start + group->offsets[i + 4];
        __m256i bytes = load_size(channels, taps) == 16
                            ? load_lanes(low, high)
                            : _mm256_blend_epi32(repeat_8(low), repeat_8(high), 0xf0);
        __m256 product = _mm256_mul_ps(_mm256_permutevar_ps(down, _mm256_set1_epi32(row)),
                                       sum_across(bytes, weights, channels, taps));

        sums = row == 0 ? product : _mm256_add_ps(sums, product);
    }
    return to_levels(sums, channels);
}

static ALWAYS_INLINE __m256i sample_group(struct rows src, const struct phase *phases,
                                          const struct group *group, int channels, int taps)
{
    __m256i words;
    __m256i levels[4];

    if (taps == 1)
        return gather_4(src.data, group->offsets);
    if (taps == 2 && sample_linear(&words, src, group, channels))
        return words;
    for (int i = 0; i < 4; i++)
        levels[i] = sample_two(src, phases, group, i, channels, taps);
    return pack_by_lanes(levels);
}

#endif
