#include <immintrin.h>

#include "kernels/range.h"

enum { LANES = 16 };

/* Only from bytes to bytes, where arithmetic is the limit and not memory. */
static void range_map(void *dst, const void *src, size_t count, const struct range_map *map)
{
    struct range_map rest = *map;
    bool is_plain = map->from == SAMPLE_U8 && map->to == SAMPLE_U8 && !map->has_no_data;
    const uint8_t *from = src;
    uint8_t *to = dst;
    size_t i = 0;

    for (; is_plain && i + LANES <= count; i += LANES) {
        __m512i words = _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)(from + i)));
        __m512 levels = (_mm512_cvtepi32_ps(words) - _mm512_loadu_ps(rest.lows + i)) *
                        _mm512_loadu_ps(rest.factors + i);
        __m512i whole = _mm512_cvtps_epu32(_mm512_max_ps(levels, _mm512_setzero_ps()));

        _mm_storeu_si128((void *)(to + i), _mm512_cvtusepi32_epi8(whole));
    }
    rest.lows += i;
    rest.factors += i;
    if (i < count)
        range_map_avx2(to + i, from + i, count - i, &rest);
}

void range_kernels_avx512(struct range_kernels *kernels)
{
    kernels->map = range_map;
}
