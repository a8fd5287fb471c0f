#include <math.h>

#include "kernels/rows.h"
#include "kernels/tensor_forms.h"
#include "kernels/x86/bytes_avx2.h"

enum { LANES = 8, STEP = 2 * LANES };

/* One shuffle, where widening and shifting would be two steps. */
static inline __m256 from_bf16(__m128i halves)
{
    const __m256i to_upper_halves =
        _mm256_setr_epi16(-1, 0x0100, -1, 0x0302, -1, 0x0504, -1, 0x0706, -1, 0x0908, -1, 0x0b0a,
                          -1, 0x0d0c, -1, 0x0f0e);

    return _mm256_castsi256_ps(
        _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(halves), to_upper_halves));
}

FOR_EACH_DTYPE __m256 load(const void *src, size_t i, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F32)
        return _mm256_loadu_ps((const float *)src + i);

    __m128i halves = _mm_loadu_si128((const __m128i *)((const uint16_t *)src + i));

    return dtype == IMGPRE_F16 ? _mm256_cvtph_ps(halves) : from_bf16(halves);
}

static inline __m256 with_plain_nans(__m256 values)
{
    return _mm256_blendv_ps(values, _mm256_castsi256_ps(_mm256_set1_epi32(BF16_NAN << 16)),
                            _mm256_cmp_ps(values, values, _CMP_UNORD_Q));
}

static inline __m256i round_to_bf16(__m256 values)
{
    __m256i bits = _mm256_castps_si256(values);
    __m256i is_odd = _mm256_and_si256(_mm256_srli_epi32(bits, 16), _mm256_set1_epi32(1));

    bits = _mm256_add_epi32(_mm256_add_epi32(bits, _mm256_set1_epi32(0x7fff)), is_odd);
    return _mm256_srli_epi32(bits, 16);
}

static inline __m256i to_bf16(__m256 low, __m256 high)
{
    if (__builtin_expect(_mm256_movemask_ps(_mm256_cmp_ps(low, high, _CMP_UNORD_Q)), 0)) {
        low = with_plain_nans(low);
        high = with_plain_nans(high);
    }
    return order_pack(_mm256_packus_epi32(round_to_bf16(low), round_to_bf16(high)));
}

/* STEP elements. */
FOR_EACH_DTYPE void store(void *dst, size_t i, __m256 low, __m256 high, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F32) {
        _mm256_storeu_ps((float *)dst + i, low);
        _mm256_storeu_ps((float *)dst + i + LANES, high);
    } else if (dtype == IMGPRE_F16) {
        __m128i *to = (__m128i *)((uint16_t *)dst + i);

        _mm_storeu_si128(to, _mm256_cvtps_ph(low, _MM_FROUND_TO_NEAREST_INT));
        _mm_storeu_si128(to + 1, _mm256_cvtps_ph(high, _MM_FROUND_TO_NEAREST_INT));
    } else {
        store_block((uint16_t *)dst + i, to_bf16(low, high));
    }
}

FOR_EACH_DTYPE void convert(void *dst, enum imgpre_dtype to, const void *src,
                            enum imgpre_dtype from, size_t count)
{
    size_t i = 0;

    for (; i + STEP <= count; i += STEP)
        store(dst, i, load(src, i, from), load(src, i + LANES, from), to);
    convert_range(dst, to, src, from, i, count);
}

static inline float fold_vectors(const __m256 vectors[4])
{
    __m256 eight = (vectors[0] + vectors[2]) + (vectors[1] + vectors[3]);
    __m128 four = _mm256_castps256_ps128(eight) + _mm256_extractf128_ps(eight, 1);
    __m128 two = four + _mm_movehl_ps(four, four);

    return two[0] + two[1];
}

FOR_EACH_DTYPE struct sums quick_sums_of(const void *src, size_t count, enum imgpre_dtype dtype)
{
    __m256 values[QUICK_SUM_LANES / LANES] = { 0 };
    __m256 squares[QUICK_SUM_LANES / LANES] = { 0 };

    for (size_t i = 0; i < count; i += QUICK_SUM_LANES) {
        for (size_t k = 0; k < COUNT_OF(values); k++) {
            __m256 value = load(src, i + k * LANES, dtype);

            values[k] += value;
            squares[k] += value * value;
        }
    }
    return (struct sums){ fold_vectors(values), fold_vectors(squares) };
}

static struct sums careful_sums(const float *src, size_t count, double centre)
{
    __m256d values[CAREFUL_SUM_LANES / 4] = { 0 };
    __m256d squares[CAREFUL_SUM_LANES / 4] = { 0 };
    double lane_values[CAREFUL_SUM_LANES];
    double lane_squares[CAREFUL_SUM_LANES];
    size_t i = 0;

    for (; i + CAREFUL_SUM_LANES <= count; i += CAREFUL_SUM_LANES) {
        for (size_t k = 0; k < COUNT_OF(values); k++) {
            __m256d value = _mm256_cvtps_pd(_mm_loadu_ps(src + i + k * 4)) - centre;

            values[k] += value;
            squares[k] += value * value;
        }
    }
    for (size_t k = 0; k < COUNT_OF(values); k++) {
        _mm256_storeu_pd(lane_values + k * 4, values[k]);
        _mm256_storeu_pd(lane_squares + k * 4, squares[k]);
    }
    return finish_careful_sums(lane_values, lane_squares, src, i, count, centre);
}

static inline __m256 normalised(__m256 values, struct normalisation how)
{
    return (values - how.centre) * how.scale + how.bias;
}

/* Reading the next group while writing this one keeps memory busy in both directions. */
FOR_EACH_DTYPE void prefetch_upcoming(struct normalisation how, size_t i, enum imgpre_dtype dtype)
{
    size_t element_size = dtype == IMGPRE_F32 ? sizeof(float) : sizeof(uint16_t);

    _mm_prefetch((const char *)how.upcoming + i * element_size, _MM_HINT_T1);
}

/* Whole lines that go straight to memory need not be read from it first. */
static void stream_normalised(float *dst, const float *src, size_t count, struct normalisation how)
{
    size_t i = min_size(count, -(uintptr_t)dst / sizeof *dst % STEP);

    normalise_range(dst, src, 0, i, how, IMGPRE_F32);
    for (; i + STEP <= count; i += STEP) {
        prefetch_upcoming(how, i, IMGPRE_F32);
        _mm256_stream_ps(dst + i, normalised(_mm256_loadu_ps(src + i), how));
        _mm256_stream_ps(dst + i + LANES, normalised(_mm256_loadu_ps(src + i + LANES), how));
    }
    normalise_range(dst, src, i, count, how, IMGPRE_F32);
    _mm_sfence();
}

/* Even and odd elements go apart, so that nothing crosses a lane. No result may be NaN. */
static inline __m256i normalised_bf16(__m256i halves, struct normalisation how)
{
    __m256 even = _mm256_castsi256_ps(_mm256_slli_epi32(halves, 16));
    __m256 odd = _mm256_castsi256_ps(_mm256_and_si256(halves, _mm256_set1_epi32(~0xffff)));
    __m256i even_bits = _mm256_castps_si256(normalised(even, how));
    __m256i odd_bits = _mm256_castps_si256(normalised(odd, how));
    __m256i kept = _mm256_blend_epi16(_mm256_srli_epi32(even_bits, 16), odd_bits, 0xaa);
    __m256i dropped = _mm256_blend_epi16(even_bits, _mm256_slli_epi32(odd_bits, 16), 0xaa);

    /* Its top bit rounds up, once a tie has lost that bit where the kept part is even. */
    dropped = _mm256_subs_epu16(dropped, _mm256_andnot_si256(kept, _mm256_set1_epi16(1)));
    return _mm256_add_epi16(kept, _mm256_srli_epi16(dropped, 15));
}

static void normalise_finite_bf16(uint16_t *dst, const uint16_t *src, size_t count,
                                  struct normalisation how)
{
    size_t i = 0;

    for (; i + STEP <= count; i += STEP) {
        __m256i halves = load_block(src + i);

        prefetch_upcoming(how, i, IMGPRE_BF16);
        store_block(dst + i, normalised_bf16(halves, how));
    }
    normalise_range(dst, src, i, count, how, IMGPRE_BF16);
}

FOR_EACH_DTYPE void normalise_as(void *dst, const void *src, size_t count, struct normalisation how,
                                 enum imgpre_dtype dtype)
{
    size_t i = 0;

    if (dtype == IMGPRE_F32 && how.bypass_cache) {
        stream_normalised(dst, src, count, how);
        return;
    }
    if (dtype == IMGPRE_BF16 && isfinite(how.bias) && isnormal(how.scale)) {
        normalise_finite_bf16(dst, src, count, how);
        return;
    }
    for (; i + STEP <= count; i += STEP) {
        prefetch_upcoming(how, i, dtype);
        store(dst, i, normalised(load(src, i, dtype), how),
              normalised(load(src, i + LANES, dtype), how), dtype);
    }
    normalise_range(dst, src, i, count, how, dtype);
}

/* The weighted taps of outputs i and i + 1. */
static inline __m256 weighted_taps(const float *src, struct cubic_taps taps, size_t i)
{
    return _mm256_loadu2_m128(src + taps.first[i + 1], src + taps.first[i]) *
           _mm256_loadu_ps(taps.weights + i * CUBIC_TAPS);
}

/* As _mm256_hadd_ps, which AMD's cores run more slowly than this. */
static inline __m256 add_pairs(__m256 a, __m256 b)
{
    return _mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0)) +
           _mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1));
}

static void cubic_plane(float *dst, const float *src, const struct cubic_taps *table)
{
    const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    struct cubic_taps taps = *table;
    size_t i = 0;

    for (; i + LANES <= taps.count; i += LANES) {
        __m256 low = add_pairs(weighted_taps(src, taps, i), weighted_taps(src, taps, i + 2));
        __m256 high = add_pairs(weighted_taps(src, taps, i + 4), weighted_taps(src, taps, i + 6));

        _mm256_storeu_ps(dst + i, _mm256_permutevar8x32_ps(add_pairs(low, high), in_order));
    }
    cubic_plane_from(dst, src, table, i);
}

/* Makes two pixels of up to four channels, each from the taps in its lane. */
static ALWAYS_INLINE void weigh_pair(float *dst, const __m256 tap[CUBIC_TAPS],
                                     const float *pair_weights, size_t channels)
{
    __m256 weights = _mm256_loadu_ps(pair_weights);
    __m256 sum =
        (tap[0] * _mm256_permute_ps(weights, 0x00) + tap[1] * _mm256_permute_ps(weights, 0x55)) +
        (tap[2] * _mm256_permute_ps(weights, 0xaa) + tap[3] * _mm256_permute_ps(weights, 0xff));

    /* In this order, so that the second pixel covers the first one's spare lanes. */
    _mm_storeu_ps(dst, _mm256_castps256_ps128(sum));
    _mm_storeu_ps(dst + channels, _mm256_extractf128_ps(sum, 1));
}

/* Returns how many pixels it made. */
static ALWAYS_INLINE size_t cubic_pixel_pairs(float *dst, const float *src, struct cubic_taps taps,
                                              size_t channels)
{
    size_t i = 0;

    for (; i + 2 <= taps.count; i += 2) {
        const float *left = src + taps.first[i] * channels;
        const float *right = src + taps.first[i + 1] * channels;
        __m256 tap[CUBIC_TAPS];

        for (size_t k = 0; k < CUBIC_TAPS; k++)
            tap[k] = _mm256_loadu2_m128(right + k * channels, left + k * channels);
        weigh_pair(dst + i * channels, tap, taps.weights + i * CUBIC_TAPS, channels);
    }
    return i;
}

static void cubic_rgb(float *dst, const uint8_t *src, const struct cubic_taps *table,
                      const uint8_t *upcoming)
{
    /* Widens the first tap's three bytes to words. */
    const __m256i first_tap =
        _mm256_broadcastsi128_si256(_mm_setr_epi32(~0xff | 0, ~0xff | 1, ~0xff | 2, ~0xff | 0x80));
    struct cubic_taps taps = *table;
    size_t i = 0;

    for (; i + 2 <= taps.count; i += 2) {
        __m256i bytes = _mm256_loadu2_m128i((const void *)(src + 3 * (size_t)taps.first[i + 1]),
                                            (const void *)(src + 3 * (size_t)taps.first[i]));
        __m256 tap[CUBIC_TAPS];

        __builtin_prefetch(upcoming + 3 * (size_t)taps.first[i]);
        for (int k = 0; k < CUBIC_TAPS; k++)
            tap[k] = _mm256_cvtepi32_ps(
                _mm256_shuffle_epi8(bytes, _mm256_add_epi32(first_tap, _mm256_set1_epi32(3 * k))));
        weigh_pair(dst + 3 * i, tap, taps.weights + i * CUBIC_TAPS, 3);
    }
    cubic_rgb_from(dst, src, table, i);
}

static void cubic_pixels(float *dst, const float *src, const struct cubic_taps *table,
                         size_t channels)
{
    struct cubic_taps taps = *table;
    size_t i = 0;

    if (channels == 3)
        i = cubic_pixel_pairs(dst, src, taps, 3);
    else if (channels <= LANES / 2)
        i = cubic_pixel_pairs(dst, src, taps, channels);

    for (; i < taps.count; i++) {
        const float *at = src + taps.first[i] * channels;
        const float *weights = taps.weights + i * CUBIC_TAPS;

        for (size_t c = 0; c < channels; c += LANES) {
            __m256 tap[CUBIC_TAPS];

            for (size_t k = 0; k < CUBIC_TAPS; k++)
                tap[k] = _mm256_loadu_ps(at + k * channels + c) * weights[k];
            _mm256_storeu_ps(dst + i * channels + c, (tap[0] + tap[1]) + (tap[2] + tap[3]));
        }
    }
}

static inline __m256i blend_levels(const float *const rows[CUBIC_TAPS],
                                   const float weights[CUBIC_TAPS], size_t i)
{
    __m256 tap[CUBIC_TAPS];

    for (int k = 0; k < CUBIC_TAPS; k++)
        tap[k] = _mm256_loadu_ps(rows[k] + i) * weights[k];
    return _mm256_cvtps_epi32((tap[0] + tap[1]) + (tap[2] + tap[3]));
}

static void cubic_blend_u8(uint8_t *restrict dst, const float *const rows[CUBIC_TAPS],
                           const float weights[CUBIC_TAPS], size_t count)
{
    size_t i = 0;

    for (; i + 4 * LANES <= count; i += 4 * LANES) {
        __m256i levels[4];

        for (size_t part = 0; part < 4; part++)
            levels[part] = blend_levels(rows, weights, i + part * LANES);
        store_block(dst + i, pack_in_order(levels));
    }
    cubic_blend_u8_from(dst, rows, weights, i, count);
}

void tensor_kernels_avx2(struct tensor_kernels *kernels)
{
    use_typed_forms(kernels);
    kernels->cubic_plane = cubic_plane;
    kernels->cubic_pixels = cubic_pixels;
    kernels->cubic_rgb = cubic_rgb;
    kernels->cubic_blend_u8 = cubic_blend_u8;
    kernels->cubic_blend = cubic_blend_loop;
    kernels->careful_sums = careful_sums;
}
