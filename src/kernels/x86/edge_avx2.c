/* A row's last vector overlaps the one before it, so only rows shorter than a vector go to C. */
#include "kernels/edge_loops.h"
#include "kernels/x86/bytes_avx2.h"

enum { SHORTS = BLOCK / 2 };

/* 32 values in the order that unpacking gives, and that packing undoes. */
struct wide {
    __m256i low, high;
};

static ALWAYS_INLINE __m256i load_bytes(const void *row, size_t i)
{
    return load_block((const uint8_t *)row + i);
}

/* weight * (a - b), widened by the same instruction. */
static ALWAYS_INLINE struct wide difference(__m256i a, __m256i b, int weight)
{
    __m256i weights = _mm256_set1_epi16((short)(weight - 256 * weight));

    return (struct wide){ _mm256_maddubs_epi16(_mm256_unpacklo_epi8(a, b), weights),
                          _mm256_maddubs_epi16(_mm256_unpackhi_epi8(a, b), weights) };
}

static ALWAYS_INLINE struct wide add(struct wide a, struct wide b)
{
    return (struct wide){ _mm256_add_epi16(a.low, b.low), _mm256_add_epi16(a.high, b.high) };
}

static ALWAYS_INLINE struct wide subtract(struct wide a, struct wide b)
{
    return (struct wide){ _mm256_sub_epi16(a.low, b.low), _mm256_sub_epi16(a.high, b.high) };
}

static ALWAYS_INLINE void derive(struct stencil rows, size_t i, enum gradient_mask mask,
                                 struct wide *dx, struct wide *dy)
{
    int weight = mask == GRADIENT_SOBEL ? 2 : 1;
    struct wide falling = difference(load_bytes(rows.below, i + 2), load_bytes(rows.above, i), 1);
    struct wide rising = difference(load_bytes(rows.above, i + 2), load_bytes(rows.below, i), 1);

    if (mask == GRADIENT_ROBERTS) {
        *dx = difference(load_bytes(rows.middle, i + 1), load_bytes(rows.above, i), 1);
        *dy = difference(load_bytes(rows.middle, i), load_bytes(rows.above, i + 1), 1);
        return;
    }
    *dx = add(add(falling, rising),
              difference(load_bytes(rows.middle, i + 2), load_bytes(rows.middle, i), weight));
    *dy = add(subtract(falling, rising),
              difference(load_bytes(rows.below, i + 1), load_bytes(rows.above, i + 1), weight));
}

static ALWAYS_INLINE __m256i pair_lengths(__m256i pairs)
{
    return _mm256_cvtps_epi32(_mm256_sqrt_ps(_mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, pairs))));
}

static ALWAYS_INLINE __m256i measure_shorts(__m256i dx, __m256i dy, enum gradient_measure measure)
{
    if (measure == GRADIENT_L2)
        return _mm256_packs_epi32(pair_lengths(_mm256_unpacklo_epi16(dx, dy)),
                                  pair_lengths(_mm256_unpackhi_epi16(dx, dy)));
    if (measure == GRADIENT_L1)
        return _mm256_add_epi16(_mm256_abs_epi16(dx), _mm256_abs_epi16(dy));
    return _mm256_abs_epi16(measure == GRADIENT_X ? dx : dy);
}

static ALWAYS_INLINE void gradient_row(uint8_t *dst, struct stencil rows, size_t n,
                                       enum gradient_mask mask, enum gradient_measure measure)
{
    for (size_t next = 0; next < n; next += BLOCK) {
        size_t i = block_start(next, n);
        struct wide dx, dy;

        derive(rows, i, mask, &dx, &dy);
        store_block(dst + i, _mm256_packus_epi16(measure_shorts(dx.low, dy.low, measure),
                                                 measure_shorts(dx.high, dy.high, measure)));
    }
}

static ALWAYS_INLINE void gradient_with(uint8_t *dst, struct stencil rows, size_t n,
                                        enum gradient_mask mask, enum gradient_measure measure)
{
    if (measure == GRADIENT_L2)
        gradient_row(dst, rows, n, mask, GRADIENT_L2);
    else if (measure == GRADIENT_L1)
        gradient_row(dst, rows, n, mask, GRADIENT_L1);
    else if (measure == GRADIENT_X)
        gradient_row(dst, rows, n, mask, GRADIENT_X);
    else
        gradient_row(dst, rows, n, mask, GRADIENT_Y);
}

static void gradient_u8_avx2(uint8_t *dst, const struct stencil *rows, size_t n,
                             enum gradient_mask mask, enum gradient_measure measure)
{
    if (n < BLOCK)
        edge_gradient_u8_c(dst, rows, n, mask, measure);
    else if (mask == GRADIENT_SOBEL)
        gradient_with(dst, *rows, n, GRADIENT_SOBEL, measure);
    else if (mask == GRADIENT_PREWITT)
        gradient_with(dst, *rows, n, GRADIENT_PREWITT, measure);
    else
        gradient_with(dst, *rows, n, GRADIENT_ROBERTS, measure);
}

static ALWAYS_INLINE __m256i headings_of(__m256i dx, __m256i dy)
{
    __m256i run = _mm256_abs_epi16(dx);
    __m256i rise = _mm256_abs_epi16(dy);
    __m256i bound = _mm256_mulhi_epu16(run, _mm256_set1_epi16(2 * TAN_22_5));
    __m256i is_down = _mm256_cmpgt_epi16(_mm256_sub_epi16(rise, _mm256_add_epi16(run, run)), bound);
    __m256i signs_differ = _mm256_srli_epi16(_mm256_xor_si256(dx, dy), 15);
    __m256i diagonal = _mm256_add_epi16(signs_differ, _mm256_set1_epi16(HEADING_DOWN_RIGHT));
    __m256i heading = _mm256_blendv_epi8(diagonal, _mm256_set1_epi16(HEADING_DOWN), is_down);

    return _mm256_and_si256(heading, _mm256_cmpgt_epi16(rise, bound));
}

static ALWAYS_INLINE void store_in_order(int16_t *dst, __m256i low, __m256i high)
{
    store_block(dst, _mm256_permute2x128_si256(low, high, 0x20));
    store_block(dst + SHORTS, _mm256_permute2x128_si256(low, high, 0x31));
}

static void slopes_u8_avx2(int16_t *strengths, int16_t *headings, const struct stencil *rows,
                           size_t n)
{
    struct stencil own = *rows;

    if (n < BLOCK) {
        edge_slopes_u8_c(strengths, headings, rows, n);
        return;
    }
    for (size_t next = 0; next < n; next += BLOCK) {
        size_t i = block_start(next, n);
        struct wide dx, dy;

        derive(own, i, GRADIENT_SOBEL, &dx, &dy);
        store_in_order(strengths + i, measure_shorts(dx.low, dy.low, GRADIENT_L1),
                       measure_shorts(dx.high, dy.high, GRADIENT_L1));
        store_in_order(headings + i, headings_of(dx.low, dy.low), headings_of(dx.high, dy.high));
    }
}

static ALWAYS_INLINE __m256i load_shorts(const void *row, size_t i)
{
    return load_bytes(row, i * sizeof(int16_t));
}

/* What a pixel must exceed if it has this heading, and 0 if it has another. */
static ALWAYS_INLINE __m256i rival(__m256i headings, enum heading heading, __m256i before,
                                   __m256i after)
{
    bool wins_ties = heading == HEADING_ACROSS || heading == HEADING_DOWN;

    if (wins_ties)
        after = _mm256_sub_epi16(after, _mm256_set1_epi16(1));
    return _mm256_and_si256(_mm256_max_epi16(before, after),
                            _mm256_cmpeq_epi16(headings, _mm256_set1_epi16((short)heading)));
}

static ALWAYS_INLINE __m256i ridge_marks(struct stencil rows, const int16_t *headings, size_t i,
                                         __m256i low, __m256i high)
{
    __m256i heading = load_shorts(headings, i);
    __m256i value = load_shorts(rows.middle, i + 1);
    __m256i straight = _mm256_or_si256(rival(heading, HEADING_ACROSS, load_shorts(rows.middle, i),
                                             load_shorts(rows.middle, i + 2)),
                                       rival(heading, HEADING_DOWN, load_shorts(rows.above, i + 1),
                                             load_shorts(rows.below, i + 1)));
    __m256i diagonal =
        _mm256_or_si256(rival(heading, HEADING_DOWN_RIGHT, load_shorts(rows.above, i),
                              load_shorts(rows.below, i + 2)),
                        rival(heading, HEADING_DOWN_LEFT, load_shorts(rows.above, i + 2),
                              load_shorts(rows.below, i)));
    __m256i hurdle = _mm256_max_epi16(_mm256_or_si256(straight, diagonal), low);
    __m256i mark = _mm256_sub_epi16(_mm256_set1_epi16(MARK_WEAK), _mm256_cmpgt_epi16(value, high));

    return _mm256_and_si256(mark, _mm256_cmpgt_epi16(value, hurdle));
}

static void ridges_i16_avx2(uint8_t *marks, const struct stencil *strengths,
                            const int16_t *headings, size_t n, int16_t low, int16_t high)
{
    struct stencil rows = *strengths;
    __m256i lows = _mm256_set1_epi16(low);
    __m256i highs = _mm256_set1_epi16(high);

    if (n < BLOCK) {
        edge_ridges_i16_c(marks, strengths, headings, n, low, high);
        return;
    }
    for (size_t next = 0; next < n; next += BLOCK) {
        size_t i = block_start(next, n);
        __m256i packed = _mm256_packus_epi16(ridge_marks(rows, headings, i, lows, highs),
                                             ridge_marks(rows, headings, i + SHORTS, lows, highs));

        store_block(marks + i, order_pack(packed));
    }
}

static ALWAYS_INLINE uint64_t bits_where(const uint8_t *marks, enum mark mark)
{
    __m256i wanted = _mm256_set1_epi8((char)mark);
    uint32_t first = _mm256_movemask_epi8(_mm256_cmpeq_epi8(load_bytes(marks, 0), wanted));
    uint32_t second = _mm256_movemask_epi8(_mm256_cmpeq_epi8(load_bytes(marks, BLOCK), wanted));

    return (uint64_t)second << BLOCK | first;
}

static void pack_marks_avx2(uint64_t *weak, uint64_t *strong, const uint8_t *marks, size_t n)
{
    for (; n >= WORD_BITS; n -= WORD_BITS, marks += WORD_BITS) {
        *weak++ = bits_where(marks, MARK_WEAK);
        *strong++ = bits_where(marks, MARK_STRONG);
    }
    edge_pack_marks_c(weak, strong, marks, n);
}

static void unpack_bits_avx2(uint8_t *dst, const uint64_t *bits, size_t words)
{
    const int64_t each_byte = 0x0101010101010101;
    __m256i own_byte = _mm256_setr_epi64x(0, each_byte, 2 * each_byte, 3 * each_byte);
    __m256i own_bit = _mm256_set1_epi64x((int64_t)0x8040201008040201);

    for (size_t word = 0; word < words; word++) {
        for (int shift = 0; shift < WORD_BITS; shift += BLOCK, dst += BLOCK) {
            __m256i half = _mm256_set1_epi32((int)(bits[word] >> shift));
            __m256i picked = _mm256_and_si256(_mm256_shuffle_epi8(half, own_byte), own_bit);

            store_block(dst, _mm256_cmpeq_epi8(picked, own_bit));
        }
    }
}

void edge_kernels_avx2(struct edge_kernels *kernels)
{
    edge_kernels_use_loops(kernels);
    kernels->gradient_u8 = gradient_u8_avx2;
    kernels->slopes_u8 = slopes_u8_avx2;
    kernels->ridges_i16 = ridges_i16_avx2;
    kernels->pack_marks = pack_marks_avx2;
    kernels->unpack_bits = unpack_bits_avx2;
}
