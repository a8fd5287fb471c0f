/* The taps of the peers that resize floats in ways of their own. taps.c scales them to sum to 1. */
#ifndef STEPS_RESIZE_FLOAT_TAPS_H
#define STEPS_RESIZE_FLOAT_TAPS_H

#include "kernels/resample.h"
#include "steps/resize/axis.h"

/* Inputs from `first` to just before `end`, which may lie outside the image. */
struct reach {
    int first, end;
};

/* PyTorch's antialiased filters: Pillow's, but placed and weighed in f32. */
struct reach torch_reach(const struct axis *axis, int output);
void torch_weigh(double *weights, const struct axis *axis, int output, struct tap_span span);

/* A Gaussian blur and two linear taps, as one kernel. */
struct reach blurred_reach(const struct axis *axis, int output);
void blurred_weigh(double *weights, const struct axis *axis, int output, struct tap_span span);

/* Sets the blur that suits the steps of AXIS_TORCH_LINEAR or AXIS_SKIMAGE_LINEAR. */
void blur_against_aliasing(struct axes *axes);

#endif
