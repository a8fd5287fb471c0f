/*
 * Planning a step for a key. Whatever is random in it (--chance, ranges, or a step that draws)
 * comes down to the text of plain steps, which is then read just as if the user had typed it.
 */
#ifndef CHAIN_DRAWS_H
#define CHAIN_DRAWS_H

#include "chain/chain.h"

/* Unless `drawn` is NULL, it gets " + " and the text of each plain step. */
void plan_step(const struct imgpre_chain *chain, const struct step *step, uint64_t key,
               struct plan *plan, struct buffer *drawn);

/* In place of the setup of a step with ranges: sets it up, in `setup`, for their extremes. */
enum imgpre_status try_ranges(const struct step *step, const struct step_setup *setup);

/* Cuts an image into --copies of itself. Its args are the chain's options. */
extern const struct step_type step_copies;

#endif
