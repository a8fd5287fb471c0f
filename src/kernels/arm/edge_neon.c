/* A row's last vector overlaps the one before it, so only rows shorter than a vector go to C. */
#include <arm_neon.h>

#include "base/size.h"
#include "kernels/edge_loops.h"

enum { LANES = 8 };

static ALWAYS_INLINE int16x8_t difference(const void *a, size_t a_index, const void *b,
                                          size_t b_index)
{
    return vreinterpretq_s16_u16(
        vsubl_u8(vld1_u8((const uint8_t *)a + a_index), vld1_u8((const uint8_t *)b + b_index)));
}

static ALWAYS_INLINE void derive(struct stencil rows, size_t i, enum gradient_mask mask,
                                 int16x8_t *dx, int16x8_t *dy)
{
    if (mask == GRADIENT_ROBERTS) {
        *dx = difference(rows.middle, i + 1, rows.above, i);
        *dy = difference(rows.middle, i, rows.above, i + 1);
        return;
    }

    int16x8_t weight = vdupq_n_s16(mask == GRADIENT_SOBEL ? 2 : 1);
    int16x8_t falling = difference(rows.below, i + 2, rows.above, i);
    int16x8_t rising = difference(rows.above, i + 2, rows.below, i);

    *dx = vmlaq_s16(vaddq_s16(falling, rising), difference(rows.middle, i + 2, rows.middle, i),
                    weight);
    *dy = vmlaq_s16(vsubq_s16(falling, rising), difference(rows.below, i + 1, rows.above, i + 1),
                    weight);
}

static ALWAYS_INLINE int16x4_t lengths(int16x4_t dx, int16x4_t dy)
{
    int32x4_t squares = vmlal_s16(vmull_s16(dx, dx), dy, dy);

    return vmovn_s32(vcvtnq_s32_f32(vsqrtq_f32(vcvtq_f32_s32(squares))));
}

static ALWAYS_INLINE int16x8_t measure_lanes(int16x8_t dx, int16x8_t dy,
                                             enum gradient_measure measure)
{
    if (measure == GRADIENT_L2)
        return vcombine_s16(lengths(vget_low_s16(dx), vget_low_s16(dy)),
                            lengths(vget_high_s16(dx), vget_high_s16(dy)));
    if (measure == GRADIENT_L1)
        return vaddq_s16(vabsq_s16(dx), vabsq_s16(dy));
    return vabsq_s16(measure == GRADIENT_X ? dx : dy);
}

/* The mask stays a variable: it is only a multiplier, and a branch that is always predicted. */
static ALWAYS_INLINE void gradient_row(uint8_t *dst, struct stencil rows, size_t n,
                                       enum gradient_mask mask, enum gradient_measure measure)
{
    for (size_t next = 0; next < n; next += LANES) {
        size_t i = min_size(next, n - LANES);
        int16x8_t dx, dy;

        derive(rows, i, mask, &dx, &dy);
        vst1_u8(dst + i, vqmovun_s16(measure_lanes(dx, dy, measure)));
    }
}

static void gradient_u8_neon(uint8_t *dst, const struct stencil *rows, size_t n,
                             enum gradient_mask mask, enum gradient_measure measure)
{
    if (n < LANES)
        edge_gradient_u8_c(dst, rows, n, mask, measure);
    else if (measure == GRADIENT_L2)
        gradient_row(dst, *rows, n, mask, GRADIENT_L2);
    else if (measure == GRADIENT_L1)
        gradient_row(dst, *rows, n, mask, GRADIENT_L1);
    else if (measure == GRADIENT_X)
        gradient_row(dst, *rows, n, mask, GRADIENT_X);
    else
        gradient_row(dst, *rows, n, mask, GRADIENT_Y);
}

static void slopes_u8_neon(int16_t *strengths, int16_t *headings, const struct stencil *rows,
                           size_t n)
{
    struct stencil own = *rows;

    if (n < LANES) {
        edge_slopes_u8_c(strengths, headings, rows, n);
        return;
    }
    for (size_t next = 0; next < n; next += LANES) {
        size_t i = min_size(next, n - LANES);
        int16x8_t dx, dy;

        derive(own, i, GRADIENT_SOBEL, &dx, &dy);

        int16x8_t run = vabsq_s16(dx);
        int16x8_t rise = vabsq_s16(dy);
        int16x8_t bound = vqdmulhq_n_s16(run, TAN_22_5);
        uint16x8_t is_down = vcgtq_s16(vmlsq_n_s16(rise, run, 2), bound);
        int16x8_t heading = vbslq_s16(vcltzq_s16(veorq_s16(dx, dy)), vdupq_n_s16(HEADING_DOWN_LEFT),
                                      vdupq_n_s16(HEADING_DOWN_RIGHT));

        heading = vbslq_s16(is_down, vdupq_n_s16(HEADING_DOWN), heading);
        heading = vbslq_s16(vcgtq_s16(rise, bound), heading, vdupq_n_s16(HEADING_ACROSS));
        vst1q_s16(headings + i, heading);
        vst1q_s16(strengths + i, vaddq_s16(run, rise));
    }
}

void edge_kernels_neon(struct edge_kernels *kernels)
{
    kernels->gradient_u8 = gradient_u8_neon;
    kernels->slopes_u8 = slopes_u8_neon;
}
