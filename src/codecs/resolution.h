/* PNG and BMP store their resolution in whole dots a metre. */
#ifndef CODECS_RESOLUTION_H
#define CODECS_RESOLUTION_H

#include <math.h>
#include <stdint.h>

#define METRES_PER_INCH 0.0254

static inline uint32_t dots_per_metre_from_dpi(double dpi)
{
    return (uint32_t)lround(fmin(dpi / METRES_PER_INCH, INT32_MAX));
}

/* 300 DPI is stored as 11811, and should not come back as 299.9994. Some writers round down. */
static inline double dpi_from_dots_per_metre(uint32_t dots)
{
    double dpi = dots <= INT32_MAX ? dots * METRES_PER_INCH : 0;

    return fabs(dpi - round(dpi)) < METRES_PER_INCH ? round(dpi) : dpi;
}

#endif
