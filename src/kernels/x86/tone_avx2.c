#include "kernels/tone_loops.h"
#include "kernels/x86/bytes_avx2.h"

static void add_change(uint8_t *dst, const uint8_t *rgb, const uint8_t *before,
                       const uint8_t *after, size_t pixels)
{
    /* Which of 16 pixels each byte belongs to; the three blocks start at pixels 0, 8 and 16. */
    static const uint8_t owners[3][BLOCK] = {
        { 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4,  5,
          5, 5, 6, 6, 6, 7, 7, 7, 8, 8, 8, 9, 9, 9, 10, 10 },
        { 2, 3, 3, 3, 4, 4, 4,  5,  5,  5,  6,  6,  6,  7,  7,  7,
          8, 8, 8, 9, 9, 9, 10, 10, 10, 11, 11, 11, 12, 12, 12, 13 },
        { 5,  5,  6,  6,  6,  7,  7,  7,  8,  8,  8,  9,  9,  9,  10, 10,
          10, 11, 11, 11, 12, 12, 12, 13, 13, 13, 14, 14, 14, 15, 15, 15 },
    };
    size_t i = 0;

    for (; i + BLOCK <= pixels; i += BLOCK) {
        for (int part = 0; part < 3; part++) {
            size_t first = i + 8 * part;
            size_t byte = 3 * i + BLOCK * part;
            __m256i owner = load_block(owners[part]);
            __m256i from = _mm256_shuffle_epi8(load_twice(before + first), owner);
            __m256i to = _mm256_shuffle_epi8(load_twice(after + first), owner);
            __m256i raised = _mm256_adds_epu8(load_block(rgb + byte), _mm256_subs_epu8(to, from));

            store_block(dst + byte, _mm256_subs_epu8(raised, _mm256_subs_epu8(from, to)));
        }
    }
    add_change_c(dst + 3 * i, rgb + 3 * i, before + i, after + i, pixels - i);
}

/* Byte `which` of each 32-bit word, as a float. */
static inline __m256 corner(__m256i corners, int which)
{
    return pick_floats(corners, _mm256_setr_epi32(0, 4, 8, 12, 0, 4, 8, 12), which);
}

static void blend_corners(uint8_t *dst, const uint32_t *corners, const float *across, float down,
                          size_t count)
{
    if (count < BLOCK) {
        blend_corners_c(dst, corners, across, down, count);
        return;
    }
    for (size_t i = 0; i < count; i += BLOCK) {
        size_t start = block_start(i, count);
        __m256i words[4];

        for (int part = 0; part < 4; part++) {
            __m256i four = load_block(corners + start + 8 * part);
            __m256 right = _mm256_loadu_ps(across + start + 8 * part);
            __m256 top = corner(four, 0) * (1 - right) + corner(four, 1) * right;
            __m256 bottom = corner(four, 2) * (1 - right) + corner(four, 3) * right;

            words[part] = _mm256_cvtps_epi32(top * (1 - down) + bottom * down);
        }
        store_block(dst + start, pack_in_order(words));
    }
}

/* Bytes 4 * quarter to 4 * quarter + 3 of each lane, as floats. */
static inline __m256 quarter_floats(__m256i bytes, int quarter)
{
    return pick_floats(bytes, _mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), 4 * quarter);
}

static void correct_u8(uint8_t *dst, const uint8_t *src, const uint8_t *flat, const uint8_t *dark,
                       const float *reference, size_t count)
{
    if (count < BLOCK) {
        correct_u8_c(dst, src, flat, dark, reference, count);
        return;
    }
    for (size_t i = 0; i < count; i += BLOCK) {
        size_t start = block_start(i, count);
        __m256i signal = load_block(src + start);
        __m256i light = load_block(flat + start);
        __m256i words[4];

        if (dark) {
            signal = _mm256_subs_epu8(signal, load_block(dark + start));
            light = _mm256_subs_epu8(light, load_block(dark + start));
        }
        for (int quarter = 0; quarter < 4; quarter++) {
            const float *four = reference + start + 4 * quarter;
            __m256 scaled = quarter_floats(signal, quarter) * _mm256_loadu2_m128(four + 16, four);

            /* A division by zero converts to the most negative integer, which packs to 0. */
            words[quarter] = _mm256_cvtps_epi32(scaled / quarter_floats(light, quarter));
        }
        store_block(dst + start, pack_by_lanes(words));
    }
}

void tone_kernels_avx2(struct tone_kernels *kernels)
{
    kernels->add_change = add_change;
    kernels->blend_corners = blend_corners;
    kernels->correct_u8 = correct_u8;
}
