/*
 * Filters in the frequency domain, on KISS FFT: they exist only under HAVE_KISSFFT.
 *
 * A plane is a view of f32 samples, one to a pixel. Here it lies, at its own coordinates, on a
 * torus that is zero elsewhere. Results do not depend on the number of threads.
 */
#ifndef STEPS_RESTORE_FOURIER_H
#define STEPS_RESTORE_FOURIER_H

#include "kernels/spectral.h"
#include "steps/restore/psf.h"

struct fourier {
    struct extent size; /* of the torus */
    int columns;        /* of a spectrum: size.width / 2 + 1, for the rest mirror them */
    struct fourier_work *work;
};

/* A torus of at least this size. False if the plan has failed. */
bool fourier_create(struct fourier *fourier, struct plan *plan, struct extent least);

/* Room for a response: a gain for each frequency, column after column. */
static inline struct phasor *fourier_alloc_gains(const struct fourier *fourier, struct plan *plan)
{
    return plan_alloc(plan, size_mul(fourier->columns, fourier->size.height),
                      sizeof(struct phasor));
}

static inline struct phasor *fourier_column(const struct fourier *fourier, struct phasor *gains,
                                            size_t column)
{
    return gains + column * fourier->size.height;
}

/* The response of the blur, which must fit on the torus. */
void fourier_response(const struct fourier *fourier, struct phasor *gains, const struct psf *psf);

/* Multiplies the spectrum of `src` by the gains. `dst` may be `src`. */
void fourier_filter(const struct fourier *fourier, const struct view *dst, const struct view *src,
                    struct phasor *gains);

#endif
