/* Pillow's 8-bit arithmetic for contrast, colour and sharpness. */
#ifndef KERNELS_ENHANCE_H
#define KERNELS_ENHANCE_H

#include <stddef.h>
#include <stdint.h>

#include "base/cpu.h"

enum { BOX_WEIGHT_BITS = 24 };

/* A box whose width is not whole: the sample on each side of it has a part of the weight. */
struct box_weights {
    uint32_t inner, outer; /* over the box they sum to at most 1 << BOX_WEIGHT_BITS */
};

/* The rows at the ends of a box that has just moved down by one. */
struct box_rows {
    const uint8_t *above, *last, *below;
};

/* `count` is in samples and `pixels` in pixels. A result must not overlap its sources. */
struct enhance_kernels {
    /* base + factor * (src - base) in f32, clamped and truncated. The factor is at most 2^20. */
    void (*mix)(uint8_t *dst, const uint8_t *base, const uint8_t *src, size_t count, float factor);

    /* RGB to 8-bit HSV and back, with `turn` added to the hue modulo 256. */
    void (*turn_hue)(uint8_t *dst, const uint8_t *src, size_t pixels, uint8_t turn);

    /*
     * The rounded mean of 3x3 samples, with the centre counted five times. `step` is the samples
     * in a pixel, and the three rows have one more pixel on each side than `dst`.
     */
    void (*soften)(uint8_t *dst, const uint8_t *const rows[3], size_t step, size_t count);

    /* The sums of a box lose the row above it and gain its last; `dst` is its rounded mean. */
    void (*slide_box)(uint8_t *dst, uint32_t *sums, struct box_rows rows,
                      struct box_weights weights, size_t count);

    /* Adds `percent` of src - blurred, truncated, where that difference exceeds `threshold`. */
    void (*unsharp)(uint8_t *dst, const uint8_t *src, const uint8_t *blurred, size_t count,
                    int percent, int threshold);
};

void enhance_kernels_init(struct enhance_kernels *kernels, enum cpu cpu);
void enhance_kernels_avx2(struct enhance_kernels *kernels);
void enhance_kernels_avx512(struct enhance_kernels *kernels);

#endif
