/* The passes with any number of taps. Pillow's weights take 23 bits, so products are 32-bit. */
#include "kernels/resample_batch.h"
#include "kernels/resample_loops.h"
#include "kernels/x86/byte_pixels_avx2.h"

static inline __m256i add_product(__m256i sum, __m256i samples, __m256i weight)
{
    return _mm256_add_epi32(sum, _mm256_mullo_epi32(samples, weight));
}

static inline void start_sums(__m256i sums[4])
{
    for (int i = 0; i < 4; i++)
        sums[i] = _mm256_set1_epi32(1 << (RESAMPLE_BITS - 1));
}

/* Each lane gets four bytes from each sum in turn. Those past `count` are of no use. */
static ALWAYS_INLINE __m256i pack_sums(const __m256i sums[4], int count)
{
    __m256i whole[4];

    for (int i = 0; i < 4; i++)
        whole[i] = _mm256_srai_epi32(sums[i < count ? i : 0], RESAMPLE_BITS);

    __m256i first = _mm256_packs_epi32(whole[0], whole[1]);

    return _mm256_packus_epi16(first, count > 2 ? _mm256_packs_epi32(whole[2], whole[3]) : first);
}

static ALWAYS_INLINE void to_columns(uint8_t *columns, const batch_rows rows, size_t offset)
{
    __m256i vectors[8];

    for (int i = 0; i < 8; i++)
        vectors[i] = load_block(rows[i] + offset);
    rows_to_columns(vectors);
    for (int i = 0; i < 8; i++)
        store_lanes(columns + 16 * i, columns + 128 + 16 * i, vectors[i]);
}

static ALWAYS_INLINE void to_rows(const batch_rows rows, const uint8_t *columns, size_t offset)
{
    __m256i vectors[8];

    for (int i = 0; i < 8; i++)
        vectors[i] = load_lanes(columns + 16 * i, columns + 128 + 16 * i);
    columns_to_rows(vectors);
    for (int i = 0; i < 8; i++)
        store_block(rows[i] + offset, vectors[i]);
}

/* Makes up to four channels of each pixel, whose samples lie `step` bytes apart. */
static ALWAYS_INLINE void weigh_loop(uint8_t *dst, const uint8_t *src, int channels, ptrdiff_t step,
                                     int taps, const struct filter_bank *bank)
{
    const struct tap_span *end = bank->spans + bank->outputs;
    const int32_t *weights = bank->weights;

    for (const struct tap_span *span = bank->spans; span < end; span++, dst += step) {
        const uint8_t *pixel = src + span->first * step;
        __m256i sums[4];

        start_sums(sums);
        for (int tap = 0; tap < taps; tap++, pixel += step) {
            __m256i weight = _mm256_set1_epi32(*weights++);

            for (int i = 0; i < channels; i++)
                sums[i] = add_product(sums[i], load_words(pixel + RESAMPLE_BATCH * i, 1), weight);
        }
        store_block(dst, order_two_packs(pack_sums(sums, channels)));
    }
}

/* The few taps of a mild bilinear resize are worth unrolling. */
static ALWAYS_INLINE void weigh_channels(uint8_t *dst, const uint8_t *src, int channels,
                                         const struct filter_bank *bank)
{
    ptrdiff_t step = RESAMPLE_BATCH * channels;

    if (bank->taps == 2)
        weigh_loop(dst, src, channels, step, 2, bank);
    else if (bank->taps == 3)
        weigh_loop(dst, src, channels, step, 3, bank);
    else if (bank->taps == 4)
        weigh_loop(dst, src, channels, step, 4, bank);
    else
        weigh_loop(dst, src, channels, step, bank->taps, bank);
}

/* Four channels at a time. The last four may overlap those before. */
static void weigh_bands(uint8_t *dst, const uint8_t *src, int channels,
                        const struct filter_bank *bank)
{
    for (int next = 0; next < channels; next += 4) {
        int offset = RESAMPLE_BATCH * min_int(next, channels - 4);

        weigh_loop(dst + offset, src + offset, 4, RESAMPLE_BATCH * channels, bank->taps, bank);
    }
}

static void weigh(uint8_t *dst, const uint8_t *src, int channels, const struct filter_bank *bank)
{
    if (channels == 1)
        weigh_channels(dst, src, 1, bank);
    else if (channels == 2)
        weigh_channels(dst, src, 2, bank);
    else if (channels == 3)
        weigh_channels(dst, src, 3, bank);
    else if (channels == 4)
        weigh_channels(dst, src, 4, bank);
    else
        weigh_bands(dst, src, channels, bank);
}

void across_u8_avx2(struct rows dst, struct rows src, int height, int channels,
                    const struct filter_bank *bank, void *scratch)
{
    across_in_batches(dst, src, height, channels, bank, scratch,
                      (struct batch_kernels){ 32, to_columns, to_rows, weigh });
}

/* Sum i takes byte i of every word, which needs fewer shuffles than widening in order. */
static ALWAYS_INLINE __m256i weigh_down(struct rows src, const int32_t *weights, int taps)
{
    const __m256i interleave =
        load_twice((const uint8_t[]){ 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15 });
    const __m256i low_byte = _mm256_set1_epi32(0xff);
    const __m256i word_starts = load_twice((const int32_t[]){ 0, 4, 8, 12 });
    const __m256i second = _mm256_or_si256(word_starts, _mm256_set1_epi32(~0xff | 1));
    const __m256i third = _mm256_or_si256(word_starts, _mm256_set1_epi32(~0xff | 2));
    __m256i sums[4];

    start_sums(sums);
    for (int tap = 0; tap < taps; tap++) {
        __m256i weight = _mm256_set1_epi32(weights[tap]);
        __m256i bytes = load_block(src.data + tap * src.stride);

        sums[0] = add_product(sums[0], _mm256_and_si256(bytes, low_byte), weight);
        sums[1] = add_product(sums[1], _mm256_shuffle_epi8(bytes, second), weight);
        sums[2] = add_product(sums[2], _mm256_shuffle_epi8(bytes, third), weight);
        sums[3] = add_product(sums[3], _mm256_srli_epi32(bytes, 24), weight);
    }
    return _mm256_shuffle_epi8(pack_sums(sums, 4), interleave);
}

static ALWAYS_INLINE void down_loop(uint8_t *restrict dst, struct rows src, size_t count,
                                    const int32_t *weights, int taps)
{
    for (size_t next = 0; next < count; next += 32) {
        size_t offset = min_size(next, count - 32);

        store_block(dst + offset, weigh_down(rows_at(src, (ptrdiff_t)offset, 0), weights, taps));
    }
}

static void down_u8(uint8_t *dst, struct rows src, size_t count, const int32_t *weights, int taps)
{
    if (count < 32)
        down_u8_loop(dst, src, count, weights, taps);
    else if (taps == 2)
        down_loop(dst, src, count, weights, 2);
    else if (taps == 3)
        down_loop(dst, src, count, weights, 3);
    else if (taps == 4)
        down_loop(dst, src, count, weights, 4);
    else
        down_loop(dst, src, count, weights, taps);
}

void resample_kernels_avx2(struct resample_kernels *kernels)
{
    kernels->across_u8 = across_u8_avx2;
    kernels->down_u8 = down_u8;
    kernels->down_f32 = down_f32_loop;
    kernels->premultiply = premultiply_row;
    kernels->unpremultiply = unpremultiply_row;
    resample_s16_kernels_avx2(kernels);
}
