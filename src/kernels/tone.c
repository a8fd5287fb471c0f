#include "kernels/color_loops.h"
#include "kernels/tone_loops.h"

static void paint(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels,
                  const uint32_t colors[256])
{
    if (pixels == 0)
        return;

    size_t last = pixels - 1;

    /* Four bytes are one move; the next pixel overwrites the spare one. */
#pragma GCC unroll 8
    for (size_t i = 0; i < last; i++)
        memcpy(dst + 3 * i, &colors[src[i]], 4);
    memcpy(dst + 3 * last, &colors[src[last]], 3);
}

static void correct_f32(float *restrict dst, const float *src, const float *flat, const float *dark,
                        const float *reference, size_t count)
{
    /* Apart, the two loops vectorise. */
    for (size_t i = 0; i < count; i++) {
        float black = dark ? dark[i] : 0;

        dst[i] = (src[i] - black) * reference[i] / (flat[i] - black);
    }
    for (size_t i = 0; i < count; i++)
        dst[i] = flat[i] > (dark ? dark[i] : 0) ? dst[i] : 0;
}

void tone_kernels_init(struct tone_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct tone_kernels){
        .paint = paint,
        .add_change = add_change_c,
        .blend_corners = blend_corners_c,
        .correct_u8 = correct_u8_c,
        .correct_f32 = correct_f32,
        .rgb_to_hsv = rgb_to_hsv_c,
        .hsv_to_rgb = hsv_to_rgb_c,
        .rgb_to_ycbcr = rgb_to_ycbcr_c,
        .ycbcr_to_rgb = ycbcr_to_rgb_c,
        .lab_to_linear = lab_to_linear_c,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2) {
        tone_kernels_avx2(kernels);
        color_kernels_avx2(kernels);
    }
#else
    (void)cpu;
#endif
}
