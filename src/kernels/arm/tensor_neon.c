#include <arm_neon.h>

#include "base/size.h"
#include "kernels/tensor_forms.h"

enum { LANES = 4 };

FOR_EACH_DTYPE float32x4_t load(const void *src, size_t i, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F32)
        return vld1q_f32((const float *)src + i);

    uint16x4_t halves = vld1_u16((const uint16_t *)src + i);

    if (dtype == IMGPRE_F16)
        return vcvt_f32_f16(vreinterpret_f16_u16(halves));
    return vreinterpretq_f32_u32(vshll_n_u16(halves, 16));
}

static inline uint16x4_t to_bf16(float32x4_t values)
{
    uint32x4_t bits = vbslq_u32(vceqq_f32(values, values), vreinterpretq_u32_f32(values),
                                vdupq_n_u32(BF16_NAN << 16));
    uint32x4_t is_odd = vandq_u32(vshrq_n_u32(bits, 16), vdupq_n_u32(1));

    return vaddhn_u32(vaddq_u32(bits, is_odd), vdupq_n_u32(0x7fff));
}

FOR_EACH_DTYPE void store(void *dst, size_t i, float32x4_t values, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F32)
        vst1q_f32((float *)dst + i, values);
    else if (dtype == IMGPRE_F16)
        vst1_u16((uint16_t *)dst + i, vreinterpret_u16_f16(vcvt_f16_f32(values)));
    else
        vst1_u16((uint16_t *)dst + i, to_bf16(values));
}

FOR_EACH_DTYPE void convert(void *dst, enum imgpre_dtype to, const void *src,
                            enum imgpre_dtype from, size_t count)
{
    size_t i = 0;

    for (; i + LANES <= count; i += LANES)
        store(dst, i, load(src, i, from), to);
    convert_range(dst, to, src, from, i, count);
}

static inline float fold_vectors(const float32x4_t vectors[8])
{
    float32x4_t even = (vectors[0] + vectors[4]) + (vectors[2] + vectors[6]);
    float32x4_t odd = (vectors[1] + vectors[5]) + (vectors[3] + vectors[7]);

    return vaddv_f32(vget_low_f32(even + odd) + vget_high_f32(even + odd));
}

FOR_EACH_DTYPE struct sums quick_sums_of(const void *src, size_t count, enum imgpre_dtype dtype)
{
    float32x4_t values[QUICK_SUM_LANES / LANES] = { 0 };
    float32x4_t squares[QUICK_SUM_LANES / LANES] = { 0 };

    for (size_t i = 0; i < count; i += QUICK_SUM_LANES) {
        for (size_t k = 0; k < COUNT_OF(values); k++) {
            float32x4_t value = load(src, i + k * LANES, dtype);

            values[k] = vaddq_f32(values[k], value);
            squares[k] = vaddq_f32(squares[k], vmulq_f32(value, value));
        }
    }
    return (struct sums){ fold_vectors(values), fold_vectors(squares) };
}

FOR_EACH_DTYPE void normalise_as(void *dst, const void *src, size_t count, struct normalisation how,
                                 enum imgpre_dtype dtype)
{
    size_t i = 0;

    for (; i + LANES <= count; i += LANES)
        store(dst, i, (load(src, i, dtype) - how.centre) * how.scale + how.bias, dtype);
    normalise_range(dst, src, i, count, how, dtype);
}

static void cubic_plane(float *dst, const float *src, const struct cubic_taps *table)
{
    struct cubic_taps taps = *table;
    size_t i = 0;

    for (; i + LANES <= taps.count; i += LANES) {
        float32x4_t weighted[LANES];

        for (size_t k = 0; k < LANES; k++)
            weighted[k] =
                vld1q_f32(src + taps.first[i + k]) * vld1q_f32(taps.weights + (i + k) * CUBIC_TAPS);
        vst1q_f32(dst + i, vpaddq_f32(vpaddq_f32(weighted[0], weighted[1]),
                                      vpaddq_f32(weighted[2], weighted[3])));
    }
    cubic_plane_from(dst, src, table, i);
}

static void cubic_pixels(float *dst, const float *src, const struct cubic_taps *table,
                         size_t channels)
{
    struct cubic_taps taps = *table;

    for (size_t i = 0; i < taps.count; i++) {
        const float *at = src + taps.first[i] * channels;
        float32x4_t weights = vld1q_f32(taps.weights + i * CUBIC_TAPS);

        for (size_t c = 0; c < channels; c += LANES) {
            float32x4_t tap[CUBIC_TAPS];

            for (size_t k = 0; k < CUBIC_TAPS; k++)
                tap[k] = vmulq_n_f32(vld1q_f32(at + k * channels + c), weights[k]);
            vst1q_f32(dst + i * channels + c, (tap[0] + tap[1]) + (tap[2] + tap[3]));
        }
    }
}

static void cubic_rgb(float *dst, const uint8_t *src, const struct cubic_taps *table,
                      const uint8_t *upcoming)
{
    /* An index past the table gives zero, which widens the first tap's three bytes to words. */
    const uint32x4_t first_tap = { 0x80808000, 0x80808001, 0x80808002, 0x80808080 };
    struct cubic_taps taps = *table;

    for (size_t i = 0; i < taps.count; i++) {
        uint8x16_t bytes = vld1q_u8(src + 3 * (size_t)taps.first[i]);
        float32x4_t weights = vld1q_f32(taps.weights + i * CUBIC_TAPS);
        float32x4_t tap[CUBIC_TAPS];

        __builtin_prefetch(upcoming + 3 * (size_t)taps.first[i]);
        for (unsigned k = 0; k < CUBIC_TAPS; k++) {
            uint8x16_t words = vqtbl1q_u8(bytes, vreinterpretq_u8_u32(first_tap + 3 * k));

            tap[k] = vmulq_n_f32(vcvtq_f32_u32(vreinterpretq_u32_u8(words)), weights[k]);
        }
        vst1q_f32(dst + 3 * i, (tap[0] + tap[1]) + (tap[2] + tap[3]));
    }
}

static inline int16x4_t blend_levels(const float *const rows[CUBIC_TAPS],
                                     const float weights[CUBIC_TAPS], size_t i)
{
    float32x4_t tap[CUBIC_TAPS];

    for (int k = 0; k < CUBIC_TAPS; k++)
        tap[k] = vmulq_n_f32(vld1q_f32(rows[k] + i), weights[k]);
    return vqmovn_s32(vcvtnq_s32_f32((tap[0] + tap[1]) + (tap[2] + tap[3])));
}

static void cubic_blend_u8(uint8_t *restrict dst, const float *const rows[CUBIC_TAPS],
                           const float weights[CUBIC_TAPS], size_t count)
{
    size_t i = 0;

    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        int16x8_t levels =
            vcombine_s16(blend_levels(rows, weights, i), blend_levels(rows, weights, i + LANES));

        vst1_u8(dst + i, vqmovun_s16(levels));
    }
    cubic_blend_u8_from(dst, rows, weights, i, count);
}

void tensor_kernels_neon(struct tensor_kernels *kernels)
{
    use_typed_forms(kernels);
    kernels->cubic_plane = cubic_plane;
    kernels->cubic_pixels = cubic_pixels;
    kernels->cubic_rgb = cubic_rgb;
    kernels->cubic_blend_u8 = cubic_blend_u8;
}
