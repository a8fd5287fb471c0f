/* Telling the originals from earlier outputs, where the output folder lies among the inputs. */
#ifndef JOBS_OUTPUT_OWN_OUTPUTS_H
#define JOBS_OUTPUT_OWN_OUTPUTS_H

#include "batch/batch.h"

/*
 * Takes off the batch's list what `recipe` has made in the output folder. Fails if the walk has
 * passed over that folder, and it holds originals.
 */
enum imgpre_status own_outputs_sift(struct batch *batch, uint64_t recipe,
                                    struct imgpre_error *error);

#endif
