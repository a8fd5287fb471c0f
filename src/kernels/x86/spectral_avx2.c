#include <immintrin.h>

#include "base/size.h"
#include "kernels/spectral.h"

/* Eight sums at once hide the latency of each one's additions. */
enum { LANES = 8, SUMS = 8, BLOCK = LANES * SUMS };

static void convolve_block(float *dst, const float *src, const struct sparse_tap *taps,
                           size_t count)
{
    __m256 sums[SUMS];

    for (int k = 0; k < SUMS; k++)
        sums[k] = _mm256_setzero_ps();
    for (size_t t = 0; t < count; t++) {
        const float *shifted = src + taps[t].offset;
        __m256 weight = _mm256_set1_ps(taps[t].weight);

        for (int k = 0; k < SUMS; k++) {
            __m256 term = _mm256_mul_ps(weight, _mm256_loadu_ps(shifted + k * LANES));

            sums[k] = _mm256_add_ps(sums[k], term);
        }
    }
    for (int k = 0; k < SUMS; k++)
        _mm256_storeu_ps(dst + k * LANES, sums[k]);
}

static void convolve_avx2(float *dst, const float *src, size_t n, const struct sparse_tap *taps,
                          size_t count)
{
    if (n < BLOCK) {
        spectral_convolve_c(dst, src, n, taps, count);
        return;
    }
    for (size_t next = 0; next < n; next += BLOCK) {
        size_t i = min_size(next, n - BLOCK);

        convolve_block(dst + i, src + i, taps, count);
    }
}

void spectral_kernels_avx2(struct spectral_kernels *kernels)
{
    kernels->convolve = convolve_avx2;
}
