#include <immintrin.h>

#include "kernels/png_loops.h"

/* What counts is the chain from one pixel's result to the next, so each filter picks its form. */
struct neighbours {
    __m128i left; /* bytes for Sub and Average; 16-bit lanes for Paeth, as is `corner` */
    __m128i corner;
};

/* The average instruction rounds up, which on inverted values is to round down. */
static inline __m128i undo_average(__m128i left, __m128i difference, __m128i up)
{
    __m128i ones = _mm_set1_epi8(-1);
    __m128i inverted = _mm_avg_epu8(_mm_xor_si128(left, ones), _mm_xor_si128(up, ones));

    return _mm_sub_epi8(_mm_add_epi8(difference, ones), inverted);
}

/* As paeth_after_left(), with the difference added to each candidate while they are compared. */
static inline __m128i undo_paeth(__m128i left, __m128i difference, __m128i up, __m128i corner)
{
    __m128i base = _mm_add_epi16(_mm_add_epi16(corner, corner), _mm_sub_epi16(corner, up));
    /* It never saturates, but the compiler cannot move `left` to the start of this sum. */
    __m128i pivot = _mm_subs_epi16(base, left);
    __m128i low = _mm_min_epi16(left, up);
    __m128i high = _mm_max_epi16(left, up);
    __m128i otherwise =
        _mm_blendv_epi8(_mm_add_epi8(low, difference), _mm_add_epi8(corner, difference),
                        _mm_cmpgt_epi16(high, pivot));

    return _mm_blendv_epi8(_mm_add_epi8(high, difference), otherwise, _mm_cmpgt_epi16(pivot, low));
}

static inline uint32_t unfilter_pixel(enum row_filter filter, struct neighbours *neighbours,
                                      uint32_t difference_bytes, uint32_t up_bytes)
{
    __m128i difference = _mm_cvtsi32_si128((int)difference_bytes);
    __m128i up = _mm_cvtsi32_si128((int)up_bytes);

    if (filter == ROW_FILTER_PAETH) {
        up = _mm_cvtepu8_epi16(up);
        neighbours->left =
            undo_paeth(neighbours->left, _mm_cvtepu8_epi16(difference), up, neighbours->corner);
        neighbours->corner = up;
        return (uint32_t)_mm_cvtsi128_si32(_mm_packus_epi16(neighbours->left, neighbours->left));
    }
    neighbours->left = filter == ROW_FILTER_SUB ? _mm_add_epi8(neighbours->left, difference)
                                                : undo_average(neighbours->left, difference, up);
    return (uint32_t)_mm_cvtsi128_si32(neighbours->left);
}

#include "kernels/png_unfilter_walk.h"

void png_kernels_avx2(struct png_kernels *kernels)
{
    kernels->filter = png_filter_loop;
    kernels->unfilter = unfilter_by_pixels;
}
