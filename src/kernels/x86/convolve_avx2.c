#include "kernels/convolve_loops.h"
#include "kernels/x86/bytes_avx2.h"

enum { LANES = 8, VECTORS = SUMS_AT_ONCE / LANES };

/* Unlike an __m256i, it stays in one register from each addition to the next. */
typedef int32_t eight_sums __attribute__((vector_size(BLOCK)));

static inline __m256i round_sums(__m256i sums, __m256i shift, __m256i under_half)
{
    __m256i is_odd = _mm256_srav_epi32(sums, shift) & _mm256_set1_epi32(1);

    return _mm256_srav_epi32(_mm256_add_epi32(_mm256_add_epi32(sums, under_half), is_odd), shift);
}

static void sum_pairs(uint8_t *restrict dst, const struct sample_pair *src, size_t count,
                      const struct pair_filter *filter)
{
    __m256i shift = _mm256_set1_epi32(filter->shift);
    __m256i under_half = _mm256_set1_epi32((1 << (filter->shift - 1)) - 1);

    if (count < SUMS_AT_ONCE) {
        sum_pairs_c(dst, src, count, filter);
        return;
    }
    for (size_t next = 0; next < count; next += SUMS_AT_ONCE) {
        size_t first = min_size(next, count - SUMS_AT_ONCE);
        eight_sums sums[VECTORS];
        __m256i words[VECTORS];

        for (int k = 0; k < VECTORS; k++)
            sums[k] = (eight_sums)_mm256_set1_epi32(filter->start);
        for (size_t t = 0; t < filter->count; t++) {
            const struct sample_pair *pairs = src + first + filter->taps[t].offset;
            __m256i weights = _mm256_broadcastd_epi32(_mm_loadu_si32(&filter->taps[t].weights));

            for (int k = 0; k < VECTORS; k++)
                sums[k] += (eight_sums)_mm256_madd_epi16(load_block(pairs + k * LANES), weights);
        }
        for (int k = 0; k < VECTORS; k++)
            words[k] = round_sums((__m256i)sums[k], shift, under_half);
        store_block(dst + first, pack_in_order(words));
        store_block(dst + first + BLOCK, pack_in_order(words + VECTORS / 2));
    }
}

void convolve_kernels_avx2(struct convolve_kernels *kernels)
{
    kernels->pair_up = pair_up_c; /* the compiler vectorises it well */
    kernels->sum_pairs = sum_pairs;
}
