/* The arithmetic of deconvolution: products of spectra, and convolution tap by tap. */
#ifndef KERNELS_SPECTRAL_H
#define KERNELS_SPECTRAL_H

#include <stddef.h>

#include "base/cpu.h"

struct phasor {
    float real, imaginary;
};

struct sparse_tap {
    ptrdiff_t offset; /* in samples */
    float weight;
};

/* Along one column of a spectrum, the Laplacian's response is across + down[i]. */
struct roughness {
    float across;
    const float *down;
    float balance; /* what its square weighs against the blur's */
};

struct spectral_kernels {
    /* dst[i] = the sum, in order, of weight * src[i + offset]. dst does not overlap src. */
    void (*convolve)(float *dst, const float *src, size_t n, const struct sparse_tap *taps,
                     size_t count);

    /* values[i] *= gains[i] * scale */
    void (*multiply)(struct phasor *values, const struct phasor *gains, size_t n, float scale);
    /* dst[i] = src[i] * factor */
    void (*scale)(struct phasor *dst, const struct phasor *src, size_t n, struct phasor factor);

    /*
     * Turns a blur's response H into Wiener's, conj(H) / (|H|^2 + P), where P is the balance times
     * the square of the roughness. Returns how many of these gains exceed `limit`.
     */
    int (*wiener_gains)(struct phasor *gains, int n, struct roughness roughness, float limit);
    /* Turns H into P / (|H|^2 + P): the share of the image that Wiener's result leaves out. */
    void (*misfit_gains)(struct phasor *gains, int n, struct roughness roughness);

    /* ratio[i] = seen[i] / max(ratio[i], least) */
    void (*lucy_ratio)(float *ratio, const float *seen, size_t n, float least);
    /* estimate[i] *= sum[i] / coverage[i], where that is known; a result below `least` is 0. */
    void (*lucy_update)(float *estimate, const float *sum, const float *coverage, size_t n,
                        float least);
};

void spectral_kernels_init(struct spectral_kernels *kernels, enum cpu cpu);
void spectral_kernels_avx2(struct spectral_kernels *kernels);

/* The portable `convolve`, which also serves the others for short rows. */
void spectral_convolve_c(float *restrict dst, const float *restrict src, size_t n,
                         const struct sparse_tap *taps, size_t count);

#endif
