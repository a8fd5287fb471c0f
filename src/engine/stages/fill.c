#include "engine/stages/fill.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "engine/stages/pixels.h"
#include "kernels/pixel.h"

/* Equal values, such as those of a gray's name, serve any number of bands. */
static bool is_uniform(struct numbers fill)
{
    for (int i = 1; i < fill.count; i++) {
        if (fill.values[i] != fill.values[0])
            return false;
    }
    return true;
}

static bool suits(struct numbers fill, struct shape shape)
{
    if (!shape_has_bands(shape))
        return fill.count <= MAX_COLOR_CHANNELS;
    return is_uniform(fill) || fill.count == shape.channels || fill.count == shape_colors(shape);
}

static double band_value(struct numbers fill, struct shape shape, int band)
{
    double white = sample_max(shape.type);

    if (fill.count != shape.channels && band == shape_colors(shape))
        return fill.count == 1 && fill.values[0] == 0 ? 0 : white;
    return numbers_level(fill, band < fill.count ? band : 0, white);
}

static double color_value(struct numbers fill, struct shape shape, int channel)
{
    double values[MAX_COLOR_CHANNELS] = { 0 };

    for (int i = 0; i < fill.count; i++)
        values[i] = numbers_level(fill, i, sample_max(shape.type));
    if (fill.count == 1 && values[0] == 0)
        return 0;
    if (channel == shape_colors(shape))
        return fill.count % 2 == 0 ? values[fill.count - 1] : sample_max(shape.type);
    if (fill.count < 3)
        return values[0];
    if (shape_colors(shape) == 3)
        return values[channel];

    /* Unlike the real weights, these sum to exactly one, so white stays in range. */
    const uint32_t *weights = pillow_gray_weights.fixed;

    return ldexp(weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2],
                 -GRAY_WEIGHT_BITS);
}

union pixel plan_fill(struct plan *plan, struct numbers fill)
{
    struct shape shape = plan->shape;
    double label = plan->options->mask_fill;
    double highest = shape.type == SAMPLE_F32 ? FLT_MAX : sample_max(shape.type);
    double lowest = shape.type == SAMPLE_F32 ? -FLT_MAX : 0;
    union pixel pixel = { .f32 = { 0 } };

    if (plan->options->mask) {
        fill = (struct numbers){ &label, 1 };
        plan->traits.is_filled = true;
    }
    /* A colour says that the channels of an array are colours. */
    if (!suits(fill, shape) && shape.picture_channels == shape.channels)
        shape = shape_with_channels(shape, shape.channels);
    if (!suits(fill, shape)) {
        plan_fail(plan, IMGPRE_ERR_SHAPE,
                  "--fill has %d values for %d channels; type one value, or one for each",
                  fill.count, shape.channels);
        return pixel;
    }
    if (fill.count == 1 && fill.values[0] != 0)
        plan_warn_of_unsaid_alpha(plan);
    for (int channel = 0; fill.count > 0 && channel < shape.channels; channel++) {
        double value = (shape_has_bands(shape) ? band_value : color_value)(fill, shape, channel);

        if (!(value >= lowest && value <= highest))
            plan_fail(plan, IMGPRE_ERR_SHAPE, "%s %g is outside the range of %s samples, %g to %g",
                      plan->options->mask ? "--mask-fill" : "--fill", value,
                      sample_name(shape.type), lowest, highest);
        else if (shape.type == SAMPLE_U8)
            pixel.u8[channel] = (uint8_t)lrint(value);
        else if (shape.type == SAMPLE_U16)
            pixel.u16[channel] = (uint16_t)lrint(value);
        else
            pixel.f32[channel] = (float)value;
        plan->traits.is_signed |= value < 0;
    }
    return pixel;
}

void fill_pixels(uint8_t *dst, const union pixel *pixel, size_t count, size_t pixel_size)
{
    size_t size = count * pixel_size;

    if (count == 0)
        return;
    /* Black, white and any 8-bit gray. */
    if (memcmp(pixel, (const uint8_t *)pixel + 1, pixel_size - 1) == 0) {
        memset(dst, pixel->u8[0], size);
        return;
    }
    memcpy(dst, pixel, pixel_size);
    for (size_t done = pixel_size; done < size; done *= 2)
        memcpy(dst + done, dst, min_size(done, size - done));
}
