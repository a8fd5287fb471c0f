#include "codecs/heif/framing.h"

#include <math.h>

struct interval {
    int start, length;
};

static double fraction(const uint32_t terms[2])
{
    return terms[1] ? (double)(int32_t)terms[0] / terms[1] : NAN;
}

/* Narrows one stored axis. */
static bool narrow(struct interval *axis, bool is_reversed, const uint32_t length_terms[2],
                   const uint32_t shift_terms[2])
{
    double length = round(fraction(length_terms));
    double start = floor((axis->length - length) / 2 + fraction(shift_terms));

    if (!(length >= 1 && start >= 0 && start + length <= axis->length))
        return false;
    axis->start += (int)(is_reversed ? axis->length - length - start : start);
    axis->length = (int)length;
    return true;
}

void framing_crop(struct framing *framing, const struct aperture *aperture)
{
    struct interval x = { framing->crop.x, framing->crop.width };
    struct interval y = { framing->crop.y, framing->crop.height };
    const uint32_t(*lengths)[2] = aperture->terms;
    const uint32_t(*shifts)[2] = aperture->terms + 2;

    if (narrow(&x, framing->reverses_x, lengths[framing->swaps], shifts[framing->swaps]) &&
        narrow(&y, framing->reverses_y, lengths[!framing->swaps], shifts[!framing->swaps]))
        framing->crop = (struct rect){ x.start, y.start, x.length, y.length };
}

void framing_mirror(struct framing *framing, bool is_left_to_right)
{
    if (is_left_to_right != framing->swaps)
        framing->reverses_x = !framing->reverses_x;
    else
        framing->reverses_y = !framing->reverses_y;
}

void framing_turn(struct framing *framing, int anticlockwise_quarters)
{
    for (int i = 0; i < anticlockwise_quarters; i++) {
        framing->swaps = !framing->swaps;
        framing_mirror(framing, false);
    }
}

int framing_orientation(const struct framing *framing)
{
    static const int numbers[2][2][2] = { { { 1, 2 }, { 4, 3 } }, { { 5, 8 }, { 6, 7 } } };

    return numbers[framing->swaps][framing->reverses_y][framing->reverses_x];
}
