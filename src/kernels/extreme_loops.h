/* The loops that each instruction set compiles for itself. */
#ifndef KERNELS_EXTREME_LOOPS_H
#define KERNELS_EXTREME_LOOPS_H

#include <math.h>

#include "kernels/extreme.h"
#include "kernels/rows.h"

#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))

static inline float lesser_number(float a, float b)
{
    float lesser = LESSER(a, b);

    return isnan(a) ? b : lesser;
}

static inline float greater_number(float a, float b)
{
    float greater = GREATER(a, b);

    return isnan(a) ? b : greater;
}

/* A constant number of rows gives each loop only the loads that it needs. */
#define DEFINE_EXTREME(name, type, pick)                                                \
    static ALWAYS_INLINE void name##_loop(void *dst, const void *const *rows, int used, \
                                          size_t count)                                 \
    {                                                                                   \
        const type *a = rows[0];                                                        \
        const type *b = rows[min_int(1, used - 1)];                                     \
        const type *c = rows[min_int(2, used - 1)];                                     \
        const type *d = rows[min_int(3, used - 1)];                                     \
        const type *e = rows[used - 1];                                                 \
                                                                                        \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++)                          \
        {                                                                               \
            type best = used > 1 ? pick(a[i], b[i]) : a[i];                             \
                                                                                        \
            best = used > 2 ? pick(best, c[i]) : best;                                  \
            best = used > 3 ? pick(best, d[i]) : best;                                  \
            ((type *)dst)[i] = used > 4 ? pick(best, e[i]) : best;                      \
        }                                                                               \
    }                                                                                   \
                                                                                        \
    static void name(void *dst, const void *const *rows, int row_count, size_t count)   \
    {                                                                                   \
        if (row_count == 1)                                                             \
            name##_loop(dst, rows, 1, count);                                           \
        else if (row_count == 2)                                                        \
            name##_loop(dst, rows, 2, count);                                           \
        else if (row_count == 3)                                                        \
            name##_loop(dst, rows, 3, count);                                           \
        else if (row_count == 4)                                                        \
            name##_loop(dst, rows, 4, count);                                           \
        else                                                                            \
            name##_loop(dst, rows, 5, count);                                           \
    }

DEFINE_EXTREME(min_u8, uint8_t, LESSER)
DEFINE_EXTREME(max_u8, uint8_t, GREATER)
DEFINE_EXTREME(min_u16, uint16_t, LESSER)
DEFINE_EXTREME(max_u16, uint16_t, GREATER)
DEFINE_EXTREME(min_f32, float, lesser_number)
DEFINE_EXTREME(max_f32, float, greater_number)

static void subtract_u8(uint8_t *restrict dst, const uint8_t *high, const uint8_t *low,
                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = (uint8_t)(GREATER(high[i], low[i]) - low[i]);
}

static void subtract_u16(uint16_t *restrict dst, const uint16_t *high, const uint16_t *low,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = (uint16_t)(GREATER(high[i], low[i]) - low[i]);
}

static void subtract_f32(float *restrict dst, const float *high, const float *low, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = high[i] - low[i];
}

static void subtract(void *dst, const void *high, const void *low, size_t count,
                     enum sample_type type)
{
    if (type == SAMPLE_U8)
        subtract_u8(dst, high, low, count);
    else if (type == SAMPLE_U16)
        subtract_u16(dst, high, low, count);
    else
        subtract_f32(dst, high, low, count);
}

static const struct extreme_kernels extreme_loops = {
    .of_rows = {
        [SAMPLE_U8] = { min_u8, max_u8 },
        [SAMPLE_U16] = { min_u16, max_u16 },
        [SAMPLE_F32] = { min_f32, max_f32 },
    },
    .subtract = subtract,
};

#endif
