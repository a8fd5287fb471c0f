#include "kernels/range_loops.h"

static ALWAYS_INLINE void map_from(void *dst, const void *src, size_t count,
                                   const struct range_map *map, enum sample_type from)
{
    if (map->to == SAMPLE_U8)
        map_samples(dst, src, 0, count, *map, from, SAMPLE_U8);
    else if (map->to == SAMPLE_U16)
        map_samples(dst, src, 0, count, *map, from, SAMPLE_U16);
    else
        map_samples(dst, src, 0, count, *map, from, SAMPLE_F32);
}

static void range_map(void *dst, const void *src, size_t count, const struct range_map *map)
{
    if (map->from == SAMPLE_U8)
        map_from(dst, src, count, map, SAMPLE_U8);
    else if (map->from == SAMPLE_U16)
        map_from(dst, src, count, map, SAMPLE_U16);
    else
        map_from(dst, src, count, map, SAMPLE_F32);
}

void range_kernels_init(struct range_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct range_kernels){ .widen = range_widen, .map = range_map };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        range_kernels_avx2(kernels);
    if (cpu >= CPU_AVX512)
        range_kernels_avx512(kernels);
#else
    (void)cpu;
#endif
}
