/* What sobel, prewitt and roberts share: all but their masks. */
#ifndef STEPS_EDGES_GRADIENT_H
#define STEPS_EDGES_GRADIENT_H

#include "kernels/edge.h"
#include "steps/step.h"

struct gradient {
    int norm, axis;
    bool is_signed;
    enum gradient_measure measure; /* what those three come to */
};

extern const struct param gradient_params[];

enum imgpre_status gradient_setup(void *args, const struct step_setup *setup);
void plan_gradient(struct plan *plan, const struct gradient *gradient, enum gradient_mask mask);

/* The end of each one's description. */
#define GRADIENT_MANUAL                                                                          \
    "The result is sqrt(dx^2 + dy^2), or |dx| + |dy| with --norm l1, or one of |dx| and |dy| "   \
    "with --axis. Integers are rounded and saturated; f32 is not clamped. --signed gives dx or " \
    "dy itself as f32, in the input's own levels, which needs a format such as .npy or TIFF. "   \
    "Borders reflect (cb|abc)."

#endif
