/*
 * The passes with any number of taps, by dot products of four bytes. A weight is too wide for
 * those, so it is split into three signed digits of base 256, whose sums are joined at the end.
 */
#include <immintrin.h>
#include <stdbool.h>

#include "kernels/resample_loops.h"

enum {
    VECTOR = 64,
    WORDS = 16,
    QUAD = 4, /* taps in one dot product */
    DIGITS = 3,
    FEWEST_WORDS = 6, /* a strong shrink may leave fewer in use, and then transposing is faster */
    /* Added and then XORed, it turns the two low bytes of a weight into signed digits. */
    DIGIT_BIAS = 0x8080,
};

/* As __m512i, gcc would copy each sum before and after every product. */
typedef int32_t word_vector __attribute__((vector_size(VECTOR)));

struct digit_sums {
    word_vector of[DIGITS];
};

static inline struct digit_sums start_sums(void)
{
    return (struct digit_sums){ { (word_vector)_mm512_set1_epi32(1 << (RESAMPLE_BITS - 1)) } };
}

static ALWAYS_INLINE void add_quads(struct digit_sums *sums, __m512i samples,
                                    const __m512i digits[DIGITS])
{
    for (int i = 0; i < DIGITS; i++)
        sums->of[i] = (word_vector)_mm512_dpbusd_epi32((__m512i)sums->of[i], samples, digits[i]);
}

static inline __m512i join_digits(const struct digit_sums *sums)
{
    __m512i upper =
        _mm512_add_epi32(_mm512_slli_epi32((__m512i)sums->of[2], 8), (__m512i)sums->of[1]);

    return _mm512_srai_epi32(_mm512_add_epi32(_mm512_slli_epi32(upper, 8), (__m512i)sums->of[0]),
                             RESAMPLE_BITS);
}

/* Each 128-bit lane gets four bytes from each of the four sums in turn. */
static ALWAYS_INLINE __m512i pack_sums(const struct digit_sums sums[4])
{
    return _mm512_packus_epi16(_mm512_packs_epi32(join_digits(&sums[0]), join_digits(&sums[1])),
                               _mm512_packs_epi32(join_digits(&sums[2]), join_digits(&sums[3])));
}

/* Word i gets digit i of four weights. `left` may be fewer, and the missing ones are zero. */
static inline __m128i split_quad(const int32_t *weights, int left)
{
    const __m128i bias = _mm_set1_epi32(DIGIT_BIAS);
    const __m128i by_digit = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m128i quad = _mm_maskz_loadu_epi32((__mmask8)((1u << min_int(left, QUAD)) - 1), weights);

    return _mm_shuffle_epi8(_mm_xor_si128(_mm_add_epi32(quad, bias), bias), by_digit);
}

static inline __mmask64 first_bytes(ptrdiff_t count)
{
    return count >= VECTOR ? ~(__mmask64)0 : count <= 0 ? 0 : ((__mmask64)1 << count) - 1;
}

/* The scratch of across_u8, filled at its first use. */
struct digit_table {
    bool is_filled;
    /* For each quad and digit in turn, a word for each output. */
    _Alignas(VECTOR) int32_t words[];
};

static bool fits_one_load(const struct filter_bank *bank, int channels, int group)
{
    for (int x = 0; x < bank->outputs; x += group) {
        int last = min_int(x + group, bank->outputs) - 1;

        if (bank->spans[last].first - bank->spans[x].first > VECTOR / channels - QUAD)
            return false;
    }
    return true;
}

/* How many outputs a vector can make: the first quads of all must lie within one load. */
static int find_group(const struct filter_bank *bank, int channels)
{
    int group = WORDS / channels;

    while (group > 1 && !fits_one_load(bank, channels, group))
        group--;
    return group;
}

static void fill_table(struct digit_table *table, const struct filter_bank *bank)
{
    const int32_t *weights = bank->weights;
    ptrdiff_t plane = bank->outputs;

    table->is_filled = true;
    for (int x = 0; x < bank->outputs; x++, weights += bank->taps) {
        int32_t *word = table->words + x;

        for (int tap = 0; tap < bank->taps; tap += QUAD, word += DIGITS * plane) {
            __m128i digits = split_quad(weights + tap, bank->taps - tap);

            word[0] = _mm_extract_epi32(digits, 0);
            word[plane] = _mm_extract_epi32(digits, 1);
            word[2 * plane] = _mm_extract_epi32(digits, 2);
        }
    }
}

/* A batch of rows, of which the last may be repeated to fill it. Each word makes one sample. */
struct across {
    const struct filter_bank *bank;
    const struct digit_table *table;
    int channels;
    __m512i word_pixels; /* which output of its group a word belongs to */
    __m512i word_taps;   /* where its four taps lie, from that output's first */
    const uint8_t *src[RESAMPLE_BATCH];
    uint8_t *dst[RESAMPLE_BATCH];
    ptrdiff_t batch_stride;
};

/* Where the first quad of each word lies, from the group's first tap. */
static inline __m512i find_taps(const struct across *across, int x, int count)
{
    const struct tap_span *spans = across->bank->spans + x;
    unsigned firsts_only = 0x55555555u >> (2 * (WORDS - count));
    __m512i low = _mm512_maskz_loadu_epi32((__mmask16)firsts_only, spans);
    __m512i high = count <= WORDS / 2 ? low
                                      : _mm512_maskz_loadu_epi32((__mmask16)(firsts_only >> WORDS),
                                                                 spans + WORDS / 2);
    __m512i firsts =
        _mm512_permutex2var_epi32(low, _mm512_slli_epi32(across->word_pixels, 1), high);
    __m512i pixels = _mm512_sub_epi32(firsts, _mm512_set1_epi32(spans->first));

    return _mm512_add_epi32(
        _mm512_mullo_epi32(pixels, _mm512_set1_epi32(across->channels * 0x01010101)),
        across->word_taps);
}

static ALWAYS_INLINE void store_four_rows(uint8_t *const dst[4], ptrdiff_t offset, __mmask16 used,
                                          const struct digit_sums sums[4])
{
    const __m512i by_row = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m512i rows = _mm512_permutexvar_epi32(by_row, pack_sums(sums));

    _mm_mask_storeu_epi8(dst[0] + offset, used, _mm512_castsi512_si128(rows));
    _mm_mask_storeu_epi8(dst[1] + offset, used, _mm512_extracti32x4_epi32(rows, 1));
    _mm_mask_storeu_epi8(dst[2] + offset, used, _mm512_extracti32x4_epi32(rows, 2));
    _mm_mask_storeu_epi8(dst[3] + offset, used, _mm512_extracti32x4_epi32(rows, 3));
}

static ALWAYS_INLINE void weigh_group(const struct across *across, int x, int count)
{
    const struct filter_bank *bank = across->bank;
    const int32_t *words = across->table->words + x;
    ptrdiff_t channels = across->channels;
    ptrdiff_t offset = bank->spans[x].first * channels;
    __m512i taps = find_taps(across, x, count);
    struct digit_sums sums[RESAMPLE_BATCH];

    /* The CPU does not foresee so many short streams. */
    for (int row = 0; row < RESAMPLE_BATCH; row++) {
        __builtin_prefetch(across->src[row] + offset + across->batch_stride, 0, 2);
        sums[row] = start_sums();
    }
    for (int tap = 0; tap < bank->taps; tap += QUAD, offset += QUAD * channels) {
        __mmask64 inside = first_bytes(bank->inputs * channels - offset);
        __m512i digits[DIGITS];

        for (int i = 0; i < DIGITS; i++, words += bank->outputs)
            digits[i] = _mm512_permutexvar_epi32(across->word_pixels, _mm512_loadu_si512(words));
        for (int row = 0; row < RESAMPLE_BATCH; row++) {
            __m512i window = _mm512_maskz_loadu_epi8(inside, across->src[row] + offset);

            add_quads(&sums[row], _mm512_permutexvar_epi8(taps, window), digits);
        }
    }
    for (int row = 0; row < RESAMPLE_BATCH; row += 4)
        store_four_rows(across->dst + row, x * channels, (__mmask16)first_bytes(count * channels),
                        sums + row);
}

static void across_u8(struct rows dst, struct rows src, int height, int channels,
                      const struct filter_bank *bank, void *scratch)
{
    struct digit_table *table = scratch;
    int group = find_group(bank, channels);
    int32_t word_pixels[WORDS];
    int32_t word_taps[WORDS];

    if (group * channels < FEWEST_WORDS) {
        across_u8_avx2(dst, src, height, channels, bank, scratch);
        return;
    }
    if (!table->is_filled)
        fill_table(table, bank);
    for (int word = 0; word < WORDS; word++) {
        word_pixels[word] = word / channels;
        word_taps[word] = word % channels * 0x01010101 + channels * 0x03020100;
    }

    struct across across = { .bank = bank,
                             .table = table,
                             .channels = channels,
                             .batch_stride = RESAMPLE_BATCH * src.stride,
                             .word_pixels = _mm512_loadu_si512(word_pixels),
                             .word_taps = _mm512_loadu_si512(word_taps) };

    for (int top = 0; top < height; top += RESAMPLE_BATCH) {
        for (int row = 0; row < RESAMPLE_BATCH; row++) {
            across.src[row] = src.data + min_int(top + row, height - 1) * src.stride;
            across.dst[row] = dst.data + min_int(top + row, height - 1) * dst.stride;
        }
        for (int x = 0; x < bank->outputs; x += group)
            weigh_group(&across, x, min_int(group, bank->outputs - x));
    }
}

/* Interleaves four rows, in the order that pack_sums undoes. */
static ALWAYS_INLINE void add_four_rows(struct digit_sums sums[4], const __m512i rows[QUAD],
                                        __m128i quad)
{
    __m512i all = _mm512_broadcast_i32x4(quad);
    const __m512i digits[DIGITS] = { _mm512_shuffle_epi32(all, _MM_PERM_AAAA),
                                     _mm512_shuffle_epi32(all, _MM_PERM_BBBB),
                                     _mm512_shuffle_epi32(all, _MM_PERM_CCCC) };
    __m512i upper_low = _mm512_unpacklo_epi8(rows[0], rows[1]);
    __m512i upper_high = _mm512_unpackhi_epi8(rows[0], rows[1]);
    __m512i lower_low = _mm512_unpacklo_epi8(rows[2], rows[3]);
    __m512i lower_high = _mm512_unpackhi_epi8(rows[2], rows[3]);

    add_quads(&sums[0], _mm512_unpacklo_epi16(upper_low, lower_low), digits);
    add_quads(&sums[1], _mm512_unpackhi_epi16(upper_low, lower_low), digits);
    add_quads(&sums[2], _mm512_unpacklo_epi16(upper_high, lower_high), digits);
    add_quads(&sums[3], _mm512_unpackhi_epi16(upper_high, lower_high), digits);
}

static void down_u8(uint8_t *dst, struct rows src, size_t count, const int32_t *weights, int taps)
{
    for (size_t offset = 0; offset < count; offset += VECTOR) {
        __mmask64 inside = first_bytes((ptrdiff_t)(count - offset));
        struct digit_sums sums[4] = { start_sums(), start_sums(), start_sums(), start_sums() };

        for (int tap = 0; tap < taps; tap += QUAD) {
            __m512i rows[QUAD];

            for (int i = 0; i < QUAD; i++)
                rows[i] = _mm512_maskz_loadu_epi8(
                    inside, src.data + min_int(tap + i, taps - 1) * src.stride + offset);
            add_four_rows(sums, rows, split_quad(weights + tap, taps - tap));
        }
        _mm512_mask_storeu_epi8(dst + offset, inside, pack_sums(sums));
    }
}

void resample_kernels_avx512(struct resample_kernels *kernels)
{
    kernels->across_u8 = across_u8;
    kernels->down_u8 = down_u8;
}
