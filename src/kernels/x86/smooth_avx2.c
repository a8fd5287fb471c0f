#include "kernels/smooth_loops.h"
#include "kernels/x86/bytes_avx2.h"

/* What an unpack makes of two vectors: each 128-bit lane is split between `low` and `high`. */
struct halves {
    __m256i low, high;
};

/* Each sample of a, times the weights' low byte, plus that of b times their high byte. */
static inline struct halves weigh_bytes(__m256i a, __m256i b, __m256i weights)
{
    return (struct halves){ _mm256_maddubs_epi16(_mm256_unpacklo_epi8(a, b), weights),
                            _mm256_maddubs_epi16(_mm256_unpackhi_epi8(a, b), weights) };
}

static inline void add_bytes(struct halves *sums, const uint8_t *a, const uint8_t *b,
                             __m256i weights)
{
    struct halves products = weigh_bytes(load_block(a), load_block(b), weights);

    sums->low = _mm256_add_epi16(sums->low, products.low);
    sums->high = _mm256_add_epi16(sums->high, products.high);
}

static inline __m256i low_lanes(__m256i a, __m256i b)
{
    return _mm256_inserti128_si256(a, _mm256_castsi256_si128(b), 1);
}

static inline __m256i high_lanes(__m256i a, __m256i b)
{
    return _mm256_permute2x128_si256(a, b, 0x31);
}

static void gauss_down_avx2(int16_t *dst, const void *const *rows, struct fixed_taps taps,
                            size_t count)
{
    enum { VECTORS = 2, STEP = 32 * VECTORS };
    const void *const *centre = rows + taps.radius;
    __m256i bias = _mm256_set1_epi16(GAUSS_BIAS);
    /* A product saturates past a weight of 128, so each neighbour pairs with half the centre. */
    __m256i inner = _mm256_set1_epi16((int16_t)(taps.weights[1] | taps.weights[0] << 8));

    if (count < STEP) {
        gauss_down_c(dst, rows, taps, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, STEP, count)) {
        struct halves sums[VECTORS] = { { bias, bias }, { bias, bias } };

        for (int v = 0; v < VECTORS; v++) {
            size_t at = i + 32 * v;
            const uint8_t *middle = (const uint8_t *)centre[0] + at;

            add_bytes(&sums[v], (const uint8_t *)centre[-1] + at, middle, inner);
            add_bytes(&sums[v], (const uint8_t *)centre[1] + at, middle, inner);
        }
        for (ptrdiff_t tap = 2; tap <= taps.radius; tap++) {
            const uint8_t *before = (const uint8_t *)centre[-tap] + i;
            const uint8_t *after = (const uint8_t *)centre[tap] + i;
            __m256i weights = _mm256_set1_epi8((char)taps.weights[tap]);

            for (int v = 0; v < VECTORS; v++)
                add_bytes(&sums[v], before + 32 * v, after + 32 * v, weights);
        }
        for (int v = 0; v < VECTORS; v++) {
            store_block(dst + i + 32 * v, low_lanes(sums[v].low, sums[v].high));
            store_block(dst + i + 32 * v + 16, high_lanes(sums[v].low, sums[v].high));
        }
    }
}

/* Sums in a type of their own width: gcc copies an __m256i that a loop carries, in every round. */
typedef int32_t dwords __attribute__((vector_size(32)));

struct wide_halves {
    dwords low, high;
};

static inline void add_words(struct wide_halves *sums, const int16_t *a, const int16_t *b,
                             __m256i weights)
{
    /* lddqu keeps the compiler from loading each vector once for each unpack. */
    __m256i first = _mm256_lddqu_si256((const __m256i *)a);
    __m256i second = _mm256_lddqu_si256((const __m256i *)b);

    sums->low += (dwords)_mm256_madd_epi16(_mm256_unpacklo_epi16(first, second), weights);
    sums->high += (dwords)_mm256_madd_epi16(_mm256_unpackhi_epi16(first, second), weights);
}

static inline __m256i top_words(struct wide_halves sums)
{
    return _mm256_packs_epi32((__m256i)(sums.low >> 16), (__m256i)(sums.high >> 16));
}

static void gauss_across_avx2(uint8_t *dst, const int16_t *padded, size_t step,
                              struct fixed_taps taps, size_t count)
{
    enum { VECTORS = 4, STEP = 16 * VECTORS };

    if (count < STEP) {
        gauss_across_c(dst, padded, step, taps, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, STEP, count)) {
        const int16_t *centre = padded + i + taps.radius * step;
        __m256i weights = _mm256_set1_epi16((int16_t)taps.weights[0]);
        struct wide_halves sums[VECTORS] = { 0 };

        for (int v = 0; v < VECTORS; v++)
            add_words(&sums[v], centre + 16 * v, centre + 16 * v, weights);
        for (ptrdiff_t tap = 1; tap <= taps.radius; tap++) {
            weights = _mm256_set1_epi16((int16_t)taps.weights[tap]);
            for (int v = 0; v < VECTORS; v++)
                add_words(&sums[v], centre - tap * step + 16 * v, centre + tap * step + 16 * v,
                          weights);
        }
        for (int v = 0; v < VECTORS; v += 2) {
            __m256i biased = _mm256_packs_epi16(top_words(sums[v]), top_words(sums[v + 1]));

            store_block(dst + i + 16 * v,
                        _mm256_xor_si256(order_pack(biased), _mm256_set1_epi8(-128)));
        }
    }
}

static void gauss_f32_avx2(float *dst, const void *const *rows, struct float_taps taps,
                           size_t count)
{
    enum { VECTORS = 8, STEP = 8 * VECTORS };
    const void *const *centre = rows + taps.radius;

    if (count < STEP) {
        gauss_f32_c(dst, rows, taps, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, STEP, count)) {
        __m256 sums[VECTORS];

        for (int v = 0; v < VECTORS; v++)
            sums[v] = _mm256_mul_ps(_mm256_loadu_ps((const float *)centre[0] + i + 8 * v),
                                    _mm256_set1_ps(taps.weights[0]));
        for (ptrdiff_t tap = 1; tap <= taps.radius; tap++) {
            const float *before = (const float *)centre[-tap] + i;
            const float *after = (const float *)centre[tap] + i;
            __m256 weight = _mm256_set1_ps(taps.weights[tap]);

            for (int v = 0; v < VECTORS; v++) {
                __m256 pair =
                    _mm256_add_ps(_mm256_loadu_ps(before + 8 * v), _mm256_loadu_ps(after + 8 * v));

                sums[v] = _mm256_add_ps(sums[v], _mm256_mul_ps(pair, weight));
            }
        }
        for (int v = 0; v < VECTORS; v++)
            _mm256_storeu_ps(dst + i + 8 * v, sums[v]);
    }
}

/* Adds 16 words, times the weight, to two vectors of floats in the order of an unpack. */
static inline void add_as_floats(__m256 sums[2], __m256i words, __m256 weight)
{
    __m256 low = _mm256_cvtepi32_ps(_mm256_unpacklo_epi16(words, _mm256_setzero_si256()));
    __m256 high = _mm256_cvtepi32_ps(_mm256_unpackhi_epi16(words, _mm256_setzero_si256()));

    sums[0] = _mm256_add_ps(sums[0], _mm256_mul_ps(low, weight));
    sums[1] = _mm256_add_ps(sums[1], _mm256_mul_ps(high, weight));
}

static void gauss_u8_f32_avx2(float *dst, const void *const *rows, struct float_taps taps,
                              size_t count)
{
    const void *const *centre = rows + taps.radius;

    if (count < BLOCK) {
        gauss_u8_f32_c(dst, rows, taps, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, BLOCK, count)) {
        __m256 sums[4] = { 0 };
        __m256i taken = _mm256_set1_epi16(1); /* of the centre's pair, only one */

        for (ptrdiff_t tap = 0; tap <= taps.radius; tap++) {
            struct halves pairs = weigh_bytes(load_block((const uint8_t *)centre[-tap] + i),
                                              load_block((const uint8_t *)centre[tap] + i), taken);

            add_as_floats(sums, pairs.low, _mm256_set1_ps(taps.weights[tap]));
            add_as_floats(sums + 2, pairs.high, _mm256_set1_ps(taps.weights[tap]));
            taken = _mm256_set1_epi8(1);
        }
        for (int v = 0; v < 4; v++)
            _mm256_storeu2_m128(dst + i + 16 + 4 * v, dst + i + 4 * v, sums[v]);
    }
}

static inline __m256i load_widened(const uint8_t *bytes)
{
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)bytes));
}

static void box_slide_avx2(uint16_t *sums, const uint8_t *entering, const uint8_t *leaving,
                           size_t count)
{
    size_t i = 0;

#pragma GCC unroll 2
    for (; i + 16 <= count; i += 16) {
        __m256i change = _mm256_sub_epi16(load_widened(entering + i), load_widened(leaving + i));

        store_block(sums + i, _mm256_add_epi16(load_block(sums + i), change));
    }
    box_slide_c(sums + i, entering + i, leaving + i, count - i);
}

static inline void box_mean_sized(uint8_t *dst, const uint16_t *padded, size_t step, int size,
                                  size_t count)
{
    struct box_divisor divisor = box_divisor(size);

    for (size_t i = 0; i < count; i = next_block(i, 32, count)) {
        __m256i means[2];

        for (int v = 0; v < 2; v++) {
            __m256i sum = _mm256_set1_epi16((int16_t)divisor.half);

            for (int tap = 0; tap < size; tap++)
                sum = _mm256_add_epi16(sum, load_block(padded + i + 16 * v + tap * step));
            sum = _mm256_mulhi_epu16(sum, _mm256_set1_epi16((int16_t)divisor.multiplier));
            means[v] = _mm256_srli_epi16(sum, divisor.shift);
        }
        store_block(dst + i, order_pack(_mm256_packus_epi16(means[0], means[1])));
    }
}

static void box_mean_direct_avx2(uint8_t *dst, const uint16_t *padded, size_t step, int size,
                                 size_t count)
{
    if (count < 32)
        box_mean_direct_c(dst, padded, step, size, count);
    else if (size == 3)
        box_mean_sized(dst, padded, step, 3, count);
    else if (size == 5)
        box_mean_sized(dst, padded, step, 5, count);
    else if (size == 7)
        box_mean_sized(dst, padded, step, 7, count);
    else
        box_mean_sized(dst, padded, step, BOX_MAX_DIRECT, count);
}

static void gray_totals(uint32_t *totals, const uint16_t *sums, size_t pixels)
{
    __m256i carry = _mm256_setzero_si256();
    size_t i = 0;

    for (; i + 8 <= pixels; i += 8) {
        __m256i local = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(sums + i)));

        local = _mm256_add_epi32(local, _mm256_slli_si256(local, 4));
        local = _mm256_add_epi32(local, _mm256_slli_si256(local, 8));

        __m256i own = _mm256_shuffle_epi32(local, _MM_SHUFFLE(3, 3, 3, 3));
        __m256i other = _mm256_permute2x128_si256(own, own, 1);

        local = _mm256_add_epi32(local, _mm256_blend_epi32(_mm256_setzero_si256(), other, 0xf0));
        store_block(totals + i + 1, _mm256_add_epi32(local, carry));
        carry = _mm256_add_epi32(carry, _mm256_add_epi32(own, other));
    }
    box_totals_from(totals, sums, 1, i, pixels);
}

/* The fourth lane is spare, and the next pixel overwrites it. */
static void color_totals(uint32_t *totals, const uint16_t *sums, size_t pixels)
{
    __m128i total = _mm_setzero_si128();

#pragma GCC unroll 4
    for (size_t i = 0; i < 3 * pixels; i += 3) {
        total =
            _mm_add_epi32(total, _mm_cvtepu16_epi32(_mm_loadl_epi64((const __m128i *)(sums + i))));
        _mm_storeu_si128((__m128i *)(totals + i + 3), total);
    }
}

static void box_totals_avx2(uint32_t *totals, const uint16_t *sums, size_t step, size_t pixels)
{
    memset(totals, 0, step * sizeof *totals);
    if (step == 1)
        gray_totals(totals, sums, pixels);
    else if (step == 3)
        color_totals(totals, sums, pixels);
    else
        box_totals_from(totals, sums, step, 0, pixels);
}

static void box_mean_totals_avx2(uint8_t *dst, const uint32_t *totals, size_t step, int size,
                                 size_t count)
{
    const uint32_t *ends = totals + size * step;
    __m256 scale = _mm256_set1_ps(box_scale(size));

    if (count < 32) {
        box_mean_totals_c(dst, totals, step, size, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, 32, count)) {
        __m256i means[4];

        for (int v = 0; v < 4; v++) {
            __m256i sum =
                _mm256_sub_epi32(load_block(ends + i + 8 * v), load_block(totals + i + 8 * v));

            means[v] = _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_cvtepi32_ps(sum), scale));
        }
        store_block(dst + i, pack_in_order(means));
    }
}

void smooth_kernels_avx2(struct smooth_kernels *kernels)
{
    kernels->gauss_down = gauss_down_avx2;
    kernels->gauss_across = gauss_across_avx2;
    kernels->gauss_f32 = gauss_f32_avx2;
    kernels->gauss_u8_f32 = gauss_u8_f32_avx2;
    kernels->box_slide = box_slide_avx2;
    kernels->box_mean_direct = box_mean_direct_avx2;
    kernels->box_totals = box_totals_avx2;
    kernels->box_mean_totals = box_mean_totals_avx2;

    /* The portable loops, as this file's flags vectorise them. */
    kernels->box_add = box_add_c;
    kernels->threshold = threshold_c;
    kernels->threshold_means = threshold_means_c;
    kernels->any_near_edge = any_near_edge_c;
    kernels->sauvola_limits = sauvola_limits_c;
}
