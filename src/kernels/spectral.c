#include "kernels/spectral.h"

#include <float.h>
#include <string.h>

/* A pixel that casts less of its light into the image than this is left as it was guessed. */
static const float LEAST_COVERAGE = 1e-5F;

void spectral_convolve_c(float *restrict dst, const float *restrict src, size_t n,
                         const struct sparse_tap *taps, size_t count)
{
    memset(dst, 0, n * sizeof *dst);
    for (size_t t = 0; t < count; t++) {
        const float *shifted = src + taps[t].offset;
        float weight = taps[t].weight;

        for (size_t i = 0; i < n; i++)
            dst[i] += weight * shifted[i];
    }
}

static struct phasor product(struct phasor a, struct phasor b)
{
    return (struct phasor){ a.real * b.real - a.imaginary * b.imaginary,
                            a.real * b.imaginary + a.imaginary * b.real };
}

static struct phasor times(struct phasor value, float factor)
{
    return (struct phasor){ value.real * factor, value.imaginary * factor };
}

static float power(struct phasor value)
{
    return value.real * value.real + value.imaginary * value.imaginary;
}

static void multiply_c(struct phasor *restrict values, const struct phasor *restrict gains,
                       size_t n, float scale)
{
    for (size_t i = 0; i < n; i++)
        values[i] = product(values[i], times(gains[i], scale));
}

static void scale_c(struct phasor *restrict dst, const struct phasor *restrict src, size_t n,
                    struct phasor factor)
{
    for (size_t i = 0; i < n; i++)
        dst[i] = product(src[i], factor);
}

/* Never zero, so that it is safe to divide by. */
static float penalty(struct roughness roughness, int i)
{
    float laplacian = roughness.across + roughness.down[i];

    return roughness.balance * laplacian * laplacian + FLT_MIN;
}

static int wiener_gains_c(struct phasor *restrict gains, int n, struct roughness roughness,
                          float limit)
{
    int excesses = 0;

    for (int i = 0; i < n; i++) {
        struct phasor conjugate = { gains[i].real, -gains[i].imaginary };
        struct phasor gain = times(conjugate, 1 / (power(conjugate) + penalty(roughness, i)));

        gains[i] = gain;
        excesses += power(gain) > limit * limit;
    }
    return excesses;
}

static void misfit_gains_c(struct phasor *restrict gains, int n, struct roughness roughness)
{
    for (int i = 0; i < n; i++) {
        float cost = penalty(roughness, i);

        gains[i] = (struct phasor){ cost / (power(gains[i]) + cost), 0 };
    }
}

static void lucy_ratio_c(float *restrict ratio, const float *restrict seen, size_t n, float least)
{
    for (size_t i = 0; i < n; i++)
        ratio[i] = seen[i] / (ratio[i] > least ? ratio[i] : least);
}

static void lucy_update_c(float *restrict estimate, const float *restrict sum,
                          const float *restrict coverage, size_t n, float least)
{
    for (size_t i = 0; i < n; i++) {
        float unknown = coverage[i] < LEAST_COVERAGE ? 1 : 0;
        float value = estimate[i] * ((sum[i] + unknown) / (coverage[i] + unknown));

        estimate[i] = value > least ? value : 0;
    }
}

void spectral_kernels_init(struct spectral_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct spectral_kernels){
        .convolve = spectral_convolve_c,
        .multiply = multiply_c,
        .scale = scale_c,
        .wiener_gains = wiener_gains_c,
        .misfit_gains = misfit_gains_c,
        .lucy_ratio = lucy_ratio_c,
        .lucy_update = lucy_update_c,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        spectral_kernels_avx2(kernels);
#else
    (void)cpu;
#endif
}
