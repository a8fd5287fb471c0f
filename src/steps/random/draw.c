#include "steps/random/draw.h"

#include <math.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/portable_math.h"

enum {
    LONGEST_DRAWN_STEP = 8191, /* room for a number for each band */
    FEWEST_OUTCOMES = 100000,
};

#define LARGEST_EXACT_SCALE 1e22

double draw_uniform(struct draw *draw, double low, double high)
{
    double share = (double)(hash_next(draw->key, draw->count++) >> 11) * 0x1p-53;

    return low + share * (high - low);
}

double draw_log_uniform(struct draw *draw, double low, double high)
{
    double value = portable_exp2(draw_uniform(draw, portable_log2(low), portable_log2(high)));

    return fmin(fmax(value, low), high);
}

double draw_decimal(struct draw *draw, double low, double high)
{
    double value = draw_uniform(draw, low, high);
    double scale = 1;

    for (; (high - low) * scale < FEWEST_OUTCOMES; scale *= 10) {
        if (scale == LARGEST_EXACT_SCALE)
            return value;
    }
    return fmin(fmax(rint(value * scale) / scale, low), high);
}

int draw_integer(struct draw *draw, int low, int high)
{
    return (int)(low + floor(draw_uniform(draw, 0, (double)high - low + 1)));
}

bool draw_chance(struct draw *draw, double chance)
{
    return draw_uniform(draw, 0, 1) < chance;
}

void draw_step(struct draw *draw, const char *format, ...)
{
    char text[LONGEST_DRAWN_STEP + 1];
    va_list arguments;

    va_start(arguments, format);
    if (vsnprintf(text, sizeof text, format, arguments) > LONGEST_DRAWN_STEP)
        plan_fail(draw->plan, IMGPRE_ERR_LIMIT, "it drew a step of more than %d characters",
                  LONGEST_DRAWN_STEP);
    va_end(arguments);
    if (draw->plan->status == IMGPRE_OK)
        draw->take_step(draw, text);
}
