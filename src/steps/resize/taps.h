/* Which inputs make each output of an axis, and with what weights. Not for the nearest filters. */
#ifndef STEPS_RESIZE_TAPS_H
#define STEPS_RESIZE_TAPS_H

#include "engine/plan.h"
#include "kernels/resample.h"
#include "steps/resize/axis.h"

/* The inputs that `count` outputs read, from output `first` on. */
struct tap_span axis_needs(const struct axis *axis, int first, int count);

/* Where OpenCV's interpolating filters sample an output. `index` may lie outside the image. */
struct axis_position {
    int index;
    float fraction;
};

struct axis_position axis_position(const struct axis *axis, int output);

enum weight_format {
    WEIGHTS_F32,
    WEIGHTS_S32,    /* of RESAMPLE_BITS */
    WEIGHTS_TORCH,  /* the same, but rounded to the bits that PyTorch's int16 have room for */
    WEIGHTS_LINEAR, /* two int16 of LINEAR_BITS */
    WEIGHTS_CUBIC,  /* four int16 of CUBIC_BITS */
};

/* The weights of some outputs. Spans count from the first input that those need. */
struct filter_bank axis_bank(struct plan *plan, const struct axis *axis, int first, int count,
                             enum weight_format format);

#endif
