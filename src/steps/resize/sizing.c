#include "steps/resize/sizing.h"

#include <math.h>

/* Multiplying first keeps whole and half results exact. */
static double scaled_side(const struct sizing *sizing, struct real_size in, double side)
{
    struct extent fit = sizing->fit;
    struct extent cover = sizing->cover;

    if (sizing->short_side)
        return floor(side * sizing->short_side / fmin(in.width, in.height));
    if (sizing->long_side)
        return rint(side * sizing->long_side / fmax(in.width, in.height));
    if (sizing->width)
        return rint(side * sizing->width / in.width);
    if (sizing->height)
        return rint(side * sizing->height / in.height);
    if (fit.width)
        return rint(fmin(side * fit.width / in.width, side * fit.height / in.height));
    if (cover.width)
        return rint(fmax(side * cover.width / in.width, side * cover.height / in.height));
    return sizing->scale > 0 ? rint(side * sizing->scale) : side;
}

static struct real_size own_size(const struct sizing *sizing, struct real_size in)
{
    struct real_size size = { sizing->size.width, sizing->size.height };

    if (!sizing->size.width) {
        size.width = fmax(scaled_side(sizing, in, in.width), 1);
        size.height = fmax(scaled_side(sizing, in, in.height), 1);
    }

    double longer = fmax(size.width, size.height);

    if (sizing->max_long && longer > sizing->max_long) {
        size.width = fmax(floor(size.width * sizing->max_long / longer), 1);
        size.height = fmax(floor(size.height * sizing->max_long / longer), 1);
    }
    return size;
}

static double to_multiple(double side, double multiple, enum to_multiple round)
{
    double count = side / multiple;

    if (round == TO_NEAREST_MULTIPLE)
        return rint(count) * multiple;
    return (round == UP_TO_MULTIPLE ? ceil(count) : floor(count)) * multiple;
}

/* The order of the operations is that of Qwen2-VL, whose sizes depend on it. */
static struct real_size within_budget(const struct sizing *sizing, struct real_size size,
                                      double multiple)
{
    struct real_size rounded = { to_multiple(size.width, multiple, sizing->round),
                                 to_multiple(size.height, multiple, sizing->round) };
    double area = size.width * size.height;

    if (sizing->max_area && rounded.width * rounded.height > (double)sizing->max_area) {
        double excess = sqrt(area / (double)sizing->max_area);

        rounded.width = to_multiple(size.width / excess, multiple, DOWN_TO_MULTIPLE);
        rounded.height = to_multiple(size.height / excess, multiple, DOWN_TO_MULTIPLE);
    } else if (rounded.width * rounded.height < (double)sizing->min_area) {
        double lack = sqrt((double)sizing->min_area / area);

        rounded.width = to_multiple(size.width * lack, multiple, UP_TO_MULTIPLE);
        rounded.height = to_multiple(size.height * lack, multiple, UP_TO_MULTIPLE);
    }
    return rounded;
}

static struct real_size at_most(struct real_size size, double width, double height)
{
    return (struct real_size){ fmin(size.width, width), fmin(size.height, height) };
}

struct real_size sizing_apply(const struct sizing *sizing, struct extent in)
{
    struct real_size from = { in.width, in.height };
    struct real_size size =
        sizing->rule ? sizing->rule->apply(sizing, from) : own_size(sizing, from);
    double multiple = max_int(sizing->multiple, 1);

    if (sizing->no_upscale)
        size = at_most(size, from.width, from.height);
    size = within_budget(sizing, size, multiple);
    if (sizing->no_upscale)
        size = at_most(size, to_multiple(from.width, multiple, DOWN_TO_MULTIPLE),
                       to_multiple(from.height, multiple, DOWN_TO_MULTIPLE));
    return (struct real_size){ fmax(size.width, multiple), fmax(size.height, multiple) };
}
