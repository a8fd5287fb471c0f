/* Any result of a chain as 8-bit RGBA, for the eye. */
#ifndef JOBS_PREVIEW_VIEWABLE_H
#define JOBS_PREVIEW_VIEWABLE_H

#include "chain/worker.h"

/*
 * The value to show as white in an input, where 1 is its depth's own. Instruments use little of 16
 * bits, and floats far past 1, which would look all black or all white.
 */
double white_of_input(const struct image *image, const struct plan *plan);

/* The same for its result, which is shown like the input while it is like it. */
double white_of_result(const struct image *image, const struct plan *plan, double input_white);

/* `src` is the worker's current result. A signed one has its zero at mid gray. */
void make_viewable(const struct view *dst, const struct image *src, double white,
                   struct worker *worker);

#endif
