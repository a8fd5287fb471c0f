/* Blurs a plane of f32 samples by a PSF, in whichever way costs least. */
#ifndef STEPS_RESTORE_CONVOLUTION_H
#define STEPS_RESTORE_CONVOLUTION_H

#include "steps/restore/fourier.h"

struct tap_list {
    struct sparse_tap *taps;
    size_t count;
};

struct convolution {
    const struct psf *psf;
    struct view dst, src;
    const struct spectral_kernels *kernels;
    int threads;

    /* Tap by tap. A separable blur goes down the columns first, into a row for each thread. */
    struct tap_list taps, column_taps;
    struct view rows;

    /* Through the spectrum, if `gains` is not NULL. Then errors scale with the brightest pixel. */
    struct fourier fourier;
    struct phasor *gains;
    bool has_response;
};

/* `src` is psf_sources(psf, dst.rect). False if the plan has failed. */
bool convolution_create(struct convolution *convolution, struct plan *plan, const struct psf *psf,
                        struct view dst, struct view src);

void convolution_run(struct convolution *convolution);

#endif
