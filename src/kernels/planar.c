#include "kernels/planar_loops.h"

#include <string.h>

/* `size` is a constant in each caller, so the copy becomes one store. */
static inline void look_up(const struct planes *dst, const uint8_t *src, size_t pixels,
                           const struct level_tables *tables, size_t size)
{
    size_t channels = (size_t)dst->channels;
    size_t step = dst->step * size;

    for (size_t channel = 0; channel < channels; channel++) {
        const uint32_t *table = tables->channel[channel];
        uint8_t *out = dst->channel[channel];

#pragma GCC unroll 4
        for (size_t i = 0; i < pixels; i++)
            memcpy(out + i * step, &table[src[i * channels + channel]], size);
    }
}

static void look_up_16(const struct planes *dst, const uint8_t *src, size_t pixels,
                       const struct level_tables *tables)
{
    look_up(dst, src, pixels, tables, sizeof(uint16_t));
}

static void look_up_32(const struct planes *dst, const uint8_t *src, size_t pixels,
                       const struct level_tables *tables)
{
    look_up(dst, src, pixels, tables, sizeof(uint32_t));
}

void planar_kernels_init(struct planar_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct planar_kernels){
        .split_8 = split_8,
        .look_up_16 = look_up_16,
        .look_up_32 = look_up_32,
    };
#if defined(__x86_64__)
    if (cpu == CPU_AVX2)
        planar_kernels_avx2(kernels);
#else
    (void)cpu; /* on Arm the portable loops compile to NEON as they are */
#endif
}
