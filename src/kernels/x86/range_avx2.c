#include "kernels/range_loops.h"
#include "kernels/x86/bytes_avx2.h"

static ALWAYS_INLINE __m256 load_eight(const void *src, size_t i, enum sample_type type)
{
    if (type == SAMPLE_F32)
        return _mm256_loadu_ps((const float *)src + i);
    return _mm256_cvtepi32_ps(
        type == SAMPLE_U8
            ? _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)((const uint8_t *)src + i)))
            : _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)((const uint16_t *)src + i))));
}

/* Packing makes 0 of what is negative, and of the lowest integer, which a NaN converts to. */
static ALWAYS_INLINE void store_levels(void *dst, size_t i, const __m256 levels[4],
                                       enum sample_type type)
{
    __m256i whole[4];

    for (size_t part = 0; part < 4; part++) {
        if (type == SAMPLE_F32)
            _mm256_storeu_ps((float *)dst + i + 8 * part, levels[part]);
        whole[part] = _mm256_cvtps_epi32(levels[part]);
    }

    __m256i first = _mm256_packus_epi32(whole[0], whole[1]);
    __m256i second = _mm256_packus_epi32(whole[2], whole[3]);

    if (type == SAMPLE_U8) {
        store_block((uint8_t *)dst + i, order_two_packs(_mm256_packus_epi16(first, second)));
    } else if (type == SAMPLE_U16) {
        store_block((uint16_t *)dst + i, order_pack(first));
        store_block((uint16_t *)dst + i + 16, order_pack(second));
    }
}

static ALWAYS_INLINE void map_blocks(void *dst, const void *src, size_t count, struct range_map map,
                                     enum sample_type from, enum sample_type to, bool has_no_data)
{
    __m256 white = _mm256_set1_ps((float)sample_max(to));
    __m256 least = _mm256_set1_ps(has_no_data ? least_present(to) : 0);
    __m256 no_data = _mm256_set1_ps(map.no_data);
    size_t i = 0;

    for (; i + RANGE_BLOCK <= count; i += RANGE_BLOCK) {
        __m256 levels[4];

        for (size_t part = 0, at = i; part < 4; part++, at += 8) {
            __m256 value = load_eight(src, at, from);
            __m256 level =
                (value - _mm256_loadu_ps(map.lows + at)) * _mm256_loadu_ps(map.factors + at);

            level = _mm256_min_ps(white, level);
            if (has_no_data || to == SAMPLE_F32)
                level = _mm256_max_ps(least, level);
            if (has_no_data)
                level = _mm256_andnot_ps(_mm256_or_ps(_mm256_cmp_ps(value, no_data, _CMP_EQ_OQ),
                                                      _mm256_cmp_ps(level, level, _CMP_UNORD_Q)),
                                         level);
            levels[part] = level;
        }
        store_levels(dst, i, levels, to);
    }
    map_samples(dst, src, i, count, map, from, to);
}

static ALWAYS_INLINE void map_between(void *dst, const void *src, size_t count,
                                      const struct range_map *map, enum sample_type from,
                                      enum sample_type to)
{
    if (map->has_no_data)
        map_blocks(dst, src, count, *map, from, to, true);
    else
        map_blocks(dst, src, count, *map, from, to, false);
}

static ALWAYS_INLINE void map_from(void *dst, const void *src, size_t count,
                                   const struct range_map *map, enum sample_type from)
{
    if (map->to == SAMPLE_U8)
        map_between(dst, src, count, map, from, SAMPLE_U8);
    else if (map->to == SAMPLE_U16)
        map_between(dst, src, count, map, from, SAMPLE_U16);
    else
        map_between(dst, src, count, map, from, SAMPLE_F32);
}

void range_map_avx2(void *dst, const void *src, size_t count, const struct range_map *map)
{
    if (map->from == SAMPLE_U8)
        map_from(dst, src, count, map, SAMPLE_U8);
    else if (map->from == SAMPLE_U16)
        map_from(dst, src, count, map, SAMPLE_U16);
    else
        map_from(dst, src, count, map, SAMPLE_F32);
}

void range_kernels_avx2(struct range_kernels *kernels)
{
    kernels->widen = range_widen;
    kernels->map = range_map_avx2;
}
