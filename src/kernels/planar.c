#include "kernels/planar_loops.h"

#include "kernels/half.h"

void level_tables_fill(struct level_tables *tables, int channels, enum imgpre_dtype dtype)
{
    for (int c = 0; c < channels; c++) {
        for (int level = 0; level < 256; level++) {
            float value = ((float)level / tables->divide - tables->mean[c]) / tables->std[c];

            if (dtype == IMGPRE_F32)
                tables->channel[c][level] = float_to_bits(value);
            else if (dtype == IMGPRE_F16)
                tables->channel[c][level] = f16_from_float(value);
            else
                tables->channel[c][level] = bf16_from_float(value);
        }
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
    if (cpu >= CPU_AVX2)
        planar_kernels_avx2(kernels);
#else
    (void)cpu; /* on Arm the portable loops compile to NEON as they are */
#endif
}
