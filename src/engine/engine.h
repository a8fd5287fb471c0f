/* Runs a plan: works out what each stage must make, and streams rows from supply to target. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/lane.h"

/* Once for each plan. Fails at once if the plan has; failures are reported in plan->error. */
enum imgpre_status engine_run(struct plan *plan, const struct target *target);

/*
 * For a step whose shape depends on the pixels: runs the stages so far, and makes their result the
 * plan's supply. NULL if the plan has failed, or is only tried out and has no pixels.
 */
const struct view *engine_run_so_far(struct plan *plan);

/*
 * The result of one plan, as the supply of many others, each of which takes a cutout of it. It is
 * made once, from the top down and only when asked for, so no cutout may start above an earlier
 * one. Set the first two, and zero the rest.
 */
struct shared_rows {
    struct plan *plan;
    int most_rows; /* of any cutout */

    struct segment segment;
    struct lane lane;
};

/* After the last cutout: checks the rest of the source, if any of it was read. */
enum imgpre_status shared_rows_finish(struct shared_rows *shared);

#endif
