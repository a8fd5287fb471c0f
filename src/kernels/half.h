/* The 16-bit floats, one at a time. Narrowing rounds half to even, as F16C and PyTorch do. */
#ifndef KERNELS_HALF_H
#define KERNELS_HALF_H

#include <stdint.h>
#include <string.h>

#include "imgpre.h"

enum { F32_INFINITY = 0x7f800000, BF16_NAN = 0x7fc0 };

static inline uint32_t float_to_bits(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(uint32_t bits)
{
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Drops the lowest `count` bits, rounding half to even. A carry moves on into the exponent. */
static inline uint32_t round_off_bits(uint32_t bits, int count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static inline uint16_t f16_from_float(float value)
{
    uint32_t sign = float_to_bits(value) >> 16 & 0x8000;
    uint32_t magnitude = float_to_bits(value) & 0x7fffffff;
    uint32_t half;

    if (magnitude > F32_INFINITY)
        half = 0x7e00 | (magnitude >> 13 & 0x3ff);
    else if (magnitude >= float_to_bits(0x1p16F))
        half = 0x7c00;
    else if (magnitude >= float_to_bits(0x1p-14F))
        half = round_off_bits(magnitude - ((127 - 15) << 23), 13);
    else /* Floats near 0.5 are as far apart as subnormal halves, so the addition rounds. */
        half = float_to_bits(float_from_bits(magnitude) + 0.5F) - float_to_bits(0.5F);
    return (uint16_t)(sign | half);
}

static inline float f16_to_float(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & 0x8000) << 16;
    uint32_t magnitude = half & 0x7fff;
    uint32_t bits;

    if (magnitude > 0x7c00)
        bits = 0x7fc00000 | magnitude << 13;
    else if (magnitude == 0x7c00)
        bits = F32_INFINITY;
    else if (magnitude >= 0x400)
        bits = (magnitude << 13) + ((127 - 15) << 23);
    else
        bits = float_to_bits((float)magnitude * 0x1p-24F);
    return float_from_bits(sign | bits);
}

static inline uint16_t bf16_from_float(float value)
{
    uint32_t bits = float_to_bits(value);

    return (uint16_t)((bits & 0x7fffffff) > F32_INFINITY ? BF16_NAN : round_off_bits(bits, 16));
}

static inline float bf16_to_float(uint16_t half)
{
    return float_from_bits((uint32_t)half << 16);
}

/* Element `index` of an array of f32, f16 or bf16. */
static inline float float_load(const void *array, ptrdiff_t index, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F32)
        return ((const float *)array)[index];

    uint16_t half = ((const uint16_t *)array)[index];

    return dtype == IMGPRE_F16 ? f16_to_float(half) : bf16_to_float(half);
}

static inline void float_store(void *array, ptrdiff_t index, float value, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F32)
        ((float *)array)[index] = value;
    else if (dtype == IMGPRE_F16)
        ((uint16_t *)array)[index] = f16_from_float(value);
    else
        ((uint16_t *)array)[index] = bf16_from_float(value);
}

#endif
