/* Keys' cubic convolution kernel. */
#ifndef KERNELS_CUBIC_H
#define KERNELS_CUBIC_H

#include <math.h>

/* `a` is the slope at a distance of 1: -0.5 in Pillow, -0.75 in OpenCV. */
static inline double cubic_weight(double distance, double a)
{
    double x = fabs(distance);

    if (x < 1)
        return ((a + 2) * x - (a + 3)) * x * x + 1;
    return x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
}

#endif
