/* Point spread functions: what a blur makes of one bright pixel. */
#ifndef STEPS_RESTORE_PSF_H
#define STEPS_RESTORE_PSF_H

#include "steps/step.h"

struct psf {
    struct rect rect;     /* where the light of the pixel at (0, 0) falls */
    const float *weights; /* row by row; their sum is 1 */
    /* If not NULL, each weight is its column's entry of `across` times its row's of `down`. */
    const float *across, *down;
};

/* From the value of --psf: a file, gauss:S, disk:R or motion:LEN,DEG. */
enum imgpre_status psf_create(struct psf *psf, const char *text, const struct step_setup *setup);

/* Turned by half, about (0, 0). False if the plan has failed. */
bool psf_turn(struct psf *turned, const struct psf *psf, struct plan *plan);

static inline size_t psf_area(const struct psf *psf)
{
    return (size_t)psf->rect.width * (size_t)psf->rect.height;
}

/* The pixels whose light falls into `rect`. */
static inline struct rect psf_sources(const struct psf *psf, struct rect rect)
{
    return (struct rect){ rect.x - rect_right(psf->rect) + 1, rect.y - rect_bottom(psf->rect) + 1,
                          rect.width + psf->rect.width - 1, rect.height + psf->rect.height - 1 };
}

#endif
