#include "kernels/tensor.h"

#include "kernels/tensor_forms.h"

FOR_EACH_DTYPE void convert(void *dst, enum imgpre_dtype to, const void *src,
                            enum imgpre_dtype from, size_t count)
{
    convert_range(dst, to, src, from, 0, count);
}

/* Adds the upper half of the lanes to the lower until one is left: the order that SIMD likes. */
static float fold_lanes(float lanes[QUICK_SUM_LANES])
{
    for (int half = QUICK_SUM_LANES / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; i++)
            lanes[i] += lanes[i + half];
    }
    return lanes[0];
}

FOR_EACH_DTYPE struct sums quick_sums_of(const void *src, size_t count, enum imgpre_dtype dtype)
{
    float values[QUICK_SUM_LANES] = { 0 };
    float squares[QUICK_SUM_LANES] = { 0 };

    for (size_t i = 0; i < count; i += QUICK_SUM_LANES) {
        for (int lane = 0; lane < QUICK_SUM_LANES; lane++) {
            float value = float_load(src, i + lane, dtype);

            values[lane] += value;
            squares[lane] += value * value;
        }
    }
    return (struct sums){ fold_lanes(values), fold_lanes(squares) };
}

static struct sums careful_sums(const float *src, size_t count, double centre)
{
    double values[CAREFUL_SUM_LANES] = { 0 };
    double squares[CAREFUL_SUM_LANES] = { 0 };
    size_t i = 0;

    for (; i + CAREFUL_SUM_LANES <= count; i += CAREFUL_SUM_LANES) {
        for (int lane = 0; lane < CAREFUL_SUM_LANES; lane++) {
            double value = src[i + lane] - centre;

            values[lane] += value;
            squares[lane] += value * value;
        }
    }
    return finish_careful_sums(values, squares, src, i, count, centre);
}

FOR_EACH_DTYPE void normalise_as(void *dst, const void *src, size_t count, struct normalisation how,
                                 enum imgpre_dtype dtype)
{
    normalise_range(dst, src, 0, count, how, dtype);
}

static void cubic_plane(float *dst, const float *src, const struct cubic_taps *taps)
{
    cubic_plane_from(dst, src, taps, 0);
}

static void cubic_pixels(float *dst, const float *src, const struct cubic_taps *taps,
                         size_t channels)
{
    for (size_t i = 0; i < taps->count; i++) {
        const float *at = src + taps->first[i] * channels;
        const float *weights = taps->weights + i * CUBIC_TAPS;

        for (size_t c = 0; c < channels; c++)
            *dst++ = cubic_sum(at[c], at[channels + c], at[2 * channels + c], at[3 * channels + c],
                               weights);
    }
}

static void cubic_rgb(float *dst, const uint8_t *src, const struct cubic_taps *taps,
                      const uint8_t *upcoming)
{
    (void)upcoming;
    cubic_rgb_from(dst, src, taps, 0);
}

static void cubic_blend_u8(uint8_t *dst, const float *const rows[CUBIC_TAPS],
                           const float weights[CUBIC_TAPS], size_t count)
{
    cubic_blend_u8_from(dst, rows, weights, 0, count);
}

void tensor_kernels_init(struct tensor_kernels *kernels, enum cpu cpu)
{
    use_typed_forms(kernels);
    kernels->careful_sums = careful_sums;
    kernels->cubic_plane = cubic_plane;
    kernels->cubic_pixels = cubic_pixels;
    kernels->cubic_rgb = cubic_rgb;
    kernels->cubic_blend_u8 = cubic_blend_u8;
    kernels->cubic_blend = cubic_blend_loop;
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        tensor_kernels_avx2(kernels);
    if (cpu >= CPU_AVX512)
        tensor_kernels_avx512(kernels);
#elif defined(__aarch64__)
    if (cpu >= CPU_NEON)
        tensor_kernels_neon(kernels);
#else
    (void)cpu;
#endif
}
