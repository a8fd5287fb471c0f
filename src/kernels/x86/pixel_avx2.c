#include "kernels/pixel_loops.h"
#include "kernels/x86/bytes_avx2.h"

static void u8_to_float(float *dst, const uint8_t *src, size_t count, float divisor)
{
    size_t i = 0;

#pragma GCC unroll 4
    for (; i + 8 <= count; i += 8) {
        __m256 levels = _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(src + i)));

        if (divisor != 1)
            levels /= divisor;
        _mm256_storeu_ps(dst + i, levels);
    }
    u8_to_float_c(dst + i, src + i, count - i, divisor);
}

static void float_to_u8(uint8_t *dst, const float *src, size_t count, float factor)
{
    size_t i = 0;

    for (; i + BLOCK <= count; i += BLOCK) {
        __m256i words[4];

        for (int part = 0; part < 4; part++)
            words[part] = round_levels(_mm256_loadu_ps(src + i + 8 * part) * factor, UINT8_MAX);
        store_block(dst + i, pack_in_order(words));
    }
    float_to_u8_c(dst + i, src + i, count - i, factor);
}

static void float_to_u16(uint16_t *dst, const float *src, size_t count, float factor)
{
    size_t i = 0;

    for (; i + 16 <= count; i += 16) {
        __m256i first = round_levels(_mm256_loadu_ps(src + i) * factor, UINT16_MAX);
        __m256i second = round_levels(_mm256_loadu_ps(src + i + 8) * factor, UINT16_MAX);

        store_block(dst + i, order_pack(_mm256_packus_epi32(first, second)));
    }
    float_to_u16_c(dst + i, src + i, count - i, factor);
}

/*
 * With P the heaviest channel, gray = P - a (P - A) - b (P - B). The other two weights are at most
 * a half, so their negatives fit the signed 16 bits that the multiplier takes.
 */
static void gray_u8(uint8_t *dst, const uint8_t *src, size_t pixels, const uint32_t weights[3])
{
    if (pixels < BLOCK) {
        gray_u8_c(dst, src, pixels, weights);
        return;
    }

    int p = weights[1] > weights[0] ? 1 : 0;

    p = weights[2] > weights[p] ? 2 : p;

    int a = (p + 1) % 3;
    int b = (p + 2) % 3;
    /* Each pixel becomes the bytes A P P B. The high lane is loaded 4 bytes before its pixels. */
    __m256i starts = _mm256_setr_epi32(0, 3, 6, 9, 4, 7, 10, 13);
    __m256i spread = _mm256_add_epi8(_mm256_mullo_epi32(starts, _mm256_set1_epi32(0x01010101)),
                                     _mm256_set1_epi32(a | p << 8 | p << 16 | b << 24));
    __m256i signs = _mm256_set1_epi32((int)0xff0101ff);
    __m256i factors = factor_pair(-(int)weights[a], -(int)weights[b]);
    __m256i half = _mm256_set1_epi32(1 << (GRAY_WEIGHT_BITS - 1));

    for (size_t i = 0; i < pixels; i += BLOCK) {
        size_t start = block_start(i, pixels);
        __m256i words[4];

        for (int part = 0; part < 4; part++) {
            const uint8_t *eight = src + 3 * start + 24 * part;
            __m256i bytes = _mm256_shuffle_epi8(load_lanes(eight, eight + 8), spread);
            __m256i change = _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, signs), factors);
            __m256i base = (bytes & _mm256_set1_epi32(0xff0000)) | half;

            words[part] = _mm256_srli_epi32(_mm256_add_epi32(base, change), GRAY_WEIGHT_BITS);
        }
        store_block(dst + start, pack_in_order(words));
    }
}

static void map_channels(void *dst, const void *src, size_t pixels, const struct channel_map *map,
                         enum sample_type type)
{
    const struct byte_shuffle shuffle = byte_shuffle_for(map, type);
    __m128i source = _mm_loadu_si128((const void *)shuffle.source);
    __m128i opaque = _mm_loadu_si128((const void *)shuffle.opaque);
    size_t in_step = shuffle.pixels * shuffle.in_size;
    size_t out_step = shuffle.pixels * shuffle.out_size;
    const uint8_t *from = src;
    uint8_t *to = dst;

    /* Where the output fills its vectors, two of them make one store. */
    for (; out_step == 16 && pixels >= shuffle.reach + shuffle.pixels;
         pixels -= 2 * shuffle.pixels, from += 2 * in_step, to += 2 * out_step) {
        __m256i bytes =
            _mm256_shuffle_epi8(load_lanes(from, from + in_step), _mm256_set_m128i(source, source));

        store_block(to, bytes | _mm256_set_m128i(opaque, opaque));
    }
    for (; pixels >= shuffle.reach; pixels -= shuffle.pixels) {
        __m128i bytes = _mm_loadu_si128((const void *)from);

        _mm_storeu_si128((void *)to, _mm_shuffle_epi8(bytes, source) | opaque);
        from += in_step;
        to += out_step;
    }
    map_channels_c(to, from, pixels, map, type);
}

/*
 * A shuffle looks up 16 entries, and gives zero for a negative index. So an index that drops by 16
 * at each step collects every slice up to its own; each slice is stored XORed with the one before,
 * and all but its own cancel. The table's two halves share the indices.
 */
static void look_up(uint8_t *dst, const uint8_t *src, size_t count, const uint8_t table[256])
{
    __m256i slices[16];

    if (count < BLOCK) {
        look_up_c(dst, src, count, table);
        return;
    }
    for (int i = 0; i < 16; i++)
        slices[i] = load_twice(table + 16 * i);
    for (int i = 7; i > 0; i--) {
        slices[i] ^= slices[i - 1];
        slices[8 + i] ^= slices[8 + i - 1];
    }
    for (size_t i = 0; i < count; i += BLOCK) {
        size_t start = block_start(i, count);
        __m256i levels = load_block(src + start);
        __m256i index = levels & _mm256_set1_epi8(0x7f);
        __m256i low = _mm256_shuffle_epi8(slices[0], index);
        __m256i high = _mm256_shuffle_epi8(slices[8], index);

        for (int step = 1; step < 8; step++) {
            /* Saturation never happens, but keeps the compiler from making seven constants. */
            index = _mm256_subs_epi8(index, _mm256_set1_epi8(16));
            low ^= _mm256_shuffle_epi8(slices[step], index);
            high ^= _mm256_shuffle_epi8(slices[8 + step], index);
        }
        store_block(dst + start, _mm256_blendv_epi8(low, high, levels));
    }
}

void pixel_kernels_avx2(struct pixel_kernels *kernels)
{
    /* The compiler vectorises these three well. */
    kernels->widen = widen_c;
    kernels->narrow = narrow_c;
    kernels->u16_to_float = u16_to_float_c;

    kernels->u8_to_float = u8_to_float;
    kernels->float_to_u8 = float_to_u8;
    kernels->float_to_u16 = float_to_u16;
    kernels->gray_u8 = gray_u8;
    kernels->map_channels = map_channels;
    kernels->look_up = look_up;
}
