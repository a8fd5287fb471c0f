/* One image on several threads. */
#ifndef ENGINE_BANDS_H
#define ENGINE_BANDS_H

#include "engine/lane.h"

/* One segment on plan->threads threads, with decoding, stages and encoding side by side. */
enum imgpre_status segment_run_in_bands(const struct segment *segment, const struct target *target);

/* Whether all of the segment's result is smaller than the decoded bands that `next` would need. */
bool segment_is_smaller_than_bands(const struct segment *segment, const struct stage *next);

#endif
