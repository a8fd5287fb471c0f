/* Tone curves: a function of one sample, applied to every colour channel. */
#ifndef STEPS_TONE_CURVE_H
#define STEPS_TONE_CURVE_H

#include "engine/plan.h"

enum curve_kind {
    CURVE_INVERT,
    CURVE_GAMMA,
    CURVE_LOG,
    CURVE_POSTERIZE,
    CURVE_SOLARIZE, /* inverts from the one input up */
    CURVE_STEPS,    /* `count` inputs cut the range into count + 1 outputs */
    CURVE_POINTS,   /* straight lines between `count` pairs of input and output */
    CURVE_ENTRIES,  /* straight lines between `count` outputs, spread evenly over the range */
};

struct curve {
    enum curve_kind kind;
    double gamma;
    int bits; /* that posterising keeps */
    size_t count;
    const double *inputs, *outputs; /* inputs rise */
    size_t stride;                  /* from one input, or output, to the next */
    bool per_channel;               /* each output is three: red, green and blue */
    double white;                   /* of the outputs; 0 if they are in the image's own range */
};

/* Alpha stays. A per-channel curve turns gray into colour. `curve` must outlive the plan. */
void plan_curve(struct plan *plan, const struct curve *curve);

#endif
