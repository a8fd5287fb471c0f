/* An f32 coordinate is up to 1e-4 off in a photo, which shows, so each rounding is PyTorch's. */
#include "steps/resize/float_taps.h"

#include <math.h>
#include <string.h>

#include "base/border.h"

static float torch_centre(const struct axis *axis, int output)
{
    return (float)(axis->start + (float)axis->step * (output + 0.5));
}

static float torch_widening(const struct axis *axis)
{
    return fmaxf((float)axis->step, 1);
}

struct reach torch_reach(const struct axis *axis, int output)
{
    float centre = torch_centre(axis, output);
    float radius = (axis->filter == AXIS_TORCH_BICUBIC ? 2.0f : 1.0f) * torch_widening(axis);

    return (struct reach){ (int)(centre - radius + 0.5), (int)(centre + radius + 0.5) };
}

/* With a = -0.5. */
static float torch_cubic(float x)
{
    if (x < 1)
        return fmaf(fmaf(1.5f, x, -2.5f) * x, x, 1);
    return x < 2 ? fmaf(fmaf(fmaf(-0.5f, x, 2.5f), x, -4), x, 2) : 0;
}

void torch_weigh(double *weights, const struct axis *axis, int output, struct tap_span span)
{
    float centre = torch_centre(axis, output);
    float narrowing = 1 / torch_widening(axis);

    for (int tap = 0; tap < span.count; tap++) {
        float x = fabsf((float)(((float)(span.first + tap) - centre + 0.5) * narrowing));

        weights[tap] = axis->filter == AXIS_TORCH_BICUBIC ? torch_cubic(x) : fmaxf(1 - x, 0);
    }
}

/* With pixel centres at whole numbers. Before the first, PyTorch clamps and SciPy mirrors. */
static double linear_position(const struct axis *axis, int output)
{
    double last = axis->inputs - 1;

    if (axis->filter == AXIS_TORCH_LINEAR) {
        float x = fmaf((float)axis->step, (float)output + 0.5f, (float)axis->start - 0.5f);

        return fmin(fmax(x, 0), last);
    }

    double x = fabs(axis_source(axis, output + 0.5) - 0.5);

    return fmax(x > last ? 2 * last - x : x, 0);
}

static int blur_radius(const struct axis *axis)
{
    if (axis->filter == AXIS_TORCH_LINEAR)
        return (int)ceilf(3 * (float)axis->blur);
    return (int)(4 * axis->blur + 0.5);
}

/* The first of the two taps. It never falls as the output grows, even in a mirror. */
static int linear_index(const struct axis *axis, double position)
{
    return clamp_int((int)position, 0, max_int(axis->inputs - 2, 0));
}

struct reach blurred_reach(const struct axis *axis, int output)
{
    int index = linear_index(axis, linear_position(axis, output));

    return (struct reach){ index - blur_radius(axis), index + 2 + blur_radius(axis) };
}

void blurred_weigh(double *weights, const struct axis *axis, int output, struct tap_span span)
{
    double position = linear_position(axis, output);
    int index = linear_index(axis, position);
    double shares[2] = { 1 - (position - index), position - index };
    int radius = blur_radius(axis);

    memset(weights, 0, (size_t)span.count * sizeof *weights);
    for (int offset = -radius; offset <= radius; offset++) {
        double deviations = offset ? offset / axis->blur : 0;
        double bell = exp(-0.5 * deviations * deviations);

        for (int tap = 0; tap < 2; tap++) {
            int input = border_index(index + tap + offset, axis->inputs, BORDER_REFLECT);

            weights[input - span.first] += shares[tap] * bell;
        }
    }
}

void blur_against_aliasing(struct axes *axes)
{
    if (axes->x.filter == AXIS_SKIMAGE_LINEAR) {
        axes->x.blur = fmax(axes->x.step - 1, 0) / 2;
        axes->y.blur = fmax(axes->y.step - 1, 0) / 2;
    } else if (axes->x.step > 1 && axes->y.step > 1) {
        /* OWLv2's processor gives each axis the blur of the other. */
        axes->x.blur = ((float)axes->y.step - 1) / 2;
        axes->y.blur = ((float)axes->x.step - 1) / 2;
    }
}
