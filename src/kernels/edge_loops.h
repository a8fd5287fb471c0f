/*
 * The edge kernels that the compiler vectorises well, for each instruction set to compile anew.
 * They combine conditions with & and |, because a branch would stop it.
 */
#ifndef KERNELS_EDGE_LOOPS_H
#define KERNELS_EDGE_LOOPS_H

#include <math.h>
#include <string.h>

#include "kernels/edge.h"
#include "kernels/rows.h"

/* A 3x3 neighbourhood, by the compass. */
struct patch {
    float nw, n, ne;
    float w, centre, e;
    float sw, s, se;
};

static ALWAYS_INLINE struct patch patch_at(struct stencil rows, size_t i)
{
    const float *above = (const float *)rows.above + i;
    const float *middle = (const float *)rows.middle + i;
    const float *below = (const float *)rows.below + i;

    return (struct patch){ above[0],  above[1], above[2], middle[0], middle[1],
                           middle[2], below[0], below[1], below[2] };
}

/* Differences come before sums, so that a flat patch gives exactly zero. */
static ALWAYS_INLINE void derive_f32(struct patch p, enum gradient_mask mask, float *dx, float *dy)
{
    float weight = mask == GRADIENT_SOBEL ? 2 : 1;
    float falling = p.se - p.nw;
    float rising = p.ne - p.sw;

    *dx = mask == GRADIENT_ROBERTS ? p.centre - p.nw : falling + rising + weight * (p.e - p.w);
    *dy = mask == GRADIENT_ROBERTS ? p.w - p.n : falling - rising + weight * (p.s - p.n);
}

static ALWAYS_INLINE float measure_f32(float dx, float dy, enum gradient_measure measure)
{
    switch (measure) {
    case GRADIENT_L2:
        return sqrtf(dx * dx + dy * dy);
    case GRADIENT_L1:
        return fabsf(dx) + fabsf(dy);
    case GRADIENT_X:
        return fabsf(dx);
    case GRADIENT_Y:
        return fabsf(dy);
    case GRADIENT_SIGNED_X:
        return dx;
    default:
        return dy;
    }
}

static ALWAYS_INLINE void gradient_f32_row(float *restrict dst, struct stencil rows, size_t n,
                                           enum gradient_mask mask, enum gradient_measure measure)
{
    for (size_t i = 0; i < n; i++) {
        float dx, dy;

        derive_f32(patch_at(rows, i), mask, &dx, &dy);
        dst[i] = measure_f32(dx, dy, measure);
    }
}

static ALWAYS_INLINE void gradient_f32_with(float *restrict dst, struct stencil rows, size_t n,
                                            enum gradient_mask mask, enum gradient_measure measure)
{
    if (measure == GRADIENT_L2)
        gradient_f32_row(dst, rows, n, mask, GRADIENT_L2);
    else if (measure == GRADIENT_L1)
        gradient_f32_row(dst, rows, n, mask, GRADIENT_L1);
    else if (measure == GRADIENT_X)
        gradient_f32_row(dst, rows, n, mask, GRADIENT_X);
    else if (measure == GRADIENT_Y)
        gradient_f32_row(dst, rows, n, mask, GRADIENT_Y);
    else if (measure == GRADIENT_SIGNED_X)
        gradient_f32_row(dst, rows, n, mask, GRADIENT_SIGNED_X);
    else
        gradient_f32_row(dst, rows, n, mask, GRADIENT_SIGNED_Y);
}

static inline void gradient_f32_loop(float *restrict dst, const struct stencil *rows, size_t n,
                                     enum gradient_mask mask, enum gradient_measure measure)
{
    if (mask == GRADIENT_SOBEL)
        gradient_f32_with(dst, *rows, n, GRADIENT_SOBEL, measure);
    else if (mask == GRADIENT_PREWITT)
        gradient_f32_with(dst, *rows, n, GRADIENT_PREWITT, measure);
    else
        gradient_f32_with(dst, *rows, n, GRADIENT_ROBERTS, measure);
}

/* Every step here is exact for 8-bit samples. tan(67.5 degrees) is tan(22.5 degrees) + 2. */
static ALWAYS_INLINE int heading_of(float dx, float dy)
{
    float bound = fabsf(dx) * (TAN_22_5 / 32768.0F);
    bool is_across = fabsf(dy) < bound;
    bool is_down = fabsf(dy) - 2 * fabsf(dx) > bound;
    int heading = (dx < 0) == (dy < 0) ? HEADING_DOWN_RIGHT : HEADING_DOWN_LEFT;

    heading = is_down ? HEADING_DOWN : heading;
    return is_across ? HEADING_ACROSS : heading;
}

static ALWAYS_INLINE void slopes_f32_row(float *restrict strengths, int16_t *restrict headings,
                                         struct stencil rows, size_t n, bool squared)
{
    for (size_t i = 0; i < n; i++) {
        float dx, dy;

        derive_f32(patch_at(rows, i), GRADIENT_SOBEL, &dx, &dy);
        strengths[i] = squared ? dx * dx + dy * dy : fabsf(dx) + fabsf(dy);
        headings[i] = (int16_t)heading_of(dx, dy);
    }
}

static inline void slopes_f32_loop(float *restrict strengths, int16_t *restrict headings,
                                   const struct stencil *rows, size_t n, bool squared)
{
    if (squared)
        slopes_f32_row(strengths, headings, *rows, n, true);
    else
        slopes_f32_row(strengths, headings, *rows, n, false);
}

static inline void ridges_f32_loop(uint8_t *restrict marks, const struct stencil *strengths,
                                   const int16_t *headings, size_t n, float low, float high)
{
    struct stencil rows = *strengths;

    for (size_t i = 0; i < n; i++) {
        struct patch p = patch_at(rows, i);
        float value = p.centre;
        int heading = headings[i];
        int peaks = ((heading == HEADING_ACROSS) & (value > p.w) & (value >= p.e)) |
                    ((heading == HEADING_DOWN) & (value > p.n) & (value >= p.s)) |
                    ((heading == HEADING_DOWN_RIGHT) & (value > p.nw) & (value > p.se)) |
                    ((heading == HEADING_DOWN_LEFT) & (value > p.ne) & (value > p.sw));
        int mark = value > high ? MARK_STRONG : MARK_WEAK;

        marks[i] = (uint8_t)((peaks & (value > low)) ? mark : MARK_NONE);
    }
}

static inline void laplacian_u8_loop(float *restrict dst, const struct stencil *rows, size_t n)
{
    const uint8_t *above = rows->above;
    const uint8_t *middle = rows->middle;
    const uint8_t *below = rows->below;

    for (size_t i = 0; i < n; i++)
        dst[i] =
            (int16_t)(above[i + 1] + below[i + 1] + middle[i] + middle[i + 2] - 4 * middle[i + 1]);
}

static inline void laplacian_f32_loop(float *restrict dst, const struct stencil *rows, size_t n)
{
    struct stencil own = *rows;

    for (size_t i = 0; i < n; i++) {
        struct patch p = patch_at(own, i);

        dst[i] = ((p.w - p.centre) + (p.e - p.centre)) + ((p.n - p.centre) + (p.s - p.centre));
    }
}

/* Without their signs, floats are in the same order as their bits. */
static inline float peak_loop(const float *src, size_t n)
{
    const int32_t infinity = 0x7f800000;
    int32_t largest = 0;
    float peak;

    for (size_t i = 0; i < n; i++) {
        int32_t bits;

        memcpy(&bits, &src[i], sizeof bits);
        bits &= INT32_MAX;
        bits &= -(bits < infinity);
        largest = bits > largest ? bits : largest;
    }
    memcpy(&peak, &largest, sizeof peak);
    return peak;
}

static ALWAYS_INLINE float larger(float a, float b)
{
    return a > b ? a : b;
}

static ALWAYS_INLINE float smaller(float a, float b)
{
    return a < b ? a : b;
}

/* A tie goes to the negative side. An exact zero is a crossing if it has both signs beside it. */
static inline void zero_crossings_loop(uint8_t *restrict dst, const struct stencil *rows, size_t n,
                                       float slope)
{
    struct stencil own = *rows;

    for (size_t i = 0; i < n; i++) {
        struct patch p = patch_at(own, i);
        float highest = larger(larger(p.w, p.e), larger(p.n, p.s));
        float lowest = smaller(smaller(p.w, p.e), smaller(p.n, p.s));
        float near = fabsf(p.centre);
        float far = p.centre > 0 ? -lowest : highest;
        int is_nearer = (far > near) | ((far == near) & (p.centre < 0));
        int changes_sign = (p.centre != 0) | (lowest < 0);

        dst[i] = (is_nearer & changes_sign & (far + near > slope)) ? 255 : 0;
    }
}

static inline void edge_kernels_use_loops(struct edge_kernels *kernels)
{
    kernels->gradient_f32 = gradient_f32_loop;
    kernels->slopes_f32 = slopes_f32_loop;
    kernels->ridges_f32 = ridges_f32_loop;
    kernels->laplacian_u8 = laplacian_u8_loop;
    kernels->laplacian_f32 = laplacian_f32_loop;
    kernels->peak = peak_loop;
    kernels->zero_crossings = zero_crossings_loop;
}

#endif
