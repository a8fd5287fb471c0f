/* --srgb: the colours leave the file's profile before any step sees them. */
#ifndef CHAIN_SRGB_H
#define CHAIN_SRGB_H

#include "codecs/profile/profile.h"
#include "engine/plan.h"

/* For a plan with no stage yet, on the image of a reader that has not started. */
void plan_srgb(struct plan *plan, struct reader *reader, struct profile_cache *profiles);

#endif
