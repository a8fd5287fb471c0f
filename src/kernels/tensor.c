#include "kernels/tensor.h"

#include "kernels/tensor_loops.h"

static void widen(float *dst, const void *src, size_t count, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F16)
        convert_range(dst, IMGPRE_F32, src, IMGPRE_F16, 0, count);
    else if (dtype == IMGPRE_BF16)
        convert_range(dst, IMGPRE_F32, src, IMGPRE_BF16, 0, count);
    else
        memcpy(dst, src, count * sizeof *dst);
}

static void narrow(void *dst, const float *src, size_t count, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F16)
        convert_range(dst, IMGPRE_F16, src, IMGPRE_F32, 0, count);
    else if (dtype == IMGPRE_BF16)
        convert_range(dst, IMGPRE_BF16, src, IMGPRE_F32, 0, count);
    else
        memcpy(dst, src, count * sizeof *src);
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
    return (struct sums){ fold_lanes(values, QUICK_SUM_LANES),
                          fold_lanes(squares, QUICK_SUM_LANES) };
}

static struct sums quick_sums(const void *src, size_t count, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F16)
        return quick_sums_of(src, count, IMGPRE_F16);
    if (dtype == IMGPRE_BF16)
        return quick_sums_of(src, count, IMGPRE_BF16);
    return quick_sums_of(src, count, IMGPRE_F32);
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

static void normalise(void *dst, const void *src, size_t count, const struct normalisation *how,
                      enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F16)
        normalise_range(dst, src, 0, count, *how, IMGPRE_F16);
    else if (dtype == IMGPRE_BF16)
        normalise_range(dst, src, 0, count, *how, IMGPRE_BF16);
    else
        normalise_range(dst, src, 0, count, *how, IMGPRE_F32);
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

void tensor_kernels_init(struct tensor_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct tensor_kernels){
        .widen = widen,
        .narrow = narrow,
        .quick_sums = quick_sums,
        .careful_sums = careful_sums,
        .normalise = normalise,
        .cubic_plane = cubic_plane,
        .cubic_pixels = cubic_pixels,
        .cubic_blend = cubic_blend_loop,
    };
    (void)cpu;
}
