/* NEON is the baseline here, so the compiler already vectorises the conversions from integers. */
#include <arm_neon.h>

#include "kernels/pixel_loops.h"

/* The conversion rounds half to even, saturates, and turns NaN into 0. */
static inline uint16x8_t round_eight(const float *src, float factor)
{
    uint32x4_t first = vcvtnq_u32_f32(vmulq_n_f32(vld1q_f32(src), factor));
    uint32x4_t second = vcvtnq_u32_f32(vmulq_n_f32(vld1q_f32(src + 4), factor));

    return vqmovn_high_u32(vqmovn_u32(first), second);
}

static void float_to_u8(uint8_t *dst, const float *src, size_t count, float factor)
{
    size_t i = 0;

    for (; i + 16 <= count; i += 16) {
        uint8x8_t first = vqmovn_u16(round_eight(src + i, factor));

        vst1q_u8(dst + i, vqmovn_high_u16(first, round_eight(src + i + 8, factor)));
    }
    float_to_u8_c(dst + i, src + i, count - i, factor);
}

static void float_to_u16(uint16_t *dst, const float *src, size_t count, float factor)
{
    size_t i = 0;

    for (; i + 8 <= count; i += 8)
        vst1q_u16(dst + i, round_eight(src + i, factor));
    float_to_u16_c(dst + i, src + i, count - i, factor);
}

/*
 * Each weight is split into two bytes, so that the sums stay in 16 bits. A weight of exactly 1
 * does not split, and takes the portable loop.
 */
static void gray_u8(uint8_t *dst, const uint8_t *src, size_t pixels, const uint32_t weights[3])
{
    bool splits = (weights[0] | weights[1] | weights[2]) <= UINT16_MAX;
    uint8x8_t high[3];
    uint8x8_t low[3];
    size_t i = 0;

    for (int c = 0; c < 3; c++) {
        high[c] = vdup_n_u8((uint8_t)(weights[c] >> 8));
        low[c] = vdup_n_u8((uint8_t)weights[c]);
    }
    for (; splits && i + 8 <= pixels; i += 8) {
        uint8x8x3_t rgb = vld3_u8(src + 3 * i);
        uint16x8_t coarse = vmull_u8(rgb.val[0], high[0]);
        uint16x8_t fine[3];

        coarse = vmlal_u8(vmlal_u8(coarse, rgb.val[1], high[1]), rgb.val[2], high[2]);
        for (int c = 0; c < 3; c++)
            fine[c] = vmull_u8(rgb.val[c], low[c]);

        /* The low bytes sum to at most 512, so half of their products' sum fits. */
        uint16x8_t odd = vandq_u16(veorq_u16(fine[0], fine[1]), vandq_u16(fine[2], vdupq_n_u16(1)));
        uint16x8_t half = vaddq_u16(vhaddq_u16(fine[0], fine[1]), vsraq_n_u16(odd, fine[2], 1));

        vst1_u8(dst + i, vrshrn_n_u16(vsraq_n_u16(coarse, half, 7), 8));
    }
    gray_u8_c(dst + i, src + 3 * i, pixels - i, weights);
}

static void map_channels(void *dst, const void *src, size_t pixels, const struct channel_map *map,
                         enum sample_type type)
{
    const struct byte_shuffle shuffle = byte_shuffle_for(map, type);
    uint8x16_t source = vld1q_u8(shuffle.source);
    uint8x16_t opaque = vld1q_u8(shuffle.opaque);
    const uint8_t *from = src;
    uint8_t *to = dst;

    for (; pixels >= shuffle.reach; pixels -= shuffle.pixels) {
        vst1q_u8(to, vqtbx1q_u8(opaque, vld1q_u8(from), source));
        from += shuffle.pixels * shuffle.in_size;
        to += shuffle.pixels * shuffle.out_size;
    }
    map_channels_c(to, from, pixels, map, type);
}

static void look_up(uint8_t *dst, const uint8_t *src, size_t count, const uint8_t table[256])
{
    uint8x16x4_t quarters[4];
    size_t i = 0;

    for (int q = 0; q < 4; q++)
        quarters[q] = vld1q_u8_x4(table + 64 * q);
    for (; i + 16 <= count; i += 16) {
        uint8x16_t index = vld1q_u8(src + i);
        uint8x16_t levels = vqtbl4q_u8(quarters[0], index);

        for (int q = 1; q < 4; q++) {
            index = vsubq_u8(index, vdupq_n_u8(64));
            levels = vqtbx4q_u8(levels, quarters[q], index);
        }
        vst1q_u8(dst + i, levels);
    }
    look_up_c(dst + i, src + i, count - i, table);
}

void pixel_kernels_neon(struct pixel_kernels *kernels)
{
    kernels->float_to_u8 = float_to_u8;
    kernels->float_to_u16 = float_to_u16;
    kernels->gray_u8 = gray_u8;
    kernels->map_channels = map_channels;
    kernels->look_up = look_up;
}
