/* The order of the floating-point operations is the peers' own: their pixels depend on it. */
#include "steps/resize/taps.h"

#include <math.h>
#include <string.h>

#include "kernels/cubic.h"
#include "steps/resize/float_taps.h"

/* How far each kernel reaches, before Pillow widens it. */
static const double radii[] = {
    [AXIS_BOX] = 0.5,           [AXIS_BILINEAR] = 1,  [AXIS_BICUBIC] = 2,  [AXIS_LANCZOS] = 3,
    [AXIS_CV_AREA_GROWING] = 1, [AXIS_CV_LINEAR] = 1, [AXIS_CV_CUBIC] = 2, [AXIS_CV_LANCZOS] = 4,
};

static bool is_pillows(enum axis_filter filter)
{
    return filter < AXIS_CV_NEAREST;
}

static bool is_widened_in_f32(enum axis_filter filter)
{
    return filter == AXIS_TORCH_BILINEAR || filter == AXIS_TORCH_BICUBIC;
}

static double sinc(double x)
{
    return x == 0 ? 1 : sin(x * M_PI) / (x * M_PI);
}

static double lanczos_weight(double x, double lobes)
{
    return x >= -lobes && x < lobes ? sinc(x) * sinc(x / lobes) : 0;
}

static inline double kernel_weight(enum axis_filter filter, double x)
{
    switch (filter) {
    case AXIS_BOX:
        return x > -0.5 && x <= 0.5;
    case AXIS_BICUBIC:
        return cubic_weight(x, -0.5);
    case AXIS_CV_CUBIC:
        return cubic_weight(x, -0.75);
    case AXIS_LANCZOS:
    case AXIS_CV_LANCZOS:
        return lanczos_weight(x, radii[filter]);
    default:
        return fabs(x) < 1 ? 1 - fabs(x) : 0;
    }
}

struct axis_position axis_position(const struct axis *axis, int output)
{
    if (axis->filter == AXIS_CV_AREA_GROWING) {
        int index = (int)(axis_source(axis, output));
        float overhang = (float)(output + 1 - (index + 1 - axis->start) / axis->step);

        return (struct axis_position){ index, overhang <= 0 ? 0 : overhang - floorf(overhang) };
    }

    float x = (float)(axis_source(axis, output + 0.5) - 0.5);

    return (struct axis_position){ (int)floorf(x), x - floorf(x) };
}

static double widening(const struct axis *axis)
{
    return axis->step > 1 ? axis->step : 1;
}

static inline struct reach reach_of(const struct axis *axis, int output)
{
    if (is_pillows(axis->filter)) {
        double centre = axis_source(axis, output + 0.5);
        double radius = radii[axis->filter] * widening(axis);

        return (struct reach){ (int)(centre - radius + 0.5), (int)(centre + radius + 0.5) };
    }
    /* An overlap that only rounding made is no tap. */
    if (axis->filter == AXIS_CV_AREA)
        return (struct reach){ (int)(axis_source(axis, output) + 1e-6),
                               (int)ceil(axis_source(axis, output + 1) - 1e-6) };
    if (is_opencvs(axis->filter)) {
        int radius = (int)radii[axis->filter];
        int next = axis_position(axis, output).index + 1;

        return (struct reach){ next - radius, next + radius };
    }
    return is_widened_in_f32(axis->filter) ? torch_reach(axis, output)
                                           : blurred_reach(axis, output);
}

static inline struct tap_span span_of(const struct axis *axis, int output)
{
    struct reach reach = reach_of(axis, output);
    int first = clamp_int(reach.first, 0, axis->inputs - 1);

    return (struct tap_span){ first, clamp_int(reach.end, first + 1, axis->inputs) - first };
}

struct tap_span axis_needs(const struct axis *axis, int first, int count)
{
    struct tap_span head = span_of(axis, first);
    struct tap_span tail = span_of(axis, first + count - 1);

    return (struct tap_span){ head.first, tail.first + tail.count - head.first };
}

static void weigh_widened(double *weights, const struct axis *axis, int output,
                          struct tap_span span)
{
    double centre = axis_source(axis, output + 0.5);
    double narrowing = 1 / widening(axis);

    for (int tap = 0; tap < span.count; tap++)
        weights[tap] = kernel_weight(axis->filter, (span.first + tap - centre + 0.5) * narrowing);

    /* An input that the picture only partly covers counts for that part. */
    if (span.first < axis->start)
        weights[0] *= 1 - axis->start;
    if (span.first + span.count > axis->end)
        weights[span.count - 1] *= axis->end - (axis->inputs - 1);
}

static void weigh_overlaps(double *weights, const struct axis *axis, int output,
                           struct tap_span span)
{
    for (int tap = 0; tap < span.count; tap++) {
        int input = span.first + tap;

        weights[tap] =
            fmin(input + 1, axis_source(axis, output + 1)) - fmax(input, axis_source(axis, output));
    }
}

static void weigh_clamped(double *weights, const struct axis *axis, int output,
                          struct tap_span span)
{
    struct axis_position position = axis_position(axis, output);
    int radius = (int)radii[axis->filter];

    memset(weights, 0, (size_t)span.count * sizeof *weights);
    for (int offset = 1 - radius; offset <= radius; offset++) {
        int input = clamp_int(position.index + offset, 0, axis->inputs - 1);

        weights[input - span.first] +=
            kernel_weight(axis->filter, offset - (double)position.fraction);
    }
}

/* Fills `taps` weights that sum to 1. */
static void weigh(double *weights, int taps, const struct axis *axis, int output,
                  struct tap_span span)
{
    bool in_f32 = is_widened_in_f32(axis->filter);
    double sum = 0;

    if (is_pillows(axis->filter))
        weigh_widened(weights, axis, output, span);
    else if (axis->filter == AXIS_CV_AREA)
        weigh_overlaps(weights, axis, output, span);
    else if (is_opencvs(axis->filter))
        weigh_clamped(weights, axis, output, span);
    else if (in_f32)
        torch_weigh(weights, axis, output, span);
    else
        blurred_weigh(weights, axis, output, span);

    for (int tap = 0; tap < span.count; tap++)
        sum = in_f32 ? (float)(sum + weights[tap]) : sum + weights[tap];
    for (int tap = 0; tap < taps; tap++)
        weights[tap] = tap < span.count && sum != 0 ? weights[tap] / sum : 0;
}

/* The fraction bits with which the largest weight of the whole axis fits an int16. */
static int torch_bits(struct plan *plan, const struct axis *axis)
{
    size_t most_taps = (size_t)(2 * radii[axis->filter] * widening(axis)) + 2;
    double *weights = plan_alloc(plan, most_taps, sizeof *weights);
    double largest = 0;
    int bits = RESAMPLE_BITS;

    for (int output = 0; weights && output < axis->outputs; output++) {
        struct tap_span span = span_of(axis, output);

        weigh(weights, span.count, axis, output, span);
        for (int tap = 0; tap < span.count; tap++)
            largest = weights[tap] > largest ? weights[tap] : largest;
    }
    while (bits > 0 && largest * (1 << bits) + 0.5 >= INT16_MAX + 1)
        bits--;
    return bits;
}

/* An int32 is rounded to `bits` fraction bits, and then widened to RESAMPLE_BITS. */
static inline void store_weight(void *table, size_t index, double weight, enum weight_format format,
                                int bits)
{
    switch (format) {
    case WEIGHTS_F32:
        ((float *)table)[index] = (float)weight;
        break;
    case WEIGHTS_S32:
    case WEIGHTS_TORCH:
        ((int32_t *)table)[index] =
            (int32_t)(weight * (1 << bits) + copysign(0.5, weight)) * (1 << (RESAMPLE_BITS - bits));
        break;
    case WEIGHTS_LINEAR:
        ((int16_t *)table)[index] = (int16_t)lrintf((float)weight * (1 << LINEAR_BITS));
        break;
    case WEIGHTS_CUBIC:
        ((int16_t *)table)[index] = (int16_t)lrint(weight * (1 << CUBIC_BITS));
        break;
    }
}

struct filter_bank axis_bank(struct plan *plan, const struct axis *axis, int first, int count,
                             enum weight_format format)
{
    bool is_short = format == WEIGHTS_LINEAR || format == WEIGHTS_CUBIC;
    int taps = is_short ? 2 * (int)radii[axis->filter] : 1;
    int bits = format == WEIGHTS_TORCH ? torch_bits(plan, axis) : RESAMPLE_BITS;
    struct tap_span needs = axis_needs(axis, first, count);
    struct tap_span *spans = plan_alloc(plan, (size_t)count, sizeof *spans);

    for (int i = 0; spans && i < count; i++) {
        spans[i] = span_of(axis, first + i);
        taps = max_int(taps, spans[i].count);
    }

    double *exact = plan_alloc(plan, (size_t)taps, sizeof *exact);
    void *weights = plan_alloc(plan, size_mul((size_t)count, (size_t)taps),
                               is_short ? sizeof(int16_t) : sizeof(int32_t));

    if (!spans || !exact || !weights)
        return (struct filter_bank){ 0 };
    for (int i = 0; i < count; i++) {
        weigh(exact, taps, axis, first + i, spans[i]);
        for (int tap = 0; tap < taps; tap++)
            store_weight(weights, (size_t)i * (size_t)taps + (size_t)tap, exact[tap], format, bits);
        spans[i].first -= needs.first;
    }
    return (struct filter_bank){ needs.count, count, taps, spans, weights };
}
