#include "kernels/planar_loops.h"

#include "kernels/half.h"

uint32_t level_entry(float value, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F32)
        return float_to_bits(value);
    return dtype == IMGPRE_F16 ? f16_from_float(value) : bf16_from_float(value);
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
    if (cpu >= CPU_AVX2)
        planar_kernels_avx2(kernels);
#else
    (void)cpu; /* on Arm the portable loops compile to NEON as they are */
#endif
}
