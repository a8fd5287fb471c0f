#include "kernels/pixel_loops.h"

void pixel_kernels_init(struct pixel_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct pixel_kernels){
        .widen = widen_c,
        .narrow = narrow_c,
        .u8_to_float = u8_to_float_c,
        .u16_to_float = u16_to_float_c,
        .float_to_u8 = float_to_u8_c,
        .float_to_u16 = float_to_u16_c,
        .gray_u8 = gray_u8_c,
        .map_channels = map_channels_c,
        .look_up = look_up_c,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        pixel_kernels_avx2(kernels);
#elif defined(__aarch64__)
    if (cpu >= CPU_NEON)
        pixel_kernels_neon(kernels);
#else
    (void)cpu;
#endif
}
