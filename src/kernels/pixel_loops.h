/* The portable pixel kernels. They are inline so that the vector forms can finish a row with them.
 */
#ifndef KERNELS_PIXEL_LOOPS_H
#define KERNELS_PIXEL_LOOPS_H

#include <string.h>

#include "kernels/pixel.h"

/* NaN becomes 0. */
static inline float clamp_level(float value, float max)
{
    value = value > 0 ? value : 0;
    return value < max ? value : max;
}

/* Rounds half to even, from 0 up to 2^22. Adding 2^23 pushes the fraction out of the float. */
static inline int round_even(float value)
{
    return (int)(value + 0x1p23f - 0x1p23f);
}

static inline int round_level(float value, float max)
{
    return round_even(clamp_level(value, max));
}

static inline void widen_c(uint16_t *restrict dst, const uint8_t *restrict src, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = (uint16_t)(src[i] * 257);
}

static inline void narrow_c(uint8_t *restrict dst, const uint16_t *restrict src, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        /* (v + 128) / 257, in 16-bit steps that vectorise. */
        uint16_t raised = src[i] > UINT16_MAX - 128 ? UINT16_MAX : (uint16_t)(src[i] + 128);

        dst[i] = (uint8_t)((uint16_t)(raised - (raised >> 8)) >> 8);
    }
}

static inline void u8_to_float_c(float *restrict dst, const uint8_t *restrict src, size_t count,
                                 float divisor)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = divisor == 1 ? src[i] : src[i] / divisor;
}

static inline void u16_to_float_c(float *restrict dst, const uint16_t *restrict src, size_t count,
                                  float divisor)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = divisor == 1 ? src[i] : src[i] / divisor;
}

static inline void float_to_u8_c(uint8_t *restrict dst, const float *restrict src, size_t count,
                                 float factor)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = (uint8_t)round_level(src[i] * factor, UINT8_MAX);
}

static inline void float_to_u16_c(uint16_t *restrict dst, const float *restrict src, size_t count,
                                  float factor)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = (uint16_t)round_level(src[i] * factor, UINT16_MAX);
}

static inline uint8_t gray_of_u8(const uint8_t rgb[3], const uint32_t weights[3])
{
    uint32_t sum = rgb[0] * weights[0] + rgb[1] * weights[1] + rgb[2] * weights[2];

    return (uint8_t)((sum + (1 << (GRAY_WEIGHT_BITS - 1))) >> GRAY_WEIGHT_BITS);
}

static inline void gray_u8_c(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels,
                             const uint32_t weights[3])
{
    for (size_t i = 0; i < pixels; i++)
        dst[i] = gray_of_u8(src + 3 * i, weights);
}

/* The bytes of an opaque alpha sample. */
static inline const void *opaque_sample(enum sample_type type)
{
    static const uint16_t integer = UINT16_MAX;
    static const float real = 1;

    return type == SAMPLE_F32 ? (const void *)&real : &integer;
}

static inline void copy_strided(uint8_t *restrict dst, size_t dst_step, const uint8_t *restrict src,
                                size_t src_step, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(dst + i * dst_step, src + i * src_step, size);
}

static inline void map_channels_c(void *dst, const void *src, size_t pixels,
                                  const struct channel_map *map, enum sample_type type)
{
    size_t size = sample_size(type);

    for (int c = 0; c < map->out; c++) {
        bool opaque = map->source[c] == CHANNEL_OPAQUE;
        const uint8_t *from =
            opaque ? opaque_sample(type) : (const uint8_t *)src + map->source[c] * size;
        size_t from_step = opaque ? 0 : map->in * size;
        uint8_t *to = (uint8_t *)dst + c * size;

        /* A constant size turns each copy into one move. */
        if (type == SAMPLE_U8)
            copy_strided(to, map->out * size, from, from_step, pixels, 1);
        else if (type == SAMPLE_U16)
            copy_strided(to, map->out * size, from, from_step, pixels, 2);
        else
            copy_strided(to, map->out * size, from, from_step, pixels, 4);
    }
}

/* A channel map as a shuffle of 16 bytes, which hold `pixels` whole pixels. */
struct byte_shuffle {
    uint8_t source[16];       /* 0x80 gives zero */
    uint8_t opaque[16];       /* the bits to set afterwards */
    size_t in_size, out_size; /* of a pixel */
    size_t pixels;
    size_t reach; /* how many pixels must be left for 16 bytes to be read and written */
};

static inline struct byte_shuffle byte_shuffle_for(const struct channel_map *map,
                                                   enum sample_type type)
{
    size_t size = sample_size(type);
    struct byte_shuffle shuffle = { .in_size = map->in * size, .out_size = map->out * size };
    const uint8_t *opaque = opaque_sample(type);
    size_t next = 0;

    shuffle.pixels = 16 / max_size(shuffle.in_size, shuffle.out_size);
    shuffle.reach =
        shuffle.pixels ? 16 / min_size(shuffle.in_size, shuffle.out_size) + 1 : SIZE_MAX;
    for (size_t pixel = 0; pixel < shuffle.pixels; pixel++) {
        for (int c = 0; c < map->out; c++) {
            bool is_opaque = map->source[c] == CHANNEL_OPAQUE;
            size_t first = is_opaque ? 0x80 : pixel * shuffle.in_size + map->source[c] * size;

            for (size_t byte = 0; byte < size; byte++, next++) {
                shuffle.source[next] = (uint8_t)(first + byte);
                shuffle.opaque[next] = is_opaque ? opaque[byte] : 0;
            }
        }
    }
    return shuffle;
}

static inline void look_up_c(uint8_t *restrict dst, const uint8_t *restrict src, size_t count,
                             const uint8_t table[256])
{
    for (size_t i = 0; i < count; i++)
        dst[i] = table[src[i]];
}

#endif
