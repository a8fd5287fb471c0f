#include "kernels/smooth_loops.h"

void smooth_kernels_init(struct smooth_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct smooth_kernels){
        .gauss_down = gauss_down_c,
        .gauss_across = gauss_across_c,
        .gauss_f32 = gauss_f32_c,
        .gauss_u8_f32 = gauss_u8_f32_c,
        .box_add = box_add_c,
        .box_slide = box_slide_c,
        .box_mean_direct = box_mean_direct_c,
        .box_totals = box_totals_c,
        .box_mean_totals = box_mean_totals_c,
        .threshold = threshold_c,
        .threshold_means = threshold_means_c,
        .any_near_edge = any_near_edge_c,
        .sauvola_limits = sauvola_limits_c,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        smooth_kernels_avx2(kernels);
    if (cpu >= CPU_AVX512)
        smooth_kernels_avx512(kernels);
#elif defined(__aarch64__)
    if (cpu >= CPU_NEON)
        smooth_kernels_neon(kernels);
#else
    (void)cpu;
#endif
}
