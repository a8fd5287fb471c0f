/* The smoothing kernels that are not here are plain loops, which the compiler turns into NEON. */
#include <arm_neon.h>

#include "kernels/smooth_loops.h"

enum { BLOCK = 16 };

static void gauss_down_neon(int16_t *dst, const void *const *rows, struct fixed_taps taps,
                            size_t count)
{
    const void *const *centre = rows + taps.radius;

    if (count < BLOCK) {
        gauss_down_c(dst, rows, taps, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, BLOCK, count)) {
        uint16x8_t low = vdupq_n_u16((uint16_t)GAUSS_BIAS);
        uint16x8_t high = low;

        for (ptrdiff_t tap = 0; tap <= taps.radius; tap++) {
            uint8x16_t before = vld1q_u8((const uint8_t *)centre[-tap] + i);
            uint8x16_t after = vld1q_u8((const uint8_t *)centre[tap] + i);

            low = vmlaq_n_u16(low, vaddl_u8(vget_low_u8(before), vget_low_u8(after)),
                              taps.weights[tap]);
            high = vmlaq_n_u16(high, vaddl_high_u8(before, after), taps.weights[tap]);
        }
        vst1q_s16(dst + i, vreinterpretq_s16_u16(low));
        vst1q_s16(dst + i + 8, vreinterpretq_s16_u16(high));
    }
}

static inline void add_weighted(int32x4_t sums[4], const int16_t *samples, int16_t weight)
{
    for (int v = 0; v < 2; v++) {
        int16x8_t words = vld1q_s16(samples + 8 * v);

        sums[2 * v] = vmlal_n_s16(sums[2 * v], vget_low_s16(words), weight);
        sums[2 * v + 1] = vmlal_high_n_s16(sums[2 * v + 1], words, weight);
    }
}

static inline int8x8_t top_bytes(int32x4_t low, int32x4_t high)
{
    return vmovn_s16(vshrn_high_n_s32(vshrn_n_s32(low, 16), high, 16));
}

static void gauss_across_neon(uint8_t *dst, const int16_t *padded, size_t step,
                              struct fixed_taps taps, size_t count)
{
    if (count < BLOCK) {
        gauss_across_c(dst, padded, step, taps, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, BLOCK, count)) {
        const int16_t *centre = padded + i + taps.radius * step;
        int32x4_t sums[4] = { 0 };

        add_weighted(sums, centre, (int16_t)(2 * taps.weights[0]));
        for (ptrdiff_t tap = 1; tap <= taps.radius; tap++) {
            add_weighted(sums, centre - tap * step, (int16_t)taps.weights[tap]);
            add_weighted(sums, centre + tap * step, (int16_t)taps.weights[tap]);
        }

        int8x16_t biased = vcombine_s8(top_bytes(sums[0], sums[1]), top_bytes(sums[2], sums[3]));

        vst1q_u8(dst + i, veorq_u8(vreinterpretq_u8_s8(biased), vdupq_n_u8(128)));
    }
}

static void gauss_f32_neon(float *dst, const void *const *rows, struct float_taps taps,
                           size_t count)
{
    const void *const *centre = rows + taps.radius;

    if (count < BLOCK) {
        gauss_f32_c(dst, rows, taps, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, BLOCK, count)) {
        float32x4_t sums[4];

        for (int v = 0; v < 4; v++)
            sums[v] = vmulq_n_f32(vld1q_f32((const float *)centre[0] + i + 4 * v), taps.weights[0]);
        for (ptrdiff_t tap = 1; tap <= taps.radius; tap++) {
            const float *before = (const float *)centre[-tap] + i;
            const float *after = (const float *)centre[tap] + i;

            for (int v = 0; v < 4; v++) {
                float32x4_t pair = vaddq_f32(vld1q_f32(before + 4 * v), vld1q_f32(after + 4 * v));

                sums[v] = vaddq_f32(sums[v], vmulq_n_f32(pair, taps.weights[tap]));
            }
        }
        for (int v = 0; v < 4; v++)
            vst1q_f32(dst + i + 4 * v, sums[v]);
    }
}

static inline uint8x8_t divide(uint16x8_t sums, struct box_divisor divisor)
{
    uint32x4_t low = vmull_n_u16(vget_low_u16(sums), divisor.multiplier);
    uint32x4_t high = vmull_high_n_u16(sums, divisor.multiplier);
    uint16x8_t tops = vuzp2q_u16(vreinterpretq_u16_u32(low), vreinterpretq_u16_u32(high));

    return vmovn_u16(vshlq_u16(tops, vdupq_n_s16((int16_t)-divisor.shift)));
}

static void box_mean_direct_neon(uint8_t *dst, const uint16_t *padded, size_t step, int size,
                                 size_t count)
{
    struct box_divisor divisor = box_divisor(size);

    if (count < BLOCK) {
        box_mean_direct_c(dst, padded, step, size, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, BLOCK, count)) {
        uint16x8_t low = vdupq_n_u16(divisor.half);
        uint16x8_t high = low;

        for (int tap = 0; tap < size; tap++) {
            low = vaddq_u16(low, vld1q_u16(padded + i + tap * step));
            high = vaddq_u16(high, vld1q_u16(padded + i + tap * step + 8));
        }
        vst1q_u8(dst + i, vcombine_u8(divide(low, divisor), divide(high, divisor)));
    }
}

static void box_totals_neon(uint32_t *totals, const uint16_t *sums, size_t step, size_t pixels)
{
    uint32x4_t zero = vdupq_n_u32(0);
    uint32x4_t total = zero;
    size_t done = 0;

    memset(totals, 0, step * sizeof *totals);
    for (; step == 1 && done + 4 <= pixels; done += 4) {
        uint32x4_t local = vmovl_u16(vld1_u16(sums + done));

        local = vaddq_u32(local, vextq_u32(zero, local, 3));
        local = vaddq_u32(local, vextq_u32(zero, local, 2));
        vst1q_u32(totals + done + 1, vaddq_u32(total, local));
        total = vaddq_u32(total, vdupq_laneq_u32(local, 3));
    }
    /* The fourth lane is spare, and the next pixel overwrites it. */
    for (; step == 3 && done < pixels; done++) {
        total = vaddw_u16(total, vld1_u16(sums + 3 * done));
        vst1q_u32(totals + 3 * done + 3, total);
    }
    box_totals_from(totals, sums, step, done, pixels);
}

static void box_mean_totals_neon(uint8_t *dst, const uint32_t *totals, size_t step, int size,
                                 size_t count)
{
    const uint32_t *ends = totals + size * step;
    float scale = box_scale(size);

    if (count < 8) {
        box_mean_totals_c(dst, totals, step, size, count);
        return;
    }
    for (size_t i = 0; i < count; i = next_block(i, 8, count)) {
        uint16x4_t means[2];

        for (int v = 0; v < 2; v++) {
            uint32x4_t sum = vsubq_u32(vld1q_u32(ends + i + 4 * v), vld1q_u32(totals + i + 4 * v));

            means[v] = vmovn_u32(vcvtnq_u32_f32(vmulq_n_f32(vcvtq_f32_u32(sum), scale)));
        }
        vst1_u8(dst + i, vmovn_u16(vcombine_u16(means[0], means[1])));
    }
}

void smooth_kernels_neon(struct smooth_kernels *kernels)
{
    kernels->gauss_down = gauss_down_neon;
    kernels->gauss_across = gauss_across_neon;
    kernels->gauss_f32 = gauss_f32_neon;
    kernels->box_mean_direct = box_mean_direct_neon;
    kernels->box_totals = box_totals_neon;
    kernels->box_mean_totals = box_mean_totals_neon;
}
