/* Pseudo-colour, equalisation, flat-field correction and colour spaces. */
#ifndef KERNELS_TONE_H
#define KERNELS_TONE_H

#include "base/cpu.h"
#include "base/image.h"

/* From three bytes a pixel to three others. */
typedef void color_kernel(uint8_t *dst, const uint8_t *src, size_t pixels);

enum {
    LINEAR_WHITE = 16383, /* the scale of lab_to_linear's results */
};

/* `count` is in samples and `pixels` in pixels. Buffers must not overlap, unless stated. */
struct tone_kernels {
    /* Gray to RGB, through colours whose bytes are R, G, B and one unused. */
    void (*paint)(uint8_t *dst, const uint8_t *src, size_t pixels, const uint32_t colors[256]);

    /* Adds after - before to each channel of an RGB pixel, and clamps. */
    void (*add_change)(uint8_t *dst, const uint8_t *rgb, const uint8_t *before,
                       const uint8_t *after, size_t pixels);

    /*
     * Bilinear blend, across and then down. From its lowest byte up, each of `corners` holds the
     * top left, top right, bottom left and bottom right value. The fractions lie in 0..1.
     */
    void (*blend_corners)(uint8_t *dst, const uint32_t *corners, const float *across, float down,
                          size_t count);

    /*
     * (src - dark) * reference / (flat - dark), rounded half to even and clamped; 0 where the flat
     * is not above the dark. `dark` may be NULL. References lie in 0..255.
     */
    void (*correct_u8)(uint8_t *dst, const uint8_t *src, const uint8_t *flat, const uint8_t *dark,
                       const float *reference, size_t count);
    /* The same for any references, neither rounded nor clamped. */
    void (*correct_f32)(float *dst, const float *src, const float *flat, const float *dark,
                        const float *reference, size_t count);

    /* In OpenCV's 8-bit ranges. */
    color_kernel *rgb_to_hsv, *hsv_to_rgb, *rgb_to_ycbcr, *ycbcr_to_rgb;

    /* 8-bit Lab to a plane each of linear red, green and blue, from 0 to LINEAR_WHITE. */
    void (*lab_to_linear)(int32_t *const planes[3], const uint8_t *src, size_t pixels);
};

void tone_kernels_init(struct tone_kernels *kernels, enum cpu cpu);
void tone_kernels_avx2(struct tone_kernels *kernels);
void color_kernels_avx2(struct tone_kernels *kernels);

#endif
