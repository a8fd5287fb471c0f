/* One axis of a resize: which inputs make each output, and with what weights. */
#ifndef STEPS_RESIZE_AXIS_H
#define STEPS_RESIZE_AXIS_H

#include "engine/plan.h"
#include "kernels/resample.h"

enum axis_filter {
    /* Pillow's. Their kernels widen as the image shrinks, and lose the taps outside it. */
    AXIS_NEAREST,
    AXIS_BOX,
    AXIS_BILINEAR,
    AXIS_BICUBIC,
    AXIS_LANCZOS,
    /* OpenCV's. Their taps outside the image read its edge. */
    AXIS_CV_NEAREST,
    AXIS_CV_AREA,         /* when neither side grows */
    AXIS_CV_AREA_GROWING, /* otherwise: a sharper kind of linear */
    AXIS_CV_LINEAR,
    AXIS_CV_CUBIC,
    AXIS_CV_LANCZOS,
};

struct axis {
    enum axis_filter filter;
    int inputs, outputs;
    double step;       /* inputs for each output */
    double start, end; /* of the picture: 0 and `inputs`, except after a reduced decode */
};

struct axes {
    struct axis x, y;
};

/* The outputs cover `extent` inputs from `start`: all, except after a reduced decode. */
struct axis axis_make(enum axis_filter filter, int inputs, double start, double extent,
                      int outputs);

/* From a coordinate of the output to one of the input; 0 is the edge of a pixel in both. */
static inline double axis_source(const struct axis *axis, double output)
{
    return axis->start + output * axis->step;
}

static inline bool axis_is_unchanged(const struct axis *axis)
{
    return axis->inputs == axis->outputs && axis->step == 1;
}

/* The rest is not for the nearest filters. */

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
    WEIGHTS_LINEAR, /* two int16 of LINEAR_BITS */
    WEIGHTS_CUBIC,  /* four int16 of CUBIC_BITS */
};

/* The weights of some outputs. Spans count from the first input that those need. */
struct filter_bank axis_bank(struct plan *plan, const struct axis *axis, int first, int count,
                             enum weight_format format);

#endif
