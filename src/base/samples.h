/* Single samples of any type, for loops that are not worth a form for each. */
#ifndef BASE_SAMPLES_H
#define BASE_SAMPLES_H

#include <math.h>

#include "base/image.h"

static inline double sample_load(const void *samples, size_t index, enum sample_type type)
{
    if (type == SAMPLE_U8)
        return ((const uint8_t *)samples)[index];
    if (type == SAMPLE_U16)
        return ((const uint16_t *)samples)[index];
    return ((const float *)samples)[index];
}

/* Into 0..max; NaN becomes 0. */
static inline double sample_clamp(double value, double max)
{
    value = value > 0 ? value : 0;
    return value < max ? value : max;
}

/* Integers are clamped and rounded half to even. */
static inline void sample_store(void *samples, size_t index, enum sample_type type, double value)
{
    if (type == SAMPLE_U8)
        ((uint8_t *)samples)[index] = (uint8_t)lrint(sample_clamp(value, UINT8_MAX));
    else if (type == SAMPLE_U16)
        ((uint16_t *)samples)[index] = (uint16_t)lrint(sample_clamp(value, UINT16_MAX));
    else
        ((float *)samples)[index] = (float)value;
}

/* Copies the alpha of a row, if it has any. */
static inline void samples_copy_alpha(void *dst, const void *src, size_t pixels, struct shape shape)
{
    size_t step = (size_t)shape.channels;

    if (!shape.has_alpha)
        return;
    for (size_t i = step - 1; i < pixels * step; i += step) {
        if (shape.type == SAMPLE_U8)
            ((uint8_t *)dst)[i] = ((const uint8_t *)src)[i];
        else if (shape.type == SAMPLE_U16)
            ((uint16_t *)dst)[i] = ((const uint16_t *)src)[i];
        else
            ((float *)dst)[i] = ((const float *)src)[i];
    }
}

#endif
