/* From interleaved pixels into a tensor. */
#ifndef KERNELS_PLANAR_H
#define KERNELS_PLANAR_H

#include <stdbool.h>

#include "base/cpu.h"
#include "base/image.h"

/* Where each channel of a row goes. */
struct planes {
    void *channel[MAX_CHANNELS];
    size_t step; /* elements from a pixel to the next: 1 for NCHW, the channel count for NHWC */
    int channels;
};

/* What each level of each channel becomes. */
struct level_tables {
    uint32_t channel[MAX_COLOR_CHANNELS][256]; /* in the low bits */
    /* If set, entry v of channel c is (v / divide - mean[c]) / std[c], with each step in f32. */
    bool has_formula;
    float divide, mean[MAX_COLOR_CHANNELS], std[MAX_COLOR_CHANNELS];
};

/* The entry for a value, as f32, f16 or bf16. */
uint32_t level_entry(float value, enum imgpre_dtype dtype);

struct planar_kernels {
    /* Stores the bytes as they are. */
    void (*split_8)(const struct planes *dst, const uint8_t *src, size_t pixels);
    /* Store 16 or 32 bits of each byte's table entry. */
    void (*look_up_16)(const struct planes *dst, const uint8_t *src, size_t pixels,
                       const struct level_tables *tables);
    void (*look_up_32)(const struct planes *dst, const uint8_t *src, size_t pixels,
                       const struct level_tables *tables);
};

void planar_kernels_init(struct planar_kernels *kernels, enum cpu cpu);
void planar_kernels_avx2(struct planar_kernels *kernels);

#endif
