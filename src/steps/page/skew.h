/* Measuring how the lines on a page slope. */
#ifndef STEPS_PAGE_SKEW_H
#define STEPS_PAGE_SKEW_H

#include "steps/page/sketch.h"

/* In rows down for each column to the right. False if the page has no lines within 16 degrees. */
bool find_slope(double *slope, struct plan *plan, const struct sketch *sketch);

#endif
