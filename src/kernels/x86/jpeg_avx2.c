#include "kernels/jpeg_loops.h"
#include "kernels/x86/bytes_avx2.h"

#define WITH_BMI __attribute__((target("bmi,bmi2,movbe")))

/* It gains by shifts that need no special register, and by loads that swap bytes. */
static WITH_BMI size_t walk_bmi(struct jpeg_walk walks[JPEG_WALKS], struct jpeg_token *tokens,
                                size_t count, size_t limit, const struct jpeg_codes *codes,
                                const struct jpeg_bits *bits)
{
    return walk(walks, tokens, count, limit, codes, bits);
}

/* Bit i tells whether token i of these 32 has place 0. */
static inline uint32_t start_flags(const struct jpeg_token *tokens)
{
    __m256i places[4];

    for (int i = 0; i < 4; i++)
        places[i] = _mm256_and_si256(load_block(tokens + 8 * i), _mm256_set1_epi32(0xff << 16));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(pack_in_order(places), _mm256_setzero_si256()));
}

static WITH_BMI size_t find_starts(uint16_t *starts, const struct jpeg_token *tokens, size_t count)
{
    enum { AT_ONCE = 64, GROUP = 8 };
    size_t whole = count - count % AT_ONCE;
    size_t found = 0;

    for (size_t first = 0; first < whole; first += AT_ONCE) {
        uint64_t later = start_flags(tokens + first + 32);
        uint64_t flags = start_flags(tokens + first) | later << 32;
        uint16_t *next = starts + found;

        found += (size_t)_mm_popcnt_u64(flags);
        /* Writing too many costs less than the branch that would stop in time. */
        do {
            for (int i = 0; i < GROUP; i++, flags = _blsr_u64(flags))
                *next++ = (uint16_t)(first + _tzcnt_u64(flags));
        } while (flags);
    }
    return found + find_starts_from(starts + found, tokens, whole, count);
}

static ALWAYS_INLINE __m256i weigh(__m256i pairs, int first, int second)
{
    return _mm256_madd_epi16(pairs, factor_pair(first, second));
}

/* Eight transforms at once, from the frequencies in pairs: 0 and 4, 2 and 6, 1 and 3, 5 and 7. */
static ALWAYS_INLINE void transform_pairs(__m256i out[8], const __m256i in[4], int number,
                                          int shift)
{
    int side = 1 << number;

#pragma GCC unroll 4
    for (int i = 0; i < side / 2; i++) {
        const int32_t *weights = jpeg_weights[number][i];
        /* Weights are negated where 32768 would not fit, or to share a product with row 0 or 1. */
        __m256i mean = _mm256_sub_epi32(_mm256_set1_epi32(1 << (shift - 1)),
                                        weigh(in[0], -weights[0], -weights[4]));
        __m256i even = weights[2] < 0
                           ? _mm256_sub_epi32(mean, weigh(in[1], -weights[2], -weights[6]))
                           : _mm256_add_epi32(mean, weigh(in[1], weights[2], weights[6]));
        __m256i odd = _mm256_add_epi32(weigh(in[2], weights[1], weights[3]),
                                       weigh(in[3], weights[5], weights[7]));

        out[i] = _mm256_srai_epi32(_mm256_add_epi32(even, odd), shift);
        out[side - 1 - i] = _mm256_srai_epi32(_mm256_sub_epi32(even, odd), shift);
    }
}

/* What the blocks so far have come to. */
struct extremes {
    __m256i overflow;          /* not 0 if a product did */
    __m256i largest, farthest; /* unsigned */
};

static ALWAYS_INLINE __m256i widest(__m256i so_far, __m256i values)
{
    return _mm256_max_epu16(so_far, _mm256_abs_epi16(values));
}

static ALWAYS_INLINE bool is_within(__m256i magnitudes, int limit)
{
    __m256i excess = _mm256_subs_epu16(magnitudes, _mm256_set1_epi16((int16_t)limit));

    return _mm256_testz_si256(excess, excess);
}

static ALWAYS_INLINE __m256i dequantize(int16_t *coefficients, const int16_t *quantizers,
                                        struct extremes *extremes)
{
    __m256i values = load_block(coefficients);
    __m256i low = _mm256_mullo_epi16(values, load_block(quantizers));
    __m256i high = _mm256_mulhi_epi16(values, load_block(quantizers));

    store_block(coefficients, _mm256_setzero_si256());
    extremes->overflow =
        _mm256_or_si256(extremes->overflow, _mm256_add_epi16(high, _mm256_srli_epi16(low, 15)));
    return low;
}

/* From rows, two to a vector, to the pairs of columns that they hold in order. */
static ALWAYS_INLINE void transpose_pairs(__m256i pairs[4], const __m256i rows[4])
{
    __m256 first[2];
    __m256 second[2];

    for (int half = 0; half < 2; half++) {
        __m256 upper = _mm256_castsi256_ps(rows[2 * half]);
        __m256 lower = _mm256_castsi256_ps(rows[2 * half + 1]);

        first[half] = _mm256_shuffle_ps(upper, lower, _MM_SHUFFLE(2, 0, 2, 0));
        second[half] = _mm256_shuffle_ps(upper, lower, _MM_SHUFFLE(3, 1, 3, 1));
    }
    pairs[0] = _mm256_castps_si256(_mm256_permute2f128_ps(first[0], first[1], 0x20));
    pairs[1] = _mm256_castps_si256(_mm256_permute2f128_ps(second[0], second[1], 0x20));
    pairs[2] = _mm256_castps_si256(_mm256_permute2f128_ps(first[0], first[1], 0x31));
    pairs[3] = _mm256_castps_si256(_mm256_permute2f128_ps(second[0], second[1], 0x31));
}

/* Four columns, two to a vector, become four bytes for each row. */
static ALWAYS_INLINE __m256i to_rows(__m256i left, __m256i right)
{
    static const uint8_t turn[16] = { 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15 };
    __m256i levels = _mm256_xor_si256(_mm256_packs_epi16(left, right), _mm256_set1_epi8(INT8_MIN));

    return _mm256_shuffle_epi8(levels, load_twice(turn));
}

static ALWAYS_INLINE void store_two_rows(struct rows samples, int y, __m128i rows)
{
    _mm_storeu_si64(rows_at(samples, 0, y).data, rows);
    _mm_storeh_pi((__m64 *)rows_at(samples, 0, y + 1).data, _mm_castsi128_ps(rows));
}

static ALWAYS_INLINE void store_samples(struct rows samples, const __m256i columns[4], int side)
{
    __m256i left = to_rows(columns[0], columns[1]);

    if (side < 8) {
        uint8_t rows[8][4];

        store_block(rows, left);
        for (int y = 0; y < side; y++)
            memcpy(rows_at(samples, 0, y).data, rows[y], (size_t)side);
        return;
    }

    __m256i right = to_rows(columns[2], columns[3]);
    __m256i upper = _mm256_unpacklo_epi32(left, right);
    __m256i lower = _mm256_unpackhi_epi32(left, right);

    store_two_rows(samples, 0, _mm256_castsi256_si128(upper));
    store_two_rows(samples, 2, _mm256_castsi256_si128(lower));
    store_two_rows(samples, 4, _mm256_extracti128_si256(upper, 1));
    store_two_rows(samples, 6, _mm256_extracti128_si256(lower, 1));
}

/* At full size, a first pass that saturates puts some sample far out, so only those are watched. */
static ALWAYS_INLINE void transform_block(struct rows samples, int16_t *coefficients,
                                          const int16_t *quantizers, struct extremes *extremes,
                                          int number)
{
    int side = 1 << number;
    __m256i pairs[4];
    __m256i wide[8];
    __m256i narrow[4] = { 0 };

    for (int i = 0; i < 4; i++) {
        pairs[i] = dequantize(coefficients + 16 * i, quantizers + 16 * i, extremes);
        if (side < 8)
            extremes->largest = widest(extremes->largest, pairs[i]);
    }
    transform_pairs(wide, pairs, number, COLUMN_SHIFT - number);
    for (int i = 0; i < side / 2; i++) {
        narrow[i] = _mm256_packs_epi32(wide[2 * i], wide[2 * i + 1]);
        if (side < 8)
            extremes->largest = widest(extremes->largest, narrow[i]);
    }
    transpose_pairs(pairs, narrow);
    transform_pairs(wide, pairs, number, ROW_SHIFT - number);
    for (int i = 0; i < side / 2; i++) {
        narrow[i] = _mm256_packs_epi32(wide[2 * i], wide[2 * i + 1]);
        extremes->farthest = widest(extremes->farthest, narrow[i]);
    }
    store_samples(samples, narrow, side);
}

static ALWAYS_INLINE bool transform(struct jpeg_blocks blocks, int number)
{
    struct extremes extremes = { 0 };

    for (size_t i = 0; i < blocks.count; i++)
        transform_block(rows_at(blocks.samples, (ptrdiff_t)(i * blocks.sample_spacing), 0),
                        blocks.coefficients + i * blocks.spacing, blocks.quantizers, &extremes,
                        number);
    return is_within(extremes.overflow, 0) && is_within(extremes.largest, JPEG_LARGEST_VALUE) &&
           is_within(extremes.farthest, JPEG_FARTHEST_SAMPLE);
}

static bool transform_to_2(const struct jpeg_blocks *blocks)
{
    return transform(*blocks, 1);
}

static bool transform_to_4(const struct jpeg_blocks *blocks)
{
    return transform(*blocks, 2);
}

static bool transform_to_8(const struct jpeg_blocks *blocks)
{
    return transform(*blocks, 3);
}

/* Of two rows that are interleaved: three times the near one, and the far one. */
static inline __m256i blend_rows(const uint8_t *near, const uint8_t *far, int half)
{
    __m256i both = half ? _mm256_unpackhi_epi8(load_block(near), load_block(far))
                        : _mm256_unpacklo_epi8(load_block(near), load_block(far));

    return _mm256_maddubs_epi16(both, _mm256_set1_epi16(0x0103));
}

static inline __m256i upsample_half(const uint8_t *near, const uint8_t *far, int half,
                                    struct jpeg_rounding rounding)
{
    __m256i middle = _mm256_mullo_epi16(blend_rows(near, far, half), _mm256_set1_epi16(3));
    __m256i even = _mm256_add_epi16(blend_rows(near - 1, far - 1, half), middle);
    __m256i odd = _mm256_add_epi16(blend_rows(near + 1, far + 1, half), middle);

    even = _mm256_srli_epi16(_mm256_add_epi16(even, _mm256_set1_epi16(rounding.even)), 4);
    odd = _mm256_srli_epi16(_mm256_add_epi16(odd, _mm256_set1_epi16(rounding.odd)), 4);
    return _mm256_or_si256(even, _mm256_slli_epi16(odd, 8));
}

static void upsample_avx2(uint8_t *dst, const uint8_t *near, const uint8_t *far, size_t count,
                          struct jpeg_rounding rounding)
{
    if (count < BLOCK + 2) {
        upsample(dst, near, far, count, rounding);
        return;
    }
    upsample_ends(dst, near, far, count, rounding);
    for (size_t i = 1; i < count - 1; i += BLOCK) {
        size_t at = block_start(i, count - 1);
        __m256i low = upsample_half(near + at, far + at, 0, rounding);
        __m256i high = upsample_half(near + at, far + at, 1, rounding);

        store_block(dst + 2 * at, _mm256_permute2x128_si256(low, high, 0x20));
        store_block(dst + 2 * at + BLOCK, _mm256_permute2x128_si256(low, high, 0x31));
    }
}

static inline __m256i green_part(__m256i pairs)
{
    __m256i sum = weigh(pairs, CB_TO_GREEN, CR_TO_GREEN + (1 << 16));

    return _mm256_srai_epi32(_mm256_add_epi32(sum, _mm256_set1_epi32(1 << 15)), 16);
}

/* Each factor is a whole number and a fraction of 15 bits. Red's loses a bit that never matters. */
static inline void convert_half(__m256i rgb[3], __m256i y, __m256i cb, __m256i cr, int half)
{
    __m256i luma = widen_bytes(y, half);
    __m256i blue = _mm256_sub_epi16(widen_bytes(cb, half), _mm256_set1_epi16(128));
    __m256i red = _mm256_sub_epi16(widen_bytes(cr, half), _mm256_set1_epi16(128));
    __m256i green = _mm256_packs_epi32(green_part(_mm256_unpacklo_epi16(blue, red)),
                                       green_part(_mm256_unpackhi_epi16(blue, red)));

    rgb[0] =
        _mm256_add_epi16(_mm256_add_epi16(luma, red),
                         _mm256_mulhrs_epi16(red, _mm256_set1_epi16(CR_TO_RED / 2 - (1 << 15))));
    rgb[1] = _mm256_add_epi16(_mm256_sub_epi16(luma, red), green);
    rgb[2] =
        _mm256_add_epi16(_mm256_add_epi16(luma, _mm256_add_epi16(blue, blue)),
                         _mm256_mulhrs_epi16(blue, _mm256_set1_epi16(CB_TO_BLUE / 2 - (1 << 16))));
}

/* A channel's 16 bytes fall on 16 different places of the three lanes that they go to. */
static inline void store_interleaved(uint8_t *rgb, __m256i planes[3])
{
    static const uint8_t spread[18] = {
        10, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5
    };
    static const int8_t thirds[18] = { -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0 };
    __m256i lanes[3];

    for (int channel = 0; channel < 3; channel++)
        planes[channel] = _mm256_shuffle_epi8(planes[channel], load_twice(spread + 2 - channel));
    for (int i = 0; i < 3; i++) {
        lanes[i] = _mm256_blendv_epi8(planes[0], planes[1], load_twice(thirds + (i + 2) % 3));
        lanes[i] = _mm256_blendv_epi8(lanes[i], planes[2], load_twice(thirds + (i + 1) % 3));
    }
    store_block(rgb, _mm256_permute2x128_si256(lanes[0], lanes[1], 0x20));
    store_block(rgb + BLOCK, _mm256_blend_epi32(lanes[2], lanes[0], 0xf0));
    store_block(rgb + 2 * BLOCK, _mm256_permute2x128_si256(lanes[1], lanes[2], 0x31));
}

static void to_rgb_avx2(uint8_t *rgb, const uint8_t *y, const uint8_t *cb, const uint8_t *cr,
                        size_t count)
{
    if (count < BLOCK) {
        to_rgb(rgb, y, cb, cr, count);
        return;
    }
    for (size_t i = 0; i < count; i += BLOCK) {
        size_t at = block_start(i, count);
        __m256i halves[2][3];
        __m256i planes[3];

        for (int half = 0; half < 2; half++)
            convert_half(halves[half], load_block(y + at), load_block(cb + at), load_block(cr + at),
                         half);
        for (int channel = 0; channel < 3; channel++)
            planes[channel] = _mm256_packus_epi16(halves[0][channel], halves[1][channel]);
        store_interleaved(rgb + 3 * at, planes);
    }
}

void jpeg_kernels_avx2(struct jpeg_kernels *kernels)
{
    kernels->walk = walk_bmi;
    kernels->find_starts = find_starts;
    kernels->transforms[1] = transform_to_2;
    kernels->transforms[2] = transform_to_4;
    kernels->transforms[3] = transform_to_8;
    kernels->upsample = upsample_avx2;
    kernels->to_rgb = to_rgb_avx2;
}
