/*
 * Morphological closing by a square, row by row: the least of the greatest values around each
 * sample. Pixels outside the image take no part. Samples are u8 or f32; NaN and negatives count as
 * 0.
 */
#ifndef STEPS_TONE_CLOSING_H
#define STEPS_TONE_CLOSING_H

#include "engine/plan.h"

/* How far the closing reads, which the stage declares as its radius. */
struct extent closing_reach(struct shape shape, int side);

/* For the stage's region. A multiple of ARENA_ALIGNMENT. */
size_t closing_scratch_size(const struct stage *stage);

/*
 * Row y of the closing, in the region's columns; it lives in `scratch`, which must start zeroed.
 * The row after the last one asked for is cheap, and any other costs twice the square's side.
 */
const void *closing_row(const struct stage *stage, const struct view *src, int y, void *scratch);

#endif
