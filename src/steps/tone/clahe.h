/* Contrast-limited adaptive histogram equalisation of one plane of u8 or u16 levels. */
#ifndef STEPS_TONE_CLAHE_H
#define STEPS_TONE_CLAHE_H

#include "engine/plan.h"

enum { CLAHE_MAX_TILES = 256 }; /* along a side */

struct clahe;

/* NULL if the plan has failed. A `clip` of 0 means no limit. */
struct clahe *clahe_create(struct plan *plan, struct shape plane, struct extent tiles, double clip);

void clahe_analyse(const struct clahe *clahe, const struct view *plane, int threads);

/* A multiple of ARENA_ALIGNMENT. The scratch must start zeroed, and serve one plane only. */
size_t clahe_scratch_size(const struct clahe *clahe);

/* Equalises the levels of `row`, a rectangle one pixel high. */
void clahe_map_row(const struct clahe *clahe, void *dst, const void *levels, struct rect row,
                   void *scratch);

#endif
