/* Where a coordinate outside 0..size-1 reads from. */
#ifndef BASE_BORDER_H
#define BASE_BORDER_H

#include "base/size.h"

enum border {
    BORDER_REPLICATE, /* aa|abc */
    BORDER_REFLECT,   /* cb|abc, which OpenCV calls reflect-101 */
    BORDER_SYMMETRIC, /* ba|abc */
};

static inline int border_index(int index, int size, enum border border)
{
    if (index >= 0 && index < size)
        return index;
    if (border == BORDER_REPLICATE || size == 1)
        return clamp_int(index, 0, size - 1);

    int repeats_edge = border == BORDER_SYMMETRIC;
    int period = 2 * (size - 1 + repeats_edge);
    int phase = (index % period + period) % period;

    return phase < size ? phase : period - repeats_edge - phase;
}

#endif
