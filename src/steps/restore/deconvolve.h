/* The methods of the deconvolve step. Each restores one plane of f32 samples at a time. */
#ifndef STEPS_RESTORE_DECONVOLVE_H
#define STEPS_RESTORE_DECONVOLVE_H

#include "steps/restore/psf.h"

struct restoration {
    struct psf psf;
    double balance;
    int iterations;
};

struct restorer {
    /*
     * Returns the memory to work in, and allocates `count` planes, which cover the image and may
     * reach beyond it. On failure the plan has failed.
     */
    void *(*create)(struct plan *plan, const struct restoration *restoration, struct rect image,
                    struct view *planes, int count);
    /* In place. The image's samples are finite; the rest of the plane need not be set. */
    void (*restore)(void *work, const struct view *plane);
};

extern const struct restorer lucy_restorer;
extern const struct restorer wiener_restorer; /* only under HAVE_KISSFFT */

#endif
