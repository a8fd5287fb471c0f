#include "kernels/edge.h"

#include <stdlib.h>

#include "base/size.h"
#include "kernels/edge_loops.h"

static ALWAYS_INLINE void derive_u8(struct stencil rows, size_t i, enum gradient_mask mask, int *dx,
                                    int *dy)
{
    const uint8_t *above = (const uint8_t *)rows.above + i;
    const uint8_t *middle = (const uint8_t *)rows.middle + i;
    const uint8_t *below = (const uint8_t *)rows.below + i;
    int weight = mask == GRADIENT_SOBEL ? 2 : 1;
    int falling = below[2] - above[0];
    int rising = above[2] - below[0];

    if (mask == GRADIENT_ROBERTS) {
        *dx = middle[1] - above[0];
        *dy = middle[0] - above[1];
    } else {
        *dx = falling + rising + weight * (middle[2] - middle[0]);
        *dy = falling - rising + weight * (below[1] - above[1]);
    }
}

/* No root of an integer comes near enough to a half for the way of rounding to matter. */
static ALWAYS_INLINE int measure_u8(int dx, int dy, enum gradient_measure measure)
{
    if (measure == GRADIENT_L2)
        return (int)(sqrtf((float)(dx * dx + dy * dy)) + 0.5F);
    return (measure == GRADIENT_Y ? 0 : abs(dx)) + (measure == GRADIENT_X ? 0 : abs(dy));
}

void edge_gradient_u8_c(uint8_t *restrict dst, const struct stencil *rows, size_t n,
                        enum gradient_mask mask, enum gradient_measure measure)
{
    struct stencil own = *rows;

    for (size_t i = 0; i < n; i++) {
        int dx, dy;

        derive_u8(own, i, mask, &dx, &dy);
        dst[i] = (uint8_t)min_int(measure_u8(dx, dy, measure), UINT8_MAX);
    }
}

/* A bound is never a whole number, save 0, so rounding it down changes no comparison. */
void edge_slopes_u8_c(int16_t *restrict strengths, int16_t *restrict headings,
                      const struct stencil *rows, size_t n)
{
    struct stencil own = *rows;

    for (size_t i = 0; i < n; i++) {
        int dx, dy;

        derive_u8(own, i, GRADIENT_SOBEL, &dx, &dy);

        int bound = abs(dx) * TAN_22_5 >> 15;
        int heading = (dx ^ dy) < 0 ? HEADING_DOWN_LEFT : HEADING_DOWN_RIGHT;

        heading = abs(dy) - 2 * abs(dx) > bound ? HEADING_DOWN : heading;
        headings[i] = (int16_t)(abs(dy) > bound ? heading : HEADING_ACROSS);
        strengths[i] = (int16_t)(abs(dx) + abs(dy));
    }
}

void edge_ridges_i16_c(uint8_t *restrict marks, const struct stencil *strengths,
                       const int16_t *headings, size_t n, int16_t low, int16_t high)
{
    const int16_t *above = strengths->above;
    const int16_t *middle = strengths->middle;
    const int16_t *below = strengths->below;

    for (size_t i = 0; i < n; i++) {
        int16_t value = middle[i + 1];
        int16_t heading = headings[i];
        int peaks =
            ((heading == HEADING_ACROSS) & (value > middle[i]) & (value >= middle[i + 2])) |
            ((heading == HEADING_DOWN) & (value > above[i + 1]) & (value >= below[i + 1])) |
            ((heading == HEADING_DOWN_RIGHT) & (value > above[i]) & (value > below[i + 2])) |
            ((heading == HEADING_DOWN_LEFT) & (value > above[i + 2]) & (value > below[i]));
        int mark = value > high ? MARK_STRONG : MARK_WEAK;

        marks[i] = (uint8_t)((peaks & (value > low)) ? mark : MARK_NONE);
    }
}

void edge_pack_marks_c(uint64_t *weak, uint64_t *strong, const uint8_t *marks, size_t n)
{
    for (size_t start = 0; start < n; start += WORD_BITS) {
        uint64_t weak_bits = 0;
        uint64_t strong_bits = 0;

        for (size_t bit = 0; bit < min_size(n - start, WORD_BITS); bit++) {
            weak_bits |= (uint64_t)(marks[start + bit] == MARK_WEAK) << bit;
            strong_bits |= (uint64_t)(marks[start + bit] == MARK_STRONG) << bit;
        }
        *weak++ = weak_bits;
        *strong++ = strong_bits;
    }
}

static void unpack_bits_c(uint8_t *restrict dst, const uint64_t *bits, size_t words)
{
    for (size_t word = 0; word < words; word++) {
        for (int bit = 0; bit < WORD_BITS; bit++)
            *dst++ = bits[word] >> bit & 1 ? UINT8_MAX : 0;
    }
}

void edge_kernels_init(struct edge_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct edge_kernels){
        .gradient_u8 = edge_gradient_u8_c,
        .slopes_u8 = edge_slopes_u8_c,
        .ridges_i16 = edge_ridges_i16_c,
        .pack_marks = edge_pack_marks_c,
        .unpack_bits = unpack_bits_c,
    };
    edge_kernels_use_loops(kernels);
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        edge_kernels_avx2(kernels);
#elif defined(__aarch64__)
    if (cpu >= CPU_NEON)
        edge_kernels_neon(kernels);
#else
    (void)cpu;
#endif
}
