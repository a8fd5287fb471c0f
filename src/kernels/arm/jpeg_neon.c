/* Upsampling needs nothing here: the portable loop compiles to NEON as it is. */
#include <arm_neon.h>

#include "kernels/jpeg_loops.h"

/* Samples i and 7 - i of four transforms, from a vector for each frequency. They saturate. */
static ALWAYS_INLINE int16x4x2_t weigh(const int16x4_t in[8], int i, int shift)
{
    const int32_t *wide = jpeg_weights[3][i];
    int16x8_t weights = { (int16_t)wide[0], (int16_t)wide[1], (int16_t)wide[2], (int16_t)wide[3],
                          (int16_t)wide[4], (int16_t)wide[5], (int16_t)wide[6], (int16_t)wide[7] };
    int32x4_t even = vmull_laneq_s16(in[0], weights, 0);
    int32x4_t odd = vmull_laneq_s16(in[1], weights, 1);

    even = vmlal_laneq_s16(even, in[2], weights, 2);
    odd = vmlal_laneq_s16(odd, in[3], weights, 3);
    even = vmlal_laneq_s16(even, in[4], weights, 4);
    odd = vmlal_laneq_s16(odd, in[5], weights, 5);
    even = vmlal_laneq_s16(even, in[6], weights, 6);
    odd = vmlal_laneq_s16(odd, in[7], weights, 7);
    return (int16x4x2_t){ { vqmovn_s32(vrshlq_s32(vaddq_s32(even, odd), vdupq_n_s32(-shift))),
                            vqmovn_s32(vrshlq_s32(vsubq_s32(even, odd), vdupq_n_s32(-shift))) } };
}

static ALWAYS_INLINE void transform_vectors(int16x8_t out[8], const int16x8_t in[8], int shift)
{
    int16x4_t low[8];
    int16x4_t high[8];

    for (int i = 0; i < 8; i++) {
        low[i] = vget_low_s16(in[i]);
        high[i] = vget_high_s16(in[i]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        int16x4x2_t left = weigh(low, i, shift);
        int16x4x2_t right = weigh(high, i, shift);

        out[i] = vcombine_s16(left.val[0], right.val[0]);
        out[7 - i] = vcombine_s16(left.val[1], right.val[1]);
    }
}

/* Each zip rotates a value's 6-bit place by one bit, so three of them swap row and column. */
static ALWAYS_INLINE void transpose(int16x8_t vectors[8])
{
#pragma GCC unroll 3
    for (int round = 0; round < 3; round++) {
        int16x8x2_t zipped[4];

        for (int i = 0; i < 4; i++)
            zipped[i] = vzipq_s16(vectors[i], vectors[i + 4]);
        for (int i = 0; i < 8; i++)
            vectors[i] = zipped[i / 2].val[i % 2];
    }
}

static ALWAYS_INLINE int16x8_t dequantize(int16x8_t values, int16x8_t quantizers,
                                          int16x8_t *largest)
{
    int32x4_t low = vmull_s16(vget_low_s16(values), vget_low_s16(quantizers));
    int32x4_t high = vmull_high_s16(values, quantizers);
    int16x8_t products = vqmovn_high_s32(vqmovn_s32(low), high);

    *largest = vmaxq_s16(*largest, vqabsq_s16(products));
    return products;
}

/* Only products and samples are watched: a first pass that saturates puts a sample far out. */
static bool transform_to_8(const struct jpeg_blocks *blocks)
{
    int16x8_t largest = vdupq_n_s16(0);
    int16x8_t farthest = vdupq_n_s16(0);

    for (size_t block = 0; block < blocks->count; block++) {
        int16_t *coefficients = blocks->coefficients + block * blocks->spacing;
        struct rows samples =
            rows_at(blocks->samples, (ptrdiff_t)(block * blocks->sample_spacing), 0);
        int16x8_t in[8];
        int16x8_t out[8];

#pragma GCC unroll 8
        for (int row = 0; row < 8; row++) {
            int pair = jpeg_place(row, 0) & ~1;
            int which = jpeg_place(row, 0) & 1;

            in[row] = dequantize(vld2q_s16(coefficients + pair).val[which],
                                 vld2q_s16(blocks->quantizers + pair).val[which], &largest);
        }
        memset(coefficients, 0, JPEG_BLOCK * sizeof *coefficients);
        transform_vectors(out, in, COLUMN_SHIFT - 3);
        transpose(out);
        for (int column = 0; column < 8; column++)
            in[column] = out[jpeg_place(0, column) / 2];
        transform_vectors(out, in, ROW_SHIFT - 3);
        transpose(out);
        for (int y = 0; y < 8; y++) {
            farthest = vmaxq_s16(farthest, vqabsq_s16(out[y]));
            vst1_u8(rows_at(samples, 0, y).data, vqmovun_s16(vqaddq_s16(out[y], vdupq_n_s16(128))));
        }
    }
    return vmaxvq_s16(largest) <= JPEG_LARGEST_VALUE &&
           vmaxvq_s16(farthest) <= JPEG_FARTHEST_SAMPLE;
}

static inline int16x4_t green_part(int16x4_t blue, int16x4_t red)
{
    return vrshrn_n_s32(vmlal_n_s16(vmull_n_s16(blue, CB_TO_GREEN), red, CR_TO_GREEN + (1 << 16)),
                        16);
}

/* Each factor is a whole number and a fraction of 15 bits. Red's loses a bit that never matters. */
static inline uint8x8x3_t convert(uint8x8_t y, uint8x8_t cb, uint8x8_t cr)
{
    int16x8_t luma = vreinterpretq_s16_u16(vmovl_u8(y));
    int16x8_t blue = vreinterpretq_s16_u16(vsubl_u8(cb, vdup_n_u8(128)));
    int16x8_t red = vreinterpretq_s16_u16(vsubl_u8(cr, vdup_n_u8(128)));
    int16x8_t green = vcombine_s16(green_part(vget_low_s16(blue), vget_low_s16(red)),
                                   green_part(vget_high_s16(blue), vget_high_s16(red)));
    int16x8_t red_part = vqrdmulhq_n_s16(red, CR_TO_RED / 2 - (1 << 15));
    int16x8_t blue_part = vqrdmulhq_n_s16(blue, CB_TO_BLUE / 2 - (1 << 16));

    return (uint8x8x3_t){ { vqmovun_s16(vaddq_s16(vaddq_s16(luma, red), red_part)),
                            vqmovun_s16(vaddq_s16(vsubq_s16(luma, red), green)),
                            vqmovun_s16(vaddq_s16(vmlaq_n_s16(luma, blue, 2), blue_part)) } };
}

static void to_rgb_neon(uint8_t *rgb, const uint8_t *y, const uint8_t *cb, const uint8_t *cr,
                        size_t count)
{
    size_t i = 0;

    for (; i + 8 <= count; i += 8)
        vst3_u8(rgb + 3 * i, convert(vld1_u8(y + i), vld1_u8(cb + i), vld1_u8(cr + i)));
    to_rgb(rgb + 3 * i, y + i, cb + i, cr + i, count - i);
}

void jpeg_kernels_neon(struct jpeg_kernels *kernels)
{
    kernels->transforms[3] = transform_to_8;
    kernels->to_rgb = to_rgb_neon;
}
