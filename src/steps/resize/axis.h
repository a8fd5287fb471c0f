/* One axis of a resize: its filter, and where its outputs lie among the inputs. */
#ifndef STEPS_RESIZE_AXIS_H
#define STEPS_RESIZE_AXIS_H

#include <stdbool.h>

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
    /* PyTorch's, which place their taps in f32. On bytes it takes Pillow's instead. */
    AXIS_TORCH_NEAREST,
    AXIS_TORCH_BILINEAR,
    AXIS_TORCH_BICUBIC,
    /* Two taps, after any blur. */
    AXIS_TORCH_LINEAR,
    AXIS_SKIMAGE_LINEAR,
};

struct axis {
    enum axis_filter filter;
    int inputs, outputs;
    double step;       /* inputs for each output */
    double start, end; /* of the picture: 0 and `inputs`, except after a reduced decode */
    double blur;       /* the sigma, in inputs, for the last two filters */
};

struct axes {
    struct axis x, y;
};

static inline bool is_opencvs(enum axis_filter filter)
{
    return filter >= AXIS_CV_NEAREST && filter < AXIS_TORCH_NEAREST;
}

/* The outputs cover `extent` inputs from `start`: all, except after a reduced decode. */
static inline struct axis axis_make(enum axis_filter filter, int inputs, double start,
                                    double extent, int outputs)
{
    double step = is_opencvs(filter) ? 1 / (outputs / extent) : extent / outputs;

    return (struct axis){ filter, inputs, outputs, step, start, start + extent, 0 };
}

/* From a coordinate of the output to one of the input; 0 is the edge of a pixel in both. */
static inline double axis_source(const struct axis *axis, double output)
{
    return axis->start + output * axis->step;
}

static inline bool axis_is_unchanged(const struct axis *axis)
{
    return axis->inputs == axis->outputs && axis->step == 1;
}

static inline bool axis_is_nearest(const struct axis *axis)
{
    return axis->filter == AXIS_NEAREST || axis->filter == AXIS_CV_NEAREST ||
           axis->filter == AXIS_TORCH_NEAREST;
}

#endif
