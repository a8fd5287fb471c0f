/* Changes of depth and of channels, and table look-up. */
#ifndef KERNELS_PIXEL_H
#define KERNELS_PIXEL_H

#include "base/cpu.h"
#include "base/image.h"

enum { GRAY_WEIGHT_BITS = 16 };

/* In a channel map: not a channel of the source, but full alpha. */
enum { CHANNEL_OPAQUE = -1 };

struct channel_map {
    int in, out; /* channel counts */
    int source[MAX_CHANNELS];
};

/* `count` is in samples and `pixels` in pixels. Buffers must not overlap. */
struct pixel_kernels {
    /* v * 257, and round(v / 257). */
    void (*widen)(uint16_t *dst, const uint8_t *src, size_t count);
    void (*narrow)(uint8_t *dst, const uint16_t *src, size_t count);

    /* v / divisor. */
    void (*u8_to_float)(float *dst, const uint8_t *src, size_t count, float divisor);
    void (*u16_to_float)(float *dst, const uint16_t *src, size_t count, float divisor);

    /* v * factor, rounded half to even and clamped. NaN becomes 0. */
    void (*float_to_u8)(uint8_t *dst, const float *src, size_t count, float factor);
    void (*float_to_u16)(uint16_t *dst, const float *src, size_t count, float factor);

    /* RGB to gray, rounded half up. The weights sum to 1 << GRAY_WEIGHT_BITS. */
    void (*gray_u8)(uint8_t *dst, const uint8_t *src, size_t pixels, const uint32_t weights[3]);

    /* Picks, repeats and reorders channels. */
    void (*map_channels)(void *dst, const void *src, size_t pixels, const struct channel_map *map,
                         enum sample_type type);

    void (*look_up)(uint8_t *dst, const uint8_t *src, size_t count, const uint8_t table[256]);
};

void pixel_kernels_init(struct pixel_kernels *kernels, enum cpu cpu);
void pixel_kernels_avx2(struct pixel_kernels *kernels);
void pixel_kernels_neon(struct pixel_kernels *kernels);

#endif
