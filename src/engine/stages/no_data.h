/* Keeping track of the samples that a file declares to be missing. */
#ifndef ENGINE_STAGES_NO_DATA_H
#define ENGINE_STAGES_NO_DATA_H

#include <math.h>

#include "engine/options/param.h"
#include "engine/plan.h"

/* The declared value, or else NaN, which equals no sample. */
static inline float no_data_or_nan(struct no_data no_data)
{
    return no_data.is_declared ? (float)no_data.value : NAN;
}

/* Records that missing samples can no longer be told from others. */
void plan_lose_no_data(struct plan *plan);

/* Warns if that has happened, for what would have used the value. */
void plan_warn_of_lost_no_data(struct plan *plan);

/* Warns if what lies outside the image becomes 0, and so data, where a value could mark it. */
void plan_warn_of_zero_fill(struct plan *plan, struct numbers fill);

/* Between these two, missing floats are NaN, so that whatever is made from one is missing too. */
void plan_hide_no_data(struct plan *plan);
void plan_restore_no_data(struct plan *plan);

#endif
