/* The passes with 2 or 4 taps of 16 bits. */
#include "kernels/resample_loops.h"
#include "kernels/x86/byte_pixels_avx2.h"

/* How many outputs, from the first, can read `size` bytes from their first tap on. */
static int outputs_with_room(const struct filter_bank *bank, int channels, int size)
{
    int count = bank->outputs;

    while (count > 0 && (bank->inputs - bank->spans[count - 1].first) * channels < size)
        count--;
    return count;
}

static inline __m256i drop_bits(__m256i sums, int taps)
{
    return _mm256_srai_epi32(sums, taps == 2 ? LINEAR_SHIFT : CUBIC_SHIFT);
}

/* These two return how many outputs they made. */
static ALWAYS_INLINE int across_gray(int16_t *dst, const uint8_t *src, int taps,
                                     const struct filter_bank *bank)
{
    const __m256i first_two =
        load_twice((const int8_t[]){ 0, -1, 1, -1, 4, -1, 5, -1, 8, -1, 9, -1, 12, -1, 13, -1 });
    const struct tap_span *spans = bank->spans;
    const int16_t *weights = bank->weights;
    int end = outputs_with_room(bank, 1, 4);
    int x = 0;

    for (; x + 8 <= end; x += 8, weights += 8 * taps) {
        int32_t offsets[8];
        __m256i sums;

        for (int i = 0; i < 8; i++)
            offsets[i] = spans[x + i].first;

        __m256i bytes = gather_4(src, offsets);

        if (taps == 2) {
            sums = _mm256_madd_epi16(_mm256_shuffle_epi8(bytes, first_two), load_block(weights));
        } else {
            __m256i low = _mm256_unpacklo_epi8(bytes, _mm256_setzero_si256());
            __m256i high = _mm256_unpackhi_epi8(bytes, _mm256_setzero_si256());

            sums =
                _mm256_hadd_epi32(_mm256_madd_epi16(low, load_lanes(weights, weights + 16)),
                                  _mm256_madd_epi16(high, load_lanes(weights + 8, weights + 24)));
        }
        sums = drop_bits(sums, taps);
        _mm_storeu_si128((void *)(dst + x), _mm_packs_epi32(_mm256_castsi256_si128(sums),
                                                            _mm256_extracti128_si256(sums, 1)));
    }
    return x;
}

/* Four outputs at once: each lane has an even one and an odd one. */
static ALWAYS_INLINE int across_color(int16_t *dst, const uint8_t *src, int channels, int taps,
                                      const struct filter_bank *bank)
{
    static const uint8_t closing[2][16] = {
        { 0, 1, 2, 3, 8, 9, 10, 11 },
        { 0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13 },
    };
    const struct tap_span *spans = bank->spans;
    const int16_t *weights = bank->weights;
    /* The last store runs up to two pixels over. */
    int end =
        min_int(outputs_with_room(bank, channels, (taps - 2) * channels + 8), bank->outputs - 2);
    int x = 0;

    for (; x + 4 <= end; x += 4, weights += 4 * taps, dst += 4 * channels) {
        __m256i pairs = taps == 2 ? load_twice(weights) : load_block(weights);
        __m256i sums[2] = { _mm256_setzero_si256(), _mm256_setzero_si256() };
        int32_t offsets[4];

        for (int i = 0; i < 4; i++)
            offsets[i] = spans[x + i].first * channels;
        for (int pair = 0; pair < taps / 2; pair++) {
            __m256i bytes = gather_8(src + 2 * pair * channels, offsets);

            for (int odd = 0; odd < 2; odd++) {
                int word = odd * taps / 2 + pair;
                __m256i words = _mm256_set_m128i(_mm_set1_epi32(word + taps), _mm_set1_epi32(word));
                __m256i samples = _mm256_shuffle_epi8(bytes, pair_shuffle(8 * odd, channels));
                __m256i weight =
                    _mm256_castps_si256(_mm256_permutevar_ps(_mm256_castsi256_ps(pairs), words));

                sums[odd] = _mm256_add_epi32(sums[odd], _mm256_madd_epi16(samples, weight));
            }
        }

        __m256i packed = _mm256_packs_epi32(drop_bits(sums[0], taps), drop_bits(sums[1], taps));

        if (channels < 4)
            packed = _mm256_shuffle_epi8(packed, load_twice(closing[channels - 2]));
        store_lanes(dst, dst + 2 * channels, packed);
    }
    return x;
}

static ALWAYS_INLINE int across_taps(int16_t *dst, const uint8_t *src, int channels, int taps,
                                     const struct filter_bank *bank)
{
    if (channels == 1)
        return across_gray(dst, src, taps, bank);
    if (channels == 2)
        return across_color(dst, src, 2, taps, bank);
    if (channels == 3)
        return across_color(dst, src, 3, taps, bank);
    return across_color(dst, src, 4, taps, bank);
}

static void across_s16(int16_t *dst, const uint8_t *src, int channels,
                       const struct filter_bank *bank)
{
    int done = 0;

    if (channels <= 4)
        done = bank->taps == 2 ? across_taps(dst, src, channels, 2, bank)
                               : across_taps(dst, src, channels, 4, bank);
    across_s16_from(done, dst, src, channels, bank);
}

static inline void store_levels(uint8_t *dst, const __m256i levels[2])
{
    store_block(dst, order_pack(_mm256_packus_epi16(levels[0], levels[1])));
}

/* (value + 2) >> 2 */
static inline __m256i quarter(__m256i values)
{
    return _mm256_mulhrs_epi16(values, _mm256_set1_epi16(1 << 13));
}

static void down_linear(uint8_t *restrict dst, const int16_t *const rows[2], size_t count,
                        const int16_t weights[2])
{
    __m256i upper_weight = _mm256_set1_epi16(weights[0]);
    __m256i lower_weight = _mm256_set1_epi16(weights[1]);
    size_t i = 0;

    for (; i + 32 <= count; i += 32) {
        __m256i levels[2];

        for (size_t half = 0; half < 2; half++) {
            __m256i upper = _mm256_mulhi_epi16(load_block(rows[0] + i + 16 * half), upper_weight);
            __m256i lower = _mm256_mulhi_epi16(load_block(rows[1] + i + 16 * half), lower_weight);

            levels[half] = quarter(_mm256_add_epi16(upper, lower));
        }
        store_levels(dst + i, levels);
    }
    down_linear_from(i, dst, rows, count, weights);
}

static inline __m256i cubic_levels(const int16_t *const rows[4], size_t i, const __m256i pairs[2])
{
    __m256i low = _mm256_set1_epi32(1 << (CUBIC_SUM_BITS - 1));
    __m256i high = low;

    for (int pair = 0; pair < 2; pair++) {
        __m256i upper = load_block(rows[2 * pair] + i);
        __m256i lower = load_block(rows[2 * pair + 1] + i);

        low = _mm256_add_epi32(low,
                               _mm256_madd_epi16(_mm256_unpacklo_epi16(upper, lower), pairs[pair]));
        high = _mm256_add_epi32(
            high, _mm256_madd_epi16(_mm256_unpackhi_epi16(upper, lower), pairs[pair]));
    }
    return _mm256_packs_epi32(_mm256_srai_epi32(low, CUBIC_SUM_BITS),
                              _mm256_srai_epi32(high, CUBIC_SUM_BITS));
}

static void down_cubic(uint8_t *restrict dst, const int16_t *const rows[4], size_t count,
                       const int16_t weights[4])
{
    __m256i pairs[2] = { repeat_4(weights), repeat_4(weights + 2) };
    size_t i = 0;

    for (; i + 32 <= count; i += 32) {
        __m256i levels[2] = { cubic_levels(rows, i, pairs), cubic_levels(rows, i + 16, pairs) };

        store_levels(dst + i, levels);
    }
    down_cubic_from(i, dst, rows, count, weights);
}

/* Sums each sample of the even pixels with the next pixel's, in the lanes at `src` and `gap` on. */
static inline __m256i sum_neighbours(const uint8_t *src, size_t gap, __m256i pairing)
{
    return _mm256_maddubs_epi16(_mm256_shuffle_epi8(load_lanes(src, src + gap), pairing),
                                _mm256_set1_epi8(1));
}

static void halve(uint8_t *dst, struct rows src, size_t pixels, int channels)
{
    static const uint8_t pairings[4][16] = {
        { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 },
        { 0 }, /* two channels round differently, and are left to the plain loop */
        { 0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11 },
        { 0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15 },
    };
    static const uint8_t rgb_closing[16] = { 0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13 };
    __m256i pairing = load_twice(pairings[channels - 1]);
    size_t lane = channels == 3 ? 12 : 16; /* the bytes of whole pairs in a lane */
    size_t size = pixels * (size_t)channels;
    size_t i = 0;

    for (; channels != 2 && i + lane + 16 <= size; i += 2 * lane) {
        __m256i means[2];

        for (size_t half = 0; half < 2; half++) {
            const uint8_t *upper = src.data + 2 * i + half * lane;

            means[half] =
                quarter(_mm256_add_epi16(sum_neighbours(upper, 2 * lane, pairing),
                                         sum_neighbours(upper + src.stride, 2 * lane, pairing)));
        }

        __m256i bytes = _mm256_packus_epi16(means[0], means[1]);

        if (channels == 3)
            bytes = _mm256_shuffle_epi8(bytes, load_twice(rgb_closing));
        store_lanes(dst + i, dst + i + lane, bytes);
    }
    halve_loop(dst + i, rows_at(src, 2 * (ptrdiff_t)i, 0), (size - i) / (size_t)channels, channels);
}

void resample_s16_kernels_avx2(struct resample_kernels *kernels)
{
    kernels->across_s16 = across_s16;
    kernels->down_linear = down_linear;
    kernels->down_cubic = down_cubic;
    kernels->halve = halve;
}
