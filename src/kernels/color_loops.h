/* The portable colour kernels, and the constants that every form shares. */
#ifndef KERNELS_COLOR_LOOPS_H
#define KERNELS_COLOR_LOOPS_H

#include <math.h>
#include <stdlib.h>

#include "kernels/pixel_loops.h"
#include "kernels/tone.h"

/* BT.601 at full range, in OpenCV's fixed point. */
enum {
    YCBCR_BITS = 14,
    LUMA_RED = 4899,
    LUMA_BLUE = 1868,
    CB_FROM_BLUE = 9241,
    CR_FROM_RED = 11682,
    RED_FROM_CR = 22987,
    GREEN_FROM_CB = -5636,
    GREEN_FROM_CR = -11698,
    BLUE_FROM_CB = 29049,
};

enum {
    HUE_SECTOR = 30, /* 60 degrees */
    HUE_TURN = 6 * HUE_SECTOR,
    HSV_BITS = 12,
    /* 2^28 / (255 * HUE_SECTOR): turns value * saturation into the fall for each unit of hue. */
    HSV_FALL = 35090,
};

/* CIE Lab's curve is a cube root above LAB_KNEE^3, and a straight line below. */
#define LAB_KNEE (6.0 / 29)
#define LAB_OFFSET (4.0 / 29)
#define LAB_SLOPE (3 * LAB_KNEE * LAB_KNEE)

/* For 8 bits, OpenCV rounds the matrices between RGB and XYZ to this many parts. */
enum { LAB_MATRIX_ONE = 4096 };

/* Linear sRGB from X, Y and Z, each divided by that of the D65 white. */
static const double linear_from_xyz[3][3] = {
    { 3.079934935533, -1.537151516271, -0.542783419262 },
    { -0.921234182754, 1.875990001490, 0.045244181264 },
    { 0.052889682046, -0.204041338367, 1.151151656321 },
};

static inline int descale(int value, int bits)
{
    return (value + (1 << (bits - 1))) >> bits;
}

static inline uint8_t clamp_byte(int value)
{
    return (uint8_t)clamp_int(value, 0, UINT8_MAX);
}

static inline void rgb_to_ycbcr_c(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, dst += 3, src += 3) {
        int change = (src[0] - src[1]) * LUMA_RED + (src[2] - src[1]) * LUMA_BLUE;
        int luma = src[1] + descale(change, YCBCR_BITS);

        dst[0] = (uint8_t)luma;
        dst[1] = clamp_byte(128 + descale((src[2] - luma) * CB_FROM_BLUE, YCBCR_BITS));
        dst[2] = clamp_byte(128 + descale((src[0] - luma) * CR_FROM_RED, YCBCR_BITS));
    }
}

static inline void ycbcr_to_rgb_c(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, dst += 3, src += 3) {
        int cb = src[1] - 128;
        int cr = src[2] - 128;

        dst[0] = clamp_byte(src[0] + descale(cr * RED_FROM_CR, YCBCR_BITS));
        dst[1] = clamp_byte(src[0] + descale(cb * GREEN_FROM_CB + cr * GREEN_FROM_CR, YCBCR_BITS));
        dst[2] = clamp_byte(src[0] + descale(cb * BLUE_FROM_CB, YCBCR_BITS));
    }
}

/* scale * part / whole, through a rounded reciprocal as in OpenCV. A whole of 0 has no part. */
static inline int hsv_ratio(int scale, int part, int whole)
{
    return descale(part * round_even((float)(scale << HSV_BITS) / (float)max_int(whole, 1)),
                   HSV_BITS);
}

static inline void rgb_to_hsv_c(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, dst += 3, src += 3) {
        int red = src[0];
        int green = src[1];
        int blue = src[2];
        int value = max_int(max_int(red, green), blue);
        int chroma = value - min_int(min_int(red, green), blue);
        int angle = value == green ? blue - red + 2 * chroma : red - green + 4 * chroma;
        int hue = hsv_ratio(HUE_SECTOR, value == red ? green - blue : angle, chroma);

        dst[0] = (uint8_t)(hue < 0 ? hue + HUE_TURN : hue);
        dst[1] = (uint8_t)hsv_ratio(UINT8_MAX, chroma, value);
        dst[2] = (uint8_t)value;
    }
}

/* A channel is at the value near its own hue, and falls over one sector to its lowest. */
static inline uint8_t hsv_channel(int value, unsigned fall, int distance)
{
    unsigned drop = fall * (unsigned)clamp_int(distance, 0, HUE_SECTOR) >> 5;

    return (uint8_t)(value - descale((int)drop, 7));
}

static inline void hsv_to_rgb_c(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, dst += 3, src += 3) {
        int hue = src[0] < HUE_TURN ? src[0] : src[0] - HUE_TURN;
        unsigned fall = (unsigned)(src[1] * src[2]) * HSV_FALL >> 16;

        dst[0] = hsv_channel(src[2], fall, 2 * HUE_SECTOR - abs(hue - 3 * HUE_SECTOR));
        dst[1] = hsv_channel(src[2], fall, abs(hue - 2 * HUE_SECTOR) - HUE_SECTOR);
        dst[2] = hsv_channel(src[2], fall, abs(hue - 4 * HUE_SECTOR) - HUE_SECTOR);
    }
}

/* What one 8-bit step of L, a and b adds to the curved X, Y and Z. */
#define LAB_L_STEP (100.0f / 255 / 116)
#define LAB_A_STEP (1.0f / 500)
#define LAB_B_STEP (1.0f / 200)

static inline float lab_uncurve(float curved)
{
    if (curved > (float)LAB_KNEE)
        return curved * curved * curved;
    return (curved - (float)LAB_OFFSET) * (float)LAB_SLOPE;
}

static inline float linear_factor(int channel, int axis)
{
    return (float)(rint(linear_from_xyz[channel][axis] * LAB_MATRIX_ONE) / LAB_MATRIX_ONE *
                   LINEAR_WHITE);
}

static inline void lab_to_linear_c(int32_t *const planes[3], const uint8_t *src, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, src += 3) {
        float curved = src[0] * LAB_L_STEP + (float)LAB_OFFSET;
        float x = lab_uncurve(curved + (float)(src[1] - 128) * LAB_A_STEP);
        float y = lab_uncurve(curved);
        float z = lab_uncurve(curved - (float)(src[2] - 128) * LAB_B_STEP);

        for (int c = 0; c < 3; c++) {
            float sum = x * linear_factor(c, 0) + y * linear_factor(c, 1) + z * linear_factor(c, 2);

            planes[c][i] = round_level(sum, LINEAR_WHITE);
        }
    }
}

#endif
