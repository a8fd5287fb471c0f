/* Runs a plan: works out what each stage must make, and streams rows from supply to target. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/lane.h"

/* Where the result goes: into `pixels` if it has data, or else to `put`, from the top down. */
struct target {
    struct view pixels;
    /* Runs beside the reader, so it reports in a place of its own. */
    enum imgpre_status (*put)(void *context, const struct view *rows, struct imgpre_error *error);
    void *context;
};

/* supply.pixels describes the whole source. Failures are reported in plan->error. */
enum imgpre_status engine_run(struct plan *plan, struct supply supply, const struct target *target,
                              int strip_rows);

/* One segment on plan->threads threads, with decoding, stages and encoding side by side. */
enum imgpre_status segment_run_in_bands(const struct segment *segment, const struct target *target);

/* Whether all of the segment's result is smaller than the decoded bands that `next` would need. */
bool segment_is_smaller_than_bands(const struct segment *segment, const struct stage *next);

#endif
