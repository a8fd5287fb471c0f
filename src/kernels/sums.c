#include "kernels/sums_loops.h"

static inline void add_block(struct sums_lanes *restrict lanes, const uint8_t *restrict src,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        lanes->sums[i] += src[i];
        lanes->squares[i] += (uint16_t)(src[i] * src[i]);
    }
}

static void add_to_lanes(struct sums_lanes *restrict lanes, const uint8_t *restrict src,
                         size_t count)
{
    for (; count >= CENSUS_LANES; count -= CENSUS_LANES, src += CENSUS_LANES)
        add_block(lanes, src, CENSUS_LANES);
    add_block(lanes, src, count);
}

void sums_kernels_init(struct sums_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct sums_kernels){
        .add_to_lanes = add_to_lanes,
        .add_to_columns = add_to_columns,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        sums_kernels_avx2(kernels);
#else
    (void)cpu; /* on Arm the portable loops compile to NEON as they are */
#endif
}
