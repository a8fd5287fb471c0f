#include <immintrin.h>
#include <string.h>

#include "kernels/rows.h"
#include "kernels/sums_loops.h"

/* Two samples of a lane stand side by side, so that one multiply-add squares and sums them. */
enum { BLOCK = 2 * CENSUS_LANES, VECTORS = CENSUS_LANES / 8 };

struct totals {
    __m256i sums[VECTORS], squares[VECTORS];
};

static ALWAYS_INLINE void add_pairs(struct totals *totals, int vector, __m128i bytes)
{
    __m256i pairs = _mm256_cvtepu8_epi16(bytes);
    __m256i sums = _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
    __m256i squares = _mm256_madd_epi16(pairs, pairs);

    totals->sums[vector] = _mm256_add_epi32(totals->sums[vector], sums);
    totals->squares[vector] = _mm256_add_epi32(totals->squares[vector], squares);
}

static ALWAYS_INLINE void add_block(struct totals *totals, const uint8_t *src)
{
    for (int vector = 0; vector < VECTORS; vector += 2) {
        __m128i first = _mm_loadu_si128((const __m128i *)(src + 8 * vector));
        __m128i second = _mm_loadu_si128((const __m128i *)(src + 8 * vector + CENSUS_LANES));

        add_pairs(totals, vector, _mm_unpacklo_epi8(first, second));
        add_pairs(totals, vector + 1, _mm_unpackhi_epi8(first, second));
    }
}

static void add_to_lanes(struct sums_lanes *lanes, const uint8_t *src, size_t count)
{
    size_t whole = count - count % BLOCK;
    uint8_t tail[BLOCK] = { 0 };
    struct totals totals;

    /* Copied early, the tail has left the store buffer by the time that it is read. */
    memcpy(tail, src + whole, count - whole);
    for (int vector = 0; vector < VECTORS; vector++) {
        totals.sums[vector] = _mm256_loadu_si256((const __m256i *)lanes->sums + vector);
        totals.squares[vector] = _mm256_loadu_si256((const __m256i *)lanes->squares + vector);
    }
    for (size_t done = 0; done < whole; done += BLOCK)
        add_block(&totals, src + done);
    add_block(&totals, tail);
    for (int vector = 0; vector < VECTORS; vector++) {
        _mm256_storeu_si256((__m256i *)lanes->sums + vector, totals.sums[vector]);
        _mm256_storeu_si256((__m256i *)lanes->squares + vector, totals.squares[vector]);
    }
}

void sums_kernels_avx2(struct sums_kernels *kernels)
{
    kernels->add_to_lanes = add_to_lanes;
    kernels->add_to_columns = add_to_columns;
}
