#include "kernels/color_loops.h"
#include "kernels/rows.h"
#include "kernels/x86/bytes_avx2.h"

/* The three channels of some pixels, as bytes or as 16-bit integers. */
struct triple {
    __m256i channel[3];
};

/* Takes the bytes at 0, 1 and 2 modulo 3 of each lane from the three vectors in turn. */
static inline __m256i weave(__m256i first, __m256i second, __m256i third)
{
    static const int8_t marks[18] = { -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0 };

    return _mm256_blendv_epi8(_mm256_blendv_epi8(first, second, load_twice(marks + 2)), third,
                              load_twice(marks + 1));
}

/*
 * Loads 32 pixels, 16 to a lane. Weaving gathers each channel, and a rotation lines the three up.
 * The pixels stay shuffled, which no conversion minds and store_triple undoes.
 */
static inline struct triple load_triple(const uint8_t *src)
{
    __m256i a = load_lanes(src, src + 48);
    __m256i b = load_lanes(src + 16, src + 64);
    __m256i c = load_lanes(src + 32, src + 80);
    __m256i second = weave(b, a, c);
    __m256i third = weave(c, b, a);

    return (struct triple){ { weave(a, c, b), _mm256_alignr_epi8(second, second, 1),
                              _mm256_alignr_epi8(third, third, 2) } };
}

static inline void store_triple(uint8_t *dst, struct triple bytes)
{
    __m256i first = bytes.channel[0];
    __m256i second = _mm256_alignr_epi8(bytes.channel[1], bytes.channel[1], 15);
    __m256i third = _mm256_alignr_epi8(bytes.channel[2], bytes.channel[2], 14);
    __m256i a = weave(first, second, third);
    __m256i b = weave(second, third, first);
    __m256i c = weave(third, first, second);

    store_block(dst, _mm256_permute2x128_si256(a, b, 0x20));
    store_block(dst + BLOCK, _mm256_blend_epi32(c, a, 0xf0));
    store_block(dst + 2 * BLOCK, _mm256_permute2x128_si256(b, c, 0x31));
}

/* Runs a conversion of 16-bit integers over a row, and clamps its results to bytes. */
static ALWAYS_INLINE void convert_row(uint8_t *dst, const uint8_t *src, size_t pixels,
                                      struct triple (*convert)(struct triple),
                                      color_kernel *portable)
{
    if (pixels < BLOCK) {
        portable(dst, src, pixels);
        return;
    }
    for (size_t i = 0; i < pixels; i += BLOCK) {
        size_t start = block_start(i, pixels);
        struct triple bytes = load_triple(src + 3 * start);
        struct triple halves[2];

#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            for (int c = 0; c < 3; c++)
                halves[half].channel[c] = widen_bytes(bytes.channel[c], half);
            halves[half] = convert(halves[half]);
        }
        for (int c = 0; c < 3; c++)
            bytes.channel[c] = _mm256_packus_epi16(halves[0].channel[c], halves[1].channel[c]);
        store_triple(dst + 3 * start, bytes);
    }
}

static inline __m256i shorts(int value)
{
    return _mm256_set1_epi16((short)value);
}

static inline __m256i descale_words(__m256i words, int bits)
{
    return _mm256_srai_epi32(_mm256_add_epi32(words, _mm256_set1_epi32(1 << (bits - 1))), bits);
}

/* descale(value * factor, YCBCR_BITS), and the same for a sum of two products. */
static inline __m256i scale_one(__m256i value, int factor)
{
    return _mm256_mulhrs_epi16(_mm256_add_epi16(value, value), shorts(factor));
}

static inline __m256i scale_two(__m256i a, int a_factor, __m256i b, int b_factor)
{
    __m256i factors = factor_pair(a_factor, b_factor);
    __m256i low = _mm256_madd_epi16(_mm256_unpacklo_epi16(a, b), factors);
    __m256i high = _mm256_madd_epi16(_mm256_unpackhi_epi16(a, b), factors);

    return _mm256_packs_epi32(descale_words(low, YCBCR_BITS), descale_words(high, YCBCR_BITS));
}

static inline struct triple ycbcr_of(struct triple rgb)
{
    __m256i red = _mm256_sub_epi16(rgb.channel[0], rgb.channel[1]);
    __m256i blue = _mm256_sub_epi16(rgb.channel[2], rgb.channel[1]);
    __m256i change = scale_two(red, LUMA_RED, blue, LUMA_BLUE);
    __m256i cb = _mm256_mulhrs_epi16(_mm256_sub_epi16(blue, change), shorts(2 * CB_FROM_BLUE));
    __m256i cr = _mm256_mulhrs_epi16(_mm256_sub_epi16(red, change), shorts(2 * CR_FROM_RED));

    return (struct triple){ { _mm256_add_epi16(rgb.channel[1], change),
                              _mm256_add_epi16(cb, shorts(128)),
                              _mm256_add_epi16(cr, shorts(128)) } };
}

static inline struct triple rgb_of_ycbcr(struct triple ycbcr)
{
    __m256i luma = ycbcr.channel[0];
    __m256i cb = _mm256_sub_epi16(ycbcr.channel[1], shorts(128));
    __m256i cr = _mm256_sub_epi16(ycbcr.channel[2], shorts(128));

    return (struct triple){ {
        _mm256_add_epi16(luma, scale_one(cr, RED_FROM_CR)),
        _mm256_add_epi16(luma, scale_two(cb, GREEN_FROM_CB, cr, GREEN_FROM_CR)),
        _mm256_add_epi16(luma, scale_one(cb, BLUE_FROM_CB)),
    } };
}

/* hsv_ratio. A part of 0 hides whatever the division by a whole of 0 gives. */
static inline __m256i ratios(int scale, __m256i part, __m256i whole)
{
    __m256i signs = _mm256_srai_epi16(part, 15);
    __m256i parts[2] = { _mm256_unpacklo_epi16(part, signs), _mm256_unpackhi_epi16(part, signs) };

    for (int half = 0; half < 2; half++) {
        __m256 wholes = _mm256_cvtepi32_ps(widen_shorts(whole, half));
        __m256i reciprocal = _mm256_cvtps_epi32((float)(scale << HSV_BITS) / wholes);

        parts[half] = descale_words(_mm256_mullo_epi32(parts[half], reciprocal), HSV_BITS);
    }
    return _mm256_packs_epi32(parts[0], parts[1]);
}

static inline struct triple hsv_of(struct triple rgb)
{
    __m256i red = rgb.channel[0];
    __m256i green = rgb.channel[1];
    __m256i blue = rgb.channel[2];
    __m256i value = _mm256_max_epi16(_mm256_max_epi16(red, green), blue);
    __m256i chroma = _mm256_sub_epi16(value, _mm256_min_epi16(_mm256_min_epi16(red, green), blue));
    __m256i if_green = _mm256_add_epi16(_mm256_sub_epi16(blue, red), _mm256_slli_epi16(chroma, 1));
    __m256i if_blue = _mm256_add_epi16(_mm256_sub_epi16(red, green), _mm256_slli_epi16(chroma, 2));
    __m256i angle = _mm256_blendv_epi8(if_blue, if_green, _mm256_cmpeq_epi16(value, green));

    angle =
        _mm256_blendv_epi8(angle, _mm256_sub_epi16(green, blue), _mm256_cmpeq_epi16(value, red));

    __m256i hue = ratios(HUE_SECTOR, angle, chroma);

    /* Seen as unsigned, a negative hue is larger than the same hue a turn later. */
    hue = _mm256_min_epu16(hue, _mm256_add_epi16(hue, shorts(HUE_TURN)));
    return (struct triple){ { hue, ratios(UINT8_MAX, chroma, value), value } };
}

static inline __m256i hue_distance(__m256i hue, int sector)
{
    return _mm256_abs_epi16(_mm256_sub_epi16(hue, shorts(sector * HUE_SECTOR)));
}

static inline struct triple rgb_of_hsv(struct triple hsv)
{
    __m256i value = hsv.channel[2];
    __m256i hue =
        _mm256_min_epu16(hsv.channel[0], _mm256_sub_epi16(hsv.channel[0], shorts(HUE_TURN)));
    __m256i fall = _mm256_mulhi_epu16(_mm256_mullo_epi16(hsv.channel[1], value), shorts(HSV_FALL));
    __m256i distances[3] = {
        _mm256_subs_epu16(shorts(2 * HUE_SECTOR), hue_distance(hue, 3)),
        _mm256_subs_epu16(hue_distance(hue, 2), shorts(HUE_SECTOR)),
        _mm256_subs_epu16(hue_distance(hue, 4), shorts(HUE_SECTOR)),
    };
    struct triple rgb;

    for (int c = 0; c < 3; c++) {
        __m256i distance = _mm256_min_epu16(distances[c], shorts(HUE_SECTOR));
        __m256i drop = _mm256_mulhi_epu16(fall, _mm256_slli_epi16(distance, 16 - 5));

        rgb.channel[c] = _mm256_sub_epi16(value, _mm256_mulhrs_epi16(drop, shorts(1 << (15 - 7))));
    }
    return rgb;
}

static void rgb_to_ycbcr(uint8_t *dst, const uint8_t *src, size_t pixels)
{
    convert_row(dst, src, pixels, ycbcr_of, rgb_to_ycbcr_c);
}

static void ycbcr_to_rgb(uint8_t *dst, const uint8_t *src, size_t pixels)
{
    convert_row(dst, src, pixels, rgb_of_ycbcr, ycbcr_to_rgb_c);
}

static void rgb_to_hsv(uint8_t *dst, const uint8_t *src, size_t pixels)
{
    convert_row(dst, src, pixels, hsv_of, rgb_to_hsv_c);
}

static void hsv_to_rgb(uint8_t *dst, const uint8_t *src, size_t pixels)
{
    convert_row(dst, src, pixels, rgb_of_hsv, hsv_to_rgb_c);
}

static inline __m256 uncurve(__m256 curved)
{
    __m256 is_cubed = _mm256_cmp_ps(curved, _mm256_set1_ps((float)LAB_KNEE), _CMP_GT_OQ);

    return _mm256_blendv_ps((curved - (float)LAB_OFFSET) * (float)LAB_SLOPE,
                            curved * curved * curved, is_cubed);
}

static void lab_to_linear(int32_t *const planes[3], const uint8_t *src, size_t pixels)
{
    /* The high lane is loaded 4 bytes before its pixels. */
    __m256i starts = _mm256_setr_epi32(0, 3, 6, 9, 4, 7, 10, 13);
    int32_t *next[3] = { planes[0], planes[1], planes[2] };

    for (; pixels >= 8; pixels -= 8, src += 24) {
        __m256i bytes = load_lanes(src, src + 8);
        __m256 curved = pick_floats(bytes, starts, 0) * LAB_L_STEP + (float)LAB_OFFSET;
        __m256 x = uncurve(curved + (pick_floats(bytes, starts, 1) - 128) * LAB_A_STEP);
        __m256 y = uncurve(curved);
        __m256 z = uncurve(curved - (pick_floats(bytes, starts, 2) - 128) * LAB_B_STEP);

        for (int c = 0; c < 3; c++) {
            __m256 sum =
                x * linear_factor(c, 0) + y * linear_factor(c, 1) + z * linear_factor(c, 2);

            store_block(next[c], round_levels(sum, LINEAR_WHITE));
            next[c] += 8;
        }
    }
    lab_to_linear_c(next, src, pixels);
}

void color_kernels_avx2(struct tone_kernels *kernels)
{
    kernels->rgb_to_ycbcr = rgb_to_ycbcr;
    kernels->ycbcr_to_rgb = ycbcr_to_rgb;
    kernels->rgb_to_hsv = rgb_to_hsv;
    kernels->hsv_to_rgb = hsv_to_rgb;
    kernels->lab_to_linear = lab_to_linear;
}
